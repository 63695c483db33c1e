#include "codegen/linker.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* An archive names its members after their descriptors, so those must not vary. */
enum { FIRST_DESCRIPTOR = 10 };

typedef struct Tool {
    Strings words;
    const char *role, *package;
} Tool;

static Strings words_from(Arena *arena, const char *const *words) {
    Strings list = {0};
    for (; *words; words++)
        VECTOR_PUSH(arena, &list, *words);
    return list;
}

static Tool choose_tool(Arena *arena, const LibrarySource *source, const char *path) {
    if (source->form == FORM_STATIC)
        return (Tool){words_from(arena, (const char *[]){"ar", "qcsD", "--", path, NULL}), "archiver",
                      "binutils"};
    bool is_native = source->variants.oldest->system == machines->system;
    const char *words[] = {is_native ? "ld" : QAS_CROSS_LINKER,
                           "-shared",
                           "-znoexecstack",
                           "-zrelro",
                           "--hash-style=gnu",
                           arena_format(arena, "-soname=lib%s.so", source->name),
                           "-o",
                           path,
                           NULL};
    return (Tool){words_from(arena, words), "linker", is_native ? "binutils" : "lld-19"};
}

/* The objects reach the tool as files in memory, so that nothing is left behind if it is interrupted. */
static int memory_file(Bytes object, int least_descriptor) {
    int file = memfd_create("object", MFD_CLOEXEC);
    if (file < 0)
        return -1;
    bool is_written = write(file, object.data, object.size) == (ssize_t)object.size;
    int moved = is_written ? fcntl(file, F_DUPFD_CLOEXEC, least_descriptor) : -1;
    close(file);
    return moved;
}

/* Returns an `errno`, or else 0 and the tool's status. */
static int run_tool(Arena *arena, Strings words, const Bytes *objects, int count, int *status) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int *files = ARENA_ARRAY(arena, int, count), error = 0;
    for (int i = 0; i < count; i++) {
        files[i] = memory_file(objects[i], FIRST_DESCRIPTOR + count);
        error = files[i] < 0 ? errno
                             : error ?: posix_spawn_file_actions_adddup2(&actions, files[i], FIRST_DESCRIPTOR + i);
        VECTOR_PUSH(arena, &words, arena_format(arena, "/proc/self/fd/%d", FIRST_DESCRIPTOR + i));
    }
    VECTOR_PUSH(arena, &words, NULL);
    pid_t tool = 0;
    if (!error)
        error = posix_spawnp(&tool, words.items[0], &actions, NULL, (char *const *)words.items, environ);
    if (!error && waitpid(tool, status, 0) < 0)
        error = errno;
    for (int i = 0; i < count; i++)
        if (files[i] >= 0)
            close(files[i]);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static bool write_as_it_is(const LibrarySource *source, Bytes object, const char *path,
                           Diagnostics *diagnostics) {
    FILE *stream = fopen(path, "wb");
    bool is_written = stream && fwrite(object.data, 1, object.size, stream) == object.size;
    if ((stream && fclose(stream) != 0) || !is_written) {
        diagnostic_error(diagnostics, (Span){0}, "cannot write the code of `%s`: %s", source->name,
                         strerror(errno));
        return false;
    }
    return true;
}

bool objects_write(const LibrarySource *source, const Bytes *objects, int count, const char *path,
                   Diagnostics *diagnostics) {
    if (source->form > FORM_STATIC)
        return write_as_it_is(source, objects[0], path, diagnostics);
    Arena arena = {0};
    Tool tool = choose_tool(&arena, source, path);
    int status = 0, error = run_tool(&arena, tool.words, objects, count, &status);
    if (error)
        diagnostic_help(diagnostics,
                        diagnostic_error(diagnostics, (Span){0}, "cannot run the %s `%s`: %s", tool.role,
                                         tool.words.items[0], strerror(error)),
                        "it is in the package %s", tool.package);
    else if (status)
        diagnostic_error(diagnostics, (Span){0}, "the %s could not write lib%s.%s", tool.role, source->name,
                         source->form == FORM_STATIC ? "a" : "so");
    arena_free(&arena);
    return !error && !status;
}
