/* Primitives by which the library speaks to the user. They do not show the library's own source. */
#include "lower/primitive.h"

#include <string.h>

/* NULL if it is empty. */
static const char *optional_text(const PrimitiveCall *call, Arena *arena, int position) {
    const char *given = value_to_text(call->ev, call->arguments[position], "this argument", call->span);
    return *given ? arena_string(arena, given) : NULL;
}

static const char *message_at(const PrimitiveCall *call, int position) {
    return value_to_text(call->ev, call->arguments[position], "`message`", call->span);
}

static Span place_at(const PrimitiveCall *call, int position) {
    Span origin = call->arguments[position].origin;
    return evaluator_place(call->ev, origin.source ? origin : call->span);
}

static Value fault(const PrimitiveCall *call) {
    enum { MESSAGE, AT, HELP, CODE, LABEL };
    Diagnostics *diagnostics = call->ev->diagnostics;
    Diagnostic *error = diagnostic_error(diagnostics, place_at(call, AT), "%s", message_at(call, MESSAGE));
    error->help = optional_text(call, &diagnostics->arena, HELP);
    error->code = optional_text(call, &diagnostics->arena, CODE);
    error->label = optional_text(call, &diagnostics->arena, LABEL);
    evaluator_abandon(call->ev);
}

static Value warn(const PrimitiveCall *call) {
    enum { MESSAGE, AT, HELP };
    Diagnostics *diagnostics = call->ev->diagnostics;
    Diagnostic *warning = diagnostic_remark(diagnostics, SEVERITY_WARNING, "%s", message_at(call, MESSAGE));
    warning->span = place_at(call, AT);
    warning->help = optional_text(call, &diagnostics->arena, HELP);
    return value_bool(true);
}

static Value note(const PrimitiveCall *call) {
    Evaluator *ev = call->ev;
    Node *condition = value_to_condition(ev, call->arguments[0], call->span);
    if (condition->region == ev->trace.function->body) {
        VECTOR_PUSH(ev->arena, &ev->note_conditions, condition);
        VECTOR_PUSH(ev->arena, &ev->notes, message_at(call, 1));
    }
    return call->arguments[0];
}

static Node *outermost(const PrimitiveCall *call, Node *node) {
    if (node->region != call->ev->trace.function->body)
        FAIL(call->ev, call->span, "a claim cannot be about a value computed inside a loop or a branch");
    return node;
}

static Value claim(const PrimitiveCall *call) {
    enum { HOLDS, MESSAGE, WITNESS, AT, HELP, CODE };
    Evaluator *ev = call->ev;
    Claim made = {.holds = outermost(call, value_to_condition(ev, call->arguments[HOLDS], call->span)),
                  .error = {.message = message_at(call, MESSAGE),
                            .span = place_at(call, AT),
                            .help = optional_text(call, ev->arena, HELP),
                            .code = optional_text(call, ev->arena, CODE)}};
    Value witness = call->arguments[WITNESS];
    for (int i = 0; witness.kind == VALUE_RECORD && i < witness.list.items.count; i++) {
        VECTOR_PUSH(ev->arena, &made.witness_names, witness.list.fields->items[i].name);
        VECTOR_PUSH(
            ev->arena, &made.witnesses,
            outermost(call, value_to_node(ev, witness.list.items.items[i], CLASS_DOUBLE, call->span)));
    }
    bool is_settled = made.holds->op == OP_CONSTANT && made.holds->attributes.constant != 0;
    for (int i = 0; i < ev->claims.count; i++)
        is_settled |= ev->claims.items[i].holds == made.holds &&
                      strcmp(ev->claims.items[i].error.message, made.error.message) == 0;
    if (!is_settled)
        VECTOR_PUSH(ev->arena, &ev->claims, made);
    return value_bool(true);
}

static Value random_normals(const PrimitiveCall *call) {
    Evaluator *ev = call->ev;
    if (call->builder != &ev->trace || ev->calculation)
        FAIL(ev, call->span, "random numbers can be drawn only for a `claim`");
    Node *draw = builder_argument(call->builder, value_to_type(ev, call->arguments[0], call->span), ROLE_ROW);
    return value_of_node(ev, VECTOR_PUSH(ev->arena, &ev->draws, draw), CLASS_DOUBLE);
}

const PrimitiveEntry message_primitives[] = {
    {"fault", fault, 5, 0},
    {"warn", warn, 3, 0},
    {"note", note, 2, 0},
    {"claim", claim, 6, 0},
    {"random_normals", random_normals, 1, 0},
    {0},
};
