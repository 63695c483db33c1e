#include "data/array_file.h"

#include "data/npy.h"
#include "data/spill.h"
#include "support/writer.h"

#include <math.h>
#include <string.h>
#include <strings.h>
#include <zip.h>

static bool has_extension(const char *name, const char *extension) {
    const char *dot = strrchr(name, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool array_file_is_named(const char *name) {
    return has_extension(name, ".npz") || has_extension(name, ".npy");
}

static size_t data_bytes(const Array *array) {
    return array->shape[0] * (size_t)array->strides[0];
}

/* The date is fixed, at the format's earliest, so that the same arrays give the same file. */
static bool pack(zip_t *archive, const Array *array, Arena *arena) {
    enum { FIRST_DOS_DATE = 1 << 5 | 1 };
    Writer writer;
    npy_write_header(array, writer_begin(&writer));
    char *header = writer_finish(&writer, arena);
    zip_buffer_fragment_t parts[] = {{(zip_uint8_t *)header, writer.length},
                                     {(zip_uint8_t *)array->data, data_bytes(array)}};
    zip_source_t *source = zip_source_buffer_fragment(archive, parts, COUNT_OF(parts), 0);
    zip_int64_t index =
        source ? zip_file_add(archive, arena_format(arena, "%s.npy", array->name), source, ZIP_FL_ENC_GUESS)
               : -1;
    if (index < 0)
        zip_source_free(source);
    return index >= 0 && zip_set_file_compression(archive, (zip_uint64_t)index, ZIP_CM_STORE, 0) == 0 &&
           zip_file_set_dostime(archive, (zip_uint64_t)index, 0, FIRST_DOS_DATE, 0) == 0;
}

/* Where an archive is made, since libzip seeks and the stream may be a pipe. */
typedef struct Draft {
    char *bytes;
    size_t capacity, size, position;
    zip_error_t error;
} Draft;

static zip_int64_t draft_write(Draft *draft, const void *data, size_t length) {
    if (length > draft->capacity - draft->position) {
        zip_error_set(&draft->error, ZIP_ER_MEMORY, 0);
        return -1;
    }
    memcpy(draft->bytes + draft->position, data, length);
    draft->position += length;
    draft->size = MAX(draft->size, draft->position);
    return (zip_int64_t)length;
}

static zip_int64_t draft_seek(Draft *draft, void *data, size_t length) {
    zip_int64_t position =
        zip_source_seek_compute_offset(draft->position, draft->size, data, length, &draft->error);
    draft->position = position < 0 ? draft->position : (size_t)position;
    return MIN(position, 0);
}

/* It starts empty, so there is nothing to read, and nothing to do for the other commands. */
static zip_int64_t draft_answer(void *context, void *data, zip_uint64_t length, zip_source_cmd_t command) {
    Draft *draft = context;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_WRITE: return draft_write(draft, data, length);
    case ZIP_SOURCE_SEEK_WRITE: return draft_seek(draft, data, length);
    case ZIP_SOURCE_TELL_WRITE: return (zip_int64_t)draft->position;
    case ZIP_SOURCE_ERROR: return zip_error_to_data(&draft->error, data, length);
    default: return 0;
    }
}

static bool npz_pack(Arrays arrays, Draft *draft, Arena *arena, Diagnostics *diagnostics) {
    zip_source_t *source = zip_source_function_create(draft_answer, draft, NULL);
    zip_t *archive = source ? zip_open_from_source(source, ZIP_TRUNCATE, NULL) : NULL;
    if (!archive)
        out_of_memory();
    bool is_packed = true;
    for (int i = 0; i < arrays.count && is_packed; i++)
        is_packed = pack(archive, &arrays.items[i], arena);
    if (is_packed && zip_close(archive) == 0)
        return true;
    diagnostic_error(diagnostics, (Span){0}, "cannot pack the arrays: %s", zip_strerror(archive));
    zip_discard(archive);
    return false;
}

static bool npz_write(Arrays arrays, FILE *stream, Diagnostics *diagnostics) {
    enum { HEADER_BYTES = 1024, NAME_COPIES = 4 }; /* more than a member needs, besides its elements */
    Draft draft = {0};
    for (int i = 0; i < arrays.count; i++)
        draft.capacity +=
            HEADER_BYTES + NAME_COPIES * strlen(arrays.items[i].name) + data_bytes(&arrays.items[i]);
    Arena arena = spill_arena(diagnostics);
    draft.bytes = spill_allocate(&arena, draft.capacity);
    bool is_packed =
        draft.bytes && npz_pack(arrays, &draft, &arena, diagnostics) && !spill_has_failed(&arena);
    if (is_packed)
        (void)fwrite(draft.bytes, 1, draft.size, stream);
    zip_error_fini(&draft.error);
    arena_free(&arena);
    return is_packed;
}

static bool fits_doubles(const Array *array) {
    Element element = element_from_type(array->type);
    double value = 0;
    for (size_t at = 0; element.kind == ELEMENT_SIGNED && at < data_bytes(array); at += element.bytes)
        if (element_number(&element, array->data + at, &value) && fabs(value) >= 0x1p53)
            return false;
    return element.kind != ELEMENT_UNICODE;
}

/* Every element is a double or a whole number of the same size. */
static void write_side_by_side(Arrays arrays, FILE *stream) {
    Arena arena = {0};
    Array joined = {.type = "<f8", .rank = 2, .shape = {arrays.items[0].shape[0]}};
    Element *elements = ARENA_ARRAY(&arena, Element, arrays.count);
    for (int a = 0; a < arrays.count; a++) {
        elements[a] = element_from_type(arrays.items[a].type);
        joined.shape[1] += (size_t)arrays.items[a].strides[0] / sizeof(double);
    }
    npy_write_header(&joined, stream);
    double *cells = ARENA_ARRAY(&arena, double, joined.shape[1]);
    for (size_t row = 0; row < joined.shape[0] && !ferror(stream); row++) {
        double *next = cells;
        for (int a = 0; a < arrays.count; a++) {
            size_t bytes = (size_t)arrays.items[a].strides[0];
            for (size_t at = 0; at < bytes; at += sizeof(double))
                element_number(&elements[a], arrays.items[a].data + row * bytes + at, next++);
        }
        (void)fwrite(cells, sizeof(double), joined.shape[1], stream);
    }
    arena_free(&arena);
}

bool array_file_write(Arrays arrays, const char *name, FILE *stream, Diagnostics *diagnostics) {
    if (has_extension(name, ".npz"))
        return npz_write(arrays, stream, diagnostics);
    for (int i = 0; i < arrays.count && arrays.count > 1; i++) {
        if (!fits_doubles(&arrays.items[i])) {
            diagnostic_file_error(diagnostics, name, 0,
                                  "an .npy cannot hold text or long integers beside other columns")
                ->help = "write an .npz or a .csv";
            return false;
        }
    }
    if (arrays.count == 1)
        npy_write(arrays.items, stream);
    else
        write_side_by_side(arrays, stream);
    return true;
}
