#include "cli/cli.h"

#include <string.h>
#include <strings.h>

static int run(Qas *qas, const Call *call) {
    QasPredictOptions options = {call->options[OPTION_OUTPUT],
                                 call->kept,
                                 call->options[OPTION_PREFIX],
                                 call->options[OPTION_PROBABILITIES] != NULL,
                                 call->options[OPTION_ATOMS] != NULL,
                                 call->sample_count,
                                 call->fitting.seed};
    const char *extension = options.output ? strrchr(options.output, '.') : NULL;
    if (extension && (strcasecmp(extension, ".xlsx") == 0 || strcasecmp(extension, ".xls") == 0 ||
                      strcasecmp(extension, ".ods") == 0 || strcasecmp(extension, ".parquet") == 0))
        return call_refuse(call, "predictions are written as CSV, .npz or .npy, not as `%s`", extension);
    if (options.adds_probabilities + options.gives_atoms + (options.sample_count > 0) > 1)
        return call_refuse(call, "give only one of --probabilities, --atoms and --samples");
    return exit_status(call_load(qas, call) &&
                       qas_predict(qas, call_table(call, call->operands[1]), options));
}

const Command predict_command = {"predict",
                                 "MODEL.qfit INPUTS.csv [-o OUTPUT.csv|OUTPUT.npz]",
                                 "Predict a row for each row of a table",
                                 2,
                                 2,
                                 ACCEPTS(OUTPUT) | ACCEPTS(KEEP) | ACCEPTS(PREFIX) | ACCEPTS(PROBABILITIES) |
                                     ACCEPTS(ATOMS) | ACCEPTS(SAMPLES) | ACCEPTS(SEED) | ACCEPTS(GRID) |
                                     ACCEPTS_TABLE,
                                 0,
                                 run};
