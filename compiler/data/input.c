#include "data/input.h"

#include <errno.h>
#include <string.h>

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
