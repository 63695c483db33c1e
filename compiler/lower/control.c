/* Blocks, conditions and `require`. A condition that is known chooses at compile time, and the other branch
 * is never looked at. */
#include "lower/evaluator.h"

#include <string.h>

Value variables_read(Evaluator *ev, const Scope *scope, Binders variables) {
    Value tuple = {VALUE_TUPLE, .list = {.items = values_new(ev->arena, variables.count)}};
    for (int i = 0; i < variables.count; i++)
        tuple.list.items.items[i] = scope_find(scope, variables.items[i]);
    return tuple;
}

Scope *variables_write(Evaluator *ev, Scope *scope, Binders variables, Value tuple) {
    for (int i = 0; i < variables.count; i++)
        scope = scope_bind(ev->arena, scope, variables.items[i], tuple.list.items.items[i]);
    return scope;
}

Value evaluate_switch(Evaluator *ev, Node *selector, int count, Value (*branch)(Evaluator *, int, void *),
                      void *argument, Span span) {
    if (selector->op == OP_CONSTANT)
        return branch(ev, (int)MAX(0, MIN(selector->low, count - 1)), argument);
    Builder *builder = ev->context.builder;
    Regions regions = {0};
    Values *leaves = ARENA_ARRAY(ev->arena, Values, count);
    Value first = {0};
    for (int i = 0; i < count; i++) {
        VECTOR_PUSH(ev->arena, &regions, ir_open_branch(builder));
        Value value = branch(ev, i, argument);
        first = i ? first : value;
        if (!value_same_form(ev, first, value, span))
            FAIL(ev, span, "the branches must give the same shape, but one gives %s and another %s",
                 value_describe(ev->arena, value), value_describe(ev->arena, first));
        value_leaves(ev, value, &leaves[i]);
        ir_close(builder, (Nodes){0});
    }

    Class *classes = ARENA_ARRAY(ev->arena, Class, leaves[0].count);
    for (int i = 0; i < count * leaves[0].count; i++) {
        Class class = value_class(ev, leaves[i % count].items[i / count], span);
        classes[i / count] = MAX(classes[i / count], class);
    }
    /* Only now is the common precision known, so each branch is opened again to convert to it. */
    for (int i = 0; i < count; i++) {
        Nodes yields = nodes_new(ev->arena, NULL, leaves[i].count);
        ir_reopen(builder, regions.items[i]);
        for (int leaf = 0; leaf < yields.count; leaf++)
            yields.items[leaf] = value_to_node(ev, leaves[i].items[leaf], classes[leaf], span);
        ir_close(builder, yields);
    }
    Nodes results = ir_switch(builder, selector, regions);
    for (int leaf = 0; leaf < results.count; leaf++)
        leaves[0].items[leaf] = value_of_node(ev, results.items[leaf], classes[leaf]);
    return value_with_leaves(ev, first, &(const Value *){leaves[0].items});
}

typedef struct Conditional {
    Scope *scope;
    const Expr *expr;
    const Statement *statement;
} Conditional;

static Value conditional_branch(Evaluator *ev, int is_true, void *argument) {
    const Conditional *conditional = argument;
    if (conditional->expr)
        return evaluate(ev, conditional->scope,
                        is_true ? conditional->expr->branch.then : conditional->expr->branch.otherwise);
    const Statement *statement = conditional->statement;
    Scope *scope =
        execute(ev, conditional->scope, is_true ? statement->control.body : statement->control.otherwise);
    return variables_read(ev, scope, statement->control.assigned);
}

static Value evaluate_conditional(Evaluator *ev, const Expr *condition, Conditional conditional, Span span) {
    Node *selector = value_to_condition(ev, evaluate(ev, conditional.scope, condition), condition->span);
    return evaluate_switch(ev, selector, 2, conditional_branch, &conditional, span);
}

Value evaluate_if(Evaluator *ev, Scope *scope, const Expr *expr) {
    return evaluate_conditional(ev, expr->branch.condition, (Conditional){.scope = scope, .expr = expr},
                                expr->span);
}

static int reason_add(Evaluator *ev, Status status, const char *message) {
    Reason reason = {status, message, ev->context.stage};
    int position = 0;
    for (const Reason *known = ev->reasons.items; position < ev->reasons.count; position++)
        if (known[position].status == status && known[position].stage == reason.stage &&
            strcmp(known[position].message, message) == 0)
            break;
    if (position == ev->reasons.count)
        VECTOR_PUSH(ev->arena, &ev->reasons, reason);
    return position * FAILURE_REASON_STEP - status;
}

