/* What one pass over a table tells about each of its columns. */
#ifndef QAS_INIT_SURVEY_H
#define QAS_INIT_SURVEY_H

#include "model/rows.h"

typedef enum CellKind { CELL_NUMBER, CELL_TEXT, CELL_DATE, CELL_CLOCK, CELL_KIND_COUNT } CellKind;

typedef struct Moments {
    double count, mean, squares; /* about the mean */
} Moments;

typedef struct ColumnSurvey {
    const char *name;
    const char *fault; /* why no model can read it, or NULL */
    const ColumnGroup *array;
    Type shape; /* of a row of that array */
    CellKind kind;
    long counts[CELL_KIND_COUNT], empty_count, missing_count; /* the last are words such as NA */
    const char *first_text;                                   /* NULL unless that is its kind */
    long first_text_line;
    long blank_count, block_count;
    int distinct_count; /* it stops counting just past what labels allow; fractions count as that many */
    bool has_fractions, has_time, is_unsorted;
    double low, high;
    Moments values, steps; /* a step is the difference from the column before */
} ColumnSurvey;

typedef struct Survey {
    const char *file;
    ColumnSurvey *columns;
    int count;
    long row_count;
    /* The first rows. A word stands as its number among the column's, and a blank as NaN. */
    double *sample;
    int sample_count;
} Survey;

/* `wanted` helps to find the header. False after an error. */
bool survey_table(Survey *survey, Arena *arena, RowOptions input, Strings wanted, Diagnostics *diagnostics);

static inline __attribute__((unused)) double survey_cell(const Survey *survey, int row, int column) {
    return survey->sample[(size_t)row * (size_t)survey->count + (size_t)column];
}

#endif
