/* Conformal ranks without rounding error. A share stands for the shortest decimal that reads back as it, so
 * 0.55 of 100 is 55, although the double is a little more. */
#ifndef QAS_RUNTIME_RANK_H
#define QAS_RUNTIME_RANK_H

#include <stdint.h>

/* The sign of that decimal less k / m, for a fraction that itself rounds to `share`. The decimal is the first
 * to come within half a last place of `share`, so one long division of k by m meets it or its neighbour. */
static inline __attribute__((unused)) int rank_break_tie(double share, uint32_t k, uint32_t m) {
    double places = 1; /* last places of `share` in 1 */
    uint64_t numerator = k;
    while (share * places < 0x1p52)
        places *= 2, numerator *= 2;
    /* Lengths are in last places over m. This one is small, so it does not matter that its terms wrap. */
    double fraction = (double)(int64_t)(numerator - (uint64_t)(share * places) * m), power = 1;
    for (uint32_t remainder = k;;) {
        remainder = remainder * 10 % m, power *= 10;
        double below = __builtin_fabs(fraction - remainder * places / power),
               above = __builtin_fabs(fraction + (m - remainder) * places / power);
        if (2 * below < m || 2 * above < m || power >= 1e22)
            return above < below ? 1 : -(remainder > 0);
    }
}

static inline __attribute__((unused)) int rank_compare(double share, uint32_t k, uint32_t m) {
    double fraction = (double)k / m;
    return share == fraction ? rank_break_tie(share, k, m) : share > fraction ? 1 : -1;
}

/* The ceiling of (count + 1) share, for a share between 0 and 1. */
static inline __attribute__((unused)) uint32_t rank_above(double share, uint32_t count) {
    uint32_t rank = (uint32_t)(share * (count + 1));
    while (rank_compare(share, rank, count + 1) > 0)
        rank++;
    return rank;
}

/* The floor of the same. */
static inline __attribute__((unused)) uint32_t rank_below(double share, uint32_t count) {
    uint32_t rank = rank_above(share, count);
    return rank - (rank_compare(share, rank, count + 1) != 0);
}

#endif
