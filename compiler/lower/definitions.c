#include "lower/definitions.h"

#include "lower/evaluator.h"

#include <string.h>

/* VALUE_NONE unless the type is `real`, or `real[...]` with every size written as a number. */
static Value stand_in(Evaluator *ev, const Expr *type) {
    const Expr *name = type && type->kind == EXPR_INDEX ? type->apply.subject : type;
    if (!name || name->kind != EXPR_NAME || strcmp(name->name.text, "real") != 0)
        return (Value){0};
    Values sizes = values_new(ev->arena, type == name ? 0 : type->apply.arguments.count);
    for (int i = 0; i < sizes.count; i++) {
        if (type->apply.arguments.items[i].value->kind != EXPR_NUMBER)
            return (Value){0};
        sizes.items[i] = evaluate(ev, NULL, type->apply.arguments.items[i].value);
    }
    return value_of_node(
        ev, builder_argument(&ev->trace, value_to_type(ev, value_list(sizes), type->span), ROLE_ROW),
        CLASS_DOUBLE);
}

static void check_definition(Evaluator *ev, void *argument) {
    const Declaration *declaration = argument;
    if (declaration->kind == DECLARATION_OBJECT)
        return;
    Value value = evaluate_global(ev, declaration, declaration->span);
    if (declaration->kind != DECLARATION_FUNCTION)
        return;
    Values arguments = values_new(ev->arena, declaration->function->parameters.count);
    for (int i = 0; i < arguments.count; i++) {
        arguments.items[i] = stand_in(ev, declaration->function->parameters.items[i].type);
        if (arguments.items[i].kind == VALUE_NONE)
            return;
    }
    call_value(ev, value, arguments_given(ev, arguments, declaration->span));
}

void check_definitions(Program *program) {
    Evaluator *ev = evaluator_new(program->arena, program, "definitions");
    for (int i = 0; i < program->user.count; i++)
        evaluator_try(ev, program->user.items[i]->span, check_definition, program->user.items[i]);
}
