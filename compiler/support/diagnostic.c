#include "support/diagnostic.h"

#include <ctype.h>
#include <string.h>

const char *const severity_names[] = {"error", "warning", "note"};

static Diagnostic *diagnostic_add(Diagnostics *diagnostics, Severity severity, const char *message) {
    Diagnostic *diagnostic = ARENA_NEW(&diagnostics->arena, Diagnostic);
    *diagnostic = (Diagnostic){.severity = severity, .message = message};
    VECTOR_PUSH(&diagnostics->arena, &diagnostics->list, diagnostic);
    diagnostics->error_count += severity == SEVERITY_ERROR;
    return diagnostic;
}

Diagnostic *diagnostic_error(Diagnostics *diagnostics, Span span, const char *format, ...) {
    Diagnostic *diagnostic =
        diagnostic_add(diagnostics, SEVERITY_ERROR, ARENA_VARARGS(&diagnostics->arena, format));
    diagnostic->span = span;
    return diagnostic;
}

Diagnostic *diagnostic_file_error(Diagnostics *diagnostics, const char *file, long line, const char *format,
                                  ...) {
    Diagnostic *diagnostic =
        diagnostic_add(diagnostics, SEVERITY_ERROR, ARENA_VARARGS(&diagnostics->arena, format));
    diagnostic->file = file ? arena_string(&diagnostics->arena, file) : NULL;
    diagnostic->line = line;
    return diagnostic;
}

Diagnostic *diagnostic_remark(Diagnostics *diagnostics, Severity severity, const char *format, ...) {
    return diagnostic_add(diagnostics, severity, ARENA_VARARGS(&diagnostics->arena, format));
}

void diagnostic_help(Diagnostics *diagnostics, Diagnostic *diagnostic, const char *format, ...) {
    diagnostic->help = ARENA_VARARGS(&diagnostics->arena, format);
}

void diagnostics_clear(Diagnostics *diagnostics) {
    arena_free(&diagnostics->arena);
    *diagnostics = (Diagnostics){0};
}

const char *line_describe(Arena *arena, long line) {
    return line < 0 ? arena_format(arena, "row %ld", -1 - line) : arena_format(arena, "line %ld", line);
}

static bool ends_line(const char *text) {
    return text[0] == '\n' || (text[0] == '\r' && text[1] != '\n');
}

int span_line(Span span) {
    int line = 1;
    for (int i = 0; i < span.start; i++)
        line += ends_line(span.source->text + i);
    return line;
}

static bool starts_character(char byte) {
    return ((unsigned char)byte & 0xC0U) != 0x80U;
}

static int character_count(const char *start, const char *end) {
    int count = 0;
    for (; start < end; start++)
        count += starts_character(*start);
    return count;
}

static const char *line_start(Span span) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const char *text = span.source->text, *first = text + span.start;
    while (first > text && !ends_line(first - 1))
        first--;
    if (first == text && span.start >= (int)strlen(byte_order_mark) &&
        strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        first += strlen(byte_order_mark);
    return first;
}

int span_column(Span span) {
    return character_count(line_start(span), span.source->text + span.start) + 1;
}

static void span_print(Span span, const char *label, FILE *stream) {
    enum { CONTEXT_BYTES = 120 };
    const char *text = span.source->text, *start = text + span.start, *first = line_start(span);
    int line = span_line(span), gutter = snprintf(NULL, 0, "%d", line);
    fprintf(stream, "%*s--> %s:%d:%d\n%*s |\n%d | ", gutter, "", span.source->name, line, span_column(span),
            gutter, "", line);

    const char *last = start + strcspn(start, "\r\n");
    if (start - first > CONTEXT_BYTES)
        for (first = start - CONTEXT_BYTES; first < start && !starts_character(*first);)
            first++;
    if (last - start > CONTEXT_BYTES)
        for (last = start + CONTEXT_BYTES; last > start && !starts_character(*last);)
            last--;
    for (const char *byte = first; byte < last; byte++)
        fputc(iscntrl((unsigned char)*byte) ? ' ' : *byte, stream);
    fprintf(stream, "\n%*s | %*s^", gutter, "", character_count(first, start), "");
    for (int i = character_count(start, text + span.end < last ? text + span.end : last); i > 1; i--)
        fputc('^', stream);
    fprintf(stream, "%s%s\n", label ? " " : "", label ? label : "");
}

static void diagnostic_print(const Diagnostic *diagnostic, FILE *stream) {
    fputs(severity_names[diagnostic->severity], stream);
    if (diagnostic->code)
        fprintf(stream, "[%s]", diagnostic->code);
    fprintf(stream, ": %s\n", diagnostic->message);
    if (diagnostic->span.source)
        span_print(diagnostic->span, diagnostic->label, stream);
    else if (diagnostic->file && diagnostic->line < 0)
        fprintf(stream, " --> %s, row %ld\n", diagnostic->file, -1 - diagnostic->line);
    else if (diagnostic->file && diagnostic->line)
        fprintf(stream, " --> %s:%ld\n", diagnostic->file, diagnostic->line);
    else if (diagnostic->file)
        fprintf(stream, " --> %s\n", diagnostic->file);
    if (diagnostic->related.source) {
        fprintf(stream, "note: %s\n", diagnostic->related_message);
        span_print(diagnostic->related, NULL, stream);
    }
    if (diagnostic->detail && *diagnostic->detail)
        fprintf(stream, "%s\n", diagnostic->detail);
    if (diagnostic->help)
        fprintf(stream, "help: %s\n", diagnostic->help);
}

static bool diagnostic_equal(const Diagnostic *a, const Diagnostic *b) {
    return a->span.source == b->span.source && a->span.start == b->span.start && a->line == b->line &&
           strcmp(a->message, b->message) == 0;
}

bool diagnostics_is_repeat(const Diagnostics *diagnostics, int position) {
    for (int earlier = 0; earlier < position; earlier++)
        if (diagnostic_equal(diagnostics->list.items[earlier], diagnostics->list.items[position]))
            return true;
    return false;
}

void diagnostics_print(const Diagnostics *diagnostics, FILE *stream) {
    enum { MOST_SHOWN = 30 };
    int shown = 0;
    for (int i = 0; i < diagnostics->list.count; i++) {
        if (diagnostics_is_repeat(diagnostics, i))
            continue;
        if (shown++)
            fputc('\n', stream);
        if (shown > MOST_SHOWN) {
            fprintf(stream, "note: %d more not shown\n", diagnostics->list.count - i);
            return;
        }
        diagnostic_print(diagnostics->list.items[i], stream);
    }
}

enum { LONGEST_COMPARED = 64 };

/* Edits between two names, where swapping neighbours is one edit and changing case is none. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            int best =
                cost[i - 1][j - 1] + (tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]));
            best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

const char *closest_name(const char *name, const char *const *candidates, int count) {
    int length = (int)strnlen(name, LONGEST_COMPARED), least = length / 3 + 1;
    const char *closest = NULL;
    for (int i = 0; i < count; i++) {
        int distance =
            edit_distance(name, length, candidates[i], (int)strnlen(candidates[i], LONGEST_COMPARED));
        if (distance < least) {
            least = distance;
            closest = candidates[i];
        }
    }
    return closest;
}
