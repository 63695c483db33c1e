#include "data/array_file.h"

#include "data/npy.h"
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

/* The date is fixed, at the format's earliest, so that the same arrays give the same file. */
static bool pack(zip_t *archive, const Array *array, Arena *arena) {
    enum { FIRST_DOS_DATE = 1 << 5 | 1 };
    Writer writer;
    npy_write(array, writer_begin(&writer));
    const char *bytes = writer_finish(&writer, arena);
    zip_source_t *source = zip_source_buffer(archive, bytes, writer.length, 0);
    zip_int64_t index =
        source ? zip_file_add(archive, arena_format(arena, "%s.npy", array->name), source, ZIP_FL_ENC_GUESS)
               : -1;
    if (index < 0)
        zip_source_free(source);
    return index >= 0 && zip_set_file_compression(archive, (zip_uint64_t)index, ZIP_CM_STORE, 0) == 0 &&
           zip_file_set_dostime(archive, (zip_uint64_t)index, 0, FIRST_DOS_DATE, 0) == 0;
}

static void copy_to_stream(zip_source_t *source, FILE *stream) {
    char block[1 << 14];
    zip_int64_t count = zip_source_open(source);
    while (count >= 0 && (count = zip_source_read(source, block, sizeof block)) > 0)
        (void)fwrite(block, 1, (size_t)count, stream);
    if (count < 0)
        out_of_memory();
    zip_source_close(source);
}

/* The archive is made in memory, since libzip seeks and the stream may be a pipe. */
static bool npz_write(Arrays arrays, FILE *stream, Diagnostics *diagnostics) {
    zip_source_t *memory = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_t *archive = memory ? zip_open_from_source(memory, ZIP_TRUNCATE, NULL) : NULL;
    if (!archive)
        out_of_memory();
    zip_source_keep(memory);
    Arena arena = {0};
    bool is_packed = true;
    for (int i = 0; i < arrays.count && is_packed; i++)
        is_packed = pack(archive, &arrays.items[i], &arena);
    is_packed = is_packed && zip_close(archive) == 0;
    if (is_packed) {
        copy_to_stream(memory, stream);
    } else {
        diagnostic_error(diagnostics, (Span){0}, "cannot pack the arrays: %s", zip_strerror(archive));
        zip_discard(archive);
    }
    zip_source_free(memory);
    arena_free(&arena);
    return is_packed;
}

/* False if there are several, and one holds what a double cannot. */
static bool join_side_by_side(Arrays arrays, Arena *arena, Array *joined) {
    *joined = arrays.items[0];
    joined->name = NULL;
    if (arrays.count == 1)
        return true;
    *joined = (Array){.type = "<f8", .rank = 2, .shape = {arrays.items[0].shape[0]}};
    for (int i = 0; i < arrays.count; i++) {
        if (element_from_type(arrays.items[i].type).kind == ELEMENT_UNICODE)
            return false;
        joined->shape[1] += (size_t)arrays.items[i].strides[0] / sizeof(double);
    }
    double *cells = ARENA_ARRAY(arena, double, joined->shape[0] * joined->shape[1]);
    joined->data = (const char *)cells;
    joined->strides[0] = (ptrdiff_t)(sizeof(double) * joined->shape[1]);
    for (const Array *array = arrays.items; array < arrays.items + arrays.count; array++) {
        Element element = element_from_type(array->type);
        size_t width = (size_t)array->strides[0] / sizeof(double);
        for (size_t i = 0; i < array->shape[0] * width; i++) {
            double *cell = &cells[i / width * joined->shape[1] + i % width];
            element_number(&element, array->data + i * sizeof(double), cell);
            if (element.kind == ELEMENT_SIGNED && fabs(*cell) >= 0x1p53)
                return false;
        }
        cells += width;
    }
    return true;
}

bool array_file_write(Arrays arrays, const char *name, FILE *stream, Diagnostics *diagnostics) {
    if (has_extension(name, ".npz"))
        return npz_write(arrays, stream, diagnostics);
    Arena arena = {0};
    Array joined;
    bool is_joined = join_side_by_side(arrays, &arena, &joined);
    if (is_joined)
        npy_write(&joined, stream);
    else
        diagnostic_file_error(diagnostics, name, 0,
                              "an .npy cannot hold text or long integers beside other columns")
            ->help = "write an .npz or a .csv";
    arena_free(&arena);
    return is_joined;
}
