#include "fit/fit.h"

#include "fit/claims.h"
#include "fit/race.h"
#include "fit/soap.h"
#include "model/errors.h"
#include "model/json.h"

#include <math.h>
#include <omp.h>
#include <string.h>

enum {
    ALL_PARTS = (1 << PART_COUNT) - 1,
    MEASURING_PARTS = 1 << PART_SETUP | 1 << PART_PREPARE | 1 << PART_EVALUATE
};

typedef struct Fitting {
    Model *model;
    const FitOptions *options;
    const char *phase;
    double start;
    Dataset dataset;
    Split split;
    Fold all_rows;
    KernelCache cache;
    Race race;
    const Trial *winner;
    Candidate *candidate; /* the winner's, in the precision that it needs */
    double tolerance;
} Fitting;

static void report_progress(void *context, double share) {
    const Fitting *fitting = context;
    if (fitting->options->progress)
        fitting->options->progress(fitting->options->context, fitting->phase, share);
}

static void begin_phase(Fitting *fitting, const char *phase) {
    fitting->phase = phase;
    report_progress(fitting, 0);
}

static double deadline_at(const Fitting *fitting, double share) {
    return fitting->options->seconds > 0 ? fitting->start + share * fitting->options->seconds : INFINITY;
}

static bool split_rows(Fitting *fitting) {
    Model *model = fitting->model;
    const Signature *signature = &model->trace->signature;
    int count = fitting->dataset.rows.count;
    fitting->all_rows = (Fold){.training = ARENA_ARRAY(&model->arena, int, count), .training_count = count};
    for (int row = 0; row < count; row++)
        fitting->all_rows.training[row] = row;
    if (signature->split.method == SPLIT_BY_TIME)
        return split_by_time(&fitting->split, &model->arena, &fitting->dataset.rows, FOLD_COUNT,
                             signature->split.gap, model->diagnostics);
    return (signature->split.method == SPLIT_BY_GROUP ? split_by_group : split_shuffled)(
        &fitting->split, &model->arena, &fitting->dataset.rows, FOLD_COUNT, fitting->options->seed,
        model->diagnostics);
}

static bool features_are_finite(const Fitting *fitting, const Candidate *candidate, const Setup *setup) {
    const SplitRows *rows = &fitting->dataset.rows;
    int row = setup_first_broken_row(setup, candidate, rows->count);
    if (row >= 0)
        diagnostic_file_error(fitting->model->diagnostics, rows->file, 0,
                              "the feature map gives NaN or infinity for some of these rows");
    return row < 0;
}

static bool rows_bear_out_claims(Fitting *fitting, const Candidate *candidate) {
    return !trace_has_row_claims(candidate->trace) ||
           claims_test_on_rows(
               candidate->trace, &fitting->dataset,
               setup_new(&fitting->model->arena, candidate, &fitting->dataset, &fitting->all_rows).states);
}

static bool enter_race(Fitting *fitting, Candidates candidates) {
    Race *race = &fitting->race;
    *race = (Race){.entrants = ARENA_ARRAY(&fitting->model->arena, Entrant, candidates.count),
                   .entrant_count = candidates.count,
                   .fold_count = fitting->split.count,
                   .random = random_from_seed(fitting->options->seed),
                   .steps = fitting->options->steps,
                   .deadline = deadline_at(fitting, 0.6),
                   .progress = report_progress,
                   .context = fitting};
    for (int i = 0; i < candidates.count; i++) {
        Entrant *entrant = &race->entrants[i];
        bool shares_setup =
            i > 0 && candidates.items[i]->kernels[PART_SETUP] == candidates.items[i - 1]->kernels[PART_SETUP];
        *entrant = shares_setup ? entrant[-1] : *entrant;
        entrant->candidate = candidates.items[i];
#pragma omp parallel for schedule(dynamic)
        for (int fold = 0; fold < (shares_setup ? 0 : race->fold_count); fold++)
            entrant->setups[fold] = setup_new(&race->arenas[fold], entrant->candidate, &fitting->dataset,
                                              &fitting->split.folds[fold]);
        if (!features_are_finite(fitting, entrant->candidate, &entrant->setups[0]))
            return false;
    }
    return true;
}

/* Runs the winner's first fold again in double precision. How far its predictions move tells whether single
 * precision is enough, and how closely two processors can be expected to agree. */
