/* Prints one of two graphs, or a map from the first to the second with each of its nodes COPIES times, as
 * CSV. Usage: simulate streets | ring | COPIES */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 7, JUNCTIONS = SIDE * SIDE, STATIONS = 10 };

/* In [0, 1), from the high bits of Knuth's 64-bit linear congruence. */
static double uniform(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return ldexp((double)(*state >> 11), -53);
}

static void print_streets(uint64_t *state) {
    puts("from,to,km");
    for (int i = 0; i < JUNCTIONS; i++) {
        if (i % SIDE + 1 < SIDE)
            printf("j%d,j%d,%.2f\n", i, i + 1, 0.5 + uniform(state));
        if (i + SIDE < JUNCTIONS)
            printf("j%d,j%d,%.2f\n", i, i + SIDE, 0.5 + uniform(state));
    }
}

static void print_ring(void) {
    puts("from,to");
    for (int i = 0; i < STATIONS; i++)
        printf("s%d,s%d\n", i, (i + 1) % STATIONS);
}

/* The map is drawn at random, since the corollary holds for every map. */
static void print_map(uint64_t *state, long copies) {
    puts("junction,station");
    for (int i = 0; i < JUNCTIONS; i++) {
        int station = (int)(STATIONS * uniform(state));
        for (long copy = 0; copy < copies; copy++)
            printf("j%d,s%d\n", i, station);
    }
}

int main(int count, char **words) {
    if (count != 2) {
        fputs("usage: simulate streets | ring | COPIES\n", stderr);
        return 2;
    }
    uint64_t state = 1;
    if (strcmp(words[1], "streets") == 0)
        print_streets(&state);
    else if (strcmp(words[1], "ring") == 0)
        print_ring();
    else
        print_map(&state, strtol(words[1], NULL, 10));
    return 0;
}
