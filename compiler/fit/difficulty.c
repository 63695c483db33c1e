/* Each round adds the ramp that best explains the ratio of error to difficulty, which is a step of Fisher
 * scoring for a gamma regression. Cross-validation chooses the number of rounds. */
#include "fit/difficulty.h"

#include "model/errors.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FOLDS = 4, BINS = 8, FEWEST_ROWS = 40, KNOT_ROWS = 512, SHORTLIST = 12 };
static const double rate = 0.5, largest_ratio = 5, largest_factor = 3;
/* A ramp over part of a range has many more ways to fit noise, so its squared z-score must be greater by
 * this. */
static const double partial_penalty = 4;

/* One number of the evidence, cut at its quantiles. */
typedef struct Clue {
    size_t input;
    int bin_count;
    double knots[BINS + 1];
    uint8_t *bins;
    float *places; /* from 0 at the first knot to 1 at the last */
} Clue;

struct Clues {
    const double *evidence;
    size_t stride, row_count;
    size_t step; /* between the rows that are learned from */
    VECTOR(Clue) list;
};

static void add_clue(Arena *arena, Clues *clues, size_t input) {
    const double tail = 0.02;
    const double *values = clues->evidence + input;
    size_t step = 1 + clues->row_count / KNOT_ROWS, count = (clues->row_count + step - 1) / step;
    const double *sorted = sorted_copy(arena, values, count, step * clues->stride);
    Clue clue = {input, -1, .bins = ARENA_ARRAY(arena, uint8_t, clues->row_count),
                 .places = ARENA_ARRAY(arena, float, clues->row_count)};
    for (int i = 0; i <= BINS; i++) {
        double knot = sorted[lround((tail + (1 - 2 * tail) * i / BINS) * (double)(count - 1))];
        if (isfinite(knot) && (clue.bin_count < 0 || knot > clue.knots[clue.bin_count]))
            clue.knots[++clue.bin_count] = knot;
    }
    if (clue.bin_count < 1)
        return;
    Ramp whole = {.low = clue.knots[0], .high = clue.knots[clue.bin_count], .at_high = 1};
    for (size_t row = 0; row < clues->row_count; row += clues->step) {
        double value = values[row * clues->stride];
        for (int i = 1; i < clue.bin_count; i++)
            clue.bins[row] += value > clue.knots[i];
        clue.places[row] = (float)ramp_factor(&whole, value);
    }
    VECTOR_PUSH(arena, &clues->list, clue);
}

const Clues *clues_new(Arena *arena, const double *evidence, size_t stride, size_t count, TrustSizes sizes) {
    enum { ROWS_FOR_ALL_RADII = 1 << 15, FEWEST_FEATURES = 256, CELLS_FOR_ALL_RADII = 1 << 22 };
    Clues *clues = ARENA_NEW(arena, Clues);
    *clues = (Clues){evidence, stride, count, .step = 1 + count * sizes.radii / ROWS_FOR_ALL_RADII};
    size_t features = MIN(sizes.features, MAX(FEWEST_FEATURES, CELLS_FOR_ALL_RADII / (count * sizes.radii)));
    for (size_t i = 1; i <= features && count >= FEWEST_ROWS; i++)
        add_clue(arena, clues, i * sizes.features / features - 1);
    for (size_t i = 0; i < sizes.clues && count >= FEWEST_ROWS; i++)
        add_clue(arena, clues, sizes.features + i);
    return clues;
}

typedef VECTOR(size_t) Rows;

typedef struct Grower {
    const Clues *clues;
    const double *sizes; /* the errors, tamed, with a mean of 1 */
    Rows training, held_out;
    double *scales, *pulls; /* by row */
    double pull_variance;
} Grower;

/* Over the training rows below a knot: of 1, the place, its square, the pull, and the place times the pull.
 */
typedef struct Sums {
    double count, place, square, pull, product;
} Sums;

typedef struct Choice {
    const Clue *clue;
    int from, to; /* knots */
    double merit, slope, mean;
} Choice;

static void sum_below_knots(const Grower *grower, const Clue *clue, Sums below[BINS + 1]) {
    for (int i = 0; i < grower->training.count; i++) {
        size_t row = grower->training.items[i];
        double place = clue->places[row], pull = grower->pulls[row];
        Sums *sums = &below[clue->bins[row] + 1];
        *sums = (Sums){sums->count + 1, sums->place + place, sums->square + place * place, sums->pull + pull,
                       sums->product + place * pull};
    }
    for (Sums *sums = below + 1; sums <= below + clue->bin_count; sums++)
        *sums =
            (Sums){sums->count + sums[-1].count, sums->place + sums[-1].place, sums->square + sums[-1].square,
                   sums->pull + sums[-1].pull, sums->product + sums[-1].product};
}

