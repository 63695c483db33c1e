/* The command line: what its commands share. */
#ifndef QAS_CLI_CLI_H
#define QAS_CLI_CLI_H

#include "api/qas.h"

#include <limits.h>

enum { EXIT_DONE = 0, EXIT_FAULT = 1, EXIT_WRONG_CALL = 2, EXIT_TOLERANCE_NOT_MET = 3 };

/* OPTION(tag, name, what its value is called or NULL, help). Shells complete PATH, and a|b. */
#define OPTIONS(OPTION)                                                                                      \
    OPTION(OUTPUT, "output", "PATH", "where to write (also -o)")                                             \
    OPTION(TARGET_COLUMNS, "target", "COLUMN...", "the columns to predict: names, stems or globs")           \
    OPTION(MODEL, "model", "NAME", "which model, if the file has several")                                   \
    OPTION(EXPLAIN, "explain", NULL, "print the stages, the guarantee and what it assumes")                  \
    OPTION(VERIFY, "verify", NULL, "try to refute the declared facts on samples")                            \
    OPTION(SEED, "seed", "N", "for random choices (default 0)")                                              \
    OPTION(STEPS, "steps", "N", "train for exactly this many steps")                                         \
    OPTION(TIME, "time", "SECONDS", "cut the fit short to end in about this time")                           \
    OPTION(THREADS, "threads", "N", "use at most this many; the result is the same")                         \
    OPTION(ROWS_IN_MEMORY, "rows-in-memory", "N",                                                            \
           "choose the model on a sample of this many (default 100000)")                                     \
    OPTION(COLUMNS, "columns", "A,B,C", "the names of the columns of a file with no header")                 \
    OPTION(SKIP_BAD_ROWS, "skip-bad-rows", NULL, "warn of bad rows and go on without them")                  \
    OPTION(KEEP, "keep", "COLUMN", "copy an input column, such as an id; may be repeated")                   \
    OPTION(PREFIX, "prefix", "TEXT", "put this before the names of the predicted columns")                   \
    OPTION(PROBABILITIES, "probabilities", NULL, "add a column for each label's probability")                \
    OPTION(COVERAGE, "coverage", "SHARE", "add a radius, and sets of labels, that hold the truth so often")  \
    OPTION(QUANTILES, "quantiles", "A,B", "add these quantiles of a random model's real fields")             \
    OPTION(NOVELTY, "novelty", NULL, "add a score that is over 1 far from the training inputs")              \
    OPTION(ATOMS, "atoms", NULL, "list each row's atoms and weights, in place of one point")                 \
    OPTION(SAMPLES, "samples", "N", "draw this many points for each row")                                    \
    OPTION(GRID, "grid", "FIELD=N", "move a function to a grid of N, or NxM, points; may be repeated")       \
    OPTION(JSON, "json", NULL, "print JSON")                                                                 \
    OPTION(NAME, "name", "NAME", "of the library and its functions (default: the model's)")                  \
    OPTION(STATIC, "static", NULL, "write libNAME.a in place of libNAME.so")                                 \
    OPTION(EMIT, "emit", "obj|asm|llvm", "write NAME.o, NAME.s or NAME.ll in place of a library")            \
    OPTION(TARGET, "target", "TRIPLE",                                                                       \
           "for another system, such as aarch64-linux-gnu or thumbv7em-none-eabihf")                         \
    OPTION(CPU, "cpu", "CPU", "for one processor, such as native, baseline, avx2, avx512 or cortex-m7")      \
    OPTION(DIAGNOSTICS, "diagnostics", "text|json", "how errors and warnings are printed")

typedef enum Option {
#define OPTION(tag, name, value, help) OPTION_##tag,
    OPTIONS(OPTION)
#undef OPTION
        OPTION_COUNT
} Option;

typedef struct OptionInfo {
    const char *name, *value, *help;
} OptionInfo;

extern const OptionInfo option_infos[OPTION_COUNT];

#define ACCEPTS(tag) (1U << OPTION_##tag)
#define ACCEPTS_TABLE (ACCEPTS(COLUMNS) | ACCEPTS(SKIP_BAD_ROWS))
#define ACCEPTS_FITTING                                                                                      \
    (ACCEPTS(MODEL) | ACCEPTS(SEED) | ACCEPTS(STEPS) | ACCEPTS(TIME) | ACCEPTS(THREADS) |                    \
     ACCEPTS(ROWS_IN_MEMORY) | ACCEPTS_TABLE)

typedef struct Command Command;

/* `qas` is rank 0 of 1. Only rank 0 writes results, and the others' messages matter only if they fail. */
typedef struct Process {
    QasRanks ranks;
    int threads; /* unless the call says; or 0 for all */
    FILE *messages;
} Process;

typedef struct Call {
    Process process;
    const Command *command;
    char **operands;
    int operand_count;
    const char *options[OPTION_COUNT]; /* NULL if not given; a switch has its own name */
    QasNames kept, columns, grids, targets;
    QasFitOptions fitting;
    int sample_count;
} Call;

/* For `most_operands`: a model, and then the files of one table. */
enum { ANY_TABLES = INT_MAX };

struct Command {
    const char *name, *usage, *summary;
    int fewest_operands, most_operands;
    unsigned options, required;
    int (*run)(Qas *qas, const Call *call);
};

extern const Command init_command, check_command, fit_command, predict_command, eval_command, build_command,
    show_command, report_command, calc_command, manual_command, completion_command;
/* All of them, and then NULL. The help, the manual page and completion come from this and OPTIONS. */
extern const Command *const commands[];

/* Takes the arguments of `main`, and gives the exit status. */
int commands_run(Process process, int count, char **words);
bool command_accepts(const Command *command, Option option);

/* Returns -1 to go on, or else the exit status, having printed help or an error. `call` must be freed either
 * way. */
int call_parse(Call *call, Process process, const Command *command, int count, char **words);
void call_free(Call *call);
/* Prints the message and the usage, and returns EXIT_WRONG_CALL. */
int call_refuse(const Call *call, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Whether the output would replace one of the operands; if so, that has been printed. */
bool call_overwrites_input(const Call *call);
bool call_is_leading(const Call *call);
/* The operands from `first` on; there may be none. */
QasTable call_table(const Call *call, int first);

/* Prints the diagnostics so far, in the form asked for. */
void call_report(Qas *qas, const Call *call);
/* Takes the fitted model that the first operand names, on the grids asked for. */
bool call_load(Qas *qas, const Call *call);

/* fitting.c: fits the open model, to the operands after the first, with a progress bar on a terminal.
 * `write_result` then puts out the result, and the errors are printed on `stream`. Gives the exit status,
 * unless a signal ends the program. */
int fit_and_write(Qas *qas, const Call *call, const char *checkpoint,
                  bool (*write_result)(Qas *, const Call *), FILE *stream);
/* Saves an interrupted model as `path`, with .partial.qfit in place of its extension, and says so. */
bool save_partial(Qas *qas, const char *path);
/* The caller frees it. */
char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

static inline __attribute__((unused)) int exit_status(bool is_done) {
    return is_done ? EXIT_DONE : EXIT_FAULT;
}

#endif
