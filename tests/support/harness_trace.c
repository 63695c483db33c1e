/* From source text to IR. */
#include "ir/passes.h"
#include "lower/evaluator.h"
#include "support/harness.h"

#include <stdlib.h>

Input input_of(Role role, Type type, double *values) {
    return (Input){.role = role, .type = type, .values = values};
}

Input input_random(Arena *arena, Random *random, Role role, Type type, int rows) {
    int64_t count = type_elements(type) * (role == ROLE_ROW ? rows : 1);
    double *values = ARENA_ARRAY(arena, double, count);
    for (int64_t i = 0; i < count; i++) {
        double value = 2 * random_uniform(random) - 1;
        values[i] = type.scalar == SCALAR_F32 ? (float)value : value;
    }
    return input_of(role, type, values);
}

typedef struct Tracing {
    const Declaration *declaration;
    Inputs inputs;
    Nodes outputs;
} Tracing;

static Value argument_for(Evaluator *ev, Input input) {
    static const Class classes[] = {CLASS_BOOL, CLASS_INT, CLASS_SINGLE, CLASS_DOUBLE};
    Node *node = builder_argument(&ev->trace, input.type, input.role);
    if (input.role != ROLE_POOL)
        return value_of_node(ev, node, classes[input.type.scalar]);
    Node *start = builder_argument(&ev->trace, type_scalar(SCALAR_INT), ROLE_ROW);
    Node *length = builder_argument(&ev->trace, type_scalar(SCALAR_INT), ROLE_ROW);
    return (Value){VALUE_RAGGED, .ragged = {node, start, length}};
}

static void trace_call(Evaluator *ev, void *argument) {
    Tracing *tracing = argument;
    Span span = tracing->declaration->span;
    Values arguments = values_new(ev->arena, tracing->inputs.count), leaves = {0};
    for (int i = 0; i < arguments.count; i++)
        arguments.items[i] = argument_for(ev, tracing->inputs.items[i]);
    value_leaves(ev, call_declaration(ev, tracing->declaration, arguments_given(ev, arguments, span)),
                 &leaves);
    for (int i = 0; i < leaves.count; i++)
        VECTOR_PUSH(ev->arena, &tracing->outputs,
                    value_to_node(ev, leaves.items[i], value_class(ev, leaves.items[i], span), span));
}

IrFunction *trace_attempt(Scratch *scratch, const char *source, const char *name, Inputs inputs) {
    Arena *arena = &scratch->arena;
    Program *program = ARENA_NEW(arena, Program);
    *program = (Program){.arena = arena, .diagnostics = &scratch->diagnostics};
    if (!program_load_text(program, "test.qas", source))
        return NULL;
    Tracing tracing = {.declaration = declarations_find(program->user, name), .inputs = inputs};
    if (!tracing.declaration) {
        diagnostic_error(&scratch->diagnostics, (Span){0}, "the program has no `%s`", name);
        return NULL;
    }
    Evaluator *ev = evaluator_new(arena, program, name);
    if (!evaluator_try(ev, tracing.declaration->span, trace_call, &tracing))
        return NULL;
    return pass_finished(arena, "specialise", builder_finish(&ev->trace, tracing.outputs));
}

IrFunction *trace_source(Scratch *scratch, const char *source, const char *name, Inputs inputs) {
    IrFunction *function = trace_attempt(scratch, source, name, inputs);
    if (!function) {
        diagnostics_print(&scratch->diagnostics, stderr);
        fail_msg("`%s` was refused", name);
        abort(); /* cmocka does not declare that failing never returns */
    }
    return function;
}

IrFunction *trace_file(Scratch *scratch, const char *path, const char *name, Inputs inputs) {
    const char *whole_path = arena_format(&scratch->arena, "%s/%s", QAS_TEST_DIR, path);
    return trace_source(scratch, scratch_read(scratch, whole_path, NULL), name, inputs);
}
