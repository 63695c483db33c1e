#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool save(Qas *qas, const Call *call) {
    const char *output = call->options[OPTION_OUTPUT];
    if (qas_may_replace(qas, output))
        return qas_save(qas, output);
    qas_remark(qas, QAS_NOTE, "`%s` may be better, so it is left as it was", output);
    return save_partial(qas, output);
}

/* It is not standard output under any name, a pipe or a device. */
static bool is_own_file(const char *path) {
    struct stat found, standard;
    if (strcmp(path, "-") == 0 || stat(path, &found) != 0)
        return strcmp(path, "-") != 0;
    return S_ISREG(found.st_mode) && !(fstat(fileno(stdout), &standard) == 0 &&
                                       standard.st_dev == found.st_dev && standard.st_ino == found.st_ino);
}

static int run(Qas *qas, const Call *call) {
    const char *output = call->options[OPTION_OUTPUT];
    if (!qas_open(qas, call->operands[0], call->options[OPTION_MODEL]) ||
        (call_is_leading(call) && !qas_can_write(qas, output)))
        return EXIT_FAULT;
    char *checkpoint = is_own_file(output) ? text_format("%s.checkpoint", output) : NULL;
    int status = fit_and_write(qas, call, checkpoint, save, strcmp(output, "-") == 0 ? stderr : stdout);
    free(checkpoint);
    return status;
}

const Command fit_command = {"fit",
                             "MODEL.qas [TRAIN.csv...] -o MODEL.qfit",
                             "Fit a model to a table, or to a known function",
                             1,
                             ANY_TABLES,
                             ACCEPTS(OUTPUT) | ACCEPTS_FITTING,
                             ACCEPTS(OUTPUT),
                             run};
