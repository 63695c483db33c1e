#include "cli/cli.h"

static int run(Qas *qas, const Call *call) {
    if (!qas_load(qas, call->operands[0]))
        return EXIT_FAULT;
    qas_show(qas, call->options[OPTION_JSON] != NULL, stdout);
    return EXIT_DONE;
}

const Command show_command = {"show",
                              "MODEL.qfit",
                              "Print a fitted model with every default filled in, and its errors",
                              1,
                              1,
                              ACCEPTS(JSON),
                              0,
                              run};
