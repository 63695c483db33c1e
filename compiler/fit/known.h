/* The known function that a model stands in for, and the inputs on which it must be good. */
#ifndef QAS_FIT_KNOWN_H
#define QAS_FIT_KNOWN_H

#include "fit/dataset.h"
#include "model/compiled.h"
#include "support/random.h"
#include "support/ranks.h"

/* A function of a C library. `library` is NULL if there is none. */
typedef struct Extern {
    const char *library, *symbol;
    Span span;
    bool is_threadsafe;
    void *handle, *address;
} Extern;

typedef struct Known {
    Model *model;
    double tolerance, coverage;
    bool *grows; /* by plan: it is one of the networks that `auto` grows through */
    Extern function, draw;
    const char *file; /* of inputs, or NULL */

    const Trace *trace; /* its own, in double precision */
    TensorPlans given;
    Nodes draws;
    const IrFunction *answering, *drawing, *reading, *imaging; /* the first two may be NULL */
    Compiled answer, uniform, read, image;
    size_t widths[SIDE_COUNT], image_width;
    Dataset listed; /* the file's inputs */

    int64_t call_count;
    const char *first_failure; /* why the function first gave no point of the target, and for which input */
    /* Asked between calls of a C function, on any thread. */
    bool (*must_stop)(const void *context);
    const void *context;
    Ranks ranks; /* which divide up the calls of the function, and of one that draws */
} Known;

bool model_is_stand_in(const Model *model);

/* known.c: finds every error that needs no data. It reads no file, and loads no library. */
bool known_describe(Known *known, Model *model);
/* False, with an error, if `path` is a file that the model names as its inputs or a library. */
bool known_files_spare(Model *model, const char *path);

/* sampling.c */
/* Reads the inputs or names the columns, loads the libraries, and compiles. It must be closed whatever
 * happens. */
bool known_open(Known *known, Model *model, RowOptions input);
void known_close(Known *known);
/* Whether any of the ranks must. */
bool known_must_stop(const Known *known);
/* Fills in independent inputs, if they do not come from a file. False after an error, or if it must stop. */
bool known_draw(Known *known, Random random, int count, double *inputs);
/* Where the function fails, or gives no point of the target, the answer is NaN. False if it must stop. */
bool known_answer(Known *known, int count, const double *inputs, double *answers);
/* The kernel's failure code for each row that is not in the source. */
void known_read_inputs(const Known *known, int count, const double *inputs, int32_t *failures);
/* Points of the target as vectors, of `image_width` numbers each. */
double *known_images(const Known *known, Arena *arena, int count, const double *points, int32_t *failures);

#endif
