#include "cli/cli.h"

static int run(Qas *qas, const Call *call) {
    return exit_status(call_load(qas, call) &&
                       qas_evaluate(qas, call_table(call, 1), call->options[OPTION_JSON] != NULL, stdout));
}

const Command eval_command = {"eval",
                              "MODEL.qfit TEST.csv...",
                              "Measure a fitted model's errors on a table",
                              2,
                              ANY_TABLES,
                              ACCEPTS(JSON) | ACCEPTS(GRID) | ACCEPTS_TABLE,
                              0,
                              run};
