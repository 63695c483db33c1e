#include "model/errors.h"
#include "model/json.h"
#include "report/report.h"

static long long integer_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static const char *side_text(Model *model, SideKind kind) {
    const Side *side = model_side(model, kind);
    const char *text = value_format(&model->arena, side->fields[0].space);
    for (int i = 1; i < side->count; i++)
        text =
            arena_format(&model->arena, "%s x %s", text, value_format(&model->arena, side->fields[i].space));
    return text;
}

void report_signature(Model *model, FILE *stream) {
    fprintf(stream, "%s : %s -> %s%s\n", model->declaration->name, side_text(model, SIDE_SOURCE),
            model->trace->signature.is_random ? "random " : "", side_text(model, SIDE_TARGET));
}

void report_held_out(const Model *model, FILE *stream) {
    const json_t *errors = json_object_get(model->fitting, "held_out");
    fprintf(stream, "Distance to the truth on %lld held-out rows, and the mean for a constant prediction:\n",
            integer_at(errors, "rows"));
    errors_print(errors, json_object_get(model->fitting, "trivial"), stream);
}

void report_model(Model *model, bool as_json, FILE *stream) {
    json_t *description = model_describe(model);
    if (as_json) {
        fprintf(stream, "%s\n", json_to_text(&model->arena, description, JSON_INDENT(2)));
        return;
    }
    const json_t *training = json_object_get(description, "training");
    fprintf(stream,
            "%s\n%lld parameters, fitted to %lld rows in %lld steps with weight decay %g and seed %lld.\n",
            model_declaration_text(model), integer_at(description, "parameters"),
            integer_at(training, "rows"), integer_at(training, "steps"),
            json_number_value(json_object_get(training, "weight_decay")), integer_at(training, "seed"));
    fputc('\n', stream);
    report_guarantee(description, stream);
    fputs("\nEvery prediction lies in the target space. The errors below are measured, not proved.\n",
          stream);
    report_held_out(model, stream);
    json_decref(description);
}
