/* The evaluator's life, its errors and its limits. */
#include "lower/evaluator.h"

#include <string.h>

enum {
    MAX_DEPTH = 1000,
    MAX_STEPS = 5000000,
    MAX_NODES = 500000,
    MAX_EXTENT = 1 << 22,
    MAX_ITEMS_MADE = 1 << 24,
    MAX_ITEMS_VISITED = 1 << 27,
};

Evaluator *evaluator_new(Arena *arena, Program *program, const char *trace_name) {
    Evaluator *ev = ARENA_NEW(arena, Evaluator);
    *ev = (Evaluator){.arena = arena,
                      .program = program,
                      .diagnostics = program->diagnostics,
                      .trace = builder_begin(arena, trace_name)};
    ev->context.builder = &ev->trace;
    return ev;
}

bool evaluator_try(Evaluator *ev, Span blame, void (*action)(Evaluator *, void *), void *argument) {
    const Context outer = ev->context;
    Region *const region = outer.builder->region;
    const Frame frame = {blame, outer.frame};
    jmp_buf escape;
    if (setjmp(escape)) {
        ev->context = outer;
        while (outer.builder->region != region && outer.builder->region->parent)
            ir_close(outer.builder, (Nodes){0});
        return false;
    }
    ev->context.frame = &frame;
    ev->context.escape = &escape;
    action(ev, argument);
    ev->context = outer;
    return true;
}

void evaluator_abandon(Evaluator *ev) {
    longjmp(*ev->context.escape, 1);
}

static bool is_users(Span span) {
    return span.source && !span.source->is_library;
}

Span evaluator_place(const Evaluator *ev, Span span) {
    for (const Frame *frame = ev->context.frame; frame && !is_users(span); frame = frame->caller)
        span = is_users(frame->call) ? frame->call : span;
    return span;
}

Diagnostic *evaluator_error(Evaluator *ev, Span span, const char *format, ...) {
    Span place = evaluator_place(ev, span);
    Diagnostic *error = diagnostic_error(ev->diagnostics, place, "%s", ARENA_VARARGS(ev->arena, format));
    if (span.source && span.source != place.source) {
        error->related = span;
        error->related_message = "it was found in the library, here";
    }
    return error;
}

void evaluator_fail_unknown(Evaluator *ev, Diagnostic *error, const char *name, Strings known) {
    const char *closest = closest_name(name, known.items, known.count);
    if (closest)
        diagnostic_help(ev->diagnostics, error, "did you mean `%s`?", closest);
    else if (known.count)
        diagnostic_help(ev->diagnostics, error, "use %s", strings_list(ev->arena, known, "or"));
    evaluator_abandon(ev);
}

void evaluator_enter(Evaluator *ev, Span span) {
    if (++ev->context.depth > MAX_DEPTH) {
        evaluator_error(ev, span, "calls are nested too deeply")->help =
            "a definition that uses itself must stop on a condition known at compile time";
        evaluator_abandon(ev);
    }
    if (++ev->steps > MAX_STEPS || ev->context.builder->function->node_count > MAX_NODES ||
        ev->items_made > MAX_ITEMS_MADE || ev->items_visited > MAX_ITEMS_VISITED) {
        evaluator_error(ev, span, "this unrolls into too much code")->help =
            "a loop over a count is not unrolled, but one over a list is";
        evaluator_abandon(ev);
    }
    if (is_users(span) || !is_users(ev->context.builder->span))
        ev->context.builder->span = span;
}

void evaluator_leave(Evaluator *ev) {
    ev->context.depth--;
}

static int64_t checked_extent(Evaluator *ev, int64_t extent, Span span) {
    if (extent > MAX_EXTENT)
        FAIL(ev, span, "written out, this value would have over %d parts, which is the limit", MAX_EXTENT);
    return extent;
}

static int64_t items_extent(Evaluator *ev, Values items, Span span) {
    int64_t extent = 1;
    ev->items_made += items.count;
    for (int i = 0; i < items.count; i++)
        extent = checked_extent(ev, extent + evaluator_extent(ev, &items.items[i], span), span);
    return extent;
}

static int64_t arguments_extent(Evaluator *ev, Scope *arguments, Span span) {
    int64_t extent = 1;
    for (; arguments; arguments = arguments->outer)
        extent = checked_extent(ev, extent + evaluator_extent(ev, &arguments->value, span), span);
    return extent;
}

int64_t evaluator_extent(Evaluator *ev, Value *value, Span span) {
    enum { BYTES_IN_A_PART = 32 };
    if (value->kind == VALUE_TEXT)
        return 1 + (int64_t)strlen(value->text) / BYTES_IN_A_PART;
    if (value->kind == VALUE_FUNCTION)
        return 1 + (value->function.definition->span.end - value->function.definition->span.start) /
                       BYTES_IN_A_PART;
    if (value->kind == VALUE_OBJECT && !value->object->extent)
        value->object->extent = arguments_extent(ev, value->object->scope, span);
    if (value->kind != VALUE_LIST && value->kind != VALUE_TUPLE && value->kind != VALUE_RECORD)
        return value->kind == VALUE_OBJECT ? value->object->extent : 1;
    if (!value->list.extent)
        value->list.extent = items_extent(ev, value->list.items, span);
    return value->list.extent;
}

void evaluator_visit(Evaluator *ev, Value value, Span span) {
    ev->items_visited += evaluator_extent(ev, &value, span);
}
