#include "data/array_writer.h"

#include "data/number.h"
#include "data/spill.h"
#include "data/string_set.h"
#include "support/pile.h"

#include <assert.h>
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistr.h>

typedef struct Column {
    Array array; /* its name and the shape of a row; unused if it is joined to an earlier column */
    int width;
    StringSet texts; /* if it has any, its cells are positions here */
    bool is_count, has_blank;
} Column;

struct ArrayWriter {
    Arena arena;
    Column *columns;
    size_t column_count, next_column;
    Pile rows;
    double *cells; /* of the last */
};

ArrayWriter *array_writer_new(Strings columns, Arena arena) {
    ArrayWriter *writer = ARENA_NEW(&arena, ArrayWriter);
    writer->columns = ARENA_ARRAY(&arena, Column, columns.count);
    writer->column_count = (size_t)columns.count;
    writer->rows = pile_new(sizeof(double) * writer->column_count);
    writer->arena = arena;
    for (int i = 0; i < columns.count; i++)
        writer->columns[i] = (Column){.array = {.name = columns.items[i], .rank = 1}, .width = 1};
    return writer;
}

void array_writer_free(ArrayWriter *writer) {
    if (!writer)
        return;
    Arena arena = writer->arena;
    arena_free(&arena);
}

bool array_writer_has_failed(const ArrayWriter *writer) {
    return spill_has_failed(&writer->arena);
}

void array_writer_join(ArrayWriter *writer, int first, const char *name, const int *sizes, int rank) {
    assert(rank < ARRAY_MAX_RANK);
    Column *column = &writer->columns[first];
    column->array = (Array){.name = name, .rank = 1 + rank};
    for (int axis = 0; axis < rank; axis++) {
        column->array.shape[1 + axis] = (size_t)sizes[axis];
        column->width *= sizes[axis];
    }
}

void array_writer_expect(ArrayWriter *writer, int column, Strings texts) {
    for (int i = 0; i < texts.count; i++)
        string_set_add(&writer->columns[column].texts, &writer->arena, texts.items[i]);
}

void array_writer_add_number(ArrayWriter *writer, double value, bool is_count) {
    if (!writer->next_column)
        writer->cells = pile_add(&writer->rows, &writer->arena);
    writer->cells[writer->next_column] = value;
    Column *column = &writer->columns[writer->next_column++];
    column->is_count |= is_count;
    column->has_blank |= isnan(value);
    if (writer->next_column == writer->column_count)
        writer->next_column = 0;
}

void array_writer_add_text(ArrayWriter *writer, const char *text) {
    StringSet *texts = &writer->columns[writer->next_column].texts;
    array_writer_add_number(writer, *text ? (double)string_set_add(texts, &writer->arena, text) : NAN, false);
}

/* Only in its plainest spelling: "007" and "+44" are names. */
static bool text_to_integer(const char *text, int64_t *value) {
    char again[NUMBER_TEXT_BYTES];
    *value = strtoll(text, NULL, 10);
    (void)snprintf(again, sizeof again, "%" PRId64, *value);
    return strcmp(text, again) == 0;
}

static bool text_to_double(const char *text, double *value) {
    enum { DOUBLE_DIGITS = 17 };
    const char *digits = text + (*text == '-');
    int count = 0;
    for (const char *next = digits + strspn(digits, "0."); isdigit((unsigned char)*next) || *next == '.';
         next++)
        count += *next != '.';
    if (number_parse(text, value) != NUMBER_OK || *text == '+' ||
        (digits[0] == '0' && isdigit((unsigned char)digits[1])))
        return false;
    return strpbrk(text, ".eE") ? count <= DOUBLE_DIGITS : fabs(*value) < 0x1p53;
}

static size_t write_characters(const char *text, ucs4_t *characters) {
    size_t count = 0;
    for (size_t left = strlen(text), length = 0; left; text += length, left -= length, count++) {
        ucs4_t character = 0;
        length = (size_t)u8_mbtouc(&character, (const uint8_t *)text, left);
        if (characters)
            characters[count] = character;
    }
    return count;
}

static const char *column_type(const Column *column, Arena *arena) {
    Strings texts = column->texts.strings;
    bool are_integers = (texts.count || column->is_count) && !column->has_blank, are_doubles = true;
    size_t longest = 1;
    for (int i = 0; i < texts.count; i++) {
        int64_t integer = 0;
        double real = 0;
        are_integers = are_integers && text_to_integer(texts.items[i], &integer);
        are_doubles = are_doubles && text_to_double(texts.items[i], &real);
        size_t length = write_characters(texts.items[i], NULL);
        longest = MAX(longest, length);
    }
    return are_integers ? "<i8" : are_doubles ? "<f8" : arena_format(arena, "<U%zu", longest);
}

/* `at` is zeroed and aligned. */
static void write_row(const Column *column, ElementKind kind, const double *cells, void *at) {
    const char *text =
        column->texts.strings.count && !isnan(*cells) ? column->texts.strings.items[(int)*cells] : NULL;
    if (kind == ELEMENT_UNICODE)
        write_characters(text ? text : "", at);
    else if (text && kind == ELEMENT_SIGNED)
        text_to_integer(text, at);
    else if (text)
        text_to_double(text, at);
    else if (kind == ELEMENT_SIGNED)
        *(int64_t *)at = (int64_t)*cells;
    else
        memcpy(at, cells, sizeof(double) * (size_t)column->width);
}

/* False if the disk refuses. */
static bool add_array(Arrays *arrays, Arena *arena, const Column *column, size_t row_count) {
    Array array = column->array;
    size_t bytes = 0;
    array.name = arena_string(arena, array.name);
    array.type = column_type(column, arena);
    array.shape[0] = row_count;
    if (!array_set_strides(&array, element_from_type(array.type).bytes, true, &bytes))
        out_of_memory();
    array.data = spill_allocate(arena, bytes);
    VECTOR_PUSH(arena, arrays, array);
    return array.data;
}

/* A block of rows at a time, so that cells on disk are read once however many arrays there are. */
Arrays array_writer_finish(const ArrayWriter *writer, Arena *arena) {
    Arrays arrays = {0};
    size_t row_count = writer->rows.count, block_rows = (size_t)1 << writer->rows.block_bits;
    for (size_t c = 0; c < writer->column_count; c += (size_t)writer->columns[c].width)
        if (array_writer_has_failed(writer) || !add_array(&arrays, arena, &writer->columns[c], row_count))
            return (Arrays){0};
    for (size_t start = 0; start < row_count; start += block_rows) {
        const Column *column = writer->columns;
        for (const Array *array = arrays.items; array < arrays.items + arrays.count;
             array++, column += column->width) {
            ElementKind kind = element_from_type(array->type).kind;
            for (size_t row = start; row < MIN(start + block_rows, row_count); row++)
                write_row(column, kind,
                          (const double *)pile_at(&writer->rows, row) + (column - writer->columns),
                          (char *)array->data + row * (size_t)array->strides[0]);
        }
    }
    return arrays;
}
