#include "cli/cli.h"

#include <string.h>
#include <unistd.h>

static void draw_progress(void *context, const char *phase, double share) {
    static const char full[] = "##############################";
    int width = (int)strlen(full);
    fprintf(context, "\r%-9s [%-*.*s]", phase, width, (int)(share * width), full);
}

bool fit_with_progress(Qas *qas, const Call *call) {
    QasFitOptions options = call->fitting;
    options.progress = isatty(STDERR_FILENO) ? draw_progress : NULL;
    options.context = stderr;
    bool is_fitted = qas_fit(qas, call_table(call, call->operands[1]), options);
    if (options.progress)
        fputs("\r\033[K", stderr);
    qas_report(qas, stderr);
    return is_fitted;
}

static int run(Qas *qas, const Call *call) {
    const char *output = call->options[OPTION_OUTPUT];
    if (!qas_open(qas, call->operands[0], call->options[OPTION_MODEL]) || !qas_can_write(qas, output) ||
        !fit_with_progress(qas, call) || !qas_save(qas, output))
        return EXIT_FAULT;
    qas_print_errors(qas, strcmp(output, "-") == 0 ? stderr : stdout);
    return EXIT_DONE;
}

const Command fit_command = {"fit", "MODEL.qas TRAIN.csv -o MODEL.qfit", "Fit a model to a table", 2,
                             2,     ACCEPTS(OUTPUT) | ACCEPTS_FITTING,   ACCEPTS(OUTPUT),          run};
