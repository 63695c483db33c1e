/* Whether single precision is enough: the finished model predicts some rows in both, and the distances
 * between the two are set against its held-out error. */
#include "fit/assembly.h"
#include "model/errors.h"

#include <math.h>
#include <string.h>

enum { SAMPLE_ROWS = 256 };

static double *sample_inputs(Model *model, const Dataset *dataset, size_t count) {
    size_t width = (size_t)model_side(model, SIDE_SOURCE)->width;
    double *inputs = ARENA_ARRAY(&model->arena, double, count *width);
    for (size_t i = 0; i < count; i++)
        memcpy(inputs + i * width,
               dataset->values[SIDE_SOURCE] + i * (size_t)dataset->rows.count / count * width,
               sizeof(double) * width);
    return inputs;
}

/* Leaves the model in double precision. NULL after an error. */
static double *distances_between_precisions(Model *model, const Dataset *dataset, size_t count) {
    double *inputs = sample_inputs(model, dataset, count);
    double *predictions =
        ARENA_ARRAY(&model->arena, double, count *(size_t)model_side(model, SIDE_TARGET)->width);
    /* Scalar code is quicker to compile, and far slower to run. */
    const double most_scalar_flops = 2e8;
    Schedule schedule =
        trace_flops(model->trace) * (double)count > most_scalar_flops ? SCHEDULE_ROW : SCHEDULE_SCALAR;
    Compiled rough, precise;
    if (!model_compile(model, &rough, "predict", NODES(INPUT_NODES(model->trace)),
                       NODES(model->trace->prediction), schedule))
        return NULL;
    compiled_run(&rough, count, (void *[]){INPUT_COLUMNS(inputs, dataset->pool), predictions}, NULL);
    compiled_free(&rough);
    Trace *trace = model_trace(model, model->trace->recipe, false);
    model->trace = trace ? trace : model->trace;
    if (!trace || !model_compile(model, &precise, "errors", NODES(INPUT_NODES(trace), trace->y),
                                 NODES(trace->errors), schedule))
        return NULL;
    double *distances = ARENA_ARRAY(&model->arena, double, count *(size_t)type_elements(trace->errors->type));
    compiled_run(&precise, count, (void *[]){INPUT_COLUMNS(inputs, dataset->pool), predictions, distances},
                 NULL);
    compiled_free(&precise);
    return distances;
}

double choose_precision(Race *race, Verdict verdict) {
    const double material_share = 0.05, margin = 30, double_rounding = 1e-9;
    Model *model = race->model;
    Trace *single = model->trace;
    size_t rows = (size_t)race->starts[verdict.standing.fold_count],
           width = (size_t)type_elements(single->errors->type);
    double tolerance = double_rounding * mean_of(verdict.held_out.trivial_errors, rows,
                                                 (size_t)type_elements(single->trivial_errors->type));
    if (!single->is_single)
        return tolerance;
    size_t count = (size_t)MIN(SAMPLE_ROWS, race->dataset->rows.count);
    const double *moves = distances_between_precisions(model, race->dataset, count);
    if (!moves)
        return NAN;
    if (single->signature.precision == PRECISION_AUTO &&
        !(mean_of(moves, count, width) <=
          material_share * mean_of(verdict.held_out.errors, rows, width) + tolerance))
        return tolerance;
    model->trace = single;
    return tolerance + margin * fmax(0, quantile_of(moves, count, width, 0.99));
}
