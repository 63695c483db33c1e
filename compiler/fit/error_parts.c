/* The paper bounds an error by three parts: what the features lose, what the atoms cannot reach, and what the
 * approximator misses between them. None can be observed. These estimates only show where to look, and
 * docs/stand-ins.md says how each can mislead. */
#include "fit/stand_in.h"
#include "fit/train.h"
#include "model/errors.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

enum { MOST_CASES = 1024, FEWEST_CASES = 16 };
/* A direction in which rows vary less than this share of the most holds only rounding. */
static const double least_spread = 1e-5;

typedef struct Matrix {
    double *values;
    int rows, width;
} Matrix;

typedef struct Evidence {
    Arena arena;
    Known *known;
    Cases cases;
    Matrix answers, predictions, residuals; /* as images */
} Evidence;

static double *row_of(Matrix matrix, int row) {
    return matrix.values + (size_t)row * (size_t)matrix.width;
}

static Matrix matrix_copy(Arena *arena, Matrix matrix) {
    matrix.values =
        arena_copy(arena, matrix.values, sizeof(double) * (size_t)matrix.rows * (size_t)matrix.width);
    return matrix;
}

static Matrix difference(Arena *arena, Matrix first, Matrix second) {
    Matrix found = matrix_copy(arena, first);
    cblas_daxpy(found.rows * found.width, -1, second.values, 1, found.values, 1);
    return found;
}

static Matrix centred(Arena *arena, Matrix matrix) {
    Matrix found = matrix_copy(arena, matrix);
    for (int column = 0; column < found.width; column++) {
        double mean = mean_of(found.values + column, (size_t)found.rows, (size_t)found.width);
        for (int row = 0; row < found.rows; row++)
            row_of(found, row)[column] -= mean;
    }
    return found;
}

static double gap(const double *a, const double *b, int width) {
    double squares = 0;
    for (int i = 0; i < width; i++)
        squares += (a[i] - b[i]) * (a[i] - b[i]);
    return sqrt(squares);
}

static int nearest_row(Matrix matrix, const double *point, int left_out) {
    int nearest = 0;
    double least = INFINITY;
    for (int row = 0; row < matrix.rows; row++) {
        double distance = gap(row_of(matrix, row), point, matrix.width);
        if (row != left_out && distance < least)
            nearest = row, least = distance;
    }
    return nearest;
}

static double mean_length(Matrix matrix) {
    double total = 0;
    for (int row = 0; row < matrix.rows; row++)
        total += cblas_dnrm2(matrix.width, row_of(matrix, row), 1);
    return total / matrix.rows;
}

/* Orthonormal rows that span the matrix's columns if `of_columns`, or else its rows. */
static Matrix span_of(Arena *arena, Matrix matrix, bool of_columns) {
    int most = MIN(matrix.rows, matrix.width), rank = 0;
    double *spreads = ARENA_ARRAY(arena, double, most);
    Matrix span = {ARENA_ARRAY(arena, double, (size_t)most *(size_t)MAX(matrix.rows, matrix.width)), 0,
                   of_columns ? matrix.rows : matrix.width};
    double *others = ARENA_ARRAY(arena, double, (size_t)most *(size_t)MAX(matrix.rows, matrix.width));
    /* By columns, LAPACK sees the transpose, and its left vectors lie in memory as rows. */
    if (LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'S', matrix.width, matrix.rows, matrix_copy(arena, matrix).values,
                       matrix.width, spreads, of_columns ? others : span.values, matrix.width,
                       of_columns ? span.values : others, most) != 0)
        return span;
    while (rank < most && spreads[rank] > least_spread * spreads[0])
        rank++;
    span.rows = rank;
    if (of_columns) {
        for (int row = 0; row < matrix.rows; row++)
            cblas_dcopy(rank, span.values + (size_t)row * (size_t)most, 1, others + row, matrix.rows);
        span.values = others;
    }
    return span;
}

/* Takes out of the vector all that lies in the span. */
static void remove_span(Matrix span, double *vector, int stride) {
    for (int i = 0; i < span.rows; i++)
        cblas_daxpy(span.width, -cblas_ddot(span.width, row_of(span, i), 1, vector, stride), row_of(span, i),
                    1, vector, stride);
}

/* How far the answers are from what the model puts out: a few points, or else the flat that its predictions
 * fill. */
static double out_of_reach(Evidence *evidence) {
    Matrix predictions = evidence->predictions;
    int distinct = 0;
    double total = 0;
    for (int row = 0; row < predictions.rows; row++) {
        const double *answer = row_of(evidence->answers, row);
        distinct += nearest_row(predictions, row_of(predictions, row), -1) == row;
        total += gap(answer, row_of(predictions, nearest_row(predictions, answer, -1)), predictions.width);
    }
    if (distinct <= predictions.rows / 4)
        return total / predictions.rows;
    Matrix span = span_of(&evidence->arena, centred(&evidence->arena, predictions), false),
           rest = matrix_copy(&evidence->arena, evidence->residuals);
    for (int row = 0; row < rest.rows; row++)
        remove_span(span, row_of(rest, row), 1);
    return mean_length(rest);
}

/* What the approximator of the first member sees, set up afresh on these cases. No rows after an error. */
static Matrix features_of(Evidence *evidence) {
    Model *model = evidence->known->model;
    Arena *arena = &evidence->arena;
    Candidate *candidate =
        candidate_new(model, model_trace(model, RECIPE_OF(model->trace->recipe.items[0]), false));
    if (!candidate)
        return (Matrix){0};
    KernelCache cache = {0};
    for (Part part = PART_SETUP + 1; part < PART_COUNT; part++)
        candidate->functions[part] = NULL;
    candidates_compile(arena, &cache, &candidate, 1);
    Dataset dataset = cases_as_dataset(arena, evidence->known, evidence->cases);
    Fold all = {.training = ARENA_ARRAY(arena, int, dataset.rows.count),
                .training_count = dataset.rows.count};
    for (int row = 0; row < all.training_count; row++)
        all.training[row] = row;
    Setup setup = setup_new(arena, candidate, &dataset, &all);
    kernel_cache_free(&cache);
    const Node *seen = setup.inputs ? candidate->trace->lesson.inputs : candidate->trace->features;
    return (Matrix){setup.inputs ? (double *)setup.inputs : (double *)setup.features, all.training_count,
                    (int)type_elements(seen->type)};
}

