/* Comprehensions and `for`. Over a list they are unrolled, so its items may be of any kind. Over a count, a
 * range or an array they become one map or loop of the IR. */
#include "lower/evaluator.h"

typedef struct Domain {
    Value start, end;
    Value rows; /* the list or array whose rows are visited, or VALUE_NONE for the numbers themselves */
} Domain;

static Domain evaluate_domain(Evaluator *ev, Scope *scope, const Generator *generator) {
    Domain domain = {.start = value_int(0)};
    const Expr *range = generator->range;
    if (!range) {
        Value array = evaluate(ev, scope, generator->indexed);
        for (int axis = 0; axis < generator->axis; axis++)
            array = value_row(ev, array, value_int(0), generator->indexed->span);
        domain.end = value_length(ev, array, generator->indexed->span);
    } else if (range->kind == EXPR_RANGE) {
        domain.start = evaluate(ev, scope, range->operation.left);
        domain.end = evaluate(ev, scope, range->operation.right);
    } else {
        domain.end = evaluate(ev, scope, range);
        if (domain.end.kind != VALUE_NUMBER &&
            !(domain.end.kind == VALUE_NODE && domain.end.node.node->type.rank == 0)) {
            domain.rows = domain.end;
            domain.end = value_length(ev, domain.rows, range->span);
        }
    }
    return domain;
}

static bool is_unrolled(const Domain *domain) {
    return domain->rows.kind == VALUE_LIST || domain->rows.kind == VALUE_TUPLE ||
           domain->rows.kind == VALUE_RECORD;
}

static Scope *bind_step(Evaluator *ev, Scope *scope, const Generator *generator, const Domain *domain,
                        Value position) {
    Value value = domain->rows.kind == VALUE_NONE
                      ? position
                      : value_row(ev, domain->rows, position, generator->binder->span);
    return scope_bind(ev->arena, scope, generator->binder, value);
}

static Value comprehend(Evaluator *ev, Scope *scope, const Expr *expr, int level) {
    if (level == expr->comprehension.generators.count)
        return evaluate(ev, scope, expr->comprehension.body);
    const Generator *generator = &expr->comprehension.generators.items[level];
    Span span = expr->span;
    Domain domain = evaluate_domain(ev, scope, generator);
    int count = value_to_int(ev, operate(ev, OPERATOR_SUBTRACT, domain.end, domain.start, span), 0,
                             "the length of an array", span);
    if (is_unrolled(&domain) || count == 0) {
        Values items = values_new(ev->arena, count);
        for (int i = 0; i < count; i++)
            items.items[i] =
                comprehend(ev, bind_step(ev, scope, generator, &domain, value_int(i)), expr, level + 1);
        return value_list(items);
    }

    Builder *builder = ev->context.builder;
    Region *body = ir_open_map(builder, count);
    Value position = operate(ev, OPERATOR_ADD, value_of_node(ev, body->parameters.items[0], CLASS_INT),
                             domain.start, span);
    Value element = comprehend(ev, bind_step(ev, scope, generator, &domain, position), expr, level + 1);
    Values leaves = {0};
    value_leaves(ev, element, &leaves);
    if (!leaves.count) {
        evaluator_error(ev, span, "an array holds numbers, not %s", value_describe(ev->arena, element))
            ->help = "for a list of other things, write `i in upto(count)`";
        evaluator_abandon(ev);
    }
    Nodes yields = nodes_new(ev->arena, NULL, leaves.count);
    for (int i = 0; i < leaves.count; i++) {
        yields.items[i] = value_to_node(ev, leaves.items[i], value_class(ev, leaves.items[i], span), span);
        checked_stack(ev, yields.items[i]->type, count, span);
    }
    ir_close(builder, yields);
    Nodes results = ir_map(builder, count, body);
    for (int i = 0; i < leaves.count; i++)
        leaves.items[i] = value_of_node(ev, results.items[i], value_class(ev, leaves.items[i], span));
    return value_with_leaves(ev, element, &(const Value *){leaves.items});
}

Value evaluate_comprehension(Evaluator *ev, Scope *scope, const Expr *expr) {
    return comprehend(ev, scope, expr, 0);
}

/* What a loop carries: whether its `until` holds, if it has one, and then the variables that it assigns. */
static Values carried_leaves(Evaluator *ev, Scope *scope, const Statement *loop) {
    Values leaves = {0};
    const Expr *until = loop->control.condition;
    if (until)
        VECTOR_PUSH(
            ev->arena, &leaves,
            value_of_node(ev, value_to_condition(ev, evaluate(ev, scope, until), until->span), CLASS_BOOL));
    value_leaves(ev, variables_read(ev, scope, loop->control.assigned), &leaves);
    return leaves;
}

