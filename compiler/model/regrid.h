/* `--grid`: moving the fields of a fitted model to other grids, and their columns with them. */
#ifndef QAS_MODEL_REGRID_H
#define QAS_MODEL_REGRID_H

#include "model/model.h"

/* Reads FIELD=128 or FIELD=32x32. The field's name is the first `name_length` bytes of `text`, and is not
 * set. */
bool grid_parse(const char *text, Grid *grid, size_t *name_length);
/* Each of `texts` is for `grid_parse`. A name that both sides have moves both fields. Once for a model. */
bool model_move_grids(Model *model, Strings texts);

/* Refuses a table whose numbered columns go on past a field's last: only a part of it would be read. */
bool side_check_grids_end(const Model *model, SideKind kind, const Columns *columns);

#endif
