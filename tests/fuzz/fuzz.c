#include "fuzz.h"

#include "data/calendar.h"
#include "data/labels.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

const char *fuzz_file(const void *bytes, size_t size) {
    static int descriptor = -1;
    static char path[32];
    if (descriptor < 0) {
        descriptor = memfd_create("input", 0);
        (void)snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    }
    if (descriptor < 0 || ftruncate(descriptor, 0) != 0 ||
        pwrite(descriptor, bytes, size, 0) != (ssize_t)size)
        abort();
    return path;
}

FILE *fuzz_sink(void) {
    static FILE *sink;
    if (!sink && !(sink = fopen("/dev/null", "we")))
        abort();
    return sink;
}

void fuzz_report(Diagnostics *diagnostics, bool has_succeeded) {
    assert(has_succeeded == !diagnostics->error_count);
    diagnostics_print(diagnostics, fuzz_sink());
    diagnostics_clear(diagnostics);
}

void fuzz_model_init(Model *model, Diagnostics *diagnostics) {
    static Model library;
    static Diagnostics unused;
    if (!library.diagnostics) {
        model_init(&library, &unused);
        if (!program_load(&library.program, NULL))
            abort();
    }
    model_init(model, diagnostics);
    model->program = library.program;
    model->program.arena = &model->arena;
    model->program.diagnostics = diagnostics;
    model->program.is_restored = true;
}

static void read_number(Table *table, int column, Diagnostics *diagnostics) {
    double value = 0, again = 0;
    char text[NUMBER_TEXT_BYTES];
    bool is_number = table_number(table, column, &value, diagnostics);
    fuzz_report(diagnostics, is_number);
    if (!is_number)
        return;
    number_format(value, text);
    NumberStatus status = number_parse(text, &again);
    assert(isfinite(value) && status == NUMBER_OK && again == value);
}

static void read_time(const char *text, Timestamp *previous) {
    static const DateReading readings[] = {{CALENDAR_DAY_OF_YEAR, ""},
                                           {CALENDAR_HOUR_OF_DAY, ""},
                                           {CALENDAR_WEEKDAY, "%s"},
                                           {CALENDAR_DAY_OF_YEAR, "%d/%m/%Y %H:%M"},
                                           {CALENDAR_HOUR_OF_DAY, "%T.%f"}};
    for (int i = 0; i < COUNT_OF(readings); i++) {
        double value = 0;
        const char *fault = date_read(readings[i], text, &value);
        assert(fault || (value >= 0 && value <= 366));
    }
    Timestamp time;
    if (!timestamp_parse(text, &time))
        return;
    int order = decimal_compare(&time.value, &previous->value);
    double difference = decimal_difference(&time.value, &previous->value);
    assert(!(order <= 0 && difference > 0) && !(order >= 0 && difference < 0));
    *previous = time;
}

void fuzz_read_table(Table *table, Diagnostics *diagnostics) {
    enum { ROWS_READ = 16, COLUMNS_READ = 8 };
    Arena arena = {0};
    Strings names = {0};
    Timestamp previous = {0};
    TableRow row;
    TableStatus status = TABLE_ROW;
    for (int i = 0; i < ROWS_READ && status != TABLE_END && status != TABLE_FAILED; i++) {
        status = table_next(table, &row, diagnostics);
        fuzz_report(diagnostics, status == TABLE_ROW || status == TABLE_END);
        for (int column = 0;
             status == TABLE_ROW && column < MIN(table_columns(table)->names.count, COLUMNS_READ); column++) {
            read_number(table, column, diagnostics);
            read_time(table_text(table, column), &previous);
            const char *label = table_label(table, column, diagnostics);
            fuzz_report(diagnostics, label);
            if (label)
                VECTOR_PUSH(&arena, &names, arena_string(&arena, label));
        }
    }
    Labels labels = labels_from_data(&arena, names.items, names.count);
    for (int i = 0; i < names.count; i++)
        assert(labels_find(&labels, names.items[i]) >= 0);
    table_close(table);
    arena_free(&arena);
}