static Scope *bind_carries(Evaluator *ev, Scope *scope, const Statement *loop, Node *const *nodes,
                           const Class *classes, int count) {
    Values leaves = values_new(ev->arena, count);
    for (int i = 0; i < count; i++)
        leaves.items[i] = value_of_node(ev, nodes[i], classes[i]);
    const Value *next = leaves.items + (loop->control.condition != NULL);
    return variables_write(ev, scope, loop->control.assigned,
                           value_with_leaves(ev, variables_read(ev, scope, loop->control.assigned), &next));
}

static void check_forms_kept(Evaluator *ev, const Scope *before, const Scope *after, const Statement *loop) {
    for (int i = 0; i < loop->control.assigned.count; i++) {
        const Binder *variable = loop->control.assigned.items[i];
        Value old = scope_find(before, variable), new = scope_find(after, variable);
        if (!value_same_form(ev, old, new, loop->span))
            FAIL(ev, loop->span, "`%s` must keep its shape in this loop, but changes from %s to %s",
                 variable->name, value_describe(ev->arena, old), value_describe(ev->arena, new));
    }
}

static Nodes nodes_of(Evaluator *ev, Values leaves, const Class *classes, Span span) {
    Nodes nodes = nodes_new(ev->arena, NULL, leaves.count);
    for (int i = 0; i < leaves.count; i++)
        nodes.items[i] = value_to_node(ev, leaves.items[i], classes[i], span);
    return nodes;
}

/* Raises each class to that of its leaf, and tells whether any changed. */
static bool widen_classes(Evaluator *ev, Class *classes, Values leaves, Span span) {
    bool has_changed = false;
    for (int i = 0; i < leaves.count; i++) {
        Class class = value_class(ev, leaves.items[i], span);
        has_changed |= class > classes[i];
        classes[i] = MAX(classes[i], class);
    }
    return has_changed;
}

static Scope *execute_unrolled(Evaluator *ev, Scope *scope, const Statement *loop, const Domain *domain) {
    if (loop->control.condition)
        FAIL(ev, loop->span, "`until` needs a loop over a count or an array, not over a list");
    for (int i = 0; i < domain->rows.list.items.count; i++) {
        Scope *inner = execute(ev, bind_step(ev, scope, &loop->control.generator, domain, value_int(i)),
                               loop->control.body);
        scope = variables_write(ev, scope, loop->control.assigned,
                                variables_read(ev, inner, loop->control.assigned));
    }
    return scope;
}

/* A variable that starts as `0` may turn out to hold reals, so the body is tried until the classes settle. */
Scope *execute_for(Evaluator *ev, Scope *scope, const Statement *statement) {
    Builder *builder = ev->context.builder;
    Span span = statement->span, place = builder->span;
    Domain domain = evaluate_domain(ev, scope, &statement->control.generator);
    if (is_unrolled(&domain))
        return execute_unrolled(ev, scope, statement, &domain);
    Node *start = value_to_position(ev, domain.start, span), *end = value_to_position(ev, domain.end, span);
    if (start->low >= end->high)
        return scope;
    Values before = carried_leaves(ev, scope, statement);
    Class *classes = ARENA_ARRAY(ev->arena, Class, before.count);
    widen_classes(ev, classes, before, span);
    for (;;) {
        Nodes initial = nodes_of(ev, before, classes, span);
        Region *body = ir_open_loop(builder, start, end, initial);
        Scope *inner = bind_carries(ev, scope, statement, body->parameters.items + 1, classes, before.count);
        inner = bind_step(ev, inner, &statement->control.generator, &domain,
                          value_of_node(ev, body->parameters.items[0], CLASS_INT));
        inner = execute(ev, inner, statement->control.body);
        check_forms_kept(ev, scope, inner, statement);
        Values after = carried_leaves(ev, inner, statement);
        bool must_retry = widen_classes(ev, classes, after, span);
        ir_close(builder, must_retry ? (Nodes){0} : nodes_of(ev, after, classes, span));
        builder->span = place;
        if (!must_retry)
            return bind_carries(
                ev, scope, statement,
                ir_loop(builder, start, end, initial, statement->control.condition != NULL, body).items,
                classes, before.count);
    }
}