static bool choose_precision(Fitting *fitting) {
    const double material_share = 0.05, margin = 30, double_rounding = 1e-9;
    Model *model = fitting->model;
    const Trial *winner = fitting->winner;
    const Trace *trace = winner->entrant->candidate->trace;
    size_t rows = (size_t)fitting->split.folds[0].held_out_count,
           width = (size_t)type_elements(trace->errors->type);
    fitting->candidate = (Candidate *)winner->entrant->candidate;
    fitting->tolerance = double_rounding * mean_of(winner->measured[0].trivial_errors, rows,
                                                   (size_t)type_elements(trace->trivial_errors->type));
    if (!trace->is_single)
        return true;

    Candidate *precise = candidate_new(model, model_trace(model, trace->plan, false));
    if (!precise)
        return false;
    candidates_compile(&model->arena, &fitting->cache, &precise, 1, MEASURING_PARTS);
    Setup setup = setup_new(&model->arena, precise, &fitting->dataset, &fitting->split.folds[0]);
    const double *errors = measure(&model->arena, precise, &setup, winner->tensors[0]).errors;
    /* With the single-precision predictions as labels, the errors are the distances between the two. */
    predict_held_out(winner->entrant->candidate, &winner->entrant->setups[0], winner->tensors[0],
                     setup.labels);
    const double *moves = measure(&model->arena, precise, &setup, winner->tensors[0]).errors;
    if (trace->signature.precision == PRECISION_AUTO &&
        mean_of(moves, rows, width) > material_share * mean_of(errors, rows, width) + fitting->tolerance)
        fitting->candidate = precise;
    else
        fitting->tolerance += margin * quantile_of(moves, rows, width, 0.99);
    return true;
}

static json_t *summarise_held_out(const Fitting *fitting, bool is_trivial) {
    const Trial *winner = fitting->winner;
    const Trace *trace = fitting->model->trace;
    size_t width = (size_t)type_elements((is_trivial ? trace->trivial_errors : trace->errors)->type);
    Arena arena = {0};
    VECTOR(double) errors = {0};
    for (int fold = 0; fold < winner->fold_count; fold++)
        for (size_t i = 0; i < (size_t)fitting->split.folds[fold].held_out_count * width; i++)
            VECTOR_PUSH(
                &arena, &errors,
                (is_trivial ? winner->measured[fold].trivial_errors : winner->measured[fold].errors)[i]);
    json_t *summary = errors_summarise(model_side(fitting->model, SIDE_TARGET),
                                       is_trivial ? (Strings){0} : trace->score_names, errors.items,
                                       (size_t)errors.count / width);
    arena_free(&arena);
    return summary;
}

/* As many passes over all the rows as the winner made over its folds', or more if it had not stopped
 * improving. */
static int final_steps(const Fitting *fitting) {
    enum { EXTENSION = 2 };
    double training_rows = 0;
    for (int fold = 0; fold < fitting->split.count; fold++)
        training_rows += (double)fitting->split.folds[fold].training_count / fitting->split.count;
    double steps = fitting->winner->steps * (fitting->dataset.rows.count / training_rows) *
                   (fitting->winner->is_still_improving ? EXTENSION : 1);
    return fitting->options->steps ? fitting->options->steps : (int)lround(steps);
}

/* Training from another start can go astray, and then the held-out errors would describe some other model. So
 * the refit must do at least half as well as the first fold's model did on that fold's held-out rows, which
 * it has seen. If no attempt does, that model is kept. Returns how many rows the result was fitted to. */
static int train_finally(Fitting *fitting, Training *training) {
    enum { ATTEMPTS = 3 };
    Model *model = fitting->model;
    const Fold *first = &fitting->split.folds[0];
    size_t rows = (size_t)first->held_out_count,
           states = tensor_offset(model->trace, model->trace->state_count);
    fitting->all_rows.held_out = first->held_out;
    fitting->all_rows.held_out_count = first->held_out_count;
    Setup setup = setup_new(&model->arena, fitting->candidate, &fitting->dataset, &fitting->all_rows);
    double acceptable = 2 * mean_of(fitting->winner->measured[0].losses, rows, 1) + 1e-3;
    for (int attempt = 0; attempt < ATTEMPTS && (attempt == 0 || clock_seconds() < training->deadline);
         attempt++) {
        training->steps = final_steps(fitting);
        training->random = random_keyed(fitting->race.random, FOLD_COUNT + (uint64_t)attempt);
        model->tensors = train(&model->arena, fitting->candidate, &setup, training);
        if (mean_of(
                measure(&model->arena, fitting->candidate, &setup, (char *)model->tensors + states).losses,
                rows, 1) <= acceptable)
            return fitting->dataset.rows.count;
    }
    diagnostic_remark(model->diagnostics, SEVERITY_WARNING,
                      "fitting to all rows did worse than fitting to %d of them, so that model is kept",
                      first->training_count);
    memcpy(mempcpy(model->tensors, fitting->winner->entrant->setups[0].states, states),
           fitting->winner->tensors[0], tensor_offset(model->trace, model->trace->tensors.count) - states);
    training->steps = fitting->winner->steps;
    return first->training_count;
}

