/* A file is the header's length in 8 bytes, the header in JSON, and then the tensors end to end. */
#include "data/safetensors.h"

#include "data/input.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "safetensors files are little-endian");

#define METADATA_KEY "__metadata__"
#define CHECKSUM_KEY "checksum"
#define BLANK_CHECKSUM "0000000000000000"
/* The checksum comes first, so that it can be found in a header that is too damaged to parse. */
#define HEADER_START "{\"" METADATA_KEY "\":{\"" CHECKSUM_KEY "\":\""

enum {
    LENGTH_BYTES = sizeof(uint64_t),
    CHECKSUM_OFFSET = LENGTH_BYTES + sizeof(HEADER_START) - 1,
    CHECKSUM_DIGITS = sizeof(BLANK_CHECKSUM) - 1,
    PREFIX_BYTES = CHECKSUM_OFFSET + CHECKSUM_DIGITS,
};

size_t stored_tensor_count(const StoredTensor *tensor) {
    size_t count = 1;
    for (int axis = 0; axis < tensor->rank; axis++)
        count *= tensor->shape[axis];
    return count;
}

const StoredTensor *safetensors_tensor(const Safetensors *contents, const char *name) {
    for (int i = 0; i < contents->tensors.count; i++)
        if (strcmp(contents->tensors.items[i].name, name) == 0)
            return &contents->tensors.items[i];
    return NULL;
}

const char *safetensors_text(const Safetensors *contents, const char *key) {
    for (int i = 0; i < contents->metadata.count; i++)
        if (strcmp(contents->metadata.items[i].key, key) == 0)
            return contents->metadata.items[i].value;
    return NULL;
}

static void checksum_write(char digits[CHECKSUM_DIGITS], uint64_t hash) {
    char text[CHECKSUM_DIGITS + 1];
    (void)snprintf(text, sizeof(text), "%016" PRIx64, hash);
    memcpy(digits, text, CHECKSUM_DIGITS);
}

/* Takes over `value`, which is NULL if it was made from text that is not UTF-8. */
static bool add_member(json_t *object, const char *key, json_t *value, Diagnostics *diagnostics) {
    bool is_repeated = json_object_get(object, key) != NULL;
    if (json_object_set_new(object, key, value) == 0 && !is_repeated)
        return true;
    diagnostic_file_error(diagnostics, NULL, 0, "cannot store `%s`: %s", key,
                          is_repeated ? "the name is used twice" : "it is not UTF-8 text");
    return false;
}

static json_t *tensor_describe(const StoredTensor *tensor, size_t offset) {
    json_t *shape = json_array();
    for (int axis = 0; axis < tensor->rank; axis++)
        json_array_append_new(shape, json_integer((json_int_t)tensor->shape[axis]));
    size_t end = offset + stored_tensor_count(tensor) * sizeof(double);
    return json_pack("{s:s, s:o, s:[I, I]}", "dtype", "F64", "shape", shape, "data_offsets",
                     (json_int_t)offset, (json_int_t)end);
}

static bool header_fill(json_t *header, const Safetensors *contents, Diagnostics *diagnostics) {
    json_t *metadata = json_object_get(header, METADATA_KEY);
    for (int i = 0; i < contents->metadata.count; i++) {
        StoredText text = contents->metadata.items[i];
        if (!add_member(metadata, text.key, json_string(text.value), diagnostics))
            return false;
    }
    size_t offset = 0;
    for (int i = 0; i < contents->tensors.count; i++) {
        const StoredTensor *tensor = &contents->tensors.items[i];
        if (!add_member(header, tensor->name, tensor_describe(tensor, offset), diagnostics))
            return false;
        offset += stored_tensor_count(tensor) * sizeof(double);
    }
    return true;
}

static void write_with_header(const Safetensors *contents, const json_t *header, FILE *stream) {
    /* Spaces pad the header so that the doubles are aligned. */
    size_t text_bytes = json_dumpb(header, NULL, 0, JSON_COMPACT);
    uint64_t header_bytes = roundup(text_bytes, sizeof(double));
    size_t data_offset = LENGTH_BYTES + header_bytes, size = data_offset;
    for (int i = 0; i < contents->tensors.count; i++)
        size += stored_tensor_count(&contents->tensors.items[i]) * sizeof(double);

    Arena scratch = {0};
    char *bytes = arena_allocate(&scratch, size), *next = bytes + data_offset;
    memcpy(bytes, &header_bytes, LENGTH_BYTES);
    memset(bytes + LENGTH_BYTES, ' ', header_bytes);
    json_dumpb(header, bytes + LENGTH_BYTES, text_bytes, JSON_COMPACT);
    for (int i = 0; i < contents->tensors.count; i++) {
        const StoredTensor *tensor = &contents->tensors.items[i];
        if (stored_tensor_count(tensor))
            next = mempcpy(next, tensor->values, stored_tensor_count(tensor) * sizeof(double));
    }
    checksum_write(bytes + CHECKSUM_OFFSET, XXH3_64bits(bytes, size));
    (void)fwrite(bytes, 1, size, stream);
    arena_free(&scratch);
}

bool safetensors_write(const Safetensors *contents, FILE *stream, Diagnostics *diagnostics) {
    json_t *header = json_pack("{s:{s:s}}", METADATA_KEY, CHECKSUM_KEY, BLANK_CHECKSUM);
    bool is_valid = header_fill(header, contents, diagnostics);
    if (is_valid)
        write_with_header(contents, header, stream);
    json_decref(header);
    return is_valid;
}

