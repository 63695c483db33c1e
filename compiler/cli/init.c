#include "cli/cli.h"

#include <sys/stat.h>

static int run(Qas *qas, const Call *call) {
    const char *output = call->options[OPTION_OUTPUT];
    struct stat existing;
    if (output && stat(output, &existing) == 0 && S_ISREG(existing.st_mode) && existing.st_size > 0)
        return call_refuse(call, "`%s` exists, and may hold your edits; remove it, or give another name",
                           output);
    return exit_status(qas_init(qas, call_table(call, 0), call->targets, output));
}

const Command init_command = {"init",
                              "DATA.csv --target COLUMN...",
                              "Guess a first model file from a table's columns",
                              1,
                              1,
                              ACCEPTS(TARGET_COLUMNS) | ACCEPTS(OUTPUT) | ACCEPTS_TABLE,
                              ACCEPTS(TARGET_COLUMNS),
                              run};
