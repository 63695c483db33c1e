/* SplitMix64 (Steele, Lea and Flood): a bijective mix of evenly spaced counters. */
#include "support/random.h"

#include <assert.h>
#include <math.h>

static const uint64_t golden_gamma = 0x9E3779B97F4A7C15U;

static uint64_t mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

Random random_from_seed(uint64_t seed) {
    return (Random){.key = mix(seed + golden_gamma)};
}

Random random_keyed(Random parent, uint64_t key) {
    /* The two are mixed differently, so that swapping a seed with a key gives another stream. */
    return (Random){.key = mix(mix(parent.key) ^ mix(key + golden_gamma))};
}

uint64_t random_bits(Random *random) {
    return mix(random->key + ++random->counter * golden_gamma);
}

double random_uniform(Random *random) {
    return (double)(random_bits(random) >> 11) * 0x1p-53;
}

/* Box and Muller's transform. */
double random_normal(Random *random) {
    double radius = sqrt(-2 * log(1 - random_uniform(random)));
    return radius * cos(2 * M_PI * random_uniform(random));
}

/* Lemire's method: the high word of a product, redrawn in the rare case that would favour some results. */
int random_below(Random *random, int bound) {
    assert(bound > 0);
    uint64_t range = (uint64_t)bound;
    for (;;) {
        unsigned __int128 product = (unsigned __int128)random_bits(random) * range;
        if ((uint64_t)product >= range || (uint64_t)product >= -range % range)
            return (int)(product >> 64);
    }
}

void random_shuffle(Random *random, int *items, int count) {
    for (int last = count - 1; last > 0; last--) {
        int chosen = random_below(random, last + 1), item = items[chosen];
        items[chosen] = items[last];
        items[last] = item;
    }
}

/* A Feistel network on an even number of bits, applied again while the result is too large (Black and
 * Rogaway's cycle walking). */
uint64_t random_permuted(Random random, uint64_t count, uint64_t position) {
    enum { ROUNDS = 4 };
    assert(position < count);
    int half = (65 - __builtin_clzll((count - 1) | 1)) / 2;
    uint64_t mask = ((uint64_t)1 << half) - 1;
    do {
        for (uint64_t round = 0; round < ROUNDS; round++) {
            uint64_t low = position & mask, noise = mix(random.key + (low * ROUNDS + round) * golden_gamma);
            position = low << half | (((position >> half) ^ noise) & mask);
        }
    } while (position >= count);
    return position;
}
