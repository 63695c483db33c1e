/* Penalised least squares in a basis, along a path of penalties. */
#ifndef QAS_LEARN_LEAST_SQUARES_H
#define QAS_LEARN_LEAST_SQUARES_H

#include "learn/learner.h"

typedef struct Basis {
    size_t size;
    /* The basis functions at some rows of the lesson, a row of `size` for each. */
    double *(*at)(Arena *arena, const struct Basis *basis, const int *rows, int count);
    const void *context;
    const double *penalty; /* a symmetric matrix, or NULL for the identity */
    bool interpolates;     /* `penalty` is also the basis at the training rows, so one factor of it cancels */
    bool is_centred;       /* on the training rows, so that the intercept can move alone */
    bool is_robust;        /* lower the Huber loss, which is linear beyond about the mean residual */
} Basis;

/* Fits the aims less their mean, and writes the task's estimates. Unless they are NULL, it also writes the
 * coefficients and that mean. */
void least_squares_solve(const Task *task, const Basis *basis, double *coefficients, double *intercept);
double least_squares_work(const Task *task, double size, bool interpolates, bool is_robust);

#endif
