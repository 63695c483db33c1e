#include "cli/cli.h"

static int run(Qas *qas, const Call *call) {
    return exit_status(
        qas_load(qas, call->operands[0]) &&
        qas_evaluate(qas, call_table(call, call->operands[1]), call->options[OPTION_JSON] != NULL, stdout));
}

const Command eval_command = {"eval",
                              "MODEL.qfit TEST.csv",
                              "Measure a fitted model's errors on a table",
                              2,
                              2,
                              ACCEPTS(JSON) | ACCEPTS_TABLE,
                              0,
                              run};
