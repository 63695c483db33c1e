#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool take_share(const Call *call, Option option, const char *text, double *share) {
    if (qas_parse_share(text, share))
        return true;
    call_refuse(call, "--%s takes %s between 0 and 1, such as %s, not `%s`%s", option_infos[option].name,
                option == OPTION_COVERAGE ? "a number" : "numbers",
                option == OPTION_COVERAGE ? "0.9" : "0.05,0.95", text,
                *share > 0 && *share < 1 ? ", which has more digits than a double keeps" : "");
    return false;
}

enum { MOST_QUANTILES = 1000 };

static bool take_levels(const Call *call, double *levels, int *count) {
    char *list = strdup(call->options[OPTION_QUANTILES]), *rest = list;
    if (!list)
        abort();
    bool is_sound = true;
    for (; rest && is_sound && *count < MOST_QUANTILES; ++*count) {
        const char *text = strsep(&rest, ",");
        is_sound = take_share(call, OPTION_QUANTILES, text + strspn(text, " "), &levels[*count]);
        for (int i = 0; i < *count && is_sound; i++)
            if (levels[i] == levels[*count])
                is_sound = !call_refuse(call, "--quantiles has `%s` twice", text);
    }
    if (rest && is_sound)
        is_sound = !call_refuse(call, "--quantiles takes at most %d levels", MOST_QUANTILES);
    free(list);
    return is_sound;
}

static int run(Qas *qas, const Call *call) {
    double levels[MOST_QUANTILES] = {0};
    QasPredictOptions options = {call->options[OPTION_OUTPUT],
                                 call->kept,
                                 call->options[OPTION_PREFIX],
                                 call->options[OPTION_PROBABILITIES] != NULL,
                                 call->options[OPTION_ATOMS] != NULL,
                                 call->sample_count,
                                 call->fitting.seed,
                                 .quantiles = levels,
                                 .adds_novelty = call->options[OPTION_NOVELTY] != NULL};
    const char *extension = options.output ? strrchr(options.output, '.') : NULL;
    if (extension && (strcasecmp(extension, ".xlsx") == 0 || strcasecmp(extension, ".xls") == 0 ||
                      strcasecmp(extension, ".ods") == 0 || strcasecmp(extension, ".parquet") == 0))
        return call_refuse(call, "predictions are written as CSV, .npz or .npy, not as `%s`", extension);
    if (options.adds_probabilities + options.gives_atoms + (options.sample_count > 0) > 1)
        return call_refuse(call, "give only one of --probabilities, --atoms and --samples");
    const char *coverage = call->options[OPTION_COVERAGE], *quantiles = call->options[OPTION_QUANTILES];
    if ((coverage && !take_share(call, OPTION_COVERAGE, coverage, &options.coverage)) ||
        (quantiles && !take_levels(call, levels, &options.quantile_count)))
        return EXIT_WRONG_CALL;
    if ((coverage || quantiles || options.adds_novelty) && (options.gives_atoms || options.sample_count))
        return call_refuse(call, "--coverage, --quantiles and --novelty do not go with --atoms or --samples");
    return exit_status(call_load(qas, call) && qas_predict(qas, call_table(call, 1), options));
}

const Command predict_command = {"predict",
                                 "MODEL.qfit INPUTS.csv... [-o OUTPUT.csv|OUTPUT.npz]",
                                 "Predict a row for each row of a table",
                                 2,
                                 ANY_TABLES,
                                 ACCEPTS(OUTPUT) | ACCEPTS(KEEP) | ACCEPTS(PREFIX) | ACCEPTS(PROBABILITIES) |
                                     ACCEPTS(COVERAGE) | ACCEPTS(QUANTILES) | ACCEPTS(NOVELTY) |
                                     ACCEPTS(ATOMS) | ACCEPTS(SAMPLES) | ACCEPTS(SEED) | ACCEPTS(GRID) |
                                     ACCEPTS_TABLE,
                                 0,
                                 run};