/* Least squares of the pulls, whose mean is zero, on each ramp between two knots. */
static Choice best_ramp(const Grower *grower, const Clue *clue) {
    Sums below[BINS + 1] = {0};
    sum_below_knots(grower, clue, below);
    int last = clue->bin_count;
    double range = clue->knots[last] - clue->knots[0], rows = below[last].count;
    Choice best = {clue, 0, last, .merit = -INFINITY};
    for (int from = 0; from < last; from++) {
        for (int to = from + 1; to <= last; to++) {
            const Sums *a = &below[from], *b = &below[to];
            double start = (clue->knots[from] - clue->knots[0]) / range,
                   length = (clue->knots[to] - clue->knots[from]) / range;
            double count = b->count - a->count, place = b->place - a->place, above = rows - b->count;
            double sum = (place - start * count) / length + above;
            double squares =
                (b->square - a->square - 2 * start * place + start * start * count) / (length * length) +
                above - sum * sum / rows;
            double product = (b->product - a->product - start * (b->pull - a->pull)) / length - b->pull;
            double merit = product * product / (squares * grower->pull_variance) -
                           (to - from < last ? partial_penalty : 0);
            /* Places are single, so a very short ramp is mostly rounding. */
            if (length > 1e-5 && squares > 1 && merit > best.merit)
                best = (Choice){clue, from, to, merit, product / squares, sum / rows};
        }
    }
    return best;
}

static void find_pulls(Grower *grower) {
    double mean = 0, squares = 0, count = grower->training.count;
    for (int i = 0; i < grower->training.count; i++) {
        size_t row = grower->training.items[i];
        mean += (grower->pulls[row] = fmin(grower->sizes[row] / grower->scales[row], largest_ratio)) / count;
    }
    for (int i = 0; i < grower->training.count; i++) {
        double *pull = &grower->pulls[grower->training.items[i]];
        *pull = *pull / mean - 1;
        squares += *pull * *pull;
    }
    grower->pull_variance = squares / count;
}

static double factor_at(const Grower *grower, const Ramp *ramp, size_t row) {
    return ramp_factor(ramp, grower->clues->evidence[row * grower->clues->stride + (size_t)ramp->input]);
}

static double bounded_factor(double factor) {
    return fmin(fmax(factor, 1 / largest_factor), largest_factor);
}

/* It leaves the mean ratio at 1, so that the folds' difficulties are in one unit. */
static Ramp take_step(const Grower *grower, Choice choice) {
    Ramp ramp = {(double)choice.clue->input, choice.clue->knots[choice.from], choice.clue->knots[choice.to],
                 bounded_factor(1 - rate * choice.slope * choice.mean),
                 bounded_factor(1 + rate * choice.slope * (1 - choice.mean))};
    double mean = 0;
    for (int i = 0; i < grower->training.count; i++) {
        size_t row = grower->training.items[i];
        mean += grower->sizes[row] / (grower->scales[row] * factor_at(grower, &ramp, row)) /
                grower->training.count;
    }
    ramp.at_low *= mean, ramp.at_high *= mean;
    for (size_t row = 0; row < grower->clues->row_count; row += grower->clues->step)
        grower->scales[row] *= factor_at(grower, &ramp, row);
    return ramp;
}

/* The gamma deviance, but for a constant, and growing only slowly past `largest_ratio`. */
static double loss_of(double size, double scale) {
    double ratio = size / scale;
    return log(scale) + (ratio < largest_ratio ? ratio : largest_ratio * (1 + log(ratio / largest_ratio)));
}

static int compare_choices(const void *first, const void *second) {
    const Choice *a = first, *b = second;
    return a->merit != b->merit ? (a->merit < b->merit) - (a->merit > b->merit)
                                : (a->clue > b->clue) - (a->clue < b->clue);
}

static size_t fold_of(const Clues *clues, size_t row) {
    return row * FOLDS / clues->row_count;
}

/* Learns from all but one fold, and adds that one's loss after each round to `losses`. The first round looks
 * at every clue, and the others at the best of them. */
