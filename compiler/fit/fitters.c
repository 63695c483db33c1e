#include "fit/fitters.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double *sample_row(const Sample *sample, int position) {
    return sample->values + (size_t)sample->rows[position] * sample->width;
}

/* Summed as offsets from the first row, so that a constant column has exactly its value as its mean. */
static void fit_mean(const Sample *inputs, double *mean, size_t size) {
    const double *first = sample_row(inputs, 0);
    memset(mean, 0, size * sizeof(double));
    for (int i = 0; i < inputs->count; i++)
        for (size_t j = 0; j < size; j++)
            mean[j] += (sample_row(inputs, i)[j] - first[j]) / inputs->count;
    for (size_t j = 0; j < size; j++)
        mean[j] += first[j];
}

enum { FENCE_ROWS = 1600, FENCE_RANK = 2 + FENCE_ROWS / 100 };

/* Keeps the `count` least values seen, in order. */
static void keep_least(double *least, int count, double value) {
    int place = count - 1;
    if (!(value < least[place]))
        return;
    for (; place > 0 && value < least[place - 1]; place--)
        least[place] = least[place - 1];
    least[place] = value;
}

/* The value `end`, if it looks like a mark for a missing value: it is large, up to a tenth of the rows have
 * it, and all others lie a thousand times their own range away. Or else NaN. */
static double missing_mark(const Sample *sample, size_t column, double end) {
    if (!(fabs(end) >= 999))
        return NAN;
    double low = INFINITY, high = -INFINITY;
    int64_t count = 0;
    for (int i = 0; i < sample->count; i++) {
        double value = sample_row(sample, i)[column];
        if (value == end)
            count++;
        else
            low = fmin(low, value), high = fmax(high, value);
    }
    bool is_far = high > low && fmax(end - high, low - end) > 1000 * (high - low);
    return is_far && 10 * count <= sample->count ? end : NAN;
}

/* The mean and spread of one column, without its gross outliers, such as a 999999 that stands for a missing
 * value. Those lie beyond the middle 98% by over ten times its range, or are such a mark, and would squeeze
 * all the other rows together. */
static void column_moments(const Sample *sample, size_t column, double *mean, double *spread) {
    int stride = 1 + sample->count / FENCE_ROWS,
        rank = MAX(2, MIN(2 + sample->count / stride / 100, FENCE_RANK));
    double least[FENCE_RANK], largest[FENCE_RANK];
    for (int i = 0; i < rank; i++)
        least[i] = largest[i] = INFINITY;
    for (int i = 0; i < sample->count; i += stride) {
        keep_least(least, rank, sample_row(sample, i)[column]);
        keep_least(largest, rank, -sample_row(sample, i)[column]);
    }
    double low = least[rank - 1], high = -largest[rank - 1];
    bool has_fences = sample->count >= 10 * rank && high > low;
    double margin = has_fences ? 10 * (high - low) : INFINITY,
           origin = has_fences ? low : sample_row(sample, 0)[column];
    double mark = fmax(missing_mark(sample, column, least[0]), missing_mark(sample, column, -largest[0]));
    for (int i = 0; origin == mark; i++)
        origin = sample_row(sample, i)[column];

    /* Offsets from one of the values, in units of the largest, so that a constant is exact and no square
     * overflows. */
    double unit = 0, sum = 0, squares = 0, count = 0;
    for (int pass = 0; pass < 3; pass++) {
        for (int i = 0; i < sample->count; i++) {
            double value = sample_row(sample, i)[column];
            if (value < low - margin || value > high + margin || value == mark)
                continue;
            if (pass == 0)
                unit = fmax(unit, fabs(value - origin)), count++;
            else if (pass == 1)
                sum += (value - origin) / (unit > 0 ? unit : 1);
            else if (unit > 0)
                squares += pow((value - origin) / unit - sum / count, 2);
        }
    }
    *mean = origin + (unit > 0 ? unit : 1) * (sum / count);
    *spread = unit * sqrt(squares / count);
}

static void fit_center(const Sample *inputs, double *center, size_t size) {
    for (size_t j = 0; j < size; j++)
        column_moments(inputs, j, &center[j], &(double){0});
}

static void fit_spread(const Sample *inputs, double *spread, size_t size) {
    for (size_t j = 0; j < size; j++)
        column_moments(inputs, j, &(double){0}, &spread[j]);
}

static double squared_distance(const double *a, const double *b, size_t size) {
    double sum = 0;
    for (size_t j = 0; j < size; j++)
        sum += (a[j] - b[j]) * (a[j] - b[j]);
    return sum;
}

static void fit_largest(const Sample *inputs, double *largest, size_t size) {
    memcpy(largest, sample_row(inputs, 0), size * sizeof(double));
    for (int i = 1; i < inputs->count; i++)
        for (size_t j = 0; j < size; j++)
            largest[j] = fmax(largest[j], sample_row(inputs, i)[j]);
}

static int nearest_row(const Sample *keys, const double *point) {
    int nearest = 0;
    double least = INFINITY;
    for (int i = 0; i < keys->count; i++) {
        double gap = squared_distance(sample_row(keys, i), point, keys->width);
        if (gap < least)
            least = gap, nearest = i;
    }
    return nearest;
}

