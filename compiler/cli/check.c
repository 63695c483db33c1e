#include "cli/cli.h"

static int run(Qas *qas, const Call *call) {
    QasCheckOptions options = {call->options[OPTION_MODEL], call->options[OPTION_EXPLAIN] != NULL,
                               call->options[OPTION_VERIFY] != NULL};
    return exit_status(qas_check(qas, call->operands[0], options, stdout));
}

const Command check_command = {
    "check", "MODEL.qas", "Check that a file's spaces, settings and definitions fit together",
    1,       1,           ACCEPTS(MODEL) | ACCEPTS(EXPLAIN) | ACCEPTS(VERIFY),
    0,       run};
