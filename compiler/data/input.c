#include "data/input.h"

#include <errno.h>
#include <stdlib.h>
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

static bool contents_read(const Input *input, Contents *contents) {
    *contents = (Contents){.size = input->start_size};
    for (size_t capacity = 1 << 16; !contents->bytes || !feof(input->stream); capacity *= 2) {
        char *larger = realloc(contents->bytes, capacity);
        if (!larger)
            return false;
        contents->bytes = memcpy(larger, input->start, input->start_size);
        contents->size += fread(larger + contents->size, 1, capacity - contents->size, input->stream);
        if (ferror(input->stream))
            return false;
    }
    return true;
}

bool input_contents(const Input *input, Contents *contents, Diagnostics *diagnostics) {
    struct stat file;
    bool can_map = fstat(fileno(input->stream), &file) == 0 && S_ISREG(file.st_mode) &&
                   ftell(input->stream) == (long)input->start_size;
    void *mapped = can_map
                       ? mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, fileno(input->stream), 0)
                       : MAP_FAILED;
    if (mapped != MAP_FAILED) {
        *contents = (Contents){mapped, (size_t)file.st_size, true};
        return true;
    }
    if (contents_read(input, contents))
        return true;
    input_report_failure(input->path, diagnostics);
    contents_free(contents);
    return false;
}

void contents_free(Contents *contents) {
    if (contents->is_mapped)
        munmap(contents->bytes, contents->size);
    else
        free(contents->bytes);
    *contents = (Contents){0};
}
