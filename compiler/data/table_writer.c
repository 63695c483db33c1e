#include "data/table_writer.h"

#include "data/number.h"

#include <string.h>

static void table_start_cell(TableWriter *writer) {
    if (writer->is_row_started)
        putc_unlocked(',', writer->stream);
    writer->is_row_started = true;
    writer->is_row_empty = false;
}

/* A number such as -1, or a lone sign used as a label, does nothing in a spreadsheet. */
static bool is_formula(const char *text) {
    const char *start = text + strspn(text, " \t\r\n");
    double value = 0;
    return *start && strchr("=+-@", *start) && start[1] && number_parse(start, &value) != NUMBER_OK;
}

/* Semicolons and tabs too, since a reader may take them for the separator. */
static bool needs_quotes(const char *text) {
    return strpbrk(text, ",\"\r\n;\t") || text[0] == '#' || text[0] == ' ' ||
           (text[0] && text[strlen(text) - 1] == ' ');
}

void table_write_text(TableWriter *writer, const char *text) {
    if (writer->arrays) {
        array_writer_add_text(writer->arrays, text);
        return;
    }
    bool is_row_empty = !writer->is_row_started && !*text;
    table_start_cell(writer);
    writer->is_row_empty = is_row_empty;
    bool is_quoted = needs_quotes(text);
    if (is_quoted)
        putc_unlocked('"', writer->stream);
    if (is_formula(text))
        putc_unlocked('\'', writer->stream);
    for (; *text; text++) {
        if (*text == '"')
            putc_unlocked('"', writer->stream);
        putc_unlocked(*text, writer->stream);
    }
    if (is_quoted)
        putc_unlocked('"', writer->stream);
}

void table_write_number(TableWriter *writer, double value) {
    if (writer->arrays) {
        array_writer_add_number(writer->arrays, value, false);
        return;
    }
    char text[NUMBER_TEXT_BYTES];
    table_start_cell(writer);
    (void)fwrite_unlocked(text, 1, (size_t)number_format(value, text), writer->stream);
}

void table_write_count(TableWriter *writer, long count) {
    if (writer->arrays) {
        array_writer_add_number(writer->arrays, (double)count, true);
        return;
    }
    table_start_cell(writer);
    fprintf(writer->stream, "%ld", count);
}

void table_end_row(TableWriter *writer) {
    if (writer->arrays)
        return;
    if (writer->is_row_empty) /* most readers would drop an empty line, and the rows after it would move up */
        fputs("\"\"", writer->stream);
    putc_unlocked('\n', writer->stream);
    writer->is_row_started = false;
}

bool table_writer_has_failed(const TableWriter *writer) {
    return writer->arrays ? array_writer_has_failed(writer->arrays) : ferror(writer->stream);
}