/* The row nearest the keys' mean, and then always the one farthest from those already taken. When no
 * different row is left, it goes round those again, so that no one of them outweighs the rest. */
static int *farthest_positions(Arena *arena, const Sample *keys, size_t count) {
    double *mean = ARENA_ARRAY(arena, double, keys->width), *gaps = ARENA_ARRAY(arena, double, keys->count);
    int *picked = ARENA_ARRAY(arena, int, count);
    fit_mean(keys, mean, keys->width);
    picked[0] = nearest_row(keys, mean);
    for (size_t taken = 1, repeated = 0; taken < count; taken++) {
        for (int i = 0; i < keys->count; i++) {
            double gap =
                squared_distance(sample_row(keys, i), sample_row(keys, picked[taken - 1]), keys->width);
            gaps[i] = taken > 1 ? MIN(gaps[i], gap) : gap;
            picked[taken] = gaps[i] > gaps[picked[taken]] ? i : picked[taken];
        }
        if (gaps[picked[taken]] == 0)
            picked[taken] = picked[repeated++];
    }
    return picked;
}

static void copy_rows(const Sample *values, const int *positions, double *rows, size_t size) {
    for (size_t i = 0; i < size / values->width; i++)
        memcpy(rows + i * values->width, sample_row(values, positions[i]), values->width * sizeof(double));
}

static void fit_farthest(const Sample *inputs, double *picked, size_t size) {
    Arena arena = {0};
    copy_rows(&inputs[1], farthest_positions(&arena, inputs, size / inputs[1].width), picked, size);
    arena_free(&arena);
}

/* One round of Lloyd's method, on at most a few thousand evenly spaced rows. */
static void move_to_cluster_means(const Sample *keys, const Sample *middles, double *values) {
    enum { MOST_ROWS = 8192 };
    Arena arena = {0};
    double *sums = ARENA_ARRAY(&arena, double, (size_t)middles->count * keys->width);
    int *members = ARENA_ARRAY(&arena, int, middles->count);
    for (int i = 0; i < keys->count; i += 1 + keys->count / MOST_ROWS) {
        int cluster = nearest_row(middles, sample_row(keys, i));
        members[cluster]++;
        for (size_t j = 0; j < keys->width; j++)
            sums[(size_t)cluster * keys->width + j] += sample_row(keys, i)[j];
    }
    for (size_t j = 0; j < (size_t)middles->count * keys->width; j++) {
        int count = members[j / keys->width];
        values[j] = count ? sums[j] / count : values[j];
    }
    arena_free(&arena);
}

/* The rows nearest to the means of clusters that start at the farthest rows. */
static void fit_typical(const Sample *inputs, double *picked, size_t size) {
    enum { ROUNDS = 25 };
    Arena arena = {0};
    size_t count = size / inputs[1].width;
    int *positions = farthest_positions(&arena, inputs, count);
    double *means = ARENA_ARRAY(&arena, double, count * inputs->width);
    copy_rows(inputs, positions, means, count * inputs->width);
    int *clusters = ARENA_ARRAY(&arena, int, count);
    for (size_t i = 0; i < count; i++)
        clusters[i] = (int)i;
    Sample middles = {means, inputs->width, clusters, (int)count, inputs->random};
    for (int round = 0; round < ROUNDS; round++)
        move_to_cluster_means(inputs, &middles, means);
    for (size_t i = 0; i < count; i++)
        positions[i] = nearest_row(inputs, sample_row(&middles, (int)i));
    copy_rows(&inputs[1], positions, picked, size);
    arena_free(&arena);
}

/* Copies of the first row whose key is largest. */
static void fit_largest_key(const Sample *inputs, double *picked, size_t size) {
    int best = 0;
    for (int i = 1; i < inputs->count; i++)
        best = *sample_row(inputs, i) > *sample_row(inputs, best) ? i : best;
    for (size_t at = 0; at < size; at += inputs[1].width)
        copy_rows(&inputs[1], &best, picked + at, inputs[1].width);
}

