#include "fit/binomial.h"

#include <math.h>

/* Unlike `lgamma`, this sets no global. */
static double log_factorial(int n) {
    int sign = 0;
    return lgamma_r(n + 1.0, &sign);
}

/* The chance of at most `misses`, for a share above misses / trials. Each term is then smaller than the last.
 */
static double lower_tail(int misses, int trials, double share) {
    double term = exp(log_factorial(trials) - log_factorial(misses) - log_factorial(trials - misses) +
                      misses * log(share) + (trials - misses) * log1p(-share)),
           tail = 0;
    for (int k = misses; k >= 0 && term > 1e-17 * tail; k--) {
        tail += term;
        term *= k * (1 - share) / ((trials - k + 1) * share);
    }
    return tail;
}

double binomial_upper_bound(int misses, int trials, double risk) {
    if (misses >= trials)
        return 1;
    double low = (double)misses / trials, high = 1;
    for (int halving = 0; halving < 60; halving++) {
        double middle = (low + high) / 2;
        *(lower_tail(misses, trials, middle) > risk ? &low : &high) = middle;
    }
    return high;
}
