/* Text tables, with their numbers, times and labels. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const char *names[] = {"a", "b", "t"}, *wanted[] = {"a", "b*"};
    TableOptions options = {.wanted = {wanted, COUNT_OF(wanted), 0}};
    if (size % 4 == 0)
        options.names = (Strings){names, COUNT_OF(names), 0};
    Diagnostics diagnostics = {0};
    Table *table = table_open(fuzz_file(bytes, size), &options, &diagnostics);
    fuzz_report(&diagnostics, table);
    if (!table)
        return 0;
    int positions[2];
    fuzz_report(&diagnostics, columns_bind(table_columns(table), &(FieldColumns){.name = "b", .width = 2},
                                           positions, &diagnostics));
    fuzz_read_table(table, &diagnostics);
    return 0;
}
