/* Functions with a custom derivative. Each is specialised once for the types of its run-time arguments, as a
 * function of the IR; its rule is specialised only if differentiation asks for it. */
#include "lower/evaluator.h"

struct Callee {
    Evaluator *evaluator;
    const Function *definition;
    Scope *outer;
    Values arguments; /* as at the first call */
    Scope *scope;     /* those arguments, and the sizes that their types name */
    const char *stage;
    Span span;
    Value result; /* its structure and classes */
    IrFunction *function, *rule;
};

static bool is_passed(Value argument) {
    return value_is_numeric(argument) && !value_is_known(argument);
}

static bool matches(Evaluator *ev, const Callee *callee, Value function, Values arguments, Span span) {
    if (callee->definition != function.function.definition || callee->outer != function.function.scope ||
        callee->stage != ev->context.stage)
        return false;
    for (int i = 0; i < arguments.count; i++) {
        Value a = arguments.items[i], b = callee->arguments.items[i];
        if (is_passed(a) && is_passed(b)
                ? value_class(ev, a, span) != value_class(ev, b, span) || !value_same_form(ev, a, b, span)
                : !value_equal(a, b))
            return false;
    }
    return true;
}

static Value argument_like(Evaluator *ev, Value model, Span span) {
    Node *argument = builder_argument(ev->context.builder, value_shape(ev, model, span), ROLE_ROW);
    return value_of_node(ev, argument, value_class(ev, model, span));
}

static Scope *bind_arguments(Evaluator *ev, const Callee *callee) {
    Scope *scope = callee->scope;
    for (int i = 0; i < callee->arguments.count; i++)
        if (is_passed(callee->arguments.items[i]))
            scope = scope_bind(ev->arena, scope, callee->definition->parameters.items[i].binder,
                               argument_like(ev, callee->arguments.items[i], callee->span));
    return scope;
}

static Value result_like(Evaluator *ev, const Callee *callee, const Nodes *nodes) {
    Values leaves = {0};
    value_leaves(ev, callee->result, &leaves);
    for (int i = 0; i < leaves.count; i++)
        leaves.items[i] =
            nodes ? value_of_node(ev, nodes->items[i], value_class(ev, leaves.items[i], callee->span))
                  : argument_like(ev, leaves.items[i], callee->span);
    return value_with_leaves(ev, callee->result, &(const Value *){leaves.items});
}

static Node *checked_cotangent(Evaluator *ev, const Parameter *parameter, Value argument, Value cotangent,
                               Span span) {
    Type type = value_shape(ev, argument, span);
    if (!scalar_is_real(type.scalar))
        return ir_filled(ev->context.builder, type,
                         0); /* a whole number has no slope, whatever the rule says */
    Node *node = value_to_node(ev, cotangent, value_class(ev, argument, span), span);
    if (!type_is_suffix(node->type, type))
        FAIL(ev, span, "the cotangent of `%s` must be `%s`, not `%s`", parameter->binder->name,
             shape_format(ev->arena, type), shape_format(ev->arena, node->type));
    return ir_broadcast(ev->context.builder, node, type);
}

static void specialise_rule(Evaluator *ev, void *argument) {
    Callee *callee = argument;
    const Function *definition = callee->definition;
    Span span = definition->derivative->span;
    Builder builder = builder_begin(ev->arena, arena_format(ev->arena, "%s.derivative", definition->name));
    ev->context.builder = &builder;
    ev->context.stage = callee->stage;
    Scope *scope = bind_arguments(ev, callee);
    scope = scope_bind(ev->arena, scope, definition->result, result_like(ev, callee, NULL));
    scope = scope_bind(ev->arena, scope, definition->cotangent, result_like(ev, callee, NULL));
    Value value = evaluate(ev, scope, definition->derivative);

    Values cotangents = value.kind == VALUE_TUPLE ? value.list.items : (Values){&value, 1, 0};
    if (cotangents.count != callee->arguments.count)
        FAIL(ev, span, "this must be a tuple with a cotangent for each of the %d parameters",
             callee->arguments.count);
    Nodes outputs = {0};
    for (int i = 0; i < cotangents.count; i++)
        if (is_passed(callee->arguments.items[i]))
            VECTOR_PUSH(ev->arena, &outputs,
                        checked_cotangent(ev, &definition->parameters.items[i], callee->arguments.items[i],
                                          cotangents.items[i], span));
    callee->rule = builder_finish(&builder, outputs);
}

static IrFunction *derive(void *context) {
    Callee *callee = context;
    if (!callee->rule)
        evaluator_try(callee->evaluator, callee->span, specialise_rule, callee);
    return callee->rule;
}

static void specialise(Evaluator *ev, Callee *callee) {
    Builder builder = builder_begin(ev->arena, callee->definition->name), *caller = ev->context.builder;
    builder.span = caller->span;
    ev->context.builder = &builder;
    callee->result = evaluate(ev, bind_arguments(ev, callee), callee->definition->body);
    Values leaves = {0};
    value_leaves(ev, callee->result, &leaves);
    if (!leaves.count)
        FAIL(ev, callee->definition->span, "a function with a derivative must return numbers");
    Nodes outputs = nodes_new(ev->arena, NULL, leaves.count);
    for (int i = 0; i < leaves.count; i++)
        outputs.items[i] =
            value_to_node(ev, leaves.items[i], value_class(ev, leaves.items[i], callee->span), callee->span);
    callee->function = builder_finish(&builder, outputs);
    callee->function->derive = derive;
    callee->function->derive_context = callee;
    ev->context.builder = caller;
}

Value call_with_derivative(Evaluator *ev, Value function, Scope *scope, Span span) {
    const Function *definition = function.function.definition;
    Values arguments = values_new(ev->arena, definition->parameters.count);
    Nodes passed = {0};
    for (int i = 0; i < arguments.count; i++) {
        Value argument = arguments.items[i] = scope_find(scope, definition->parameters.items[i].binder);
        if (is_passed(argument))
            VECTOR_PUSH(ev->arena, &passed,
                        value_to_node(ev, argument, value_class(ev, argument, span), span));
        else if (!value_is_known(argument))
            FAIL(ev, span, "`%s` has a derivative, so it takes arrays and not %s", definition->name,
                 value_describe(ev->arena, argument));
    }
    if (!passed.count)
        return evaluate(ev, scope, definition->body);

    Callee *callee = NULL;
    for (int i = 0; i < ev->callees.count && !callee; i++)
        if (matches(ev, ev->callees.items[i], function, arguments, span))
            callee = ev->callees.items[i];
    if (!callee) {
        callee = ARENA_NEW(ev->arena, Callee);
        *callee =
            (Callee){ev,   definition,      function.function.scope, arguments, scope, ev->context.stage,
                     span, .function = NULL};
        specialise(ev, callee);
        VECTOR_PUSH(ev->arena, &ev->callees, callee);
    }
    Nodes results = ir_call(ev->context.builder, callee->function, passed);
    return result_like(ev, callee, &results);
}
