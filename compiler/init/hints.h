/* Asking stdlib/hints.qas about columns. After an error in the library, each answer is empty. */
#ifndef QAS_INIT_HINTS_H
#define QAS_INIT_HINTS_H

#include "init/survey.h"

typedef VECTOR(int) Positions;

typedef struct Run {
    Positions columns;
    const char *stem; /* the start that their names share, or NULL */
    bool is_family, is_numbered, is_target;
} Run;

typedef struct Guess {
    Positions columns; /* in the layout's order */
    const char *stem;
    const char *space, *reason;
    const char *name, *reader; /* or empty */
} Guess;

typedef VECTOR(Guess) Guesses;

typedef struct Hints {
    Program *program;
    const Survey *survey;
    Value *columns; /* as the library sees them */
} Hints;

Hints hints_new(Program *program, const Survey *survey);
/* "field", "group", "time", "constant", or why the column is left out. */
const char *hints_use(const Hints *hints, int column);
/* The first guess that stands, or one for each part of a date; or none. */
Guesses hints_fields(const Hints *hints, Run run);
Guesses hints_plain(const Hints *hints, Run run);
Guesses hints_path(const Hints *hints, Run run, int id_column, int time_column);

#endif
