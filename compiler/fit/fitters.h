/* The fitters that a `state` can name. They see only arrays. */
#ifndef QAS_FIT_FITTERS_H
#define QAS_FIT_FITTERS_H

#include "plan/trace.h"
#include "support/random.h"

enum { MAX_FITTER_INPUTS = 2 };

/* Some rows of a matrix. */
typedef struct Sample {
    const double *values;
    size_t width;
    const int *rows;
    int count;
    Random random; /* the state's own stream */
} Sample;

/* What a state holds, in terms of its fitter's last input. */
typedef enum StateForm {
    STATE_LIKE_INPUT,
    STATE_ROWS,    /* several of them */
    STATE_WEIGHTS, /* a number for each row of the first input, which are like the last */
} StateForm;

typedef struct Fitter {
    const char *name;
    int input_count;
    StateForm form;
    /* Fills in the `size` numbers of the state. */
    void (*run)(const Sample *inputs, double *state, size_t size);
} Fitter;

/* NULL, having reported it, if there is no such fitter or it cannot take those inputs. */
const Fitter *fitter_for(const TensorPlan *state, Diagnostics *diagnostics);

#endif
