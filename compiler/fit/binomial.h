/* Exact confidence bounds on a share, from independent trials. */
#ifndef QAS_FIT_BINOMIAL_H
#define QAS_FIT_BINOMIAL_H

/* Clopper and Pearson's one-sided bound: the true share of misses is above it with a probability of at most
 * `risk`. */
double binomial_upper_bound(int misses, int trials, double risk);

#endif
