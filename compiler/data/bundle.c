#include "data/bundle.h"

#include "data/input.h"

#include <string.h>

double *bundle_add(Bundle *bundle, Arena *arena, const char *name, int rows, int columns) {
    double *values = ARENA_ARRAY(arena, double, (size_t)rows *(size_t)MAX(columns, 1));
    VECTOR_PUSH(arena, &bundle->arrays,
                (StoredTensor){name, columns ? 2 : 1, {(size_t)rows, (size_t)columns}, values});
    return values;
}

void bundle_add_number(Bundle *bundle, Arena *arena, const char *name, double number) {
    VECTOR_PUSH(arena, &bundle->arrays,
                (StoredTensor){.name = name, .values = arena_copy(arena, &number, sizeof number)});
}

const char *bundle_tensor_name(Arena *arena, int bundle, const char *array) {
    return arena_format(arena, "data.%d.%s", bundle, array);
}

char *bundle_file_text(const BundleFile *file, size_t *size) {
    enum { MOST_BYTES = 1 << 30 };
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    FILE *stream = input_open(file->path, file->diagnostics);
    if (!stream)
        return NULL;
    VECTOR(char) text = {0};
    for (int byte = getc_unlocked(stream); byte != EOF && text.count < MOST_BYTES - 1;
         byte = getc_unlocked(stream))
        VECTOR_PUSH(file->scratch, &text, (char)byte);
    bool is_whole = feof(stream);
    if (ferror(stream))
        input_report_failure(file->path, file->diagnostics);
    else if (!is_whole)
        diagnostic_file_error(file->diagnostics, file->path, 0, "the file is too large; the limit is 1 GiB");
    input_close(stream);
    VECTOR_PUSH(file->scratch, &text, '\0');
    size_t skipped =
        strncmp(text.items, byte_order_mark, strlen(byte_order_mark)) == 0 ? strlen(byte_order_mark) : 0;
    *size = (size_t)text.count - 1 - skipped;
    return is_whole ? text.items + skipped : NULL;
}
