#include "cli/cli.h"

static int run(Qas *qas, const Call *call) {
    return exit_status(qas_check(qas, call->operands[0], call->options[OPTION_MODEL], stdout));
}

const Command check_command = {
    "check", "MODEL.qas", "Check that a file's spaces, settings and definitions fit together",
    1,       1,           ACCEPTS(MODEL),
    0,       run};
