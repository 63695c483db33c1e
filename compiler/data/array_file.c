#include "data/array_file.h"

#include "data/npy.h"
#include "data/spill.h"
#include "data/text.h"

#include <stdlib.h>
#include <string.h>
#include <zip.h>

enum { MOST_MEMBERS = 100000, MOST_DEFLATION = 1032 };

static const char suffix[] = ".npy";

/* An .npy in the archive, or the whole file. */
typedef struct Member {
    const char *name;
    zip_uint64_t index, size;
    const char *bytes; /* once it is loaded */
} Member;

typedef struct Origin {
    Member *member;
    size_t offset;
} Origin;

struct ArrayFile {
    Arena *arena;
    const char *name;
    zip_t *archive; /* NULL for an .npy */
    Arrays arrays;
    VECTOR(Origin) origins; /* one for each array */
    size_t size;
    Arena unpacked;
};

static bool starts_with(const char *start, size_t size, const char *prefix) {
    return size >= strlen(prefix) && memcmp(start, prefix, strlen(prefix)) == 0;
}

bool array_file_recognises(const char *start, size_t size) {
    return starts_with(start, size, NPY_SIGNATURE) || starts_with(start, size, "PK\x03\x04") ||
           starts_with(start, size, "PK\x05\x06");
}

static bool report_damage(const ArrayFile *file, const Member *member, const char *fault,
                          Diagnostics *diagnostics) {
    const char *subject = member && member->name ? arena_format(file->arena, "the array `%s`",
                                                                text_excerpt(file->arena, member->name))
                                                 : "this file";
    diagnostic_file_error(diagnostics, file->name, 0, "%s %s", subject, fault)->help =
        "copy the file again, or save it again";
    return false;
}

static bool add_arrays(ArrayFile *file, Member *member, const char *start, Diagnostics *diagnostics) {
    NpyParts parts = {0};
    const char *fault = npy_parse(&parts, file->arena, start, member->size);
    if (fault)
        return report_damage(file, member, fault, diagnostics);
    for (int i = 0; i < parts.count; i++) {
        Array array = parts.items[i].array;
        array.name = array.name ? array.name : member->name;
        VECTOR_PUSH(file->arena, &file->arrays, array);
        VECTOR_PUSH(file->arena, &file->origins, (Origin){member, parts.items[i].offset});
    }
    return true;
}

/* The first `size` bytes. libzip compares the checksum when a read goes past the end. */
static bool unpack(const ArrayFile *file, const Member *member, char *bytes, size_t size,
                   Diagnostics *diagnostics) {
    zip_file_t *stream = zip_fopen_index(file->archive, member->index, 0);
    size_t done = 0;
    for (zip_int64_t count = 1; stream && done < size && count > 0; done += (size_t)MAX(count, 0))
        count = zip_fread(stream, bytes + done, MIN(size - done, 1U << 30));
    char beyond = 0;
    bool is_read = stream && done == size && (size < member->size || zip_fread(stream, &beyond, 1) == 0);
    if (!is_read) {
        zip_error_t *error = stream ? zip_file_get_error(stream) : zip_get_error(file->archive);
        report_damage(file, member,
                      zip_error_code_zip(error)
                          ? arena_format(file->arena, "cannot be unpacked: %s", zip_error_strerror(error))
                          : "is not as long as the archive says",
                      diagnostics);
    }
    if (stream)
        zip_fclose(stream);
    return is_read;
}

static bool add_member(ArrayFile *file, zip_uint64_t index, char *start, Diagnostics *diagnostics) {
    zip_stat_t entry;
    if (zip_stat_index(file->archive, index, 0, &entry) != 0)
        return report_damage(file, NULL, "has a damaged list of contents", diagnostics);
    size_t length = strlen(entry.name) - MIN(strlen(entry.name), strlen(suffix));
    /* macOS adds a file of attributes under this folder for each that it packs. */
    if (strcmp(entry.name + length, suffix) != 0 || starts_with(entry.name, length, "__MACOSX/"))
        return true;
    if (entry.size / MOST_DEFLATION > file->size)
        return report_damage(file, NULL, "lists an array that is larger than it could hold", diagnostics);
    Member *member = ARENA_NEW(file->arena, Member);
    *member = (Member){arena_substring(file->arena, entry.name, length), index, entry.size, NULL};
    size_t first = MIN(member->size, NPY_PREFIX_BYTES);
    return unpack(file, member, start, first, diagnostics) &&
           unpack(file, member, start, MIN(member->size, npy_header_bytes(start, first)), diagnostics) &&
           add_arrays(file, member, start, diagnostics);
}

