/* Which columns of a table a model reads. */
#ifndef QAS_MODEL_BINDING_H
#define QAS_MODEL_BINDING_H

#include "model/model.h"

/* As an assigned array names them. */
extern const char *const side_names[SIDE_COUNT];

/* Fills in a position for each number of a row. A side with no binding yet gets its columns here; later
 * tables are matched by those names, or by a whole array for a field. */
bool side_bind(Model *model, SideKind kind, const Columns *columns, int *positions);
/* Gives a side with no binding yet the columns that a table would have. */
void side_bind_without_table(Model *model, SideKind kind);

#endif
