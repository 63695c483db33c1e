#include "support/writer.h"

#include <stdlib.h>

FILE *writer_begin(Writer *writer) {
    writer->stream = open_memstream(&writer->text, &writer->length);
    if (!writer->stream)
        out_of_memory();
    return writer->stream;
}

char *writer_finish(Writer *writer, Arena *arena) {
    if (fclose(writer->stream) != 0)
        out_of_memory();
    char *text = arena_substring(arena, writer->text, writer->length);
    free(writer->text);
    return text;
}
