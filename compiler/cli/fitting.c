/* What `fit` and `build` share: the progress bar, the checkpoint, and Ctrl-C. */
#include "cli/cli.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t caught_signal;
static _Atomic long long caught_milliseconds;

static void end_by_signal(int number) {
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

/* `timeout` signals both the program and its group, which must not count as asking twice. */
static void catch_signal(int number) {
    enum { ECHO_MILLISECONDS = 50 };
    static const char notice[] = "\nStopping with the best model so far. Interrupt again to stop at once.\n";
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long long milliseconds = now.tv_sec * 1000LL + now.tv_nsec / 1000000, first = 0;
    if (atomic_compare_exchange_strong(&caught_milliseconds, &first, milliseconds)) {
        caught_signal = number;
        (void)!write(STDERR_FILENO, notice, sizeof notice - 1);
    } else if (milliseconds > first + ECHO_MILLISECONDS) {
        end_by_signal(number);
    }
}

/* A signal that was ignored, as in a job in the background, stays so. */
static void catch_signals(void) {
    const int numbers[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction before, action = {.sa_handler = catch_signal, .sa_flags = SA_RESTART};
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

typedef struct Display {
    bool is_terminal, will_catch_signals;
} Display;

/* While the table is being read there is nothing to keep, so a signal is left to end the program. */
static void follow_progress(void *context, const char *phase, double share) {
    static const char full[] = "##############################";
    Display *display = context;
    int width = (int)strlen(full);
    if (display->will_catch_signals && strcmp(phase, "reading") != 0) {
        catch_signals();
        display->will_catch_signals = false;
    }
    if (display->is_terminal)
        fprintf(stderr, "\r%-9s [%-*.*s]", phase, width, (int)(share * width), full);
}

char *text_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        abort();
    va_end(arguments);
    return text;
}

bool save_partial(Qas *qas, const char *path) {
    const char *dot = strrchr(basename(path), '.');
    char *partial = text_format("%.*s.partial.qfit", (int)(dot ? (size_t)(dot - path) : strlen(path)), path);
    bool may_replace = qas_may_replace(qas, partial), is_sound = !may_replace || qas_save(qas, partial);
    if (is_sound)
        qas_remark(qas, QAS_NOTE,
                   may_replace ? "the best model so far is in `%s`"
                               : "`%s` may be better too, so nothing is written",
                   partial);
    free(partial);
    return is_sound;
}

static int conclude(Qas *qas, const char *checkpoint, FILE *stream) {
    qas_print_errors(qas, stream);
    if (checkpoint && !qas_was_interrupted(qas))
        qas_remove_checkpoint(checkpoint);
    return qas_meets_tolerance(qas) ? EXIT_DONE : EXIT_TOLERANCE_NOT_MET;
}

int fit_and_write(Qas *qas, const Call *call, const char *checkpoint,
                  bool (*write_result)(Qas *, const Call *), FILE *stream) {
    QasTable table = call_table(call, 1);
    if (!table.path && !qas_is_stand_in(qas))
        return call_refuse(
            call, "a model's source needs a table to fit it to, unless it `approximates` a function");
    /* A launcher kills its ranks a moment after it signals them, so they rely on the checkpoint. */
    Display display = {.is_terminal = call_is_leading(call) && isatty(STDERR_FILENO),
                       .will_catch_signals = call->process.ranks.count == 1};
    QasFitOptions options = call->fitting;
    options.progress = follow_progress;
    options.context = &display;
    options.interrupted = &caught_signal;
    options.checkpoint = checkpoint;
    bool is_fitted = qas_fit(qas, table, options);
    if (display.is_terminal)
        fputs("\r\033[K", stderr);
    if (!call_is_leading(call))
        return exit_status(is_fitted);
    call_report(qas, call);
    int status = is_fitted && write_result(qas, call) ? conclude(qas, checkpoint, stream) : EXIT_FAULT;
    /* By the signal itself, so that a script that runs qas stops too. */
    if (caught_signal) {
        if (checkpoint && access(checkpoint, F_OK) == 0)
            qas_remark(qas, QAS_NOTE, "the same command will resume from `%s`", checkpoint);
        call_report(qas, call);
        (void)fflush(stdout);
        end_by_signal(caught_signal);
    }
    return status;
}
