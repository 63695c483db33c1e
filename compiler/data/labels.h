/* The points of a finite space, by name. When every label is a number, any spelling of that number finds it:
 * "1.0" finds "1". Numbers are compared exactly, so long identifiers stay distinct. An accent may be
 * part of its letter or follow it. */
#ifndef QAS_DATA_LABELS_H
#define QAS_DATA_LABELS_H

#include "data/string_set.h"
#include "support/diagnostic.h"

typedef struct Labels {
    StringSet names;  /* `names.strings` lists the labels by index */
    StringSet values; /* their values under the same indices; empty unless they are distinct numbers */
    StringSet
        composed; /* likewise, with accents joined; empty unless that changes some, and they stay distinct */
} Labels;

/* Labels in the order written. A repeated or empty one is an error at `span`. The names are copied. */
bool labels_from_list(Labels *labels, Arena *arena, Strings names, Span span, Diagnostics *diagnostics);
/* The distinct cells, sorted by their bytes or, if all are numbers, by value; then the shortest spelling of
 * each number is its name. The names are copied, and do not depend on the order of the cells. */
Labels labels_from_data(Arena *arena, const char *const *cells, int count);

/* The index of a label, or -1. */
int labels_find(const Labels *labels, const char *text);

#endif
