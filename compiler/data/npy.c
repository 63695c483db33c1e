#include "data/npy.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { SIGNATURE_BYTES = sizeof(NPY_SIGNATURE) - 1, LENGTH_OFFSET = SIGNATURE_BYTES + 2, ALIGNMENT = 64 };

typedef struct Header {
    Arena *arena;
    const char *next;
    Array whole;     /* with no type if it is structured */
    NpyParts fields; /* each with its own axes only, and its offset in a record */
    size_t record_bytes;
    bool is_fortran, has_shape, has_order;
    const char *unsized_type; /* of a field: then no field can be found */
} Header;

/* Each `take` moves past what it reads, and any spaces before that. */
static bool take(Header *header, const char *word) {
    header->next += strspn(header->next, " \t\r\n");
    bool is_there = strncmp(header->next, word, strlen(word)) == 0;
    header->next += is_there ? strlen(word) : 0;
    return is_there;
}

static const char *take_text(Header *header) {
    if (!take(header, "'") && !take(header, "\""))
        return NULL;
    const char *start = header->next, *end = strchr(start, start[-1]);
    if (!end)
        return NULL;
    header->next = end + 1;
    return arena_substring(header->arena, start, (size_t)(end - start));
}

/* Whether a list goes on. One that is malformed does, so that its next item fails. */
static bool take_more(Header *header, const char *closing) {
    take(header, ",");
    return !take(header, closing);
}

static bool take_shape(Header *header, Array *array) {
    if (!take(header, "("))
        return false;
    for (array->rank = 0; take_more(header, ")"); take(header, "L")) { /* Python 2 marked long integers */
        char *end = NULL;
        if (array->rank == ARRAY_MAX_RANK || !isdigit((unsigned char)*header->next))
            return false;
        array->shape[array->rank++] = strtoull(header->next, &end, 10);
        header->next = end;
    }
    return true;
}

static bool take_field(Header *header) {
    NpyPart field = {.offset = header->record_bytes};
    Array *array = &field.array;
    if (!take(header, "(") || !(array->name = take_text(header)) || !take(header, ",") ||
        !(array->type = take_text(header)) ||
        (take_more(header, ")") && (!take_shape(header, array) || take_more(header, ")"))))
        return false;
    Element element = element_from_type(array->type);
    if (!element.bytes || element.kind == ELEMENT_OBJECT)
        header->unsized_type = array->type;
    size_t bytes = 0;
    if (!array_set_strides(array, element.bytes, true, &bytes) || bytes > INT32_MAX - header->record_bytes)
        return false;
    header->record_bytes += bytes;
    if (*array->name) /* padding has no name */
        VECTOR_PUSH(header->arena, &header->fields, field);
    return true;
}

static bool take_type(Header *header) {
    if (header->whole.type || header->fields.count)
        return false;
    if (!take(header, "["))
        return (header->whole.type = take_text(header));
    while (take_more(header, "]"))
        if (!take_field(header))
            return false;
    return header->fields.count;
}

static bool take_entry(Header *header) {
    const char *key = take_text(header);
    if (!key || !take(header, ":"))
        return false;
    if (strcmp(key, "descr") == 0)
        return take_type(header);
    if (strcmp(key, "shape") == 0)
        return header->has_shape = take_shape(header, &header->whole);
    header->is_fortran = take(header, "True");
    return header->has_order =
               strcmp(key, "fortran_order") == 0 && (header->is_fortran || take(header, "False"));
}

static bool take_header(Header *header) {
    if (!take(header, "{"))
        return false;
    while (take_more(header, "}"))
        if (!take_entry(header))
            return false;
    return header->has_shape && header->has_order && (header->whole.type || header->fields.count);
}

/* A field's own axes come after those of the records. */
static bool add_field(NpyParts *parts, const Header *header, NpyPart field, size_t data_offset) {
    NpyPart part = {header->whole, data_offset + field.offset};
    Array *array = &part.array;
    array->name = field.array.name;
    array->type = header->unsized_type ? header->unsized_type : field.array.type;
    if (array->rank + field.array.rank > ARRAY_MAX_RANK)
        return false;
    for (int axis = 0; axis < field.array.rank; axis++, array->rank++) {
        array->shape[array->rank] = field.array.shape[axis];
        array->strides[array->rank] = field.array.strides[axis];
    }
    VECTOR_PUSH(header->arena, parts, part);
    return true;
}

