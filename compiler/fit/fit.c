#include "fit/fit.h"

#include "fit/assembly.h"
#include "fit/batches.h"
#include "fit/calibration.h"
#include "fit/copies.h"
#include "fit/sample.h"
#include "fit/soap.h"
#include "fit/stand_in.h"
#include "model/errors.h"
#include "model/json.h"

#include <math.h>
#include <omp.h>
#include <string.h>

typedef struct Fitting {
    Model *model;
    const FitOptions *options;
    Contest *contest;
    const char *phase;
    double start;
    Dataset dataset;
    Dataset aside; /* for calibration alone */
    Race race;
    Verdict verdict;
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

static bool split_rows(Fitting *fitting, Split *split) {
    Model *model = fitting->model;
    const Signature *signature = &model->trace->signature;
    if (signature->split.method == SPLIT_BY_TIME)
        return split_by_time(split, &model->arena, &fitting->dataset.rows, FOLD_COUNT,
                             sample_gap(&fitting->dataset, signature->split.gap), model->diagnostics);
    return (fitting->dataset.rows.keys ? split_by_group : split_shuffled)(
        split, &model->arena, &fitting->dataset.rows, FOLD_COUNT, fitting->options->seed, model->diagnostics);
}

/* Past a few thousand, more held-out rows only cost time. */
static void thin_held_out(Fold *fold) {
    enum { MOST_ROWS = 4096 };
    for (int i = 0; i < MOST_ROWS && fold->held_out_count > MOST_ROWS; i++)
        fold->held_out[i] = fold->held_out[(int64_t)i * fold->held_out_count / MOST_ROWS];
    fold->held_out_count = MIN(fold->held_out_count, MOST_ROWS);
}

static void split_for_contest(Race *race) {
    int held_out = race->contest->held_out_count;
    Fold fold = {race->all_rows.training + held_out, race->all_rows.training,
                 race->all_rows.training_count - held_out, held_out};
    race->split = (Split){arena_copy(&race->model->arena, &fold, sizeof fold), 1};
    race->all_rows = (Fold){.training = fold.training, .training_count = fold.training_count};
}

static bool enter_race(Fitting *fitting) {
    Race *race = &fitting->race;
    int count = fitting->dataset.rows.count;
    *race = (Race){
        .model = fitting->model,
        .dataset = &fitting->dataset,
        .all_rows = {.training = ARENA_ARRAY(&fitting->model->arena, int, count), .training_count = count},
        .random = random_from_seed(fitting->options->seed),
        .steps = fitting->options->steps,
        .contest = fitting->contest,
        .watch = fitting->options->watch,
        .deadline = deadline_at(fitting, 0.6),
        .progress = report_progress,
        .context = fitting};
    for (int row = 0; row < count; row++)
        race->all_rows.training[row] = row;
    if (race->contest)
        split_for_contest(race);
    else if (!split_rows(fitting, &race->split))
        return false;
    for (int fold = 0; fold < race->split.count; fold++)
        thin_held_out(&race->split.folds[fold]);
    return true;
}

static json_t *summarise_held_out(const Fitting *fitting, bool is_trivial) {
    const Verdict *verdict = &fitting->verdict;
    return errors_summarise(model_side(fitting->model, SIDE_TARGET),
                            is_trivial ? (Strings){0} : fitting->model->trace->score_names,
                            is_trivial ? verdict->held_out.trivial_errors : verdict->held_out.errors,
                            (size_t)fitting->race.starts[verdict->standing.fold_count]);
}

static double mean_error(const Model *model, const char *whose) {
    const json_t *mean = json_object_get(json_object_get(model->fitting, whose), "mean");
    return json_is_number(mean) ? json_number_value(mean) : INFINITY;
}

static void record_fitting(Fitting *fitting, double tolerance) {
    Model *model = fitting->model;
    model->fitting =
        json_pack("{s:{s:i, s:I}, s:o, s:f, s:o, s:o, s:o}", "training", "rows",
                  fitting->race.all_rows.training_count, "seed", (json_int_t)fitting->options->seed,
                  "candidates", race_table(&fitting->race, fitting->verdict), "flops",
                  trace_flops(model->trace), "held_out", summarise_held_out(fitting, false), "trivial",
                  summarise_held_out(fitting, true), "tolerance", json_from_number(tolerance));
    if (!model->trace->signature.is_random &&
        mean_error(model, "held_out") > 1.05 * mean_error(model, "trivial"))
        diagnostic_remark(model->diagnostics, SEVERITY_WARNING,
                          "on held-out rows this model does worse than a constant prediction")
            ->help = fitting->options->steps || fitting->options->seconds > 0
                         ? "allow it more steps or more time"
                         : "the inputs may say little about the target";
}

/* The race has tried the features on the sample alone. */
static bool stored_rows_suit(const Fitting *fitting) {
    const Store *store = fitting->dataset.store;
    const char *checked = NULL;
    for (int m = 0;
         store && m < fitting->verdict.members.count && !watch_is_interrupted(fitting->options->watch); m++) {
        const Entrant *member = fitting->verdict.members.items[m];
        if (member->study || member->setup.features == checked)
            continue;
        checked = member->setup.features;
        const StoredRow *row = setup_find_not_finite(&member->setup, member->candidate, store);
        if (row) {
            diagnostic_file_error(fitting->model->diagnostics, row->file, row->line,
                                  "the feature map gives NaN or infinity for this row");
            return false;
        }
    }
    return true;
}

/* A learner has only the sample, and so has a network that was kept from the race. */
static size_t rows_learned(const Fitting *fitting, const Entrant *member) {
    size_t all = fitting->dataset.store->rows.count;
    return member->study || !member->is_refitted ? (size_t)fitting->dataset.rows.count
                                                 : MIN(all, (size_t)member->steps * BATCH_ROWS);
}

static void record_sample(const Fitting *fitting) {
    size_t all = fitting->dataset.store->rows.count, most = 0;
    bool has_network = false;
    for (int m = 0; m < fitting->verdict.members.count; m++) {
        const Entrant *member = fitting->verdict.members.items[m];
        most = MAX(most, rows_learned(fitting, member));
        has_network |= !member->study;
    }
    json_object_update_new(
        json_object_get(fitting->model->fitting, "training"),
        json_pack("{s:I, s:i}", "rows", (json_int_t)most, "sample", fitting->dataset.rows.count));
    if (most == all || watch_is_interrupted(fitting->options->watch))
        return;
    diagnostic_remark(fitting->model->diagnostics, SEVERITY_NOTE,
                      "this model has learned from %zu of the %zu training rows", most, all)
        ->help = has_network ? "allow it more steps or more time"
                             : "only a network, such as `approximator = mlp(64, 64, 64)`, trains on more "
                               "than --rows-in-memory";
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
    fitting->dataset.seed = fitting->options->seed;
    if (fitting->dataset.store) {
        fitting->aside = fitting->dataset.store->aside;
    } else if (!fitting->contest) {
        copies_group(model, &fitting->dataset, copies_count(model, &fitting->dataset));
        fitting->aside = calibration_set_aside(model, &fitting->dataset);
    }
    if (!enter_race(fitting) || !model_trace_first_plan(model))
        return false;
    begin_phase(fitting, "choosing");
    fitting->verdict = race_run(&fitting->race);
    if (!fitting->verdict.members.count)
        return false;
    if (fitting->contest)
        contest_record(&fitting->race, fitting->verdict);
    begin_phase(fitting, "fitting");
    Training training = {.deadline = deadline_at(fitting, 0.9),
                         .progress = report_progress,
                         .context = fitting,
                         .watch = fitting->options->watch,
                         .store = fitting->dataset.store};
    double tolerance = stored_rows_suit(fitting) && assemble(&fitting->race, fitting->verdict, training)
                           ? choose_precision(&fitting->race, fitting->verdict)
                           : NAN;
    if (isnan(tolerance))
        return false;
    record_fitting(fitting, tolerance);
    if (fitting->dataset.store)
        record_sample(fitting);
    if (watch_is_interrupted(fitting->options->watch))
        json_object_set_new(model->fitting, "was_interrupted", json_true());
    return record_examples(fitting) && calibrate(&fitting->race, fitting->verdict, &fitting->aside);
}

bool model_fit_dataset(Model *model, Dataset dataset, const FitOptions *options, Contest *contest) {
    Fitting fitting = {
        .model = model, .options = options, .contest = contest, .start = clock_seconds(), .dataset = dataset};
    bool is_fitted = run_fitting(&fitting);
    kernel_cache_free(&fitting.race.cache);
    return is_fitted;
}

static bool fit_to_store(Model *model, FitOptions options, Store *store, double start) {
    Dataset dataset;
    if (!sample_draw(&dataset, model, store, options.rows_in_memory, options.seed) ||
        !fit_open_journal(model, &options, &dataset, (Strings){0}))
        return false;
    if (!dataset.store)
        store_free(store);
    options.seconds = options.seconds > 0 ? fmax(options.seconds - (clock_seconds() - start), 1e-3) : 0;
    bool is_fitted = model_fit_dataset(model, dataset, &options, NULL);
    journal_close(options.watch.journal, watch_is_interrupted(options.watch));
    return is_fitted;
}

static bool fit_to_table(Model *model, FitOptions options) {
    double start = clock_seconds();
    Store store;
    if (options.progress)
        options.progress(options.context, "reading", 0);
    options.input.reads_target = true;
    options.input.ranks = options.watch.ranks;
    bool is_fitted = store_load(&store, model, options.input) && fit_to_store(model, options, &store, start);
    store_free(&store);
    return is_fitted;
}

bool model_fit(Model *model, const FitOptions *options) {
    int threads = omp_get_max_threads();
    blas_use_one_thread();
    omp_set_num_threads(MIN(options->threads ? options->threads : threads, omp_get_num_procs()));
    bool is_fitted = model_is_stand_in(model) ? stand_in_fit(model, *options) : fit_to_table(model, *options);
    omp_set_num_threads(threads);
    return is_fitted;
}
