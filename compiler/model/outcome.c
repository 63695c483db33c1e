#include "model/outcome.h"

#include "data/safetensors.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

static double number_at(const json_t *object, const char *key) {
    const json_t *number = json_object_get(object, key);
    return json_is_number(number) ? json_number_value(number) : INFINITY;
}

bool model_meets_tolerance(const Model *model) {
    return !json_is_false(json_object_get(json_object_get(model->fitting, "stand_in"), "is_met"));
}

static bool was_interrupted(const json_t *fitting) {
    return json_is_true(json_object_get(fitting, "was_interrupted"));
}

bool model_was_interrupted(const Model *model) {
    return was_interrupted(model->fitting);
}

static double held_out_error(const json_t *fitting) {
    return number_at(json_object_get(fitting, "held_out"), "mean");
}

bool model_may_replace(const Model *model, const char *path) {
    struct stat existing;
    if (strcmp(path, "-") == 0 || stat(path, &existing) != 0 || !S_ISREG(existing.st_mode) ||
        !existing.st_size)
        return true;
    Arena arena = {0};
    Diagnostics ignored = {0};
    Safetensors file = {0};
    const char *text =
        safetensors_read(&file, &arena, path, &ignored) ? safetensors_text(&file, "fitting") : NULL;
    json_t *fitting = text ? json_loads(text, 0, NULL) : NULL;
    bool is_no_better = was_interrupted(fitting) && held_out_error(fitting) >= held_out_error(model->fitting);
    json_decref(fitting);
    diagnostics_clear(&ignored);
    arena_free(&arena);
    return is_no_better;
}

static void print_error_parts(const json_t *parts, bool advises, FILE *stream) {
    static const struct {
        const char *name, *advice;
    } kinds[] = {{"approximation", "allow a larger approximator or more time, or narrow the inputs"},
                 {"encoding", "give the source more features"},
                 {"quantization", "give the target more atoms, or moving ones"}};
    int largest = 0;
    fputs("Estimated parts of the mean error:", stream);
    for (int i = 0; i < COUNT_OF(kinds); i++) {
        fprintf(stream, " %s %.2g%s", kinds[i].name, number_at(parts, kinds[i].name),
                i + 1 < COUNT_OF(kinds) ? "," : ".\n");
        largest = number_at(parts, kinds[i].name) > number_at(parts, kinds[largest].name) ? i : largest;
    }
    if (advises)
        fprintf(stream, "The %s error is the largest: %s.\n", kinds[largest].name, kinds[largest].advice);
}

static void print_stand_in(const json_t *record, bool is_met, FILE *stream) {
    double tolerance = number_at(record, "tolerance"), coverage = 100 * number_at(record, "coverage");
    if (is_met)
        fprintf(stream,
                "The tolerance is met: with %g%% confidence, the error is under %g on at least %g%% of the "
                "inputs.\n",
                100 * number_at(record, "confidence"), tolerance, coverage);
    else
        fprintf(stream,
                "The tolerance is NOT met: an error under %g was not shown on %g%% of the inputs.\nFitting "
                "ended because %s.\n",
                tolerance, coverage, json_string_value(json_object_get(record, "reason")) ?: "of an error");
    fprintf(stream, "It missed %.0f of %.0f unseen inputs", number_at(record, "misses"),
            number_at(record, "rows"));
    if (number_at(record, "failures") > 0)
        fprintf(stream, ", counting %.0f on which the function failed", number_at(record, "failures"));
    if (isfinite(number_at(record, "error_at_coverage")))
        fprintf(stream, "; about %g%% of its errors are under %.3g", coverage,
                number_at(record, "error_at_coverage"));
    fprintf(stream, ".\nFitting took %.0f round%s and %.0f calls of the function.\n",
            number_at(record, "rounds"), number_at(record, "rounds") == 1 ? "" : "s",
            number_at(record, "calls"));
    if (json_object_get(record, "error_parts"))
        print_error_parts(json_object_get(record, "error_parts"), !is_met, stream);
}

void outcome_print(const Model *model, FILE *stream) {
    if (model_was_interrupted(model))
        fputs("The fit was cut short by an interruption; this is the best model that it had found.\n",
              stream);
    if (json_object_get(model->fitting, "stand_in"))
        print_stand_in(json_object_get(model->fitting, "stand_in"), model_meets_tolerance(model), stream);
}
