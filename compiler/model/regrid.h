/* `--grid`: moving the fields of a fitted model to other grids, and their columns with them. */
#ifndef QAS_MODEL_REGRID_H
#define QAS_MODEL_REGRID_H

#include "model/model.h"

/* Reads FIELD=128 or FIELD=32x32. The field's name is the first `name_length` bytes of `text`, and is not
 * set. */
bool grid_parse(const char *text, Grid *grid, size_t *name_length);
/* Each of `texts` is for `grid_parse`. A name that both sides have moves both fields. Once for a model. */
bool model_move_grids(Model *model, Strings texts);

/* Finds the columns of a side that has moved fields. Those are found as in fitting, by their globs and in the
 * file's order; the others by their stored names. */
bool moved_side_find_columns(const Model *model, SideKind kind, const Columns *columns, int *positions);

/* Refuses a table whose numbered columns go on past a field's last: only a part of it would be read. */
bool side_check_grids_end(const Model *model, SideKind kind, const Columns *columns);

#endif
