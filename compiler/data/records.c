#include "data/records.h"

#include <csv.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 16, LONGEST_RECORD_BYTES = 1 << 26 };

typedef struct Buffer {
    char *bytes;
    size_t size, capacity;
} Buffer;

struct RecordReader {
    Arena arena;
    Diagnostics *diagnostics;
    const char *path;
    FILE *stream;

    Buffer input; /* followed by a NUL */
    size_t next;  /* the start of the next line in `input` */
    long line;    /* the number of the last line read */
    bool is_exhausted, is_streaming, keeps_empty, has_failed;

    struct csv_parser parser;
    char separator;
    bool is_record_complete;
    Buffer spaced; /* a line with its tabs made spaces */
    Buffer text;   /* the record's cells, each followed by a NUL */
    VECTOR(size_t) starts;
    VECTOR(char *) cells;
};

static void buffer_reserve(Buffer *buffer, Arena *arena, size_t extra) {
    if (buffer->size + extra <= buffer->capacity)
        return;
    buffer->capacity = 2 * (buffer->size + extra);
    char *larger = arena_allocate(arena, buffer->capacity);
    buffer->bytes = buffer->size ? memcpy(larger, buffer->bytes, buffer->size) : larger;
}

static bool records_read_block(RecordReader *reader) {
    Buffer *input = &reader->input;
    if (reader->is_streaming && reader->next) {
        input->size -= reader->next;
        memmove(input->bytes, input->bytes + reader->next, input->size);
        reader->next = 0;
    }
    buffer_reserve(input, &reader->arena, BLOCK_BYTES + 1);
    size_t count = fread(input->bytes + input->size, 1, BLOCK_BYTES, reader->stream);
    input->size += count;
    input->bytes[input->size] = '\0';
    reader->is_exhausted = count < BLOCK_BYTES;
    if (ferror(reader->stream)) {
        input_report_failure(reader->path, reader->diagnostics);
        reader->has_failed = true;
    }
    return !reader->has_failed;
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool records_refuse(RecordReader *reader, long line, const char *message, const char *help) {
    diagnostic_file_error(reader->diagnostics, input_name(reader->path), line, "%s", message)->help = help;
    reader->has_failed = true;
    return false;
}

static bool records_check_format(RecordReader *reader) {
    static const char save_as_csv[] = "save it as CSV UTF-8";
    static const struct {
        const char *signature, *message, *help;
    } formats[] = {
        {"\xFF\xFE", "this file is UTF-16 text, not UTF-8", save_as_csv},
        {"\xFE\xFF", "this file is UTF-16 text, not UTF-8", save_as_csv},
        {"PK\x03\x04", "this file is a workbook or a zip archive, not a text table", save_as_csv},
        {"\xD0\xCF\x11\xE0", "this file is an Excel workbook, not a text table", save_as_csv},
        {"\x1F\x8B", "this file is compressed", "unpack it with gunzip, or pipe it from zcat and read `-`"},
        {"\x93NUMPY", "this file is a NumPy array, not a text table", save_as_csv},
        {"PAR1\x15", "this file is in Parquet format, not a text table", save_as_csv},
    };
    for (int i = 0; i < COUNT_OF(formats); i++)
        if (starts_with(reader->input.bytes, formats[i].signature))
            return records_refuse(reader, 0, formats[i].message, formats[i].help);
    return true;
}

RecordReader *records_open(const char *path, Diagnostics *diagnostics) {
    Input input;
    return input_peek(&input, path, diagnostics) ? records_from_input(&input, diagnostics) : NULL;
}

RecordReader *records_from_input(const Input *input, Diagnostics *diagnostics) {
    Arena arena = {0};
    RecordReader *reader = ARENA_NEW(&arena, RecordReader);
    *reader = (RecordReader){.arena = arena, .diagnostics = diagnostics, .stream = input->stream};
    reader->path = arena_string(&reader->arena, input->path);
    reader->input = (Buffer){arena_copy(&reader->arena, input->start, input->start_size), input->start_size,
                             input->start_size};
    csv_init(&reader->parser, CSV_STRICT | CSV_EMPTY_IS_NULL);
    csv_set_blk_size(&reader->parser, BLOCK_BYTES);
    if (records_read_block(reader) && records_check_format(reader))
        return reader;
    records_close(reader);
    return NULL;
}

void records_close(RecordReader *reader) {
    if (!reader)
        return;
    csv_free(&reader->parser);
    input_close(reader->stream);
    Arena arena = reader->arena;
    arena_free(&arena);
}

void records_restart(RecordReader *reader, char separator) {
    reader->next = 0;
    reader->line = 0;
    reader->separator = separator;
    csv_set_delim(&reader->parser, (unsigned char)separator);
}

void records_stream(RecordReader *reader) {
    reader->is_streaming = true;
}

void records_keep_empty(RecordReader *reader) {
    reader->keeps_empty = true;
}

size_t records_offset(const RecordReader *reader) {
    return reader->next;
}

/* The next line, without its ending. False at the end of the file, or on a failure. */
static bool records_next_line(RecordReader *reader, const char **line, size_t *length) {
    for (size_t scanned = 0; !reader->has_failed; records_read_block(reader)) {
        const char *start = reader->input.bytes + reader->next;
        size_t available = reader->input.size - reader->next;
        scanned += strcspn(start + scanned, "\r\n");
        if (scanned < available && !start[scanned])
            return records_refuse(reader, reader->line + 1, "this is not a text table: it holds a zero byte",
                                  "if it is UTF-16 text or a binary format, save it as CSV UTF-8");
        if (scanned > LONGEST_RECORD_BYTES)
            return records_refuse(reader, reader->line + 1,
                                  "this line is too long to be a row of a table; the limit is 64 MiB", NULL);
        /* The byte after the ending must be in hand too, to tell CR from CRLF. */
        if (scanned + 1 < available || reader->is_exhausted) {
            *line = start;
            *length = scanned;
            reader->next += MIN(available, scanned + (starts_with(start + scanned, "\r\n") ? 2 : 1));
            reader->line += available > 0;
            return available > 0;
        }
    }
    return false;
}

/* The length of the space, tab or no-break space that `text` starts with, or 0. */
static size_t padding_length(const char *text, size_t length) {
    if (length >= 1 && (text[0] == ' ' || text[0] == '\t'))
        return 1;
    return length >= 2 && text[0] == '\xC2' && text[1] == '\xA0' ? 2 : 0;
}

static const char minus_sign[] = "\xE2\x88\x92";

/* Typeset tables, and spreadsheets in Nordic locales, give numbers a true minus sign. */
static void plain_minus(char *cell) {
    if (!starts_with(cell, minus_sign))
        return;
    const char *rest = cell + strlen(minus_sign);
    if (*rest && !rest[strspn(rest, "0123456789.,eE+-")]) {
        *cell = '-';
        memmove(cell + 1, rest, strlen(rest) + 1);
    }
}

static void records_add_cell(RecordReader *reader, const char *cell, size_t length) {
    for (size_t padding = 0; (padding = padding_length(cell, length)); length -= padding)
        cell += padding;
    while (length && (padding_length(cell + length - 1, 1) ||
                      (length >= 2 && padding_length(cell + length - 2, 2) == 2)))
        length -= cell[length - 1] == '\xA0' ? 2 : 1;

    Buffer *text = &reader->text;
    buffer_reserve(text, &reader->arena, length + 1);
    VECTOR_PUSH(&reader->arena, &reader->starts, text->size);
    memcpy(text->bytes + text->size, cell, length);
    text->bytes[text->size + length] = '\0';
    if (length && cell[0] == minus_sign[0])
        plain_minus(text->bytes + text->size);
    text->size += length + 1;
}

/* libcsv passes NULL for a cell that is empty and unquoted, as between two spaces of a run. */
static void on_cell(void *cell, size_t length, void *context) {
    RecordReader *reader = context;
    if (cell || reader->separator != ' ')
        records_add_cell(reader, cell ? cell : "", length);
}

static void on_record_end(int terminator, void *context) {
    (void)terminator;
    ((RecordReader *)context)->is_record_complete = true;
}

/* False if a quote is out of place. */
static bool records_parse_line(RecordReader *reader, const char *line, size_t length) {
    if (reader->separator == ' ' && memchr(line, '\t', length)) {
        buffer_reserve(&reader->spaced, &reader->arena, length);
        for (size_t i = 0; i < length; i++)
            reader->spaced.bytes[i] = (char)(line[i] == '\t' ? ' ' : line[i]);
        line = reader->spaced.bytes;
    }
    return csv_parse(&reader->parser, line, length, on_cell, on_record_end, reader) == length &&
           csv_parse(&reader->parser, "\n", 1, on_cell, on_record_end, reader) == 1;
}

/* Parses the record that starts with `line`, and reads more lines while a quote is open. */
static RecordStatus records_parse(RecordReader *reader, const char *line, size_t length, bool is_comment) {
    reader->is_record_complete = false;
    long first_line = reader->line;
    for (size_t total = length; records_parse_line(reader, line, length); total += length + 1) {
        if (reader->is_record_complete)
            return RECORD_READ;
        if (is_comment || total > LONGEST_RECORD_BYTES || !records_next_line(reader, &line, &length))
            break;
    }
    csv_fini(&reader->parser, NULL, NULL, NULL);
    return reader->line == first_line ? RECORD_STRAY_QUOTE : RECORD_UNCLOSED_QUOTE;
}

static void records_collect(RecordReader *reader, Record *record) {
    reader->cells.count = 0;
    for (int i = 0; i < reader->starts.count; i++) {
        char *cell = reader->text.bytes + reader->starts.items[i];
        VECTOR_PUSH(&reader->arena, &reader->cells, cell);
        if (*cell)
            record->filled_count = i + 1;
    }
    record->cells = reader->cells.items;
    record->count = reader->cells.count;
}

RecordStatus records_next(RecordReader *reader, Record *record) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const char *line = NULL;
    size_t length = 0;
    while (records_next_line(reader, &line, &length)) {
        /* On any line, since files get joined end to end. */
        size_t skipped = starts_with(line, byte_order_mark) ? strlen(byte_order_mark) : 0;
        bool is_comment = line[skipped] == '#' && (skipped + 1 == length || line[skipped + 1] == ' ');
        skipped += is_comment;
        /* Also the Ctrl-Z with which DOS programs end a file. */
        bool is_empty = skipped + strspn(line + skipped, " \t\x1A") == length;
        if (is_empty && (!reader->keeps_empty || memchr(line, '\x1A', length)))
            continue;

        *record = (Record){.line = reader->line, .is_comment = is_comment};
        reader->text.size = 0;
        reader->starts.count = 0;
        RecordStatus status = RECORD_READ;
        if (is_empty && (reader->separator != '\t' || !memchr(line, '\t', length)))
            records_add_cell(reader, "", 0);
        else
            status = records_parse(reader, line + skipped, length - skipped, is_comment);
        if (reader->has_failed)
            break;
        if (status != RECORD_READ && !is_comment)
            return status;
        if (status == RECORD_READ)
            records_collect(reader, record);
        if (record->filled_count || reader->keeps_empty)
            return RECORD_READ;
    }
    return reader->has_failed ? RECORD_FAILED : RECORD_END;
}
