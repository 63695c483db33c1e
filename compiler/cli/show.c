#include "cli/cli.h"

static int run(Qas *qas, const Call *call) {
    if (!call_load(qas, call))
        return EXIT_FAULT;
    qas_show(qas, call->options[OPTION_JSON] != NULL, stdout);
    return EXIT_DONE;
}

const Command show_command = {"show",
                              "MODEL.qfit",
                              "Print a fitted model with every default filled in, and its errors",
                              1,
                              1,
                              ACCEPTS(JSON) | ACCEPTS(GRID),
                              0,
                              run};
