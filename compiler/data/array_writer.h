/* The layer under table_writer.h that gathers a table's cells, and gives them as arrays. */
#ifndef QAS_DATA_ARRAY_WRITER_H
#define QAS_DATA_ARRAY_WRITER_H

#include "data/array.h"

typedef struct ArrayWriter ArrayWriter;

/* Each column becomes an array of its name, unless it is joined. The names are not copied. The writer
 * takes over the arena, which may be one that spills. */
ArrayWriter *array_writer_new(Strings columns, Arena arena);
/* Harmless on NULL. */
void array_writer_free(ArrayWriter *writer);
/* See `spill_has_failed`. */
bool array_writer_has_failed(const ArrayWriter *writer);
/* Makes one array of the columns of numbers that start at `first`, with `sizes` as the shape of a row. */
void array_writer_join(ArrayWriter *writer, int first, const char *name, const int *sizes, int rank);
/* All the text that a column could hold, so that its type does not depend on the rows. */
void array_writer_expect(ArrayWriter *writer, int column, Strings texts);

/* The cells, row after row. Empty text is a blank, in any column. */
void array_writer_add_text(ArrayWriter *writer, const char *text);
void array_writer_add_number(ArrayWriter *writer, double value, bool is_count);

/* The arrays lie by rows, without gaps, in `arena`. Counts are int64. Text is too, or float64, if that loses
 * nothing. A blank is NaN, or empty text. There are none if the disk has refused either arena. */
Arrays array_writer_finish(const ArrayWriter *writer, Arena *arena);

#endif
