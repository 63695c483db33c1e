/* Gradient boosting of oblivious trees, with a vector in each leaf. Each tree sees a share of the rows, and
 * each of its levels a share of the inputs, cut into bins at their quantiles. */
#include "learn/learner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT, ROBUST, DEPTH, RATE };
enum { TABLE_FEATURES, TABLE_THRESHOLDS, TABLE_VALUES };
enum { BINS = 32, BINNED_ROWS = 4096, MOST_SEEN_ROWS = 1 << 16, PATIENCE = 2 };
static const double seen_share = 0.6;
/* So many rows with no residual are added to each leaf. */
static const float leaf_prior = 3;

/* A row's weight and then its weighted residuals, or a sum of those, four at a time. */
typedef float Quad __attribute__((vector_size(16)));

typedef struct Booster {
    const Task *task;
    size_t width, aim_width, quads;
    size_t training_count, row_count; /* the held-out rows follow the training rows */
    size_t seen_count;
    float (*edges)[BINS]; /* by input; a value's bin is the number of edges below it */
    int *edge_counts, *features;
    uint8_t *bins;     /* by input, then row */
    double *residuals; /* by row */
    uint16_t *leaves;  /* by row */
    int *order;        /* of the training rows; the first are seen */
    int *seen_cells;   /* where each seen row's leaf starts in the histogram */
    Quad *pulls, *histogram, *totals, *below;
    Random random;
} Booster;

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static int lesson_row(const Booster *booster, size_t row) {
    Fold fold = booster->task->fold;
    return row < booster->training_count ? fold.training[row] : fold.held_out[row - booster->training_count];
}

static float input_at(const Booster *booster, size_t row, size_t feature) {
    return (float)booster->task->lesson.inputs[(size_t)lesson_row(booster, row) * booster->width + feature];
}

/* An edge lies midway between two values. Each bin takes an equal share of the rows that are left, and a rare
 * value beside a very common one still gets its own. */
static void bin_feature(Booster *booster, size_t feature) {
    float sorted[BINNED_ROWS], *edges = booster->edges[feature];
    int count = (int)MIN(booster->training_count, BINNED_ROWS), found = 0, distinct = 1;
    for (int i = 0; i < count; i++)
        sorted[i] = input_at(booster, (size_t)i, feature);
    qsort(sorted, (size_t)count, sizeof(float), compare_floats);
    for (int i = 1; i < count; i++)
        distinct += sorted[i] > sorted[i - 1];
    for (int i = 1, start = 0; i < count && found < BINS - 1; i++) {
        int step = distinct <= BINS ? 1 : MAX(1, (count - start) / (BINS - found));
        bool starts_long_run = i + step <= count && sorted[i + step - 1] == sorted[i];
        if (sorted[i] > sorted[i - 1] && (i - start >= step || starts_long_run)) {
            float middle = sorted[i - 1] + (sorted[i] - sorted[i - 1]) / 2;
            edges[found++] = middle < sorted[i] ? middle : sorted[i - 1];
            start = i;
        }
    }
    booster->edge_counts[feature] = found;
    for (size_t row = 0; row < booster->row_count; row++) {
        float value = input_at(booster, row, feature);
        int bin = 0;
        for (int edge = 0; edge < found; edge++)
            bin += value > edges[edge];
        booster->bins[feature * booster->row_count + row] = (uint8_t)bin;
    }
}

static double residual_length(const Booster *booster, size_t row) {
    double squares = 0;
    for (size_t j = 0; j < booster->aim_width; j++)
        squares += pow(booster->residuals[row * booster->aim_width + j], 2);
    return sqrt(squares);
}

