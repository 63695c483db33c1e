/* libqas: check, fit, run and compile models between metric spaces.
 *
 * A Qas holds one model. Start it with `qas_open` and perhaps `qas_fit`, or with `qas_load`. A function that
 * returns false has recorded why; `qas_report` prints that, along with any warnings. After a failure, only
 * `qas_report` and `qas_free` may follow; but a model that failed to predict is as good as before, once that
 * is reported. Predicting compiles only the first time, and holds on to no memory after that.
 *
 * There is no global state: different threads may use different handles. A path of "-" is standard input or
 * output. A file is written whole or not at all. */
#ifndef QAS_H
#define QAS_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Qas Qas;

const char *qas_version(void);

Qas *qas_new(void);
void qas_free(Qas *qas);
/* Prints what has been recorded since the last report. */
void qas_report(Qas *qas, FILE *stream);
/* The same as a line of JSON each; see docs/editors.md. */
void qas_report_json(Qas *qas, FILE *stream);

/* Processes that work together, as those of `qas-mpi` do. */
typedef struct QasRanks {
    int own, count; /* this one, from 0, of so many */
    /* Sends to the partner and receives from it at once, as MPI_Sendrecv does. It must not return if it
     * fails. Any thread may call it, but one at a time. */
    void (*swap)(void *context, int partner, const void *sent, size_t sent_bytes, void *received,
                 size_t received_bytes);
    void *context;
} QasRanks;

/* From now on the ranks divide the work of `qas_fit`, `qas_predict` and `qas_evaluate`. They must all make
 * the same calls of these, on the same regular files or arrays. Each gets the model that one process would
 * fit, though such a fit is never `interrupted`; only rank 0 writes predictions and errors. If a call fails
 * at one rank, the others may wait for ever, so end them all. */
void qas_join(Qas *qas, QasRanks ranks);

typedef enum QasRemark { QAS_WARNING, QAS_NOTE } QasRemark;

/* Records a message of the caller's own, to be reported with the rest. */
void qas_remark(Qas *qas, QasRemark kind, const char *format, ...) __attribute__((format(printf, 3, 4)));

typedef struct QasCheckOptions {
    const char *model; /* or NULL for all */
    bool explains;     /* prints each model's stages, its guarantee and what that assumes */
    bool verifies;     /* tries to refute the declared facts on samples */
} QasCheckOptions;

/* Checks everything in a source file, and lists its models on `stream`. */
bool qas_check(Qas *qas, const char *path, QasCheckOptions options, FILE *stream);
/* Evaluates an expression, with the definitions at `path` if that is not NULL, and prints it as JSON. */
bool qas_calculate(Qas *qas, const char *path, const char *expression, FILE *stream);

/* Checks a model of a source file, and takes it. `model` may be NULL if there is only one. */
bool qas_open(Qas *qas, const char *path, const char *model);
/* The same for UTF-8 text in memory. `name` is for messages, and the files that it names are beside that. */
bool qas_open_text(Qas *qas, const char *name, const char *text, const char *model);
/* Takes the model of a fitted file. */
bool qas_load(Qas *qas, const char *path);

typedef struct QasNames {
    const char *const *items;
    int count;
} QasNames;

/* Whether the text has the form FIELD=128 or FIELD=32x32. */
bool qas_is_grid(const char *text);

typedef enum QasRole { QAS_BY_NAME, QAS_SOURCE, QAS_TARGET, QAS_GROUPS, QAS_TIMES } QasRole;

/* An array in memory, as NumPy's `__array_interface__` describes one. Axis 0 is the rows.
 *
 * By default it is found by its name, as in an .npz; so a frame is an array for each column. With a `role`,
 * the name is that of a field of that side, whatever its `from`; or NULL, for all the side's fields in order.
 * Groups or times make a fit hold out rows by them, as `split` does.
 */
