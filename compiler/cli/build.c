#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static QasBuildOptions build_options(const Call *call) {
    return (QasBuildOptions){.folder = call->options[OPTION_OUTPUT],
                             .name = call->options[OPTION_NAME],
                             .target = call->options[OPTION_TARGET],
                             .cpu = call->options[OPTION_CPU],
                             .emit = call->options[OPTION_EMIT],
                             .is_static = call->options[OPTION_STATIC] != NULL};
}

/* A library from half a fit could be mistaken for the real one, so that model is only saved. */
static bool build_fitted(Qas *qas, const Call *call) {
    if (!qas_was_interrupted(qas))
        return qas_move_grids(qas, call->grids) && qas_build(qas, build_options(call));
    (void)mkdir(call->options[OPTION_OUTPUT], ACCESSPERMS);
    char *path = text_format("%s/%s", call->options[OPTION_OUTPUT], basename(call->operands[0]));
    bool is_saved = save_partial(qas, path);
    free(path);
    return is_saved;
}

static int fit_and_build(Qas *qas, const Call *call) {
    if (!qas_open(qas, call->operands[0], call->options[OPTION_MODEL]) ||
        (call_is_leading(call) && !qas_can_build(qas, build_options(call))))
        return EXIT_FAULT;
    char *checkpoint =
        text_format("%s/%s.checkpoint", call->options[OPTION_OUTPUT], basename(call->operands[0]));
    int status = fit_and_write(qas, call, checkpoint, build_fitted, stdout);
    free(checkpoint);
    return status;
}

static int run(Qas *qas, const Call *call) {
    QasBuildOptions options = build_options(call);
    const char *objection = qas_build_objection(qas, options);
    if (objection)
        return call_refuse(call, "%s", objection);
    const char *extension = strrchr(call->operands[0], '.');
    if (call->operand_count > 1 || (extension && strcmp(extension, ".qas") == 0))
        return fit_and_build(qas, call);
    if (!call_is_leading(call))
        return EXIT_DONE;
    for (Option option = 0; option < OPTION_COUNT; option++)
        if (call->options[option] && (ACCEPTS_FITTING & ~ACCEPTS(THREADS)) & 1U << option)
            return call_refuse(call, "options for fitting need a model's source and a table to fit it to");
    if (!call_load(qas, call) || !qas_build(qas, options))
        return EXIT_FAULT;
    if (!qas_meets_tolerance(qas))
        qas_remark(qas, QAS_WARNING,
                   "this model does not meet its tolerance; `qas show` says how far it got");
    return EXIT_DONE;
}

const Command build_command = {"build",
                               "(MODEL.qfit | MODEL.qas [TRAIN.csv...]) -o FOLDER",
                               "Compile a model to a library and a C header",
                               1,
                               ANY_TABLES,
                               ACCEPTS(OUTPUT) | ACCEPTS(NAME) | ACCEPTS(STATIC) | ACCEPTS(EMIT) |
                                   ACCEPTS(TARGET) | ACCEPTS(CPU) | ACCEPTS(GRID) | ACCEPTS_FITTING,
                               ACCEPTS(OUTPUT),
                               run};
