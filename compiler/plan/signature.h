/* A model's declaration, evaluated: its two sides as fields, its settings, and the plans that could fit it.
 */
#ifndef QAS_PLAN_SIGNATURE_H
#define QAS_PLAN_SIGNATURE_H

#include "data/calendar.h"
#include "data/columns.h"
#include "data/labels.h"
#include "lower/evaluator.h"

typedef struct Field {
    FieldColumns columns; /* its name, its width and what it reads */
    int offset;           /* in a row */
    Value space;          /* as it was written */
    const char *layout;
    Type written_shape; /* of a point in an array */
    DateReading *dates; /* one for each column, if any is read as a date; or NULL */
    bool is_optional;   /* it may be blank */
    bool is_path;
    const char *time_column; /* of a path, or NULL */
    bool is_symbol;          /* some of its columns are names */
    bool *is_name;           /* for each column */
    bool has_open_labels;    /* the training data gives them */
    Labels labels;
    bool is_moved; /* to another grid than it was fitted on */
} Field;

typedef struct Side {
    Field *fields;
    int count;
    int width;
    const char *id_column; /* that its paths share, or NULL if it has none */
    Value space;           /* the record of its fields, with their labels */
    bool is_moved;
    Value moved_space; /* the same on the grids that rows are written on, if any field is moved */
} Side;

typedef enum SideKind { SIDE_SOURCE, SIDE_TARGET, SIDE_COUNT } SideKind;

enum { MOST_GRID_AXES = 2 };

/* A grid for a field of a fitted model. */
typedef struct Grid {
    const char *field;
    int axis_count, sizes[MOST_GRID_AXES];
} Grid;
typedef VECTOR(Grid) Grids;

/* What the training data told about a side. Zeroed before there is any. */
typedef struct Binding {
    Strings columns; /* one for each position in a row */
    Strings *labels; /* one list for each field; empty unless the field's labels are open */
    int field_count;
    Grids grids; /* from the caller, after fitting */
} Binding;

typedef enum SplitMethod { SPLIT_SHUFFLED, SPLIT_BY_GROUP, SPLIT_BY_TIME } SplitMethod;
typedef enum Precision { PRECISION_AUTO, PRECISION_SINGLE, PRECISION_DOUBLE } Precision;

typedef struct Signature {
    const Declaration *declaration;
    Side sides[SIDE_COUNT];
    bool is_random;
    Value settings;
    Precision precision;
    struct {
        SplitMethod method;
        const char *column;
        int gap;
    } split;
    Values plans; /* records of settings, cheapest first */
} Signature;

/* Reports as many errors as it can. Open labels that no binding gives get stand-ins, which is enough to check
 * the model. */
bool signature_evaluate(Signature *signature, Evaluator *ev, const Declaration *model,
                        const Binding bindings[SIDE_COUNT]);

/* The numbers in a row that are not part of a path. */
int side_fixed_width(const Side *side);
/* The labels that get a probability each: none, unless a label is all that the field holds. */
Strings field_choices(const Field *field);

/* The column at that position as `from` would give it, such as "wind" or weekday("date"). */
const char *field_column_text(Arena *arena, const Field *field, int position, const char *column);

/* Lets each field's space object to the names of its columns. */
bool side_accepts_columns(const Side *side, Evaluator *ev, Strings columns);

#endif
