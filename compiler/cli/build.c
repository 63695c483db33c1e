#include "cli/cli.h"

#include <string.h>

static int fit_and_build(Qas *qas, const Call *call, QasBuildOptions options) {
    if (!qas_open(qas, call->operands[0], call->options[OPTION_MODEL]) || !qas_can_build(qas, options) ||
        !fit_with_progress(qas, call) || !qas_move_grids(qas, call->grids) || !qas_build(qas, options))
        return EXIT_FAULT;
    qas_print_errors(qas, stdout);
    return EXIT_DONE;
}

static int run(Qas *qas, const Call *call) {
    QasBuildOptions options = {.folder = call->options[OPTION_OUTPUT],
                               .name = call->options[OPTION_NAME],
                               .target = call->options[OPTION_TARGET],
                               .cpu = call->options[OPTION_CPU],
                               .emit = call->options[OPTION_EMIT],
                               .is_static = call->options[OPTION_STATIC] != NULL};
    const char *objection = qas_build_objection(qas, options);
    if (objection)
        return call_refuse(call, "%s", objection);
    if (call->operand_count == 2)
        return fit_and_build(qas, call, options);
    const char *extension = strrchr(call->operands[0], '.');
    if (extension && strcmp(extension, ".qas") == 0)
        return call_refuse(call, "a model's source needs a table to fit it to");
    for (Option option = 0; option < OPTION_COUNT; option++)
        if (call->options[option] && (ACCEPTS_FITTING & ~ACCEPTS(THREADS)) & 1U << option)
            return call_refuse(call, "options for fitting need a model's source and a table to fit it to");
    return exit_status(call_load(qas, call) && qas_build(qas, options));
}

const Command build_command = {"build",
                               "(MODEL.qfit | MODEL.qas TRAIN.csv) -o FOLDER",
                               "Compile a model to a library and a C header",
                               1,
                               2,
                               ACCEPTS(OUTPUT) | ACCEPTS(NAME) | ACCEPTS(STATIC) | ACCEPTS(EMIT) |
                                   ACCEPTS(TARGET) | ACCEPTS(CPU) | ACCEPTS(GRID) | ACCEPTS_FITTING,
                               ACCEPTS(OUTPUT),
                               run};
