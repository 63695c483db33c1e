/* Errors and warnings as data, and the renderers that print them. */
#ifndef QAS_SUPPORT_DIAGNOSTIC_H
#define QAS_SUPPORT_DIAGNOSTIC_H

#include "support/arena.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct Source {
    const char *name;
    const char *text; /* NUL-terminated */
    int length;
    bool is_library; /* an error here is shown at the user's call instead */
} Source;

/* Byte offsets into a source. A zeroed span is nowhere. */
typedef struct Span {
    const Source *source;
    int start, end;
} Span;

typedef enum Severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE } Severity;
extern const char *const severity_names[];

typedef struct Diagnostic {
    Severity severity;
    const char *code; /* printed as error[code], or NULL */
    const char *message;
    Span span;         /* the place in a source, or else: */
    const char *file;  /* a data file, or NULL */
    long line;         /* its line from 1, a `row_as_line`, or 0 for the whole file */
    const char *label; /* beside the carets, or NULL */
    Span related;      /* a second place, explained by `related_message` */
    const char *related_message;
    const char *detail; /* further lines, or NULL */
    const char *help;   /* a way out, or NULL */
} Diagnostic;

/* A zeroed Diagnostics is empty. It owns its messages; the sources of its spans must outlive it. */
typedef struct Diagnostics {
    Arena arena;
    VECTOR(Diagnostic *) list;
    int error_count;
} Diagnostics;

/* Each adds a diagnostic and returns it, so that the caller can fill in more. */
Diagnostic *diagnostic_error(Diagnostics *diagnostics, Span span, const char *format, ...) PRINTF_LIKE(3);
Diagnostic *diagnostic_file_error(Diagnostics *diagnostics, const char *file, long line, const char *format,
                                  ...) PRINTF_LIKE(4);
Diagnostic *diagnostic_remark(Diagnostics *diagnostics, Severity severity, const char *format, ...)
    PRINTF_LIKE(3);
void diagnostic_help(Diagnostics *diagnostics, Diagnostic *diagnostic, const char *format, ...)
    PRINTF_LIKE(3);

/* Prints each distinct diagnostic once, in the order added. */
void diagnostics_print(const Diagnostics *diagnostics, FILE *stream);
/* The same as a line of JSON each. */
void diagnostics_print_json(const Diagnostics *diagnostics, FILE *stream);
bool diagnostics_is_repeat(const Diagnostics *diagnostics, int position);
/* Frees the messages and leaves the list empty. */
void diagnostics_clear(Diagnostics *diagnostics);

/* Arrays have no lines, so a place in them is a row, counted from 0 as NumPy does. */
static inline long row_as_line(size_t row) {
    return -1 - (long)row;
}
/* "line 8" or "row 7". */
const char *line_describe(Arena *arena, long line);

/* Where a span starts, from 1. A column counts characters. */
int span_line(Span span);
int span_column(Span span);

/* The candidate nearest to `name` in spelling, or NULL if none is close for its length. */
const char *closest_name(const char *name, const char *const *candidates, int count);

#endif