Node *require_new(Evaluator *ev, Node *holds, Value failure, Node *earlier, Span span) {
    Value status = record_field(failure, "status");
    if (status.kind != VALUE_NUMBER || !(status.number.value <= -1 && status.number.value >= STATUS_MISMATCH))
        FAIL(ev, span,
             "expected `off_space(...)`, `no_convergence(...)`, `overflow(...)` or `fault(...)`, found %s",
             value_describe(ev->arena, failure));
    Attributes code = {
        .number = reason_add(ev, (Status)status.number.value,
                             value_to_text(ev, record_field(failure, "message"), "the message", span))};
    return ir_build(ev->context.builder, OP_REQUIRE, holds->type, NODES(holds, earlier), code);
}

static Scope *execute_require(Evaluator *ev, Scope *scope, const Statement *statement) {
    const Expr *condition = statement->require.condition;
    Node *holds = value_to_condition(ev, evaluate(ev, scope, condition), condition->span);
    if (holds->op == OP_CONSTANT && holds->attributes.constant != 0)
        return scope;
    Span span = statement->require.failure->span;
    Value failure = evaluate(ev, scope, statement->require.failure);
    Node *check = require_new(
        ev, holds, failure, value_to_condition(ev, scope_find(scope, statement->require.checks), span), span);
    return scope_bind(ev->arena, scope, statement->require.checks, value_of_node(ev, check, CLASS_BOOL));
}

static Scope *execute_let(Evaluator *ev, Scope *scope, const Statement *statement) {
    Binders binders = statement->let.binders;
    Value value = evaluate(ev, scope, statement->let.value);
    if (binders.count == 1)
        return scope_bind(ev->arena, scope, binders.items[0], value);
    if (!value_equal(value_length(ev, value, statement->span), value_int(binders.count)))
        FAIL(ev, statement->span, "cannot take %d parts from %s", binders.count,
             value_describe(ev->arena, value));
    for (int i = 0; i < binders.count; i++)
        scope = scope_bind(ev->arena, scope, binders.items[i],
                           value_row(ev, value, value_int(i), statement->span));
    return scope;
}

Scope *execute(Evaluator *ev, Scope *scope, Statements statements) {
    for (int i = 0; i < statements.count; i++) {
        const Statement *statement = statements.items[i];
        evaluator_enter(ev, statement->span);
        switch (statement->kind) {
        case STATEMENT_LET: scope = execute_let(ev, scope, statement); break;
        case STATEMENT_ASSIGN: scope = execute_assignment(ev, scope, statement); break;
        case STATEMENT_FOR: scope = execute_for(ev, scope, statement); break;
        case STATEMENT_REQUIRE: scope = execute_require(ev, scope, statement); break;
        case STATEMENT_IF: {
            Conditional conditional = {.scope = scope, .statement = statement};
            scope = variables_write(
                ev, scope, statement->control.assigned,
                evaluate_conditional(ev, statement->control.condition, conditional, statement->span));
            break;
        }
        }
        evaluator_leave(ev);
    }
    return scope;
}

static Value value_after(Evaluator *ev, Value value, Node *requirement, Span span) {
    if (requirement->op == OP_CONSTANT)
        return value;
    Builder *builder = ev->context.builder;
    if (value.kind == VALUE_PICK) {
        value.node.node = ir_after(builder, value.node.node, requirement);
        return value;
    }
    Values leaves = {0};
    value_leaves(ev, value, &leaves);
    if (!leaves.count)
        FAIL(ev, span, "a block that checks something at run time must give numbers, not %s",
             value_describe(ev->arena, value));
    /* Sizes and other known parts stay known, so long as some other part carries the check. */
    bool is_all_known = value_is_known(value_list(leaves));
    for (int i = 0; i < leaves.count; i++) {
        Class class = value_class(ev, leaves.items[i], span);
        if (is_all_known || !value_is_known(leaves.items[i]))
            leaves.items[i] = value_of_node(
                ev, ir_after(builder, value_to_node(ev, leaves.items[i], class, span), requirement), class);
    }
    return value_with_leaves(ev, value, &(const Value *){leaves.items});
}

Value evaluate_block(Evaluator *ev, Scope *scope, const Expr *expr) {
    const Binder *checks = expr->block.checks;
    scope = execute(ev, checks ? scope_bind(ev->arena, scope, checks, value_bool(true)) : scope,
                    expr->block.statements);
    Value result = evaluate(ev, scope, expr->block.result);
    return checks ? value_after(ev, result, value_to_condition(ev, scope_find(scope, checks), expr->span),
                                expr->span)
                  : result;
}
