/* Radii, candidates, quantiles and novelty, from a model's calibration and its evidence about one row.
 * Fitting, `qas predict`, `qas eval` and the library all use these. See docs/error-bounds.md. */
#ifndef QAS_RUNTIME_TRUST_H
#define QAS_RUNTIME_TRUST_H

#include "rank.h"

#include <stdbool.h>
#include <stddef.h>

#define TRUST_FUNCTION static inline __attribute__((unused))

typedef struct TrustSizes {
    /* The evidence holds the first four in this order; then, for each real column, its atoms and bounds. */
    uint32_t features, clues, shares, atoms;
    uint32_t radii, sets, reals; /* lists of scores, in this order; the whole target's radius is first */
    uint32_t rows;               /* the most scores in a list */
    uint32_t ramps, centres;
} TrustSizes;

/* A factor of the difficulty, which moves from `at_low` to `at_high` as one number of the evidence goes from
 * `low` to `high`. */
typedef struct Ramp {
    double input, low, high, at_low, at_high;
} Ramp;

typedef struct LabelField {
    uint32_t position;     /* in an output row */
    uint32_t first, count; /* of its labels, among the shares */
} LabelField;

typedef struct Trust {
    TrustSizes sizes;
    const Ramp *ramps;        /* for each radius */
    const double *scores;     /* for each list: its length, and then room for `rows` in increasing order */
    const double *bandwidths; /* the least, for each real column */
    const double *centres;    /* the unit of novelty is `*unit` */
    const double *unit;
    const LabelField *label_fields;
    const uint32_t *real_positions; /* in an output row */
} Trust;

TRUST_FUNCTION size_t trust_evidence_size(TrustSizes sizes) {
    return (size_t)sizes.features + sizes.clues + sizes.shares + sizes.atoms +
           (size_t)sizes.reals * (sizes.atoms + 2);
}

TRUST_FUNCTION bool trust_is_share(double share) {
    return share > 0 && share < 1;
}

/* The score of that share, with the rank rounded up or down; infinite if there are too few. */
TRUST_FUNCTION double trust_threshold(const Trust *trust, size_t list, double share, bool rounds_up) {
    const double *scores = trust->scores + list * (1 + (size_t)trust->sizes.rows);
    uint32_t count = (uint32_t)scores[0], rank = (rounds_up ? rank_above : rank_below)(share, count);
    return rank > count ? __builtin_inf() : rank ? scores[rank] : -__builtin_inf();
}

TRUST_FUNCTION double ramp_factor(const Ramp *ramp, double value) {
    if (!(value > ramp->low))
        return ramp->at_low;
    double along = value < ramp->high ? (value - ramp->low) / (ramp->high - ramp->low) : 1;
    return ramp->at_low + along * (ramp->at_high - ramp->at_low);
}

TRUST_FUNCTION double ramps_product(const Ramp *ramps, size_t count, const double *evidence) {
    double product = 1;
    for (size_t i = 0; i < count; i++)
        product *= ramp_factor(&ramps[i], evidence[(uint32_t)ramps[i].input]);
    return product;
}

TRUST_FUNCTION double trust_difficulty(const Trust *trust, size_t radius, const double *evidence) {
    return ramps_product(trust->ramps + radius * trust->sizes.ramps, trust->sizes.ramps, evidence);
}

TRUST_FUNCTION double trust_radius(const Trust *trust, size_t radius, const double *evidence,
                                   double coverage) {
    return trust_difficulty(trust, radius, evidence) * trust_threshold(trust, radius, coverage, true);
}

TRUST_FUNCTION const double *trust_shares(const Trust *trust, size_t set, const double *evidence) {
    return evidence + trust->sizes.features + trust->sizes.clues + trust->label_fields[set].first;
}

/* Marks each label of one field. A label's score is minus its probability. The predicted label always counts,
 * so that the set is never empty. */
TRUST_FUNCTION void trust_candidates(const Trust *trust, size_t set, const double *evidence,
                                     const double *prediction, double coverage, unsigned char *marks) {
    const LabelField *field = &trust->label_fields[set];
    const double *shares = trust_shares(trust, set, evidence);
    double threshold = trust_threshold(trust, trust->sizes.radii + set, coverage, true);
    for (uint32_t label = 0; label < field->count; label++)
        marks[label] = -shares[label] <= threshold || label == prediction[field->position];
}

