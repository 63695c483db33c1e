/* Repeatable random numbers, for the programs that make the examples' data. */
#ifndef EXAMPLES_DRAWS_H
#define EXAMPLES_DRAWS_H

#include <math.h>
#include <stdint.h>

/* In (0, 1], from the high bits of Knuth's 64-bit linear congruence. */
static inline __attribute__((unused)) double draw_uniform(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return ldexp((double)(*state >> 11) + 1, -53);
}

static inline __attribute__((unused)) double draw_normal(uint64_t *state) {
    double radius = sqrt(-2 * log(draw_uniform(state)));
    return radius * cos(2 * M_PI * draw_uniform(state));
}

#endif
