#include "data/file_list.h"

#include "data/input.h"
#include "data/string_set.h"

#include <fcntl.h>
#include <glob.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

static int compare_names(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

Strings file_list_matching(Arena *arena, const char *path) {
    Strings files = {0};
    if (!strpbrk(path, "*?[") || access(path, F_OK) == 0) {
        VECTOR_PUSH(arena, &files, arena_string(arena, path));
        return files;
    }
    glob_t found = {0};
    if (glob(path, GLOB_NOSORT, NULL, &found) == GLOB_NOSPACE)
        out_of_memory();
    for (size_t i = 0; i < found.gl_pathc; i++)
        VECTOR_PUSH(arena, &files, arena_string(arena, found.gl_pathv[i]));
    globfree(&found);
    if (files.count)
        qsort((void *)files.items, (size_t)files.count, sizeof *files.items, compare_names);
    return files;
}

static bool look_up(const char *path, struct stat *file) {
    return (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, file) : stat(path, file)) == 0;
}

static bool add_file(Strings *files, StringSet *identities, Arena *arena, const char *path,
                     Diagnostics *diagnostics) {
    struct stat file;
    if (!look_up(path, &file)) {
        input_report_failure(path, diagnostics);
        return false;
    }
    int first = string_set_add(
        identities, arena, arena_format(arena, "%ju %ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino));
    VECTOR_PUSH(arena, files, path);
    if (first == files->count - 1)
        return true;
    Diagnostic *error = diagnostic_file_error(
        diagnostics, NULL, 0, "`%s` is given twice, so its rows would count twice", input_name(path));
    if (strcmp(files->items[first], path) != 0)
        diagnostic_help(diagnostics, error, "it is the same file as `%s`", input_name(files->items[first]));
    return false;
}

bool file_list_find(Strings *files, Arena *arena, Strings paths, Diagnostics *diagnostics) {
    StringSet identities = {0};
    *files = (Strings){0};
    for (int p = 0; p < paths.count; p++) {
        Strings matches = file_list_matching(arena, paths.items[p]);
        if (!matches.count) {
            diagnostic_file_error(diagnostics, NULL, 0, "no file matches `%s`", paths.items[p]);
            return false;
        }
        for (int i = 0; i < matches.count; i++)
            if (!add_file(files, &identities, arena, matches.items[i], diagnostics))
                return false;
    }
    return true;
}

const char *file_list_name(Arena *arena, Strings files) {
    const char *first = input_name(files.items[0]);
    return files.count == 1 ? first
                            : arena_format(arena, "%s and %d other file%s", first, files.count - 1,
                                           files.count == 2 ? "" : "s");
}

bool file_list_includes(const char *path, const char *other) {
    struct stat wanted, file;
    if (stat(other, &wanted) != 0 || !S_ISREG(wanted.st_mode))
        return false;
    Arena arena = {0};
    Strings files = file_list_matching(&arena, path);
    bool is_found = false;
    for (int i = 0; i < files.count && !is_found; i++)
        is_found =
            look_up(files.items[i], &file) && file.st_dev == wanted.st_dev && file.st_ino == wanted.st_ino;
    arena_free(&arena);
    return is_found;
}

static uint64_t key_with_stretches(uint64_t key, const char *path) {
    enum { STRETCHES = 3, STRETCH_BYTES = 4096 };
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return key;
    off_t size = lseek(file, 0, SEEK_END), last = MAX(size - STRETCH_BYTES, 0);
    key = XXH3_64bits_withSeed(&size, sizeof size, key);
    for (int i = 0; i < STRETCHES; i++) {
        char bytes[STRETCH_BYTES];
        ssize_t count = pread(file, bytes, sizeof bytes, last * i / (STRETCHES - 1));
        key = XXH3_64bits_withSeed(bytes, (size_t)MAX(count, 0), key);
    }
    close(file);
    return key;
}

uint64_t file_list_key(Strings files) {
    uint64_t key = 0;
    for (int i = 0; i < files.count; i++)
        key = key_with_stretches(key, files.items[i]);
    return key;
}
