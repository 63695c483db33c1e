/* A source file, through the lexer, the parser, names, and the specialising that checks shapes and geometry.
 */
#include "fuzz.h"

#include "lower/definitions.h"

#include <string.h>

static bool check_models(Model *model) {
    check_definitions(&model->program);
    for (int i = 0; i < MIN(model->program.models.count, 2); i++) {
        model->declaration = model->program.models.items[i];
        model->trace = model_trace(model, RECIPE_OF({.share = 1}), true);
        if (model->trace)
            json_decref(model_explain(model, value_list(model->trace->signature.plans)));
    }
    return !model->diagnostics->error_count;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Diagnostics diagnostics = {0};
    Model model;
    fuzz_model_init(&model, &diagnostics);
    const char *text = arena_substring(&model.arena, (const char *)bytes, size);
    const Source *source = &(Source){"input.qas", text, (int)strlen(text), false};
    fuzz_report(&diagnostics,
                program_restore(&model.program, (Sources){&source, 1, 0}) && check_models(&model));
    model_free(&model);
    return 0;
}
