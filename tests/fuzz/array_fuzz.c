/* NumPy's files, and the archives that hold them. */
#include "fuzz.h"

#include "data/array_file.h"

/* From memory that AddressSanitizer watches, which a mapped file is not. */
static void read_arrays(const char *bytes, size_t size, Diagnostics *diagnostics) {
    Arena arena = {0};
    ArrayFile *file = array_file_open(&arena, bytes, size, "input", diagnostics);
    fuzz_report(diagnostics, file);
    for (int i = 0; file && i < MIN(array_file_arrays(file).count, 8); i++) {
        Array *array = &array_file_arrays(file).items[i];
        bool is_loaded = array_file_load(file, i, diagnostics);
        fuzz_report(diagnostics, is_loaded);
        if (!is_loaded)
            continue;
        Table *table = table_open("input", &(TableOptions){.arrays = {array, 1, 0}, .lone_array = "source"},
                                  diagnostics);
        fuzz_report(diagnostics, table);
        if (table)
            fuzz_read_table(table, diagnostics);
    }
    array_file_close(file);
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Diagnostics diagnostics = {0};
    if (array_file_recognises((const char *)bytes, size))
        read_arrays((const char *)bytes, size, &diagnostics);
    return 0;
}