typedef struct QasArray {
    const char *name;
    const char *type; /* floats, integers, booleans, text or times: "<f8", "|u1", "|b1", "<U12", "<M8[ns]" */
    int rank;         /* at most 8 */
    const size_t *shape;
    const ptrdiff_t *strides; /* in bytes; or NULL, for by rows without gaps */
    const void *data;
    QasRole role;
    /* Unless it is NULL, the array is the paths of a source's field, end to end: a row for each point, with
     * its time first. Every other array then has a row for each path. */
    const size_t *lengths;
    size_t path_count;
} QasArray;

typedef struct QasArrays {
    const QasArray *items;
    int count;
} QasArrays;

typedef struct QasField {
    const char *name, *space;
    int offset, width; /* in a row */
    int rank;          /* of a point in an array; 0 for one value */
    const int *shape;
    bool is_path;
    const bool *is_label;  /* for each position */
    QasNames labels;       /* by index; stand-ins, if a fit has yet to find them */
    QasArray typed_labels; /* the same in the type that an .npz would have */
} QasField;

typedef struct QasFields {
    const QasField *items;
    int count;
} QasFields;

/* Of QAS_SOURCE or QAS_TARGET. These two last until `qas_fit` or `qas_free`. */
QasFields qas_side_fields(Qas *qas, QasRole role);
/* The text of the file that declares the model. */
const char *qas_source(Qas *qas);

typedef struct QasTable {
    const char *path;    /* a text table, an .npy or an .npz */
    QasNames columns;    /* for a file with no header */
    bool skips_bad_rows; /* with a warning for each */
    /* If there are any, they are read where they lie, and `path`, which may be NULL, only names them. */
    QasArrays arrays;
    /* Further files of the same table, except in `qas_init`. These and `path` may then be globs. */
    QasNames more_paths;
} QasTable;

/* Whether a table's path, which may be a glob or "-", stands for the regular file at `other`. */
bool qas_path_includes(const char *path, const char *other);

/* Writes a first model file, guessed from the table, to `path`, or to standard output if that is NULL.
 * `targets` are the columns to predict. The handle must be new, and holds no model afterwards. */
bool qas_init(Qas *qas, QasTable table, QasNames targets, const char *path);

/* Zero leaves each choice to qas. */
typedef struct QasFitOptions {
    uint64_t seed;
    int steps;
    double seconds;
    int threads;
    /* Called on the calling thread, with the share of the phase that is done. */
    void (*progress)(void *context, const char *phase, double share);
    void *context;
    /* If this is not NULL and becomes nonzero, in a signal handler or on any thread, the fit soon ends with
     * the best model so far. */
    const volatile sig_atomic_t *interrupted;
    /* A file from which the fit resumes, and which it keeps up to date after its first seconds and when it is
     * interrupted; or NULL. Remove it once the model is saved. */
    const char *checkpoint;
    int rows_in_memory; /* a larger table is sampled, except for a network's final fit; see docs/large-data.md
                         */
} QasFitOptions;

/* With the parts that other ranks keep beside it. */
void qas_remove_checkpoint(const char *path);

/* Whether a file could be written at `path`, to be asked before a long fit. */
bool qas_can_write(Qas *qas, const char *path);
/* Whether the model `approximates` a known function. It is then fitted to a table with no path and no arrays,
 * whose other members apply to its file of `inputs`. Fitting it loads and runs the libraries that it names.
 */
bool qas_is_stand_in(Qas *qas);
bool qas_fit(Qas *qas, QasTable training, QasFitOptions options);

/* The rest need a fitted model. */

/* False only for a stand-in whose `tolerance` was not shown. */
bool qas_meets_tolerance(Qas *qas);
bool qas_was_interrupted(Qas *qas);
/* Whether saving would lose nothing better. An interrupted fit may replace only another, with no less error.
 */
bool qas_may_replace(Qas *qas, const char *path);
bool qas_save(Qas *qas, const char *path);
/* Moves function fields to the grids given as for `qas_is_grid`. It may be called once, and not before
 * `qas_save`. */
