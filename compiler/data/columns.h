/* Which columns of a table a field reads.
 *
 * A name means the column spelled exactly so, or else the only one that differs from it just in case. Two
 * columns may share a name as long as nothing reads it. */
#ifndef QAS_DATA_COLUMNS_H
#define QAS_DATA_COLUMNS_H

#include "data/array.h"
#include "data/string_set.h"
#include "support/diagnostic.h"

enum { MOST_COLUMNS = 1 << 21 };

/* The columns that one array gives. */
typedef struct ColumnGroup {
    const char *name; /* or NULL */
    const Array *array;
    int first, count;
    bool is_assigned;         /* to a side or a field, so that no glob finds it */
    const char *fault, *help; /* why it cannot be read, or NULL; it then stands as one column */
} ColumnGroup;

typedef VECTOR(ColumnGroup) ColumnGroups;

/* Reports the group's fault, if it has one. */
bool column_group_check(const ColumnGroup *group, const char *file, Diagnostics *diagnostics);

/* The names of a table's columns. */
typedef struct Columns {
    Strings names;
    const char *file;
    long line;           /* of the header, or 0 */
    ColumnGroups groups; /* none in a text file */

    StringSet distinct;
    int *positions; /* of each distinct name; negative if it is repeated */
} Columns;

/* `names` and `file` are not copied. Accents in the names are joined to their letters, in place. */
Columns columns_create(Arena *arena, Strings names, const char *file, long line);

/* The position of the column `name`, such as one that fitting stored; or -1, having reported why. */
int columns_find(const Columns *columns, const char *name, Diagnostics *diagnostics);
/* Fills in a position for each name. All that are missing are reported in one message. */
bool columns_find_all(const Columns *columns, Strings names, int *positions, Diagnostics *diagnostics);
/* The array of that name, or NULL. */
const ColumnGroup *columns_group(const Columns *columns, const char *name, bool is_assigned);

typedef struct FieldColumns {
    const char *name;
    int width;
    Strings from; /* names and globs; if none, the field reads `name` or, if it is wider than 1, `name_*` */
    Span span;    /* where the field is declared, or nowhere */
} FieldColumns;

/* The names and globs that a field reads, as `TableOptions.wanted` takes them. */
Strings field_columns_patterns(Arena *arena, const FieldColumns *field);
/* Whether `from` names each column, with no glob. */
bool field_columns_are_listed(const FieldColumns *field);
/* Fills in the field's `width` positions: patterns in the order written, and each glob's matches in file
 * order, less those that the field already reads. A glob ignores case only if it would match nothing. The
 * name of an array stands for all its columns. */
bool columns_bind(const Columns *columns, const FieldColumns *field, int *positions,
                  Diagnostics *diagnostics);
/* Reports any column that is read by both the source and the target. */
bool columns_check_disjoint(const Columns *columns, const int *source, int source_count, const int *target,
                            int target_count, Diagnostics *diagnostics);

/* Whether a name fits a shell-style glob. Brackets may also stand for themselves, as in "acc_* [g]". */
bool glob_matches(const char *glob, const char *name, bool ignore_case);

#endif
