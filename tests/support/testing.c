#include "support/testing.h"

#include <ftw.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

int scratch_setup(void **state) {
    Scratch *scratch = test_calloc(1, sizeof(Scratch));
    const char *parent = getenv("TMPDIR");
    scratch->directory =
        mkdtemp(arena_format(&scratch->arena, "%s/qas-test-XXXXXX", parent ? parent : "/tmp"));
    *state = scratch;
    return scratch->directory ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position) {
    (void)status, (void)kind, (void)position;
    return remove(path);
}

int scratch_teardown(void **state) {
    enum { OPEN_DIRECTORIES = 8 };
    Scratch *scratch = *state;
    int status = nftw(scratch->directory, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
    diagnostics_clear(&scratch->diagnostics);
    arena_free(&scratch->arena);
    test_free(scratch);
    return status;
}

const char *scratch_path(Scratch *scratch, const char *name) {
    return arena_format(&scratch->arena, "%s/%s", scratch->directory, name);
}

static FILE *open_or_fail(const char *path, const char *mode) {
    FILE *stream = fopen(path, mode);
    if (!stream) {
        fail_msg("cannot open %s", path);
        abort(); /* cmocka does not declare that failing never returns */
    }
    return stream;
}

const char *scratch_write(Scratch *scratch, const char *name, const void *bytes, size_t size) {
    const char *path = scratch_path(scratch, name);
    FILE *stream = open_or_fail(path, "wb");
    assert_int_equal(fwrite(bytes, 1, size, stream), size);
    assert_int_equal(fclose(stream), 0);
    return path;
}

char *scratch_read(Scratch *scratch, const char *path, size_t *size) {
    FILE *stream = open_or_fail(path, "rb");
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    char *bytes = arena_allocate(&scratch->arena, (size_t)status.st_size + 1);
    assert_int_equal(fread(bytes, 1, (size_t)status.st_size, stream), status.st_size);
    assert_int_equal(fclose(stream), 0);
    if (size)
        *size = (size_t)status.st_size;
    return bytes;
}

const char *scratch_messages(Scratch *scratch) {
    const char *path = scratch_path(scratch, "messages.txt");
    FILE *stream = open_or_fail(path, "w");
    diagnostics_print(&scratch->diagnostics, stream);
    assert_int_equal(fclose(stream), 0);
    diagnostics_clear(&scratch->diagnostics);
    const char *messages = scratch_read(scratch, path, NULL);
    assert_int_equal(remove(path), 0);
    return messages;
}

void check_near(double actual, double expected, double tolerance, const char *file, int line) {
    if (actual == expected || fabs(actual - expected) <= tolerance)
        return;
    print_error("%.17g is not within %g of %.17g\n", actual, tolerance, expected);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" does not contain \"%s\"\n", text ? text : "(null)", part);
    _fail(file, line);
}
