/* Telling decimal points and commas from thousands separators. Alone, "1,234" and "1.234" could each be
 * either; the other numbers of the column, or failing that of the file, decide. */
#ifndef QAS_DATA_DECIMAL_MARK_H
#define QAS_DATA_DECIMAL_MARK_H

#include <stdbool.h>

/* A set of decimal marks. */
typedef enum DecimalMarks { MARKS_NONE, MARKS_POINT, MARKS_COMMA, MARKS_BOTH } DecimalMarks;

typedef struct MarkedNumber {
    DecimalMarks mark;     /* MARKS_NONE unless the cell is a number with one point or one comma */
    bool may_be_thousands; /* the mark stands where a thousands separator could */
} MarkedNumber;

MarkedNumber decimal_mark_find(const char *cell);

#endif
