/* Works out from a table's first rows which separator it uses and which row is its header. */
#ifndef QAS_DATA_TABLE_LAYOUT_H
#define QAS_DATA_TABLE_LAYOUT_H

#include "data/records.h"
#include "data/table.h"

/* No more than this is looked at before the first row is returned. */
enum { SAMPLE_BYTES = 1 << 20 };

typedef struct TableLayout {
    char separator;
    Strings names;
    int header_cell_count; /* more than `names.count` if the header ends in separators */
    long header_line;      /* rows start after it; 0 if nothing comes before them */
} TableLayout;

/* The names are allocated in `arena`. Leaves the reader at no particular place. */
bool table_layout_find(TableLayout *layout, Arena *arena, RecordReader *reader, const char *file,
                       const TableOptions *options, Diagnostics *diagnostics);

/* Whether a record has the right number of cells to be a row. */
bool table_layout_accepts(const TableLayout *layout, const Record *record);

#endif