/* Before version 3, a header is in Latin-1. */
static const char *header_text(Arena *arena, const char *bytes, size_t size, int version) {
    char *text = arena_allocate(arena, 2 * size + 1), *next = text;
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        if (byte >= 0x80 && version < 3) {
            *next++ = (char)(0xC0 | byte >> 6);
            byte &= 0xBF;
        }
        *next++ = (char)byte;
    }
    return text;
}

static size_t text_offset_of(const char *start) {
    return LENGTH_OFFSET + (start[SIGNATURE_BYTES] == 1 ? sizeof(uint16_t) : sizeof(uint32_t));
}

size_t npy_header_bytes(const char *start, size_t size) {
    uint32_t length = 0;
    if (size < NPY_PREFIX_BYTES)
        return size;
    memcpy(&length, start + LENGTH_OFFSET, text_offset_of(start) - LENGTH_OFFSET);
    return MIN(text_offset_of(start) + length, NPY_MOST_HEADER_BYTES);
}

const char *npy_parse(NpyParts *parts, Arena *arena, const char *start, size_t size) {
    static const char cut_short[] = "is cut short",
                      not_understood[] =
                          "has a header that is damaged, or describes nested records or over 8 axes";
    if (size < NPY_PREFIX_BYTES)
        return cut_short;
    int version = (unsigned char)start[SIGNATURE_BYTES];
    if (memcmp(start, NPY_SIGNATURE, SIGNATURE_BYTES) != 0 || version < 1 || version > 3)
        return "is not in version 1, 2 or 3 of NumPy's format";
    size_t text_offset = text_offset_of(start), data_offset = npy_header_bytes(start, size), bytes = 0;
    if (data_offset > size || data_offset == NPY_MOST_HEADER_BYTES)
        return data_offset > size ? cut_short : "has a header of 1 MiB or more";

    Header header = {.arena = arena,
                     .next = header_text(arena, start + text_offset, data_offset - text_offset, version)};
    if (!take_header(&header))
        return not_understood;
    Element element =
        header.whole.type ? element_from_type(header.whole.type) : (Element){.bytes = header.record_bytes};
    if (!array_set_strides(&header.whole, element.bytes, !header.is_fortran, &bytes))
        return cut_short;
    bool is_sized =
        !header.unsized_type && (!header.whole.type || (element.bytes && element.kind != ELEMENT_OBJECT));
    if (is_sized && bytes != size - data_offset)
        return bytes > size - data_offset
                   ? cut_short
                   : "goes on after its array ends, as if several were saved to one file";
    if (header.whole.type)
        VECTOR_PUSH(arena, parts, (NpyPart){header.whole, data_offset});
    for (int i = 0; i < header.fields.count; i++)
        if (!add_field(parts, &header, header.fields.items[i], data_offset))
            return not_understood;
    return NULL;
}

void npy_write_header(const Array *array, FILE *stream) {
    enum { TEXT_OFFSET = LENGTH_OFFSET + sizeof(uint16_t) };
    Arena arena = {0};
    const char *text = arena_format(&arena, "{'descr': '%s', 'fortran_order': False, 'shape': %s, }",
                                    array->type, array_shape_text(&arena, array));
    int length = roundup(TEXT_OFFSET + (int)strlen(text) + 1, ALIGNMENT) - TEXT_OFFSET;
    fprintf(stream, "%s%c%c%c%c%-*s\n", NPY_SIGNATURE, 1, 0, length & 0xFF, length >> 8, length - 1, text);
    arena_free(&arena);
}

void npy_write(const Array *array, FILE *stream) {
    npy_write_header(array, stream);
    (void)fwrite(array->data, (size_t)array->strides[0], array->shape[0], stream);
}
