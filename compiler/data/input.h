/* Opening a file that the user named. */
#ifndef QAS_DATA_INPUT_H
#define QAS_DATA_INPUT_H

#include "support/diagnostic.h"

/* The stream of `path`, where "-" is standard input; or NULL, having reported why. */
FILE *input_open(const char *path, Diagnostics *diagnostics);
void input_close(FILE *stream);
/* What messages call `path`. */
const char *input_name(const char *path);
/* Reports `errno` as the reason that `path` cannot be read. */
void input_report_failure(const char *path, Diagnostics *diagnostics);

/* An open file whose first bytes have been read, to tell its format. */
typedef struct Input {
    FILE *stream;
    const char *path;
    char start[8];
    size_t start_size;
} Input;

/* False, having reported why. The caller closes the stream. */
bool input_peek(Input *input, const char *path, Diagnostics *diagnostics);

/* A whole file in memory. Zeroed means none. */
typedef struct Contents {
    char *bytes; /* not to be written to */
    size_t size;
    bool is_mapped;
    Arena arena; /* if it is not */
} Contents;

/* Maps a regular file, and reads anything else into an arena that spills. They outlast the stream. False,
 * having reported why. */
bool input_contents(const Input *input, Contents *contents, Diagnostics *diagnostics);
void contents_free(Contents *contents);

#endif
