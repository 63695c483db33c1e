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
    QasBuildOptions options = {call->options[OPTION_OUTPUT], call->options[OPTION_NAME],
                               call->options[OPTION_CPU]};
    if (options.cpu && !qas_knows_cpu(options.cpu))
        return call_refuse(call, "--cpu must be native, baseline, avx2 or avx512, not `%s`", options.cpu);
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
                               "Compile a model to a shared library and a C header",
                               1,
                               2,
                               ACCEPTS(OUTPUT) | ACCEPTS(NAME) | ACCEPTS(CPU) | ACCEPTS(GRID) |
                                   ACCEPTS_FITTING,
                               ACCEPTS(OUTPUT),
                               run};
