#include "data/input.h"

#include "data/spill.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

FILE *input_open(const char *path, Diagnostics *diagnostics) {
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    if (!stream)
        input_report_failure(path, diagnostics);
    return stream;
}

void input_close(FILE *stream) {
    if (stream && stream != stdin)
        (void)fclose(stream);
}

const char *input_name(const char *path) {
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

void input_report_failure(const char *path, Diagnostics *diagnostics) {
    const char *reason = strerror(errno);
    diagnostic_file_error(diagnostics, NULL, 0, "cannot read `%s`: %s", input_name(path), reason);
}

bool input_peek(Input *input, const char *path, Diagnostics *diagnostics) {
    *input = (Input){.stream = input_open(path, diagnostics), .path = path};
    if (!input->stream)
        return false;
    input->start_size = fread(input->start, 1, sizeof input->start, input->stream);
    if (!ferror(input->stream))
        return true;
    input_report_failure(path, diagnostics);
    input_close(input->stream);
    return false;
}

/* The size is not known, so the bytes go to a larger arena whenever they fill theirs. */
static bool contents_read(const Input *input, Contents *contents, Diagnostics *diagnostics) {
    *contents = (Contents){(char *)input->start, .size = input->start_size};
    size_t capacity = 1 << 16;
    do {
        Arena arena = spill_arena(diagnostics);
        char *larger = spill_allocate(&arena, capacity);
        if (larger)
            memcpy(larger, contents->bytes, contents->size);
        arena_free(&contents->arena);
        *contents = (Contents){larger, contents->size, .arena = arena};
        if (!larger)
            return false;
        contents->size += fread(larger + contents->size, 1, capacity - contents->size, input->stream);
        capacity *= 2;
    } while (!feof(input->stream) && !ferror(input->stream));
    if (ferror(input->stream))
        input_report_failure(input->path, diagnostics);
    return !ferror(input->stream);
}

bool input_contents(const Input *input, Contents *contents, Diagnostics *diagnostics) {
    struct stat file;
    bool can_map = fstat(fileno(input->stream), &file) == 0 && S_ISREG(file.st_mode) &&
                   ftell(input->stream) == (long)input->start_size;
    void *mapped = can_map
                       ? mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, fileno(input->stream), 0)
                       : MAP_FAILED;
    if (mapped != MAP_FAILED) {
        *contents = (Contents){mapped, (size_t)file.st_size, .is_mapped = true};
        return true;
    }
    if (contents_read(input, contents, diagnostics))
        return true;
    contents_free(contents);
    return false;
}

void contents_free(Contents *contents) {
    if (contents->is_mapped)
        munmap(contents->bytes, contents->size);
    arena_free(&contents->arena);
    *contents = (Contents){0};
}
