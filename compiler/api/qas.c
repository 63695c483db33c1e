#include "api/qas.h"

#include "api/arrays.h"
#include "api/handle.h"
#include "data/array_file.h"
#include "data/file_list.h"
#include "data/output.h"
#include "data/spill.h"
#include "fit/check.h"
#include "fit/claims.h"
#include "fit/fit.h"
#include "fit/known.h"
#include "init/draft.h"
#include "lower/definitions.h"
#include "model/build.h"
#include "model/calculate.h"
#include "model/kept.h"
#include "model/outcome.h"
#include "model/predict.h"
#include "model/regrid.h"
#include "report/page.h"
#include "report/report.h"

#include <stdlib.h>

const char *qas_version(void) {
    return QAS_VERSION;
}

Qas *qas_new(void) {
    Qas *qas = calloc(1, sizeof(Qas));
    if (!qas)
        out_of_memory();
    model_init(&qas->model, &qas->diagnostics);
    return qas;
}

void qas_free(Qas *qas) {
    model_free(&qas->model);
    arena_free(&qas->results);
    diagnostics_clear(&qas->diagnostics);
    free(qas);
}

void qas_report(Qas *qas, FILE *stream) {
    diagnostics_print(&qas->diagnostics, stream);
    diagnostics_clear(&qas->diagnostics);
}

void qas_report_json(Qas *qas, FILE *stream) {
    diagnostics_print_json(&qas->diagnostics, stream);
    diagnostics_clear(&qas->diagnostics);
}

void qas_join(Qas *qas, QasRanks ranks) {
    qas->ranks =
        (Ranks){.own = ranks.own, .last = ranks.count - 1, .swap = ranks.swap, .context = ranks.context};
}

void qas_remark(Qas *qas, QasRemark kind, const char *format, ...) {
    diagnostic_remark(&qas->diagnostics, kind == QAS_WARNING ? SEVERITY_WARNING : SEVERITY_NOTE, "%s",
                      ARENA_VARARGS(&qas->diagnostics.arena, format));
}

static void report_verified(const Qas *qas, int claims, int earlier_errors, FILE *stream) {
    if (qas->diagnostics.error_count == earlier_errors)
        fprintf(stream, "No counterexample to %d claims in %d samples each; that is evidence, not proof.\n",
                claims, CLAIM_SAMPLES);
}

static void check_model(Qas *qas, QasCheckOptions options, FILE *stream) {
    int errors = qas->diagnostics.error_count;
    if (!model_check(&qas->model))
        return;
    report_signature(&qas->model, stream);
    if (options.explains)
        report_explanation(&qas->model, stream);
    if (options.verifies)
        report_verified(qas, model_verify(&qas->model), errors, stream);
}

bool qas_check(Qas *qas, const char *path, QasCheckOptions options, FILE *stream) {
    Program *program = &qas->model.program;
    if (!program_load(program, path) || (options.model && !model_select(&qas->model, options.model)))
        return false;
    check_definitions(program);
    if (options.verifies && !program->models.count && !qas->diagnostics.error_count)
        report_verified(qas, spaces_verify(program), 0, stream);
    for (int i = 0; i < program->models.count; i++) {
        if (options.model && qas->model.declaration != program->models.items[i])
            continue;
        qas->model.declaration = program->models.items[i];
        check_model(qas, options, stream);
    }
    return qas->diagnostics.error_count == 0;
}

bool qas_calculate(Qas *qas, const char *path, const char *expression, FILE *stream) {
    return program_load(&qas->model.program, path) && calculate(&qas->model.program, expression, stream);
}

bool qas_open(Qas *qas, const char *path, const char *model) {
    return program_load(&qas->model.program, path) && model_select(&qas->model, model) &&
           model_check(&qas->model);
}

bool qas_open_text(Qas *qas, const char *name, const char *text, const char *model) {
    return program_load_text(&qas->model.program, name, text) && model_select(&qas->model, model) &&
           model_check(&qas->model);
}

bool qas_load(Qas *qas, const char *path) {
    return model_load(&qas->model, path);
}

