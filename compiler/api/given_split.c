/* Groups or times that a caller gives beside the rows. The split is written into the model's source, so that
 * the fitted file and the wording of its guarantees follow from it as from any other. */
#include "api/handle.h"

#include <string.h>

static bool reopen_with_split(Qas *qas, const char *split) {
    Arena arena = {0};
    Span opening = qas->model.declaration->model.opening;
    const Source *source = opening.source;
    const char *text =
        arena_format(&arena, "%.*s{ split = %s;%s%s", opening.start, source->text, split,
                     source->text[opening.start] == ';' ? " }" : "", source->text + opening.end);
    const char *name = arena_string(&arena, source->name),
               *model = arena_string(&arena, qas->model.declaration->name);
    diagnostics_clear(&qas->diagnostics); /* they point into the old source, and will be found again */
    model_free(&qas->model);
    model_init(&qas->model, &qas->diagnostics);
    bool is_open = qas_open_text(qas, name, text, model);
    arena_free(&arena);
    return is_open;
}

static bool declares_split(const Declaration *model) {
    for (int i = 0; i < model->model.settings.count; i++)
        if (strcmp(model->model.settings.items[i].name, "split") == 0)
            return true;
    return false;
}

bool split_from_caller(Qas *qas, QasArrays given) {
    bool has_groups = false, has_times = false;
    for (int i = 0; i < given.count; i++) {
        has_groups |= given.items[i].role == QAS_GROUPS;
        has_times |= given.items[i].role == QAS_TIMES;
    }
    if (has_groups && has_times) {
        diagnostic_error(&qas->diagnostics, (Span){0},
                         "rows are held out by groups or by times, not by both");
        return false;
    }
    if ((!has_groups && !has_times) ||
        qas->model.trace->signature.split.method == (has_groups ? SPLIT_BY_GROUP : SPLIT_BY_TIME))
        return true;
    if (!declares_split(qas->model.declaration))
        return reopen_with_split(qas, has_groups ? "by_group(\"fit.groups\")" : "by_time(\"fit.times\")");
    diagnostic_error(&qas->diagnostics, qas->model.declaration->span,
                     "%s were given, but this model's `split` does not go by them",
                     has_groups ? "groups" : "times")
        ->help = "remove that setting";
    return false;
}
