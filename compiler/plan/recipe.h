/* What fitting chose: one plan, or several whose predictions are averaged. */
#ifndef QAS_PLAN_RECIPE_H
#define QAS_PLAN_RECIPE_H

#include "support/arena.h"

typedef struct Ingredient {
    int plan; /* among the signature's */
    double share;
    Strings knob_names; /* of a learner, once they are chosen */
    const double *knobs;
} Ingredient;

typedef VECTOR(Ingredient) Recipe;

/* One plan as it stands. It lives to the end of the enclosing block. */
#define RECIPE_OF(...) ((Recipe){(Ingredient[]){__VA_ARGS__}, 1, 0})

#endif
