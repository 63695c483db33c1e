#include "data/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool output_fail(Output *output, int error) {
    Diagnostic *diagnostic = diagnostic_file_error(output->diagnostics, NULL, 0, "cannot write %s: %s",
                                                   output->name, strerror(error));
    if (error == ENOENT)
        diagnostic->help = "create its folder first";
    output_abandon(output);
    return false;
}

/* The length of a path up to and including its last slash. */
static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

/* Unlike `realpath`, this also follows a link whose target does not exist yet. */
static const char *follow_links(Arena *arena, const char *path) {
    for (int hops = 0; hops < MAXSYMLINKS; hops++) {
        char target[PATH_MAX];
        ssize_t length = readlink(path, target, sizeof(target));
        if (length <= 0)
            break;
        int kept = target[0] == '/' ? 0 : folder_length(path);
        path = arena_format(arena, "%.*s%.*s", kept, path, (int)length, target);
    }
    return path;
}

static const char own_files[] = "/proc/self/fd";

/* NULL where the file system has no unnamed files, as on NFS. */
static FILE *open_unnamed(Output *output) {
    const char *folder =
        arena_format(&output->arena, "%.*s.", folder_length(output->destination), output->destination);
    int descriptor =
        access(own_files, X_OK) == 0 ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE) : -1;
    output->is_unnamed = descriptor >= 0;
    return descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
}

/* `mkstemp` would make the file private, and the umask cannot be read back safely among threads. */
static bool output_create_temporary(Output *output) {
    uint64_t unique = 0;
    if (getentropy(&unique, sizeof(unique)) != 0)
        return output_fail(output, errno);
    const char *path = arena_format(&output->arena, "%.*s.qas-%016" PRIx64 ".tmp",
                                    folder_length(output->destination), output->destination, unique);
    output->stream = open_unnamed(output);
    if (!output->is_unnamed)
        output->stream = fopen(path, "wxe");
    if (!output->stream)
        return output_fail(output, errno);
    output->temporary = path;
    return true;
}

static bool is_standard_output(const struct stat *file) {
    struct stat standard;
    return fstat(STDOUT_FILENO, &standard) == 0 && standard.st_dev == file->st_dev &&
           standard.st_ino == file->st_ino;
}

bool output_open(Output *output, const char *path, Diagnostics *diagnostics) {
    *output =
        (Output){.diagnostics = diagnostics, .name = "to standard output", .destination = "/dev/stdout"};
    struct stat existing;
    bool is_named = path && strcmp(path, "-") != 0;
    int lookup_error = is_named && stat(path, &existing) != 0 ? errno : 0;
    if (!is_named || (!lookup_error && is_standard_output(&existing))) {
        output->stream = stdout;
        return true;
    }

    output->name = arena_format(&output->arena, "`%s`", path);
    if (lookup_error && (lookup_error != ENOENT || !path[0]))
        return output_fail(output, lookup_error);
    if (!lookup_error && !S_ISREG(existing.st_mode)) {
        output->destination = arena_string(&output->arena, path);
        output->stream = fopen(path, "we");
        return output->stream || output_fail(output, errno);
    }
    /* Renaming would replace even a file that its owner has made read-only. */
    if (!lookup_error && access(path, W_OK) != 0)
        return output_fail(output, errno);

    output->destination = follow_links(&output->arena, arena_string(&output->arena, path));
    if (!output_create_temporary(output))
        return false;
    if (!lookup_error) /* some file systems have no permissions, which is no reason to fail */
        (void)fchmod(fileno(output->stream), existing.st_mode & ACCESSPERMS);
    return true;
}

bool output_can_open(const char *path, Diagnostics *diagnostics) {
    /* Opening a pipe just to close it would end its reader. */
    struct stat existing;
    if (stat(path, &existing) == 0 && S_ISFIFO(existing.st_mode))
        return true;
    Output output;
    bool is_open = output_open(&output, path, diagnostics);
    output_abandon(&output);
    return is_open;
}

const char *output_hand_over(Output *output) {
    if (!output->temporary)
        return output->destination;
    output->is_unnamed = false;
    (void)unlink(output->temporary); /* `ar` takes an empty file for a damaged archive */
    return output->temporary;
}

/* By path, since another program may have replaced the file. Returns an error number, or 0. */
static int synchronise(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    int error = fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno;
    close(descriptor);
    return error;
}

bool output_finish(Output *output) {
    FILE *stream = output->stream;
    if (!stream)
        return output->destination != NULL;
    output->stream = NULL;

    /* stdio drops the bytes of a failed write and does not keep its reason, so errno is all there is. */
    int error = 0;
    if (ferror(stream) || fflush(stream) != 0)
        error = errno ? errno : EIO;
    if (!error && output->is_unnamed &&
        linkat(AT_FDCWD, arena_format(&output->arena, "%s/%d", own_files, fileno(stream)), AT_FDCWD,
               output->temporary, AT_SYMLINK_FOLLOW) != 0)
        error = errno;
    if (stream != stdout && fclose(stream) != 0 && !error)
        error = errno;
    if (!error && output->temporary)
        error = synchronise(output->temporary);
    return !error || output_fail(output, error);
}

bool output_commit(Output *output) {
    if (!output_finish(output))
        return false;
    if (output->temporary && rename(output->temporary, output->destination) != 0)
        return output_fail(output, errno);
    output->temporary = NULL;
    output_abandon(output);
    return true;
}

void output_abandon(Output *output) {
    if (output->stream && output->stream != stdout)
        (void)fclose(output->stream);
    if (output->temporary)
        (void)unlink(output->temporary);
    arena_free(&output->arena);
    *output = (Output){0};
}
