/* Expressions, by kind. */
#include "lower/evaluator.h"

const Declaration *library_find(Evaluator *ev, const char *name) {
    const Declaration *declaration = program_library_find(ev->program, name);
    if (!declaration)
        FAIL(ev, (Span){0}, "the standard library has no `%s`", name);
    return declaration;
}

Value evaluate_global(Evaluator *ev, const Declaration *declaration, Span use) {
    if (declaration->kind == DECLARATION_FUNCTION)
        return (Value){VALUE_FUNCTION, .function = {declaration->function, NULL}};
    if (declaration->kind == DECLARATION_OBJECT)
        return call_declaration(ev, declaration, (Arguments){.span = use});
    for (int i = 0; i < ev->constants.count; i++)
        if (ev->constants.items[i].declaration == declaration)
            return ev->constants.items[i].value;
    Value value = evaluate(ev, NULL, declaration->value);
    if (declaration->kind == DECLARATION_SPACE)
        value_as_space(ev, value, declaration->value->span);
    if (value_is_known(value))
        VECTOR_PUSH(ev->arena, &ev->constants, (Member){declaration, value});
    return value;
}

static Value evaluate_name(Evaluator *ev, const Scope *scope, const Expr *expr) {
    if (expr->name.global)
        return evaluate_global(ev, expr->name.global, expr->span);
    if (!expr->name.local)
        FAIL(ev, expr->span, "unknown name `%s`", expr->name.text);
    return scope_find(scope, expr->name.local);
}

static Value evaluate_member(Evaluator *ev, Scope *scope, const Expr *expr) {
    Value owner = evaluate(ev, scope, expr->member.object);
    const char *name = expr->member.name;
    if (expr->span.source == ev->calculation) {
        const Declaration *written = library_find(ev, "Written");
        bool is_space = owner.kind == VALUE_RECORD
                            ? !member_exists(owner, name)
                            : owner.kind == VALUE_OBJECT && object_extends(owner.object, "Geometry");
        if (is_space && declarations_find(written->object.members, name))
            owner = call_declaration(ev, written, arguments_given(ev, VALUES(owner), expr->span));
    }
    return member_get(ev, owner, name, expr->span);
}

static Value evaluate_call(Evaluator *ev, Scope *scope, const Expr *expr) {
    const Expr *callee = expr->apply.subject;
    Arguments arguments = arguments_written(ev, scope, expr->apply.arguments, expr->span);
    if (callee->kind == EXPR_NAME && callee->name.global)
        return call_declaration(ev, callee->name.global, arguments);
    return call_value(ev, evaluate(ev, scope, callee), arguments);
}

static Value evaluate_operation(Evaluator *ev, Scope *scope, const Expr *expr) {
    Operator which = expr->operation.which;
    Value left = evaluate(ev, scope, expr->operation.left);
    bool is_known_truth = left.kind == VALUE_NUMBER && left.number.scalar == SCALAR_BOOL;
    if (is_known_truth && which == (left.number.value != 0 ? OPERATOR_OR : OPERATOR_AND))
        return left;
    Value right = expr->operation.right ? evaluate(ev, scope, expr->operation.right) : (Value){0};
    evaluator_visit(ev, left, expr->span);
    evaluator_visit(ev, right, expr->span);
    return operate(ev, which, left, right, expr->span);
}

static Value evaluate_items(Evaluator *ev, Scope *scope, const Expr *expr, ValueKind kind) {
    Value value = {kind, .list = {values_new(ev->arena, expr->items.count), (Items *)&expr->items, scope, 0}};
    for (int i = 0; i < expr->items.count; i++)
        value.list.items.items[i] = evaluate(ev, scope, expr->items.items[i].value);
    return value;
}

static Value evaluate_kind(Evaluator *ev, Scope *scope, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_NUMBER:
        return value_number(expr->number.value, expr->number.is_integer ? SCALAR_INT : SCALAR_F64);
    case EXPR_TEXT: return value_text(expr->text);
    case EXPR_NAME: return evaluate_name(ev, scope, expr);
    case EXPR_MEMBER: return evaluate_member(ev, scope, expr);
    case EXPR_CALL: return evaluate_call(ev, scope, expr);
    case EXPR_INDEX: return evaluate_index(ev, scope, expr);
    case EXPR_OPERATION: return evaluate_operation(ev, scope, expr);
    case EXPR_LIST: return evaluate_items(ev, scope, expr, VALUE_LIST);
    case EXPR_TUPLE: return evaluate_items(ev, scope, expr, VALUE_TUPLE);
    case EXPR_RECORD: return evaluate_items(ev, scope, expr, VALUE_RECORD);
    case EXPR_COMPREHENSION: return evaluate_comprehension(ev, scope, expr);
    case EXPR_IF: return evaluate_if(ev, scope, expr);
    case EXPR_BLOCK: return evaluate_block(ev, scope, expr);
    case EXPR_LAMBDA: return (Value){VALUE_FUNCTION, .function = {expr->lambda, scope}};
    case EXPR_RANGE:
    case EXPR_CHOICES: break;
    }
    FAIL(ev, expr->span, "this has no value of its own");
}

Value evaluate(Evaluator *ev, Scope *scope, const Expr *expr) {
    Builder *builder = ev->context.builder;
    Span outer = builder->span;
    evaluator_enter(ev, expr->span);
    Value value = evaluate_kind(ev, scope, expr);
    evaluator_extent(ev, &value, expr->span);
    evaluator_leave(ev);
    builder->span = outer;
    if (!expr->span.source->is_library)
        value.origin = expr->span;
    return value;
}
