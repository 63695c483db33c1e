/* The types that a parameter may declare. */
#include "lower/evaluator.h"

#include <string.h>

static bool is_word(const Expr *expr, const char *word) {
    return expr->kind == EXPR_NAME && strcmp(expr->name.text, word) == 0;
}

static Scope *accept_array(Evaluator *ev, const Parameter *parameter, Value value, Scope *scope, Span span) {
    const Expr *type = parameter->type;
    Items sizes = type->kind == EXPR_INDEX ? type->apply.arguments : (Items){0};
    bool wants_integers = is_word(type->kind == EXPR_INDEX ? type->apply.subject : type, "int");
    bool is_array = value.kind == VALUE_RAGGED || value_is_numeric(value);
    Type found = value.kind == VALUE_RAGGED ? ragged_type(value)
                 : is_array                 ? value_shape(ev, value, span)
                                            : (Type){0};
    Type wanted = {.scalar = wants_integers ? SCALAR_INT : SCALAR_F64, .rank = MIN(sizes.count, MAX_RANK)};
    bool fits = is_array && found.rank == sizes.count &&
                (wants_integers ? found.scalar == SCALAR_INT : found.scalar != SCALAR_BOOL);
    for (int axis = 0; axis < sizes.count && fits; axis++) {
        const Expr *size = sizes.items[axis].value;
        if (size->kind == EXPR_NAME && size->name.binds && found.sizes[axis] != SIZE_RAGGED)
            scope = scope_bind(ev->arena, scope, size->name.local, value_int(found.sizes[axis]));
        /* An array of any length can stand for a ragged one. */
        if (is_word(size, "ragged"))
            wanted.sizes[axis] = found.sizes[axis];
        else if (found.sizes[axis] == SIZE_RAGGED)
            fits = false;
        else
            wanted.sizes[axis] = value_to_int(ev, evaluate(ev, scope, size), 1, "a size", size->span);
    }
    if (!fits || !type_same_shape(found, wanted)) {
        const char *written = arena_substring(ev->arena, type->span.source->text + type->span.start,
                                              (size_t)(type->span.end - type->span.start));
        FAIL(ev, span, "`%s` must be `%s`, not %s", parameter->binder->name,
             fits ? shape_format(ev->arena, wanted) : written,
             is_array ? arena_format(ev->arena, "`%s`", shape_format(ev->arena, found))
                      : value_describe(ev->arena, value));
    }
    return scope;
}

Scope *parameter_accept(Evaluator *ev, const Parameter *parameter, Value *value, Scope *scope, Span span) {
    const char *what = arena_format(ev->arena, "`%s`", parameter->binder->name);
    Span origin = value->origin;
    if (is_word(parameter->type, "size"))
        *value = value_int(value_to_int(ev, *value, 1, what, span));
    else if (is_word(parameter->type, "number"))
        value_to_number(ev, *value, what, span);
    else if (is_word(parameter->type, "text"))
        value_to_text(ev, *value, what, span);
    else if (is_word(parameter->type, "space"))
        *value = value_as_space(ev, *value, span);
    else
        scope = accept_array(ev, parameter, *value, scope, span);
    value->origin = origin;
    return scope;
}
