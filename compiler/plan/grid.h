/* Fields that are read and written on another grid than they were fitted on. See stdlib/regrid.qas. */
#ifndef QAS_PLAN_GRID_H
#define QAS_PLAN_GRID_H

#include "plan/signature.h"

/* Gives the named fields their new spaces, widths and offsets. `record` holds the side's fitted spaces. */
void side_move_grids(Evaluator *ev, Side *side, Value record, Grids grids, Span span);
/* A row as it is written, on the side's fitted grids. */
Value row_on_fitted_grids(Evaluator *ev, const Side *side, Value row, Span span);
/* What the library's `pipeline` gave, on the target's new grids. `y` is the label as it is written. */
Value outputs_on_moved_grids(Evaluator *ev, const Side *target, Value y, Value outputs, Span span);

#endif