/* The principal axes, the widest first. Any beyond the data's own dimension are zero. */
static void fit_axes(const Sample *inputs, double *axes, size_t size) {
    Arena arena = {0};
    size_t width = inputs->width;
    int order = (int)width, wanted = (int)MIN(size / width, width), found = 0;
    double *mean = ARENA_ARRAY(&arena, double, width), *centred = ARENA_ARRAY(&arena, double, width);
    double *scatter = ARENA_ARRAY(&arena, double, width *width),
           *variances = ARENA_ARRAY(&arena, double, width);
    fit_mean(inputs, mean, width);
    for (int i = 0; i < inputs->count; i++) {
        for (size_t j = 0; j < width; j++)
            centred[j] = sample_row(inputs, i)[j] - mean[j];
        cblas_dsyr(CblasColMajor, CblasUpper, (int)width, 1, centred, 1, scatter, (int)width);
    }
    double *vectors = ARENA_ARRAY(&arena, double, width *(size_t)wanted);
    bool is_solved = LAPACKE_dsyevr(LAPACK_COL_MAJOR, 'V', 'I', 'U', order, scatter, order, 0, 0,
                                    order - wanted + 1, order, 0, &found, variances, vectors, order,
                                    ARENA_ARRAY(&arena, int, 2 * width)) == 0 &&
                     found == wanted;
    memset(axes, 0, size * sizeof(double));
    for (int axis = 0; axis < wanted; axis++)
        for (size_t j = 0; j < width; j++)
            axes[(size_t)axis * width + j] =
                is_solved ? vectors[(size_t)(wanted - 1 - axis) * width + j] : NAN;
    arena_free(&arena);
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Of each column, at the levels (k + 1/2) / count, on at most a few thousand evenly spaced rows. */
static void fit_quantiles(const Sample *inputs, double *quantiles, size_t size) {
    enum { MOST_ROWS = 4096 };
    double sorted[MOST_ROWS];
    size_t rows = (size_t)MIN(inputs->count, MOST_ROWS), count = size / inputs->width;
    for (size_t j = 0; j < inputs->width; j++) {
        for (size_t i = 0; i < rows; i++)
            sorted[i] = sample_row(inputs, (int)(i * (size_t)inputs->count / rows))[j];
        qsort(sorted, rows, sizeof(double), compare_doubles);
        for (size_t k = 0; k < count; k++)
            quantiles[k * inputs->width + j] = sorted[(2 * k + 1) * rows / (2 * count)];
    }
}

/* Standard normal draws. The input gives only their shape. */
static void fit_normal(const Sample *inputs, double *draws, size_t size) {
    Random random = inputs->random;
    for (size_t i = 0; i < size; i++)
        draws[i] = random_normal(&random);
}

/* The weights with which the rows of the first input best give the second, beside a constant. A small ridge
 * shares the weight among rows that are alike. */
static void fit_slopes(const Sample *inputs, double *slopes, size_t size) {
    const double ridge = 1e-6;
    Arena arena = {0};
    size_t width = inputs[1].width;
    double *mean = ARENA_ARRAY(&arena, double, inputs->width),
           *centred = ARENA_ARRAY(&arena, double, inputs->width);
    double *gram = ARENA_ARRAY(&arena, double, size *size);
    fit_mean(inputs, mean, inputs->width);
    memset(slopes, 0, size * sizeof(double));
    for (int i = 0; i < inputs->count; i++) {
        for (size_t j = 0; j < inputs->width; j++)
            centred[j] = sample_row(inputs, i)[j] - mean[j];
        cblas_dsyrk(CblasColMajor, CblasUpper, CblasTrans, (int)size, (int)width, 1, centred, (int)width, 1,
                    gram, (int)size);
        cblas_dgemv(CblasRowMajor, CblasNoTrans, (int)size, (int)width, 1, centred, (int)width,
                    sample_row(&inputs[1], i), 1, 1, slopes, 1);
    }
    for (size_t k = 0; k < size; k++)
        gram[k * size + k] += ridge * inputs->count;
    if (LAPACKE_dposv(LAPACK_COL_MAJOR, 'U', (int)size, 1, gram, (int)size, slopes, (int)size) != 0)
        memset(slopes, 0, size * sizeof(double));
    arena_free(&arena);
}

static const Fitter fitters[] = {
    {"mean", 1, STATE_LIKE_INPUT, fit_center},
    {"spread", 1, STATE_LIKE_INPUT, fit_spread},
    {"largest", 1, STATE_LIKE_INPUT, fit_largest},
    {"farthest", 2, STATE_ROWS, fit_farthest},
    {"typical", 2, STATE_ROWS, fit_typical},
    {"largest_key", 2, STATE_ROWS, fit_largest_key},
    {"axes", 1, STATE_ROWS, fit_axes},
    {"normal", 1, STATE_ROWS, fit_normal},
    {"slopes", 2, STATE_WEIGHTS, fit_slopes},
    {"quantiles", 1, STATE_ROWS, fit_quantiles},
};

static bool has_form(Type type, StateForm form, Nodes inputs) {
    Type last = inputs.items[inputs.count - 1]->type;
    switch (form) {
    case STATE_LIKE_INPUT: return type_same_shape(type, last);
    case STATE_ROWS: return type.rank > 0 && type_same_shape(type_row(type), last);
    case STATE_WEIGHTS:
        return type.rank == 1 && last.rank == 1 &&
               type_same_shape(inputs.items[0]->type, type_stacked(last, type.sizes[0]));
    }
    return false;
}

const Fitter *fitter_for(const TensorPlan *state, Diagnostics *diagnostics) {
    Type type = state->node->type;
    for (const Fitter *fitter = fitters; fitter < fitters + COUNT_OF(fitters); fitter++) {
        if (strcmp(fitter->name, state->fitter) != 0)
            continue;
        if (state->inputs.count == fitter->input_count && has_form(type, fitter->form, state->inputs))
            return fitter;
        diagnostic_error(diagnostics, state->span, "the fitter `%s` cannot give that shape from those inputs",
                         fitter->name);
        return NULL;
    }
    diagnostic_error(diagnostics, state->span, "there is no fitter `%s`", state->fitter);
    return NULL;
}