static Strings strings_of(QasNames names) {
    return (Strings){(const char **)names.items, names.count, 0};
}

static RowOptions row_options(Qas *qas, QasTable table, const char *split_column) {
    return (RowOptions){.path = table.path ? table.path : "the arrays",
                        .arrays = arrays_from_caller(&qas->model.arena, table.arrays, split_column),
                        .names = strings_of(table.columns),
                        .skips_bad_rows = table.skips_bad_rows};
}

bool qas_path_includes(const char *path, const char *other) {
    return file_list_includes(path, other);
}

static bool find_files(Qas *qas, QasTable table, RowOptions *input) {
    Arena *arena = &qas->model.arena;
    Strings paths = {0};
    if (!table.path || table.arrays.count)
        return true;
    for (int i = 0; i <= table.more_paths.count; i++)
        VECTOR_PUSH(arena, &paths, i ? table.more_paths.items[i - 1] : table.path);
    if (!file_list_find(&input->files, arena, paths, &qas->diagnostics))
        return false;
    input->path = file_list_name(arena, input->files);
    return true;
}

static bool take_table(Qas *qas, QasTable table, RowOptions *input) {
    *input = row_options(qas, table, qas->model.trace->signature.split.column);
    return find_files(qas, table, input) && paths_from_caller(&qas->model, table.arrays, input);
}

bool qas_can_write(Qas *qas, const char *path) {
    return known_files_spare(&qas->model, path) && output_can_open(path, &qas->diagnostics);
}

bool qas_is_stand_in(Qas *qas) {
    return model_is_stand_in(&qas->model);
}

bool qas_was_interrupted(Qas *qas) {
    return model_was_interrupted(&qas->model);
}

bool qas_may_replace(Qas *qas, const char *path) {
    return !qas_was_interrupted(qas) || model_may_replace(&qas->model, path);
}

bool qas_meets_tolerance(Qas *qas) {
    return model_meets_tolerance(&qas->model);
}

bool qas_fit(Qas *qas, QasTable training, QasFitOptions options) {
    if (qas_is_stand_in(qas) && (training.path || training.arrays.count)) {
        diagnostic_error(&qas->diagnostics, qas->model.declaration->span,
                         "this model `approximates` a function, so it is not fitted to a table")
            ->help = "to take its inputs from a table, write `inputs = \"inputs.csv\";`";
        return false;
    }
    RowOptions input;
    if (!split_from_caller(qas, training.arrays) || !take_table(qas, training, &input))
        return false;
    return model_fit(&qas->model,
                     &(FitOptions){input,
                                   options.seed,
                                   options.steps,
                                   options.seconds,
                                   options.threads,
                                   options.progress,
                                   options.context,
                                   options.checkpoint,
                                   {.interrupted = ranks_count(qas->ranks) > 1 ? NULL : options.interrupted,
                                    .ranks = qas->ranks},
                                   options.rows_in_memory});
}

void qas_remove_checkpoint(const char *path) {
    journal_remove_checkpoint(path);
}

static bool commit_if(bool is_written, Output *output) {
    is_written = is_written && output_commit(output);
    output_abandon(output);
    return is_written;
}

bool qas_init(Qas *qas, QasTable table, QasNames targets, const char *path) {
    Draft draft;
    Output output = {0};
    bool is_open =
        program_load(&qas->model.program, NULL) &&
        draft_model(&draft, &qas->model.program, row_options(qas, table, NULL), strings_of(targets)) &&
        output_open(&output, path, &qas->diagnostics);
    if (is_open)
        draft_print(&draft, &qas->model.arena, output.stream);
    return commit_if(is_open, &output);
}

bool qas_save(Qas *qas, const char *path) {
    Output output = {0};
    return commit_if(output_open(&output, path, &qas->diagnostics) && model_save(&qas->model, output.stream),
                     &output);
}

bool qas_is_grid(const char *text) {
    Grid grid;
    size_t name_length = 0;
    return grid_parse(text, &grid, &name_length);
}

