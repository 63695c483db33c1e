/* Fitting a model to a known function: sample, fit and grow, until a fresh sample shows the tolerance. */
#ifndef QAS_FIT_STAND_IN_H
#define QAS_FIT_STAND_IN_H

#include "fit/fit.h"
#include "fit/known.h"

/* True also if the tolerance is not met; the record `stand_in` of the model's `fitting` tells. */
bool stand_in_fit(Model *model, FitOptions options);

/* Inputs with the function's answers, which are NaN where it fails. */
typedef struct Cases {
    int count;
    double *values[SIDE_COUNT];
} Cases;

/* cases.c */
Cases cases_new(Arena *arena, const Known *known, int capacity);
/* Appends a case of another list; there must be room. */
void cases_add(const Known *known, Cases *cases, Cases other, int position);
bool case_is_answered(const Known *known, Cases cases, int position);
Dataset cases_as_dataset(Arena *arena, const Known *known, Cases cases);

/* The fitted model, compiled as its library will be. */
typedef struct Judge {
    const Known *known;
    Compiled compiled;
    size_t error_width;
} Judge;

typedef struct Judgement {
    double *predictions;
    double *errors; /* infinite where the function or the model fails */
} Judgement;

bool judge_compile(Judge *judge, const Known *known);
Judgement judge_cases(const Judge *judge, Arena *arena, Cases cases);

/* error_parts.c: estimates of the parts of the mean error on cases that the model has not seen. NULL if they
 * cannot be made. */
json_t *error_parts_estimate(Known *known, const Judge *judge, Cases cases);

#endif
