#include "cli/cli.h"

static int run(Qas *qas, const Call *call) {
    return exit_status(call_load(qas, call) &&
                       qas_write_page(qas, call_table(call, 1), call->options[OPTION_OUTPUT]));
}

const Command report_command = {"report",
                                "MODEL.qfit TEST.csv... -o REPORT.html",
                                "Draw a fitted model and its errors on one offline page",
                                2,
                                ANY_TABLES,
                                ACCEPTS(OUTPUT) | ACCEPTS_TABLE,
                                ACCEPTS(OUTPUT),
                                run};