static void grow(const Clues *clues, const double *sizes, size_t fold, size_t rounds, Ramp *ramps,
                 double *losses) {
    Arena arena = {0};
    Grower grower = {clues, sizes, .scales = ARENA_ARRAY(&arena, double, clues->row_count),
                     .pulls = ARENA_ARRAY(&arena, double, clues->row_count)};
    for (size_t row = 0; row < clues->row_count; row += clues->step) {
        Rows *rows = fold_of(clues, row) == fold ? &grower.held_out : &grower.training;
        grower.scales[row] = 1;
        if (!isnan(sizes[row]))
            VECTOR_PUSH(&arena, rows, row);
    }
    Choice *choices = ARENA_ARRAY(&arena, Choice, clues->list.count);
    for (size_t round = 0, count = (size_t)clues->list.count; round < rounds; round++) {
        find_pulls(&grower);
        for (size_t i = 0; i < count; i++)
            choices[i] = best_ramp(&grower, round ? choices[i].clue : &clues->list.items[i]);
        qsort(choices, count, sizeof(Choice), compare_choices);
        count = MIN(count, SHORTLIST);
        ramps[round] = grower.training.count ? take_step(&grower, choices[0]) : (Ramp){0, 0, 0, 1, 1};
        for (int i = 0; i < grower.held_out.count; i++)
            losses[round] +=
                loss_of(sizes[grower.held_out.items[i]], grower.scales[grower.held_out.items[i]]);
    }
    arena_free(&arena);
}

/* Stray errors are cut down, and zeros lifted, so that neither decides the fit. NULL if too little is left.
 */
static double *tamed(Arena *arena, const double *errors, size_t row_count) {
    const double lift = 0.02;
    double *sizes = ARENA_ARRAY(arena, double, row_count), mean = 0;
    size_t count = 0;
    for (size_t row = 0; row < row_count; row++)
        if (!isnan(errors[row]))
            sizes[count++] = errors[row];
    if (count < FEWEST_ROWS)
        return NULL;
    double most = quantile_of(sizes, count, 1, 0.99), usual = quantile_of(sizes, count, 1, 0.95);
    if (usual > 0)
        most = fmin(most, 10 * usual);
    for (size_t i = 0; i < count; i++)
        mean += fmin(sizes[i], most) / (double)count;
    for (size_t row = 0; row < row_count; row++)
        sizes[row] = isnan(errors[row]) ? NAN : lift + (1 - lift) * fmin(errors[row], most) / mean;
    return mean > 0 && isfinite(mean) ? sizes : NULL;
}

/* By more than a standard error. */
static bool beats_constant(const double *sizes, const double *scales, size_t row_count) {
    double sum = 0, squares = 0;
    for (size_t row = 0; row < row_count; row++) {
        double gain = isnan(sizes[row]) ? 0 : loss_of(sizes[row], 1) - loss_of(sizes[row], scales[row]);
        sum += gain, squares += gain * gain;
    }
    return sum > sqrt(squares);
}

static size_t choose_rounds(const Clues *clues, const double *sizes, double *unseen) {
    Ramp ramps[FOLDS][MOST_RAMPS];
    double losses[MOST_RAMPS] = {0};
    for (size_t fold = 0; fold < FOLDS; fold++)
        grow(clues, sizes, fold, MOST_RAMPS, ramps[fold], losses);
    size_t rounds = 1;
    for (size_t round = 0; round < MOST_RAMPS; round++)
        rounds = losses[round] < losses[rounds - 1] ? round + 1 : rounds;
    for (size_t row = 0; row < clues->row_count; row++)
        unseen[row] =
            ramps_product(ramps[fold_of(clues, row)], rounds, clues->evidence + row * clues->stride);
    return beats_constant(sizes, unseen, clues->row_count) ? rounds : 0;
}

size_t difficulty_fit(const Clues *clues, const double *errors, Ramp ramps[MOST_RAMPS], double *unseen) {
    Arena arena = {0};
    const double *sizes = clues->list.count ? tamed(&arena, errors, clues->row_count) : NULL;
    size_t rounds = sizes ? choose_rounds(clues, sizes, unseen) : 0;
    if (rounds)
        grow(clues, sizes, FOLDS, rounds, ramps, (double[MOST_RAMPS]){0});
    for (size_t row = 0; row < clues->row_count && !rounds; row++)
        unseen[row] = 1;
    arena_free(&arena);
    return rounds;
}