/* Weighing a row by one over its residual's length makes least squares lower that length. */
static void draw_rows(Booster *booster) {
    double typical = 0;
    for (size_t i = 0; i < booster->seen_count; i++) {
        size_t other =
            i + (size_t)(((random_bits(&booster->random) >> 32) * (booster->training_count - i)) >> 32);
        int row = booster->order[other];
        booster->order[other] = booster->order[i], booster->order[i] = row;
        booster->pulls[i * booster->quads][0] = (float)residual_length(booster, (size_t)row);
        typical += booster->pulls[i * booster->quads][0] / (double)booster->seen_count;
    }
    bool is_robust = booster->task->knobs[ROBUST] == 1 && typical > 0;
    for (size_t i = 0; i < booster->seen_count; i++) {
        float *pull = (float *)&booster->pulls[i * booster->quads];
        pull[0] = is_robust ? (float)(0.7 * typical / MAX(pull[0], 0.4 * typical)) : 1;
        for (size_t j = 0; j < booster->aim_width; j++)
            pull[1 + j] =
                pull[0] * (float)booster->residuals[(size_t)booster->order[i] * booster->aim_width + j];
    }
}

static void sum_leaves(const Booster *booster, size_t leaf_count) {
    size_t quads = booster->quads;
    memset(booster->totals, 0, sizeof(Quad) * leaf_count * quads);
    for (size_t i = 0; i < booster->seen_count; i++) {
        size_t leaf = booster->leaves[booster->order[i]];
        booster->seen_cells[i] = (int)(leaf * BINS);
        for (size_t q = 0; q < quads; q++)
            booster->totals[leaf * quads + q] += booster->pulls[i * quads + q];
    }
}

/* Adds what each edge would explain within one leaf, and clears that leaf's bins. */
static inline void score_leaf(const Booster *booster, size_t leaf, int edge_count, float *gains,
                              size_t quads) {
    const Quad residuals_only = {0, 1, 1, 1}, *total = booster->totals + leaf * quads;
    Quad *restrict below = memset(booster->below, 0, sizeof(Quad) * quads), *restrict bins =
                                                                                booster->histogram +
                                                                                leaf * BINS * quads;
    for (int edge = 0; edge < edge_count; edge++) {
        Quad low = {0}, high = {0};
        for (size_t q = 0; q < quads; q++) {
            below[q] += bins[(size_t)edge * quads + q];
            Quad above = total[q] - below[q];
            low += q ? below[q] * below[q] : below[q] * below[q] * residuals_only;
            high += q ? above * above : above * above * residuals_only;
        }
        float low_weight = below[0][0] + leaf_prior, high_weight = total[0][0] - below[0][0] + leaf_prior;
        Quad both = low * high_weight + high * low_weight;
        gains[edge] += (both[0] + both[1] + both[2] + both[3]) / (low_weight * high_weight);
    }
    memset(bins, 0, sizeof(Quad) * (size_t)(edge_count + 1) * quads);
}

static inline void score_edges(const Booster *booster, size_t feature, size_t leaf_count, float *gains,
                               size_t quads) {
    const uint8_t *bins = booster->bins + feature * booster->row_count;
    Quad *restrict histogram = booster->histogram;
    const Quad *restrict pulls = booster->pulls;
    for (size_t i = 0; i < booster->seen_count; i++) {
        size_t cell = (size_t)booster->seen_cells[i] + bins[booster->order[i]];
        for (size_t q = 0; q < quads; q++)
            histogram[cell * quads + q] += pulls[i * quads + q];
    }
    for (size_t leaf = 0; leaf < leaf_count; leaf++)
        if (booster->totals[leaf * quads][0] > 0)
            score_leaf(booster, leaf, booster->edge_counts[feature], gains, quads);
}

static size_t tried_count(size_t width) {
    return (size_t)ceil(fmin(0.7 * (double)width, 2 * sqrt((double)width)));
}