/* The part of the residuals that differs between neighbours in the features, which no function of them could
 * remove. It is too large where the neighbours are far apart. */
static double scatter_among_neighbours(const Evidence *evidence, Matrix features) {
    Matrix residuals = evidence->residuals;
    double total = 0;
    for (int row = 0; row < features.rows; row++)
        total += gap(row_of(residuals, row),
                     row_of(residuals, nearest_row(features, row_of(features, row), row)), residuals.width);
    return total / features.rows / M_SQRT2;
}

/* How far the function moves when each input is rebuilt from its features by least squares. It is too large
 * where the features are not linear, and infinite if most rebuilt inputs are not in the source. */
static double loss_by_rebuilding(Evidence *evidence, Matrix features) {
    Arena *arena = &evidence->arena;
    Known *known = evidence->known;
    const Side *source = model_side(known->model, SIDE_SOURCE);
    Matrix inputs = {evidence->cases.values[SIDE_SOURCE], features.rows, source->width},
           lost = centred(arena, inputs);
    Matrix span = span_of(arena, centred(arena, features), true);
    if (source->id_column || span.rows > features.rows / 4)
        return INFINITY;
    for (int column = 0; column < lost.width; column++)
        remove_span(span, lost.values + column, lost.width);
    Cases rebuilt = {features.rows,
                     {difference(arena, inputs, lost).values, evidence->cases.values[SIDE_TARGET]}},
          valid = cases_new(arena, known, features.rows);
    for (const Field *field = source->fields; field < source->fields + source->count; field++)
        for (int row = 0; row < inputs.rows && field->is_symbol; row++)
            rebuilt.values[SIDE_SOURCE][row * inputs.width + field->offset] =
                row_of(inputs, row)[field->offset];
    int32_t *failures = ARENA_ARRAY(arena, int32_t, rebuilt.count);
    known_read_inputs(known, rebuilt.count, rebuilt.values[SIDE_SOURCE], failures);
    for (int row = 0; row < rebuilt.count; row++)
        if (!failures[row])
            cases_add(known, &valid, rebuilt, row);
    const double *before = known_images(known, arena, valid.count, valid.values[SIDE_TARGET], NULL);
    if (valid.count < rebuilt.count / 2 ||
        !known_answer(known, valid.count, valid.values[SIDE_SOURCE], valid.values[SIDE_TARGET]))
        return INFINITY;
    const double *after = known_images(known, arena, valid.count, valid.values[SIDE_TARGET], failures);
    double total = 0;
    int count = 0;
    for (size_t row = 0; row < (size_t)valid.count; row++)
        if (!failures[row])
            total += gap(before + row * known->image_width, after + row * known->image_width,
                         (int)known->image_width),
                count++;
    return count ? total / count : INFINITY;
}

static double lost_in_features(Evidence *evidence) {
    Matrix features = features_of(evidence);
    return features.rows
               ? fmin(scatter_among_neighbours(evidence, features), loss_by_rebuilding(evidence, features))
               : 0;
}

static Matrix images_of(Evidence *evidence, const double *points) {
    return (Matrix){known_images(evidence->known, &evidence->arena, evidence->cases.count, points, NULL),
                    evidence->cases.count, (int)evidence->known->image_width};
}

/* Lengths among images are turned into the target's distance by their share of the residuals'. */
static json_t *estimate(Evidence *evidence, const Judge *judge) {
    const Trace *trace = evidence->known->model->trace;
    Judgement found = judge_cases(judge, &evidence->arena, evidence->cases);
    evidence->answers = images_of(evidence, evidence->cases.values[SIDE_TARGET]);
    evidence->predictions = images_of(evidence, found.predictions);
    evidence->residuals = difference(&evidence->arena, evidence->answers, evidence->predictions);
    double mean = mean_of(found.errors, (size_t)evidence->cases.count, 1),
           whole = mean_length(evidence->residuals);
    Value can_lose = trace_ask(trace, "stand_in_losses", trace->plans);
    double quantization = whole > 0 && record_field(can_lose, "quantization").number.value
                              ? fmin(1, out_of_reach(evidence) / whole)
                              : 0;
    double encoding = whole > 0 && record_field(can_lose, "encoding").number.value
                          ? fmin(1 - quantization, lost_in_features(evidence) / whole)
                          : 0;
    return json_pack("{s:f, s:f, s:f}", "encoding", mean * encoding, "approximation",
                     mean * fmax(0, 1 - quantization - encoding), "quantization", mean * quantization);
}

json_t *error_parts_estimate(Known *known, const Judge *judge, Cases cases) {
    Evidence evidence = {.known = known};
    cases.count = MIN(cases.count, MOST_CASES);
    evidence.cases = cases_new(&evidence.arena, known, cases.count);
    const double *errors = judge_cases(judge, &evidence.arena, cases).errors;
    for (int row = 0; row < cases.count; row++)
        if (isfinite(errors[row]))
            cases_add(known, &evidence.cases, cases, row);
    json_t *parts = evidence.cases.count >= FEWEST_CASES ? estimate(&evidence, judge) : NULL;
    arena_free(&evidence.arena);
    return parts;
}
