#include "cli/cli.h"

static int run(Qas *qas, const Call *call) {
    QasPredictOptions options = {call->options[OPTION_OUTPUT], call->kept, call->options[OPTION_PREFIX]};
    return exit_status(qas_load(qas, call->operands[0]) &&
                       qas_predict(qas, call_table(call, call->operands[1]), options));
}

const Command predict_command = {"predict",
                                 "MODEL.qfit INPUTS.csv [-o OUTPUT.csv]",
                                 "Predict a row for each row of a table",
                                 2,
                                 2,
                                 ACCEPTS(OUTPUT) | ACCEPTS(KEEP) | ACCEPTS(PREFIX) | ACCEPTS_TABLE,
                                 0,
                                 run};
