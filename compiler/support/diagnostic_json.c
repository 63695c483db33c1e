/* Diagnostics for editors; docs/editors.md has the format. */
#include "support/diagnostic.h"

#include <jansson.h>
#include <string.h>
#include <unistr.h>

/* A file's name, or a cell that a message quotes, need not be UTF-8. */
static json_t *text_json(Arena *arena, const char *text) {
    if (!text)
        return NULL;
    uint8_t *copy = (uint8_t *)arena_string(arena, text), *end = copy + strlen(text);
    for (uint8_t *bad = copy; (bad = (uint8_t *)u8_check(bad, (size_t)(end - bad)));)
        *bad = '?';
    return json_string((const char *)copy);
}

static json_t *span_json(Arena *arena, Span span) {
    Span end = {span.source, span.end, span.end};
    return json_pack("{s:o, s:i, s:i, s:i, s:i}", "file", text_json(arena, span.source->name), "line",
                     span_line(span), "column", span_column(span), "end_line", span_line(end), "end_column",
                     span_column(end));
}

static json_t *diagnostic_json(Arena *arena, const Diagnostic *diagnostic) {
    json_t *object = json_pack("{s:s, s:s*, s:o}", "severity", severity_names[diagnostic->severity], "code",
                               diagnostic->code, "message", text_json(arena, diagnostic->message));
    if (diagnostic->span.source)
        json_object_update_new(object, span_json(arena, diagnostic->span));
    else if (diagnostic->file)
        json_object_set_new(object, "file", text_json(arena, diagnostic->file));
    if (!diagnostic->span.source && diagnostic->line)
        json_object_set_new(object, diagnostic->line > 0 ? "line" : "row",
                            json_integer(diagnostic->line > 0 ? diagnostic->line : -1 - diagnostic->line));
    json_t *related = diagnostic->related.source ? span_json(arena, diagnostic->related) : NULL;
    if (related)
        json_object_set_new(related, "message", text_json(arena, diagnostic->related_message));
    json_object_update_new(object,
                           json_pack("{s:o*, s:o*, s:o*, s:o*}", "label", text_json(arena, diagnostic->label),
                                     "related", related, "detail", text_json(arena, diagnostic->detail),
                                     "help", text_json(arena, diagnostic->help)));
    return object;
}

void diagnostics_print_json(const Diagnostics *diagnostics, FILE *stream) {
    Arena arena = {0};
    for (int i = 0; i < diagnostics->list.count; i++) {
        if (diagnostics_is_repeat(diagnostics, i))
            continue;
        json_t *object = diagnostic_json(&arena, diagnostics->list.items[i]);
        json_dumpf(object, stream, 0);
        fputc('\n', stream);
        json_decref(object);
    }
    arena_free(&arena);
}
