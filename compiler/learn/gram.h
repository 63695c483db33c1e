/* Kernels between rows of scaled inputs, and the scales that suit some aims. */
#ifndef QAS_LEARN_GRAM_H
#define QAS_LEARN_GRAM_H

#include "learn/learner.h"

typedef struct Points {
    const double *values;
    int count;
    size_t width;
} Points;

/* A row for each of the first points, and a column for each of the second. */
void squared_distances(Points first, Points second, double *squares);
/* Turns those into exp(-r^2 / 2), or the Matern kernel (1 + s) exp(-s) with s^2 = 3 r^2. */
void kernel_of_squares(double *squares, size_t count, bool is_matern);

/* relevance.c: multiplies each scale by how much its input matters to the aims. */
void scales_weigh(const Task *task, double *scales);
double scales_weigh_work(const Task *task);

#endif
