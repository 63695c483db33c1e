#include "report/evaluate.h"

#include "data/spill.h"
#include "model/compiled.h"
#include "model/errors.h"
#include "model/json.h"
#include "model/scan.h"
#include "report/coverage.h"
#include "report/report.h"

#include <string.h>

typedef struct Evaluation {
    RowReader reader;
    Compiled measure;
    Scan scan;
    Arena spill;
    Pile errors;
    Evidence evidence;
    Coverage *coverage;
    RowObserver observer;
} Evaluation;

static bool measure_rows(Model *model, Evaluation *evaluation) {
    const Side *target = model_side(model, SIDE_TARGET);
    const RowBlock *block = &evaluation->reader.block;
    int width = model->trace->errors->type.sizes[0];
    size_t evidence_size = trust_evidence_size(evaluation->evidence.trust.sizes);
    while (scan_next(&evaluation->scan)) {
        const double *points = evaluation->scan.values[0], *distances = evaluation->scan.values[1],
                     *evidence = evaluation->scan.values[2];
        for (size_t i = 0; i < (size_t)block->count; i++) {
            if (block->is_bad[i])
                continue;
            MeasuredRow row = {block->files[i],
                               block->lines[i],
                               block->values[SIDE_SOURCE] + i * (size_t)model_side(model, SIDE_SOURCE)->width,
                               block->values[SIDE_TARGET] + i * (size_t)target->width,
                               points + i * (size_t)target->width,
                               distances + i * (size_t)width};
            memcpy(pile_add(&evaluation->errors, &evaluation->spill), row.errors,
                   evaluation->errors.record_bytes);
            coverage_count(evaluation->coverage, row.truth, row.prediction, row.errors,
                           evidence + i * evidence_size);
            if (evaluation->observer.see)
                evaluation->observer.see(evaluation->observer.context, row);
        }
        if (spill_has_failed(&evaluation->spill))
            return false;
    }
    if (!ranks_is_leader(evaluation->reader.options.ranks))
        return !evaluation->reader.has_failed;
    if (!evaluation->reader.has_failed && !evaluation->errors.count)
        diagnostic_file_error(model->diagnostics, evaluation->reader.name, 0,
                              "there are no rows to evaluate");
    return !evaluation->reader.has_failed && evaluation->errors.count;
}

json_t *evaluation_summarise(Model *model, RowOptions input, RowObserver observer) {
    const Trace *trace = model->trace;
    const Side *target = model_side(model, SIDE_TARGET);
    Evaluation evaluation = {.observer = observer};
    if (!evidence_open(model, &evaluation.evidence))
        return NULL;
    evaluation.coverage = coverage_new(model, &evaluation.evidence);
    evaluation.spill = spill_arena(model->diagnostics);
    evaluation.errors = pile_new(type_bytes(trace->errors->type));
    input.reads_target = true;
    Nodes outputs = NODES(trace->prediction, trace->errors, evaluation.evidence.whole);
    evaluation.scan =
        (Scan){.reader = &evaluation.reader, .compiled = &evaluation.measure, .outputs = outputs};
    bool is_measured =
        rows_open(&evaluation.reader, model, input) &&
        model_compile(model, &evaluation.measure, "errors", NODES(INPUT_NODES(trace), trace->y), outputs,
                      batch_schedule(cpu_detect())) &&
        measure_rows(model, &evaluation);
    scan_close(&evaluation.scan);
    rows_close(&evaluation.reader);
    compiled_free(&evaluation.measure);
    json_t *summary =
        is_measured && ranks_is_leader(input.ranks)
            ? errors_summarise_pile(target, trace->score_names, &evaluation.errors, &evaluation.spill)
            : NULL;
    if (summary)
        json_object_set_new(summary, "coverage", coverage_summarise(evaluation.coverage));
    if (summary && observer.review)
        observer.review(observer.context, summary, &evaluation.errors);
    arena_free(&evaluation.spill);
    return summary;
}

bool report_evaluation(Model *model, RowOptions input, bool as_json, FILE *stream) {
    json_t *summary = evaluation_summarise(model, input, (RowObserver){0});
    if (!summary)
        return !ranks_is_leader(input.ranks) && !model->diagnostics->error_count;
    if (as_json) {
        fprintf(stream, "%s\n", json_to_text(&model->arena, json_incref(summary), JSON_INDENT(2)));
    } else {
        fprintf(stream, "Distance to the truth, over %lld rows:\n",
                json_integer_value(json_object_get(summary, "rows")));
        errors_print(summary, NULL, stream);
        coverage_print(json_object_get(summary, "coverage"), stream);
    }
    json_decref(summary);
    return true;
}
