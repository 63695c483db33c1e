/* Repeatable random numbers. A stream is a function of its seed and its keys alone, so work keyed by
 * candidate, fold and step draws the same numbers on any thread, in any order. */
#ifndef QAS_SUPPORT_RANDOM_H
#define QAS_SUPPORT_RANDOM_H

#include <stdint.h>

typedef struct Random {
    uint64_t key, counter;
} Random;

Random random_from_seed(uint64_t seed);
/* An independent stream for each `key`, whatever has been drawn from `parent`. */
Random random_keyed(Random parent, uint64_t key);

uint64_t random_bits(Random *random);
/* In [0, 1). */
double random_uniform(Random *random);
/* With mean 0 and variance 1. */
double random_normal(Random *random);
/* In [0, bound), without bias. `bound` must be positive. */
int random_below(Random *random, int bound);
void random_shuffle(Random *random, int *items, int count);
/* What stands at `position` in a random order of the numbers below `count`. It takes no memory and draws
 * nothing, so one stream always gives one order. */
uint64_t random_permuted(Random random, uint64_t count, uint64_t position);

#endif