static bool report_no_arrays(const ArrayFile *file, Diagnostics *diagnostics) {
    static const char *const workbook_parts[] = {"xl/workbook.xml", "xl/workbook.bin", "content.xml",
                                                 "Index/Document.iwa"};
    bool is_workbook = false;
    for (int i = 0; i < COUNT_OF(workbook_parts); i++)
        is_workbook |= zip_name_locate(file->archive, workbook_parts[i], 0) >= 0;
    diagnostic_file_error(diagnostics, file->name, 0, "this file is a %s",
                          is_workbook ? "spreadsheet's own workbook, which qas does not read"
                                      : "zip archive with no NumPy arrays in it")
        ->help = is_workbook ? "save the sheet as CSV UTF-8" : "unpack it, and name the table inside";
    return false;
}

static bool open_archive(ArrayFile *file, const char *bytes, size_t size, Diagnostics *diagnostics) {
    zip_source_t *source = zip_source_buffer_create(bytes, size, 0, NULL);
    file->archive = source ? zip_open_from_source(source, ZIP_RDONLY, NULL) : NULL;
    if (!file->archive) {
        zip_source_free(source);
        return report_damage(file, NULL, "starts as an .npz or a workbook does, but is cut short or damaged",
                             diagnostics);
    }
    zip_int64_t count = zip_get_num_entries(file->archive, 0);
    if (count > MOST_MEMBERS) {
        diagnostic_file_error(diagnostics, file->name, 0, "this archive holds %lld files; the limit is %d",
                              (long long)count, MOST_MEMBERS);
        return false;
    }
    Arena scratch = {0};
    char *start = arena_allocate(&scratch, NPY_MOST_HEADER_BYTES);
    bool is_read = true;
    for (zip_int64_t i = 0; i < count && is_read; i++)
        is_read = add_member(file, (zip_uint64_t)i, start, diagnostics);
    arena_free(&scratch);
    return is_read && (file->arrays.count || report_no_arrays(file, diagnostics));
}

ArrayFile *array_file_open(Arena *arena, const char *bytes, size_t size, const char *name,
                           Diagnostics *diagnostics) {
    ArrayFile *file = ARENA_NEW(arena, ArrayFile);
    *file = (ArrayFile){.arena = arena, .name = name, .size = size, .unpacked = spill_arena(diagnostics)};
    if (starts_with(bytes, size, NPY_SIGNATURE)
            ? add_arrays(file, arena_copy(arena, &(Member){.size = size, .bytes = bytes}, sizeof(Member)),
                         bytes, diagnostics)
            : open_archive(file, bytes, size, diagnostics))
        return file;
    array_file_close(file);
    return NULL;
}

void array_file_close(ArrayFile *file) {
    if (file && file->archive)
        zip_discard(file->archive);
    if (file)
        arena_free(&file->unpacked);
}

Arrays array_file_arrays(const ArrayFile *file) {
    return file->arrays;
}

bool array_file_load(ArrayFile *file, int array, Diagnostics *diagnostics) {
    Origin origin = file->origins.items[array];
    Member *member = origin.member;
    if (!member->bytes) {
        char *bytes = spill_allocate(&file->unpacked, member->size);
        if (!bytes || !unpack(file, member, bytes, member->size, diagnostics))
            return false;
        member->bytes = bytes;
    }
    /* A field of an array of no records lies past the end. */
    file->arrays.items[array].data = member->bytes + MIN(origin.offset, member->size);
    return true;
}
