/* The methods that teach a learner of stdlib/learners.qas. They see only arrays, and any thread may run one.
 */
#ifndef QAS_LEARN_LEARNER_H
#define QAS_LEARN_LEARNER_H

#include "fit/journal.h"
#include "fit/split.h"
#include "support/random.h"

enum { MOST_KNOBS = 6, MOST_KNOB_VALUES = 20 };

/* A row of inputs and a row of aims for each row of the data. */
typedef struct Lesson {
    const double *inputs, *aims;
    size_t input_width, aim_width;
} Lesson;

typedef struct Task {
    Lesson lesson;
    Fold fold; /* its training rows are in a random order, and there is at least one */
    Random random;
    const double *knobs; /* in the learner's order; the first is replaced by each value of `path` */
    const double *path;  /* increasing */
    int path_count;
    double *estimates;     /* by path value and held-out row; NaN if there is no solution */
    double *const *tables; /* or NULL; zeroed, and filled for the last path value */
    double *memory; /* a number for each input: zero at first, then as the last task on this fold left it */
    Watch watch;    /* once it is interrupted, `teach` may return early, and what it leaves means nothing */
} Task;

typedef enum KnobKind {
    KNOB_PATH,     /* one run gives the estimates for many values; it comes first */
    KNOB_SEARCHED, /* takes a run for each value */
    KNOB_REFINED,  /* the same, and its best value depends on the number of rows */
    KNOB_SIZE,     /* the larger the better, as far as it can be afforded */
} KnobKind;

typedef struct Knob {
    const char *name;
    KnobKind kind;
    double usual;
    double values[MOST_KNOB_VALUES]; /* increasing; unused ones are zero */
    bool counts_rows;                /* more than there are rows would be wasted */
} Knob;

typedef struct Learner {
    const char *name;
    Knob knobs[MOST_KNOBS];
    /* If it is not 0: knobs are searched on so many training rows, and along a short stretch of the path. */
    int search_rows;
    bool path_adds_cost; /* to a prediction */
    void (*teach)(const Task *task);
    /* Roughly the nanoseconds that `teach` takes. Being counted, it is the same on every run. */
    double (*work)(const Task *task);
    /* How many numbers each table must hold, ending with a zero. */
    void (*table_sizes)(Lesson lesson, const double *knobs, size_t *sizes);
} Learner;

enum { MOST_TABLES = 4 };

extern const Learner ridge_learner, kernel_learner, forest_learner, boosting_learner;

/* NULL if there is none. */
const Learner *learner_named(const char *name);
int learner_knob_count(const Learner *learner);
int knob_value_count(const Knob *knob);

/* The given rows of a matrix, each less `origin` and times `scales`; either may be NULL. */
double *rows_gathered(Arena *arena, const double *matrix, size_t width, const int *rows, int count,
                      const double *origin, const double *scales);
double *rows_mean(Arena *arena, const double *matrix, size_t width, const int *rows, int count);

#endif