/* Splits every leaf by the best test. Where no input varies, that is one that no row passes. */
static void add_level(Booster *booster, size_t leaf_count, double *chosen, double *threshold) {
    size_t best_feature = 0, wanted = tried_count(booster->width);
    int best_edge = BINS - 1;
    float best = -1;
    sum_leaves(booster, leaf_count);
    for (size_t k = 0; k < booster->width && wanted > 0; k++) {
        size_t other = k + (size_t)random_below(&booster->random, (int)(booster->width - k)),
               feature = (size_t)booster->features[other];
        booster->features[other] = booster->features[k], booster->features[k] = (int)feature;
        if (!booster->edge_counts[feature])
            continue;
        wanted--;
        float gains[BINS] = {0};
        /* Most targets are narrow, and a known width lets the loops over it vanish. */
        booster->quads == 1 ? score_edges(booster, feature, leaf_count, gains, 1)
                            : score_edges(booster, feature, leaf_count, gains, booster->quads);
        for (int edge = 0; edge < booster->edge_counts[feature]; edge++)
            if (gains[edge] > best)
                best = gains[edge], best_feature = feature, best_edge = edge;
    }
    const uint8_t *restrict bins = booster->bins + best_feature * booster->row_count;
    uint16_t *restrict leaves = booster->leaves;
    for (size_t row = 0, count = booster->row_count; row < count; row++)
        leaves[row] = (uint16_t)(2 * leaves[row] + (bins[row] > best_edge));
    *chosen = (double)best_feature;
    *threshold = best < 0 ? 1e30 : booster->edges[best_feature][best_edge];
}

static void add_tree(Booster *booster, double *features, double *thresholds, double *values) {
    size_t depth = (size_t)booster->task->knobs[DEPTH], leaf_count = (size_t)1 << depth,
           width = booster->aim_width;
    draw_rows(booster);
    memset(booster->leaves, 0, sizeof(uint16_t) * booster->row_count);
    for (size_t level = 0; level < depth; level++)
        add_level(booster, (size_t)1 << level, &features[level], &thresholds[level]);
    sum_leaves(booster, leaf_count);
    for (size_t leaf = 0; leaf < leaf_count; leaf++) {
        const float *total = (const float *)&booster->totals[leaf * booster->quads];
        for (size_t j = 0; j < width; j++)
            values[leaf * width + j] = booster->task->knobs[RATE] * total[1 + j] / (total[0] + leaf_prior);
    }
    for (size_t row = 0; row < booster->row_count; row++)
        for (size_t j = 0; j < width; j++)
            booster->residuals[row * width + j] -= values[booster->leaves[row] * width + j];
}

static size_t seen_count(const Task *task) {
    return (size_t)fmin(ceil(seen_share * task->fold.training_count), MOST_SEEN_ROWS);
}

static Booster booster_new(Arena *arena, const Task *task, const double *mean) {
    Lesson lesson = task->lesson;
    size_t training = (size_t)task->fold.training_count, rows = training + (size_t)task->fold.held_out_count;
    size_t quads = lesson.aim_width / 4 + 1, leaf_count = (size_t)1 << (int)task->knobs[DEPTH];
    Booster booster = {
        .task = task,
        .width = lesson.input_width,
        .aim_width = lesson.aim_width,
        .quads = quads,
        .training_count = training,
        .row_count = rows,
        .seen_count = seen_count(task),
        .edges = arena_allocate(arena, sizeof(float[BINS]) * lesson.input_width),
        .edge_counts = ARENA_ARRAY(arena, int, lesson.input_width),
        .features = ARENA_ARRAY(arena, int, lesson.input_width),
        .bins = ARENA_ARRAY(arena, uint8_t, rows *lesson.input_width),
        .residuals = ARENA_ARRAY(arena, double, rows *lesson.aim_width),
        .leaves = ARENA_ARRAY(arena, uint16_t, rows),
        .order = ARENA_ARRAY(arena, int, training),
        .seen_cells = ARENA_ARRAY(arena, int, seen_count(task)),
        .pulls = ARENA_ARRAY(arena, Quad, seen_count(task) * quads),
        .histogram = ARENA_ARRAY(arena, Quad, leaf_count * BINS * quads),
        .totals = ARENA_ARRAY(arena, Quad, leaf_count * quads),
        .below = ARENA_ARRAY(arena, Quad, quads),
        .random = task->random,
    };
    for (size_t feature = 0; feature < booster.width; feature++) {
        booster.features[feature] = (int)feature;
        bin_feature(&booster, feature);
    }
    for (size_t row = 0; row < training; row++)
        booster.order[row] = (int)row;
    for (size_t row = 0; row < rows; row++)
        for (size_t j = 0; j < lesson.aim_width; j++)
            booster.residuals[row * lesson.aim_width + j] =
                lesson.aims[(size_t)lesson_row(&booster, row) * lesson.aim_width + j] - mean[j];
    return booster;
}