bool qas_move_grids(Qas *qas, QasNames grids);
/* The held-out errors, beside those of a constant prediction. */
void qas_print_errors(Qas *qas, FILE *stream);
void qas_show(Qas *qas, bool as_json, FILE *stream);

typedef struct QasPredictOptions {
    const char *output;      /* CSV, unless it ends in .npz or .npy; or NULL for standard output */
    QasNames kept;           /* input columns to copy in front */
    const char *prefix;      /* for the names of the other columns, or NULL */
    bool adds_probabilities; /* a column for each label */
    /* In place of one point, for a `random` or finite target; at most one of the two: */
    bool gives_atoms;
    int sample_count;
    uint64_t seed;
    /* Beside one point; see docs/error-bounds.md. A share lies between 0 and 1, and stands for the shortest
     * decimal that reads back as it. */
    double coverage;         /* unless 0, adds `radius`, `radius_FIELD` and `FIELD_set` */
    const double *quantiles; /* each adds `FIELD_qLEVEL`, for the real fields of a `random` model */
    int quantile_count;
    bool adds_novelty;
    /* For `qas_predict_arrays`, with nothing kept: the points are one array `target`, laid out as a library
     * gives them, with a label as its index. The probabilities are one array, and no atom is left out. */
    bool gives_rows;
} QasPredictOptions;

/* Whether the text is a share that a double stands for exactly; if so it is in `share`. */
bool qas_parse_share(const char *text, double *share);

bool qas_predict(Qas *qas, QasTable inputs, QasPredictOptions options);
/* The arrays that an .npz would hold, by rows without gaps, in place of `options.output`. They last until the
 * next such call, or `qas_free`. */
bool qas_predict_arrays(Qas *qas, QasTable inputs, QasPredictOptions options, QasArrays *results);
bool qas_evaluate(Qas *qas, QasTable test, bool as_json, FILE *stream);
/* One page of HTML, with the model and its errors on the table; see docs/report.md. */
bool qas_write_page(Qas *qas, QasTable test, const char *path);

/* A library's `_predict_batch` or `_predict`, in this process. It lasts until `qas_free`. Any number of
 * threads may run it, whatever else the handle is doing, each with its own `work`. */
typedef struct QasKernel QasKernel;

/* `kernel` is NULL if the source has labels, dates or paths, which only a table gives. */
bool qas_kernel(Qas *qas, bool is_for_one_row, const QasKernel **kernel);
size_t qas_kernel_work_bytes(const QasKernel *kernel);
/* Whether doubles of that shape, by rows without gaps, are rows of the whole source. */
bool qas_kernel_takes(const QasKernel *kernel, int rank, const size_t *shape);
/* False if a row failed. Nothing is recorded: `qas_predict_arrays` says why. */
bool qas_kernel_run(const QasKernel *kernel, size_t rows, const double *x, double *y, void *work);

typedef struct QasBuildOptions {
    const char *folder;
    const char *name;   /* or NULL for the model's */
    const char *target; /* a triple such as "aarch64-linux-gnu", or NULL for this system */
    const char *cpu;    /* one of the target's, or "native"; NULL on x86-64 is all, chosen at run time */
    const char *emit;   /* "obj", "asm" or "llvm" for NAME.o, NAME.s or NAME.ll; or NULL for a library */
    bool is_static;
} QasBuildOptions;

/* What is wrong with the last four options, or NULL. It needs no model, and `qas` owns the text. */
const char *qas_build_objection(Qas *qas, QasBuildOptions options);
/* Whether the options are sound. It needs no fitted model. */
bool qas_can_build(Qas *qas, QasBuildOptions options);
/* Writes libNAME.so, or the form that was asked for, and NAME.h. */
bool qas_build(Qas *qas, QasBuildOptions options);

#ifdef __cplusplus
}
#endif

#endif
