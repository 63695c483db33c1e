/* `qas init`: a first model file, guessed from a table. */
#ifndef QAS_INIT_DRAFT_H
#define QAS_INIT_DRAFT_H

#include "init/hints.h"

typedef struct Draft {
    const Survey *survey;
    Guesses sides[SIDE_COUNT];
    const char **omissions;        /* for each column: why no field reads it, or NULL */
    int group_column, time_column; /* by which rows are held out, or -1 */
} Draft;

/* `targets` are names of columns or arrays, globs, or the stems of columns `STEM_*`. The program holds the
 * library. False after an error. */
bool draft_model(Draft *draft, Program *program, RowOptions input, Strings targets);
/* draft_print.c */
void draft_print(const Draft *draft, Arena *arena, FILE *stream);

#endif
