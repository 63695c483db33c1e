#include "model/errors.h"
#include "model/json.h"
#include "model/outcome.h"
#include "report/report.h"

#include <math.h>

static long long integer_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static double number_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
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
    outcome_print(model, stream);
}

static void print_candidates(const json_t *candidates, FILE *stream) {
    bool have_same_features = true;
    for (size_t i = 0; i < json_array_size(candidates); i++)
        have_same_features &= json_equal(json_object_get(json_array_get(candidates, i), "features"),
                                         json_object_get(json_array_get(candidates, 0), "features"));
    fputs("Candidates, with their held-out loss over the model's\n  share   loss  folds  operations  "
          "approximator\n",
          stream);
    for (size_t i = 0; i < json_array_size(candidates); i++) {
        const json_t *row = json_array_get(candidates, i), *loss = json_object_get(row, "loss");
        number_at(row, "share") > 0 ? fprintf(stream, "  %5.2f", number_at(row, "share"))
                                    : fprintf(stream, "%7s", "");
        fprintf(stream, " %#6.4g %6lld %11.0f  %s", json_is_number(loss) ? json_number_value(loss) : INFINITY,
                integer_at(row, "folds"), number_at(row, "flops"),
                json_string_value(json_object_get(row, "approximator")) ?: "");
        if (integer_at(row, "steps"))
            fprintf(stream, ", %lld steps with weight decay %g", integer_at(row, "steps"),
                    number_at(row, "weight_decay"));
        if (!have_same_features)
            fprintf(stream, ", on %s", json_string_value(json_object_get(row, "features")) ?: "");
        fputc('\n', stream);
    }
}

static void print_calibration(const json_t *calibration, FILE *stream) {
    fprintf(stream, "\nThe radius for a coverage of %g is ", number_at(calibration, "coverage"));
    if (json_is_number(json_object_get(calibration, "mean_radius")))
        fprintf(stream, "%.5g on average; one that ignored the input would be %.5g.\n",
                number_at(calibration, "mean_radius"), number_at(calibration, "constant_radius"));
    else
        fputs("infinite, since too few held-out rows were predicted.\n", stream);
    fprintf(stream, "%s\n", json_string_value(json_object_get(calibration, "promise")) ?: "");
}

void report_model(Model *model, bool as_json, FILE *stream) {
    json_t *description = model_describe(model);
    if (as_json) {
        fprintf(stream, "%s\n", json_to_text(&model->arena, description, JSON_INDENT(2)));
        return;
    }
    const json_t *training = json_object_get(description, "training");
    fprintf(stream,
            "%s\n%lld parameters and about %.0f operations a row, fitted to %lld rows with seed %lld.\n\n",
            model_declaration_text(model), integer_at(description, "parameters"),
            number_at(description, "flops"), integer_at(training, "rows"), integer_at(training, "seed"));
    print_candidates(json_object_get(description, "candidates"), stream);
    fputc('\n', stream);
    report_guarantee(description, stream);
    fputs("\nEvery prediction lies in the target space. The errors below are measured, not proved.\n",
          stream);
    report_held_out(model, stream);
    print_calibration(json_object_get(description, "calibration"), stream);
    json_decref(description);
}