/* One real column of a predicted measure, with each atom smoothed over `bandwidth`. */
typedef struct Marginal {
    const double *weights, *values;
    size_t count;
    double mean, bandwidth, low, high;
} Marginal;

TRUST_FUNCTION Marginal trust_marginal(const Trust *trust, size_t real, const double *evidence) {
    size_t count = trust->sizes.atoms;
    const double *weights = evidence + trust->sizes.features + trust->sizes.clues + trust->sizes.shares,
                 *values = weights + count + real * (count + 2);
    double mean = 0, deviation = 0;
    for (size_t i = 0; i < count; i++)
        mean += weights[i] * values[i];
    for (size_t i = 0; i < count; i++)
        deviation += weights[i] * __builtin_fabs(values[i] - mean);
    return (Marginal){weights,       values,           count, mean, trust->bandwidths[real] + deviation / 4,
                      values[count], values[count + 1]};
}

/* Its distribution function, from -1 to 1. The tails fall slowly, so that far values keep their order. */
TRUST_FUNCTION double marginal_score(const Marginal *marginal, double value) {
    double score = 0;
    for (size_t i = 0; i < marginal->count; i++) {
        double gap = value - marginal->values[i], reach = 1 + __builtin_fabs(gap) / marginal->bandwidth;
        score += marginal->weights[i] * __builtin_copysign(1 - 1 / (reach * reach), gap);
    }
    return score;
}

/* Ranks and ties go away from the median, so that two quantiles hold at least what lies between them. */
TRUST_FUNCTION double trust_quantile_score(const Trust *trust, size_t real, double level) {
    return trust_threshold(trust, trust->sizes.radii + trust->sizes.sets + real, level, level >= 0.5);
}

TRUST_FUNCTION bool marginal_passes(const Marginal *marginal, double value, double score, bool is_upper) {
    double found = marginal_score(marginal, value);
    return is_upper ? found > score : found >= score;
}

/* Where the score is passed, by bisection. */
TRUST_FUNCTION double marginal_solve(const Marginal *marginal, double score, bool is_upper) {
    enum { MOST_DOUBLINGS = 64, HALVINGS = 56 };
    bool is_below = marginal_passes(marginal, marginal->mean, score, is_upper);
    double near = marginal->mean, step = is_below ? -marginal->bandwidth : marginal->bandwidth;
    for (int i = 0; marginal_passes(marginal, near + step, score, is_upper) == is_below; i++) {
        if (i == MOST_DOUBLINGS)
            return step * __builtin_inf();
        near += step, step *= 2;
    }
    double low = is_below ? near + step : near, high = is_below ? near : near + step;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = low + (high - low) / 2;
        *(marginal_passes(marginal, middle, score, is_upper) ? &high : &low) = middle;
    }
    return is_upper ? high : low;
}

TRUST_FUNCTION double trust_quantile(const Trust *trust, size_t real, const double *evidence, double level) {
    Marginal marginal = trust_marginal(trust, real, evidence);
    double score = trust_quantile_score(trust, real, level);
    double value = __builtin_isinf(score) ? score : marginal_solve(&marginal, score, level >= 0.5);
    return value < marginal.low ? marginal.low : value > marginal.high ? marginal.high : value;
}

/* The squared distance to the nearest of some centres, if that is under `best`; and which it is. */
TRUST_FUNCTION double centres_nearest(const double *centres, size_t count, size_t width, const double *point,
                                      double best, size_t *nearest) {
    for (size_t centre = 0; centre < count; centre++, centres += width) {
        double square = 0;
        for (size_t i = 0; i < width && square < best; i++)
            square += (point[i] - centres[i]) * (point[i] - centres[i]);
        if (square < best)
            best = square, *nearest = centre;
    }
    return best;
}

TRUST_FUNCTION double trust_novelty(const Trust *trust, const double *evidence) {
    size_t nearest = 0;
    return __builtin_sqrt(centres_nearest(trust->centres, trust->sizes.centres, trust->sizes.features,
                                          evidence, __builtin_inf(), &nearest)) /
           *trust->unit;
}

#endif