/* Returns the sum of the held-out residuals' lengths. */
static double write_estimates(const Booster *booster, size_t place) {
    size_t width = booster->aim_width, held_out = booster->row_count - booster->training_count;
    double error = 0;
    for (size_t i = 0, row = booster->training_count; i < held_out; i++, row++) {
        for (size_t j = 0; j < width; j++)
            booster->task->estimates[(place * held_out + i) * width + j] =
                booster->task->lesson.aims[(size_t)lesson_row(booster, row) * width + j] -
                booster->residuals[row * width + j];
        error += residual_length(booster, row);
    }
    return error;
}

/* Once the held-out error has stopped falling, the rest of the path repeats the last estimates. */
static void boosting_teach(const Task *task) {
    Arena arena = {0};
    size_t width = task->lesson.aim_width, depth = (size_t)task->knobs[DEPTH], cells = width << depth,
           tree = 0;
    const double *mean =
        rows_mean(&arena, task->lesson.aims, width, task->fold.training, task->fold.training_count);
    Booster booster = booster_new(&arena, task, mean);
    double *const *tables = task->tables ? task->tables
                                         : (double *const[]){ARENA_ARRAY(&arena, double, depth),
                                                             ARENA_ARRAY(&arena, double, depth),
                                                             ARENA_ARRAY(&arena, double, cells)};
    double least = INFINITY;
    for (int place = 0, rises = 0; place < task->path_count; place++) {
        for (; tree < (size_t)task->path[place] && rises < PATIENCE && !watch_is_interrupted(task->watch);
             tree++) {
            size_t slot = task->tables ? tree : 0;
            add_tree(&booster, tables[TABLE_FEATURES] + slot * depth, tables[TABLE_THRESHOLDS] + slot * depth,
                     tables[TABLE_VALUES] + slot * cells);
        }
        double error = write_estimates(&booster, (size_t)place);
        rises = error < least ? 0 : rises + 1;
        least = fmin(least, error);
    }
    for (size_t i = 0; i < cells; i++)
        tables[TABLE_VALUES][i] += mean[i % width];
    arena_free(&arena);
}

static double boosting_work(const Task *task) {
    double aims = (double)task->lesson.aim_width, quads = floor(aims / 4) + 1, depth = task->knobs[DEPTH],
           seen = (double)seen_count(task);
    double each_input = seen * depth * (0.6 + 0.5 * quads) + fmin(pow(2, depth), seen) * BINS * (1.5 + quads);
    return task->path[task->path_count - 1] *
           (((double)tried_count(task->lesson.input_width) + 2) * each_input + seen * (8 + 4 * aims));
}

static void boosting_table_sizes(Lesson lesson, const double *knobs, size_t *sizes) {
    sizes[TABLE_FEATURES] = sizes[TABLE_THRESHOLDS] = (size_t)knobs[COUNT] * (size_t)knobs[DEPTH];
    sizes[TABLE_VALUES] = ((size_t)knobs[COUNT] * lesson.aim_width) << (int)knobs[DEPTH];
}

const Learner boosting_learner = {
    .name = "boosting",
    .knobs =
        {
            [COUNT] =
                {"count", KNOB_PATH, 300, {5, 10, 25, 50, 75, 100, 150, 200, 300, 450, 700, 1000}, false},
            [ROBUST] = {"robust", KNOB_SEARCHED, 1, {0, 1}, false},
            [DEPTH] = {"depth", KNOB_SEARCHED, 6, {2, 4, 6, 8}, false},
            [RATE] = {"rate", KNOB_SEARCHED, 0.08, {0.03, 0.08, 0.2}, false},
        },
    .path_adds_cost = true,
    .teach = boosting_teach,
    .work = boosting_work,
    .table_sizes = boosting_table_sizes,
};
