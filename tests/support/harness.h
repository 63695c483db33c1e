/* Compiles a function of a `.qas` program through the real passes, and runs it.
 *
 * Tests give and get every number as a double. Each buffer that a kernel sees ends at a page that cannot be
 * touched, since the sanitizers do not look inside generated code. */
#ifndef QAS_TESTS_SUPPORT_HARNESS_H
#define QAS_TESTS_SUPPORT_HARNESS_H

#include "codegen/codegen.h"
#include "support/random.h"
#include "support/testing.h"

/* An argument and its numbers: one array if it is fixed or trained, or else those of all rows in turn. */
typedef struct Input {
    Role role;
    Type type; /* a pool's first size is SIZE_RAGGED */
    double *values;
    const int *lengths; /* of each row's run in a pool */
} Input;

typedef VECTOR(Input) Inputs;

#define INPUTS(...) ((Inputs){(Input[]){__VA_ARGS__}, COUNT_OF(((Input[]){__VA_ARGS__})), 0})
#define NUMBERS(...) ((double[]){__VA_ARGS__})
#define ARRAY_OF(scalar, ...) ((Type){scalar, COUNT_OF(((int[]){__VA_ARGS__})), {__VA_ARGS__}})

Input input_of(Role role, Type type, double *values);
/* Uniform in (-1, 1), and exact in its type. */
Input input_random(Arena *arena, Random *random, Role role, Type type, int rows);

/* The function `name`, whose outputs are the numeric parts of its result. A pool becomes three arguments:
 * itself, and each row's start and length. Returns NULL, with diagnostics, if the program is refused. */
IrFunction *trace_attempt(Scratch *scratch, const char *source, const char *name, Inputs inputs);
/* The same, but a refusal fails the test. */
IrFunction *trace_source(Scratch *scratch, const char *source, const char *name, Inputs inputs);
/* `path` is relative to the tests' folder. */
IrFunction *trace_file(Scratch *scratch, const char *path, const char *name, Inputs inputs);

typedef struct Target {
    const char *name;
    Schedule schedule;
    const Machine *machine;
} Target;

typedef VECTOR(Target) Targets;

/* Scalar code first, and then the row and the batch schedule of each machine that this processor can run. */
Targets targets_all(Arena *arena);
/* The three schedules for this processor. */
Targets targets_native(Arena *arena);

typedef struct Runner Runner;

typedef struct Outcome {
    int width;         /* the numbers in one row */
    double *values;    /* each row's outputs, end to end */
    int32_t *failures; /* each row's code */
    int gradient_size;
    double *gradient; /* in each trained argument, end to end */
} Outcome;

Runner *runner_new(Scratch *scratch, const IrFunction *function, Target target);
/* As training does: keeps the first output, and gives the gradient of its sum over the rows that succeed. */
Runner *runner_new_gradient(Scratch *scratch, const IrFunction *function, Target target);
/* On the rows picks[0], ..., picks[count - 1] of the inputs, or on the first `count` if `picks` is NULL. */
Outcome runner_run(const Runner *runner, Inputs inputs, const int *picks, int count);
void runner_free(Runner *runner);
/* Compiles, runs and frees. */
Outcome run_once(Scratch *scratch, const IrFunction *function, Target target, Inputs inputs, int rows);

const double *outcome_row(Outcome outcome, int row);

#endif