typedef struct Bytes {
    char *start;
    size_t size;
} Bytes;

static bool has_our_prefix(Bytes file) {
    return file.size >= CHECKSUM_OFFSET &&
           memcmp(file.start + LENGTH_BYTES, HEADER_START, CHECKSUM_OFFSET - LENGTH_BYTES) == 0;
}

/* The whole stream, or only its start if that shows it to be some other kind of file. The caller frees it. */
static bool read_stream(FILE *stream, Bytes *file) {
    for (size_t capacity = 1 << 16;; capacity *= 2) {
        char *larger = realloc(file->start, capacity);
        if (!larger)
            return false;
        file->start = larger;
        file->size += fread(larger + file->size, 1, capacity - file->size, stream);
        if (ferror(stream))
            return false;
        if (feof(stream) || !has_our_prefix(*file))
            return true;
    }
}

/* Tensors must lie end to end within `data`, so `*offset` is where this one starts, and moves past it. */
static bool tensor_parse(StoredTensor *tensor, json_t *description, Bytes data, size_t *offset,
                         Arena *arena) {
    const char *type = NULL;
    json_t *shape = NULL;
    json_int_t start = 0, end = 0;
    if (json_unpack(description, "{s:s, s:o, s:[I, I!]}", "dtype", &type, "shape", &shape, "data_offsets",
                    &start, &end) != 0 ||
        strcmp(type, "F64") != 0 || !json_is_array(shape) || json_array_size(shape) > STORED_TENSOR_MAX_RANK)
        return false;
    size_t bytes = sizeof(double);
    tensor->rank = (int)json_array_size(shape);
    for (int axis = 0; axis < tensor->rank; axis++) {
        const json_t *size = json_array_get(shape, (size_t)axis);
        tensor->shape[axis] = (size_t)json_integer_value(size);
        if (!json_is_integer(size) || json_integer_value(size) < 0 ||
            __builtin_mul_overflow(bytes, tensor->shape[axis], &bytes))
            return false;
    }
    if ((size_t)start != *offset || bytes > data.size - *offset || (size_t)end != *offset + bytes)
        return false;
    tensor->values = arena_copy(arena, data.start + *offset, bytes);
    *offset += bytes;
    return true;
}

static bool header_parse(Safetensors *contents, json_t *header, Bytes data, Arena *arena) {
    const char *key = NULL;
    json_t *value = NULL, *metadata = json_object_get(header, METADATA_KEY);
    json_object_foreach(metadata, key, value) {
        if (!json_is_string(value))
            return false;
        if (strcmp(key, CHECKSUM_KEY) != 0)
            VECTOR_PUSH(
                arena, &contents->metadata,
                (StoredText){arena_string(arena, key), arena_string(arena, json_string_value(value))});
    }
    size_t offset = 0;
    json_object_foreach(header, key, value) {
        if (value == metadata)
            continue;
        StoredTensor tensor = {.name = arena_string(arena, key)};
        if (!tensor_parse(&tensor, value, data, &offset, arena))
            return false;
        VECTOR_PUSH(arena, &contents->tensors, tensor);
    }
    return offset == data.size;
}

/* What is wrong with the file, or NULL. */
static const char *file_parse(Safetensors *contents, Bytes file, Arena *arena) {
    if (!file.size)
        return "this file is empty";
    if (!has_our_prefix(file))
        return "this is not a file that qas fitted, or its start is damaged";
    uint64_t header_bytes = 0;
    memcpy(&header_bytes, file.start, LENGTH_BYTES);
    if (file.size < PREFIX_BYTES || header_bytes > file.size - LENGTH_BYTES)
        return "this file is cut short or damaged: it ends inside its header";

    char stored[CHECKSUM_DIGITS], computed[CHECKSUM_DIGITS];
    memcpy(stored, file.start + CHECKSUM_OFFSET, CHECKSUM_DIGITS);
    memset(file.start + CHECKSUM_OFFSET, '0', CHECKSUM_DIGITS);
    checksum_write(computed, XXH3_64bits(file.start, file.size));
    if (memcmp(stored, computed, CHECKSUM_DIGITS) != 0)
        return "this file is cut short or damaged: its checksum does not match";

    /* Anyone can compute a checksum, so it excuses no check below. */
    json_t *header = json_loadb(file.start + LENGTH_BYTES, header_bytes, JSON_REJECT_DUPLICATES, NULL);
    Bytes data = {file.start + LENGTH_BYTES + header_bytes, file.size - LENGTH_BYTES - header_bytes};
    bool is_valid = header && header_parse(contents, header, data, arena);
    json_decref(header);
    return is_valid ? NULL
                    : "this file is damaged, or from a newer qas: its header does not describe its contents";
}

bool safetensors_read(Safetensors *contents, Arena *arena, const char *path, Diagnostics *diagnostics) {
    *contents = (Safetensors){0};
    FILE *stream = input_open(path, diagnostics);
    if (!stream)
        return false;
    Bytes file = {0};
    bool is_read = read_stream(stream, &file);
    if (!is_read)
        input_report_failure(path, diagnostics);
    input_close(stream);
    const char *fault = is_read ? file_parse(contents, file, arena) : NULL;
    free(file.start);
    if (fault) {
        diagnostic_file_error(diagnostics, input_name(path), 0, "%s", fault)->help =
            "copy the file again, or make a new one with `qas fit`";
        *contents = (Safetensors){0};
    }
    return is_read && !fault;
}