static double mean_error(const Model *model, const char *whose) {
    const json_t *mean = json_object_get(json_object_get(model->fitting, whose), "mean");
    return json_is_number(mean) ? json_number_value(mean) : INFINITY;
}

static void refit(Fitting *fitting) {
    Model *model = fitting->model;
    candidates_compile(&model->arena, &fitting->cache, &fitting->candidate, 1, ALL_PARTS);
    Training training = {.weight_decay = fitting->winner->weight_decay,
                         .deadline = deadline_at(fitting, 0.9),
                         .progress = report_progress,
                         .context = fitting};
    model->trace = (Trace *)fitting->candidate->trace;
    int rows = train_finally(fitting, &training);
    model->fitting = json_pack(
        "{s:{s:i, s:i, s:f, s:I}, s:o, s:o, s:o}", "training", "rows", rows, "steps", training.steps,
        "weight_decay", training.weight_decay, "seed", (json_int_t)fitting->options->seed, "held_out",
        summarise_held_out(fitting, false), "trivial", summarise_held_out(fitting, true), "tolerance",
        json_from_number(fitting->tolerance));
    if (!model->trace->signature.is_random &&
        mean_error(model, "held_out") > 1.05 * mean_error(model, "trivial"))
        diagnostic_remark(model->diagnostics, SEVERITY_WARNING,
                          "on held-out rows this model does worse than a constant prediction")
            ->help = fitting->options->steps || fitting->options->seconds > 0
                         ? "allow it more steps or more time"
                         : "the inputs may say little about the target";
}

/* A model that cannot predict its own first rows is not worth saving. */
static bool record_examples(Fitting *fitting) {
    Model *model = fitting->model;
    const SplitRows *rows = &fitting->dataset.rows;
    Compiled predict;
    if (!model_compile(model, &predict, "predict", NODES(INPUT_NODES(model->trace)),
                       NODES(model->trace->prediction), SCHEDULE_SCALAR))
        return false;
    model->example_count = MIN(EXAMPLE_ROWS, rows->count);
    double *outputs =
        ARENA_ARRAY(&model->arena, double, model->example_count *model_side(model, SIDE_TARGET)->width);
    model_take_examples(model, fitting->dataset.values[SIDE_SOURCE], fitting->dataset.pool);
    model->example_outputs = outputs;
    int32_t failure =
        compiled_run(&predict, (size_t)model->example_count,
                     (void *[]){INPUT_COLUMNS(model->example_inputs, model->example_pool), outputs}, NULL);
    compiled_free(&predict);
    if (failure)
        diagnostic_file_error(model->diagnostics, rows->file, 0,
                              "the fitted model fails on its own training rows: %s",
                              failure_message(&model->arena, model->trace->evaluator, failure));
    return !failure;
}

static bool run_fitting(Fitting *fitting) {
    Model *model = fitting->model;
    begin_phase(fitting, "reading");
    if (!dataset_load(&fitting->dataset, model, fitting->options->input) || !split_rows(fitting))
        return false;
    fitting->dataset.seed = fitting->options->seed;
    begin_phase(fitting, "compiling");
    Candidates candidates = candidates_new(model);
    candidates_compile(&model->arena, &fitting->cache, candidates.items, candidates.count, ALL_PARTS);
    if (!candidates.count || !rows_bear_out_claims(fitting, candidates.items[0]) ||
        !enter_race(fitting, candidates))
        return false;
    begin_phase(fitting, "choosing");
    fitting->winner = race_run(&fitting->race);
    if (!choose_precision(fitting))
        return false;
    begin_phase(fitting, "fitting");
    refit(fitting);
    return record_examples(fitting);
}

bool model_fit(Model *model, const FitOptions *options) {
    Fitting fitting = {.model = model, .options = options, .start = clock_seconds()};
    int threads = omp_get_max_threads();
    blas_use_one_thread();
    omp_set_num_threads(MIN(options->threads ? options->threads : threads, omp_get_num_procs()));
    bool is_fitted = run_fitting(&fitting);
    omp_set_num_threads(threads);
    kernel_cache_free(&fitting.cache);
    for (int fold = 0; fold < FOLD_COUNT; fold++)
        arena_free(&fitting.race.arenas[fold]);
    return is_fitted;
}
