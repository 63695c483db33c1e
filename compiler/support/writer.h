/* Building a string with stdio. */
#ifndef QAS_SUPPORT_WRITER_H
#define QAS_SUPPORT_WRITER_H

#include "support/arena.h"

#include <stdio.h>

typedef struct Writer {
    FILE *stream;
    char *text;
    size_t length;
} Writer;

/* The writer must stay where it is until it is finished. */
FILE *writer_begin(Writer *writer);
char *writer_finish(Writer *writer, Arena *arena);

#endif