bool qas_move_grids(Qas *qas, QasNames grids) {
    return model_move_grids(&qas->model, strings_of(grids));
}

void qas_print_errors(Qas *qas, FILE *stream) {
    report_held_out(&qas->model, stream);
}

void qas_show(Qas *qas, bool as_json, FILE *stream) {
    report_model(&qas->model, as_json, stream);
}

bool qas_parse_share(const char *text, double *share) {
    return share_parse(text, share);
}

static bool take_options(Qas *qas, QasTable inputs, QasPredictOptions options, PredictOptions *all) {
    *all =
        (PredictOptions){{0},
                         options.prefix ? options.prefix : "",
                         options.adds_probabilities,
                         options.gives_atoms,
                         options.sample_count,
                         options.seed,
                         {options.coverage, options.quantiles, options.quantile_count, options.adds_novelty},
                         options.gives_rows && !options.kept.count};
    bool is_taken = take_table(qas, inputs, &all->input);
    all->input.extra = strings_of(options.kept);
    return is_taken;
}

static bool write_predictions(Qas *qas, const PredictOptions *options, const char *path, FILE *stream) {
    if (!path || !array_file_is_named(path))
        return model_predict(&qas->model, options, stream);
    Arena arena = spill_arena(&qas->diagnostics);
    Arrays arrays = {0};
    bool is_written = model_predict_arrays(&qas->model, options, &arena, &arrays) &&
                      array_file_write(arrays, path, stream, &qas->diagnostics);
    arena_free(&arena);
    return is_written;
}

bool qas_predict(Qas *qas, QasTable inputs, QasPredictOptions options) {
    Output output = {0};
    PredictOptions all;
    Loan loan = loan_begin(&qas->model);
    options.gives_rows = false;
    bool is_done = take_options(qas, inputs, options, &all);
    all.input.ranks = qas->ranks;
    if (!ranks_is_leader(qas->ranks))
        is_done = is_done && model_predict_for_leader(&qas->model, &all,
                                                      options.output && array_file_is_named(options.output));
    else
        is_done = commit_if(is_done && output_open(&output, options.output, &qas->diagnostics) &&
                                write_predictions(qas, &all, options.output, output.stream),
                            &output);
    loan_end(&qas->model, loan);
    return is_done;
}

bool qas_predict_arrays(Qas *qas, QasTable inputs, QasPredictOptions options, QasArrays *results) {
    PredictOptions all;
    Arena arena = {0};
    Arrays arrays = {0};
    Loan loan = loan_begin(&qas->model);
    bool is_done =
        take_options(qas, inputs, options, &all) && model_predict_arrays(&qas->model, &all, &arena, &arrays);
    loan_end(&qas->model, loan);
    *results = arrays_for_caller(&arena, arrays);
    arena_free(&qas->results); /* only now, since the last results may have been the inputs */
    qas->results = arena;
    return is_done;
}

bool qas_evaluate(Qas *qas, QasTable test, bool as_json, FILE *stream) {
    RowOptions input;
    bool is_taken = take_table(qas, test, &input);
    input.ranks = qas->ranks;
    return is_taken && report_evaluation(&qas->model, input, as_json, stream);
}

bool qas_write_page(Qas *qas, QasTable test, const char *path) {
    RowOptions input;
    Output output = {0};
    return commit_if(take_table(qas, test, &input) && output_open(&output, path, &qas->diagnostics) &&
                         report_page(&qas->model, input, output.stream),
                     &output);
}

static BuildOptions library_options(QasBuildOptions options) {
    return (BuildOptions){options.folder, options.name, options.target,
                          options.cpu,    options.emit, options.is_static};
}

const char *qas_build_objection(Qas *qas, QasBuildOptions options) {
    return library_objection(&qas->model.arena, library_options(options));
}

bool qas_can_build(Qas *qas, QasBuildOptions options) {
    return library_can_build(&qas->model, library_options(options));
}

bool qas_build(Qas *qas, QasBuildOptions options) {
    return library_build(&qas->model, library_options(options));
}
