/* A model's stages, its guarantee and what that assumes. The library words them; see stdlib/guarantee.qas. */
#include "report/report.h"

static const char *text_of(const json_t *value) {
    return json_is_string(value) ? json_string_value(value) : "";
}

void report_guarantee(const json_t *explanation, FILE *stream) {
    const json_t *guarantees = json_object_get(explanation, "guarantees"),
                 *assumptions = json_object_get(explanation, "assumptions");
    fputs("Guarantee\n", stream);
    for (size_t i = 0; i < json_array_size(guarantees); i++) {
        const json_t *guarantee = json_array_get(guarantees, i);
        fprintf(stream, "  %s: %s\n    %s\n    rate: %s\n", text_of(json_object_get(guarantee, "field")),
                text_of(json_object_get(guarantee, "result")), text_of(json_object_get(guarantee, "promise")),
                text_of(json_object_get(guarantee, "rate")));
    }
    fputs("Assumptions\n", stream);
    for (size_t i = 0; i < json_array_size(assumptions); i++)
        fprintf(stream, "  - %s\n", text_of(json_array_get(assumptions, i)));
}

void report_explanation(Model *model, FILE *stream) {
    json_t *explanation = model_explain(model, value_list(model->trace->signature.plans));
    const json_t *stages = json_object_get(explanation, "stages");
    fputs("Stages\n", stream);
    for (size_t i = 0; i < json_array_size(stages); i++)
        fprintf(stream, "  %-13s%s\n", text_of(json_array_get(json_array_get(stages, i), 0)),
                text_of(json_array_get(json_array_get(stages, i), 1)));
    report_guarantee(explanation, stream);
    json_decref(explanation);
}
