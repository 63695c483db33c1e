/* The terms of a race on exact labels that are drawn at will. It needs only one fold, no weight decay and no
 * refit. */
#ifndef QAS_FIT_CONTEST_H
#define QAS_FIT_CONTEST_H

#include <stdbool.h>

typedef struct Contest {
    int held_out_count; /* the first rows, on which nothing trains */
    bool *is_entered;   /* by plan */
    int steps;          /* for each network */
    double effort;      /* times a learner's usual work */
    /* The cheapest entrant wins among those that stay under this error on that share of the rows. The error
     * is then halved, since another race means that it was not enough. */
    double sufficient_error, coverage;
    double *losses; /* by plan, filled in: over the winner's, or infinite if it did not run */
} Contest;

#endif
