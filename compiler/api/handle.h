/* What the files that implement qas.h share. */
#ifndef QAS_API_HANDLE_H
#define QAS_API_HANDLE_H

#include "api/qas.h"
#include "model/rows.h"
#include "support/ranks.h"

struct Qas {
    Diagnostics diagnostics;
    Model model;
    Arena results;
    Ranks ranks;
};

/* given_paths.c: puts the arrays that have `lengths` into a pool, and an array of handles in the place of
 * each. `input` has the same arrays as `given`. False after an error. */
bool paths_from_caller(Model *model, QasArrays given, RowOptions *input);

/* given_split.c: gives the model the split that an array of groups or times asks for, if there is one. That
 * may open the model afresh. False after an error. */
bool split_from_caller(Qas *qas, QasArrays given);

#endif
