#include "cli/cli.h"

static int run(Qas *qas, const Call *call) {
    const char *path = call->operand_count == 2 ? call->operands[0] : NULL;
    return exit_status(qas_calculate(qas, path, call->operands[call->operand_count - 1], stdout));
}

const Command calc_command = {"calc",
                              "[FILE.qas] 'EXPRESSION'",
                              "Evaluate an expression in double precision, and print it as JSON",
                              1,
                              2,
                              0,
                              0,
                              run};
