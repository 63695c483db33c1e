/* Fused loops over the elements of arrays, ending in a store or a reduction. */
#include "codegen/emitter.h"

#include <math.h>

enum { CHAINS = 4, FEW_OPERATIONS = 4 };

/* What the operations that share one loop read from memory. */
typedef struct Inputs {
    int lanes, operations;
    bool is_flat;
    const Node *reusable; /* one whose memory could take the result */
} Inputs;

static bool is_computed_in(const Emitter *e, const Node *node, const Node *root) {
    return node->region == root->region && e->usages[node->id].root == root;
}

static void survey(Emitter *e, const Node *root, const Node *node, Inputs *inputs) {
    if (e->usages[node->id].element_stamp == e->element_stamp)
        return;
    e->usages[node->id].element_stamp = e->element_stamp;
    if (is_computed_in(e, node, root)) {
        inputs->operations++;
        for (int i = 0; i < node->operands.count; i++)
            survey(e, root, node->operands.items[i], inputs);
        return;
    }
    Array array = e->values[node->id];
    inputs->lanes = MAX(inputs->lanes, array.lanes);
    inputs->is_flat &= array_is_contiguous(array);
    if (node->type.scalar == root->type.scalar && usage_can_take(e, root, node, e->lanes))
        inputs->reusable = node;
}

static Inputs survey_inputs(Emitter *e, const Node *root) {
    Inputs inputs = {.lanes = 1, .is_flat = true};
    e->element_stamp++;
    survey(e, root, root, &inputs);
    return inputs;
}

static LLVMValueRef element(Emitter *e, const Node *root, const Node *node, Position at);

/* Fusing here, and not by LLVM's choice, rounds every lane and every row alike. */
static LLVMValueRef fused_multiply_add(Emitter *e, const Node *root, const Node *sum, Position at) {
    for (int side = 0; side < 2; side++) {
        const Node *product = sum->operands.items[side];
        /* A scalar's factors are still at hand, unless it has come through a column. */
        bool has_factors =
            product->type.rank > 0 ? is_computed_in(e, product, root) : !e->columns[product->id];
        if (product->op != OP_MULTIPLY || product->region != sum->region ||
            e->usages[product->id].uses != 1 || !has_factors)
            continue;
        LLVMValueRef x = element(e, root, product->operands.items[0], at);
        LLVMValueRef y = element(e, root, product->operands.items[1], at);
        LLVMValueRef addend = element(e, root, sum->operands.items[1 - side], at);
        if (sum->op == OP_SUBTRACT && side == 0)
            addend = value_unary(e, OP_NEGATE, sum->type.scalar, addend);
        else if (sum->op == OP_SUBTRACT)
            x = value_unary(e, OP_NEGATE, sum->type.scalar, x);
        return value_multiply_add(e, x, y, addend);
    }
    return NULL;
}

static LLVMValueRef compute(Emitter *e, const Node *root, const Node *node, Position at) {
    Scalar scalar = node->operands.items[0]->type.scalar;
    if ((node->op == OP_ADD || node->op == OP_SUBTRACT) && scalar_is_real(scalar)) {
        LLVMValueRef fused = fused_multiply_add(e, root, node, at);
        if (fused)
            return fused;
    }
    LLVMValueRef x[3] = {0};
    for (int i = 0; i < node->operands.count; i++)
        x[i] = element(e, root, node->operands.items[i], at);
    if (node->op == OP_CAST)
        return value_cast(e, x[0], scalar, node->type.scalar);
    if (node->op == OP_SELECT)
        return value_select(e, x[0], x[1], x[2]);
    return node->operands.count == 1 ? value_unary(e, node->op, scalar, x[0])
                                     : value_binary(e, node->op, scalar, x[0], x[1]);
}

static LLVMValueRef element(Emitter *e, const Node *root, const Node *node, Position at) {
    Usage *usage = &e->usages[node->id];
    if (usage->element_stamp != e->element_stamp) {
        double constant = 0;
        usage->element = is_computed_in(e, node, root)       ? compute(e, root, node, at)
                         : node_is_constant(node, &constant) ? value_constant(e, node->type.scalar, constant)
                                                             : array_load(e, e->values[node->id], at);
        usage->element_stamp = e->element_stamp;
    }
    return usage->element;
}

static LLVMValueRef next_element(Emitter *e, const Node *root, const Node *node, Position at) {
    e->element_stamp++;
    return element(e, root, node, at);
}

static const Node *only_user(const Emitter *e, const Node *node) {
    const Usage *usage = &e->usages[node->id];
    return usage->uses == 1 && usage->last_use < node->region->nodes.count
               ? node->region->nodes.items[usage->last_use]
               : NULL;
}

/* Whether the rest of what `node` reads is there before the product is, and the same in every lane. */
static bool can_finish(const Emitter *e, const Node *root, const Node *node, const Node *row,
                       int *operations) {
    double constant = 0;
    if (node == row || node_is_constant(node, &constant))
        return true;
    if (!is_computed_in(e, node, root))
        return node->op == OP_PARAMETER && !e->columns[node->id] && e->values[node->id].lanes == 1;
    bool can = ++*operations <= FEW_OPERATIONS;
    for (int i = 0; i < node->operands.count && can; i++)
        can = can_finish(e, root, node->operands.items[i], row, operations);
    return can;
}

const Node *finish_claim(Emitter *e, const Node *product) {
    const Node *row = product->type.sizes[0] == 1 ? only_user(e, product) : NULL;
    const Node *root = row && row->op == OP_RESHAPE && row->type.rank == 1 ? only_user(e, row) : NULL;
    if (!root || !node_has(root, OPF_ELEMENTWISE) || !type_equal(root->type, row->type) ||
        !can_finish(e, root, root, row, &(int){0}))
        return NULL;
    e->usages[root->id].finished_in = row;
    return root;
}

LLVMValueRef finish_element(Emitter *e, const Node *root, Position at, LLVMValueRef sum) {
    Usage *row = &e->usages[e->usages[root->id].finished_in->id];
    row->element = sum;
    row->element_stamp = ++e->element_stamp;
    return element(e, root, root, (Position){{at.index[1]}, at.run, false});
}

void emit_elementwise(Emitter *e, Node *node) {
    if (e->usages[node->id].finished_in) {
        e->values[node->id] = array_hold(e->values[e->usages[node->id].finished_in->id]);
        return;
    }
    if (node->type.rank == 0) {
        e->values[node->id] = array_of_value(node->type, next_element(e, node, node, (Position){.run = 1}));
        return;
    }
    Inputs inputs = survey_inputs(e, node);
    bool reuses = inputs.reusable && type_elements(node->type) > SMALL_ARRAY;
    Array result =
        reuses ? array_hold(e->values[inputs.reusable->id]) : array_new(e, node->type, inputs.lanes);
    for (Cursor cursor = cursor_over(e, node->type, inputs.lanes, inputs.is_flat); cursor_next(&cursor);)
        array_store(e, result, cursor.at, next_element(e, node, node, cursor.at));
    e->values[node->id] = result;
}

static Op combiner_of(const Node *reduction) {
    return reduction->op == OP_SUM ? OP_ADD : reduction->op == OP_LEAST ? OP_MIN : OP_MAX;
}

static Array partial_new(Emitter *e, const Node *reduction, int room, int width) {
    Scalar scalar = reduction->type.scalar;
    double highest = scalar == SCALAR_INT ? INT32_MAX : (double)INFINITY,
           lowest = scalar == SCALAR_INT ? INT32_MIN : -(double)INFINITY;
    Array partial = array_new(e, reduction->type, room);
    partial.lanes = width;
    array_set(e, partial,
              value_constant(e, scalar,
                             reduction->op == OP_SUM     ? -0.0
                             : reduction->op == OP_LEAST ? highest
                                                         : lowest));
    return partial;
}

static void partial_add(Emitter *e, const Node *reduction, Array partial, Position at) {
    const Node *operand = reduction->operands.items[0];
    Scalar scalar = reduction->type.scalar;
    bool is_dot = reduction->op == OP_SUM && scalar_is_real(scalar) && operand->op == OP_MULTIPLY &&
                  is_computed_in(e, operand, reduction);
    LLVMValueRef so_far = array_get(e, partial),
                 value = next_element(e, reduction, is_dot ? operand->operands.items[0] : operand, at);
    array_set(
        e, partial,
        is_dot ? value_multiply_add(e, value, element(e, reduction, operand->operands.items[1], at), so_far)
               : value_binary(e, combiner_of(reduction), scalar, so_far, value));
}

/* Full runs and the shorter last run each have a vector of partial results. */
static LLVMValueRef reduce_in_runs(Emitter *e, const Node *node, Inputs inputs) {
    Scalar scalar = node->type.scalar;
    Op op = combiner_of(node);
    Cursor cursor = cursor_over(e, node->operands.items[0]->type, inputs.lanes, inputs.is_flat);
    int last_run = cursor.shape.sizes[cursor.shape.rank - 1] % cursor.full_run,
        width = inputs.lanes * cursor.full_run;
    Array partials[] = {partial_new(e, node, width, width),
                        partial_new(e, node, cursor.full_run, MAX(last_run, 1))};
    while (cursor_next(&cursor))
        partial_add(e, node, partials[cursor.at.run != cursor.full_run], cursor.at);
    LLVMValueRef result = array_get(e, partials[0]);
    if (cursor.full_run > 1)
        result = value_reduce(e, op, scalar, result);
    if (last_run)
        result = value_binary(e, op, scalar, result, value_reduce(e, op, scalar, array_get(e, partials[1])));
    return result;
}

/* Alternate elements have partial results of their own, so that no step waits for the last. */
static LLVMValueRef reduce_in_chains(Emitter *e, const Node *node, int lanes) {
    int64_t count = type_elements(node->operands.items[0]->type);
    Array partials[CHAINS];
    for (int chain = 0; chain < CHAINS; chain++)
        partials[chain] = partial_new(e, node, lanes, lanes);
    for (Loop loop = loop_over(e, count / CHAINS, false); loop_next(&loop);)
        for (int chain = 0; chain < CHAINS; chain++)
            partial_add(e, node, partials[chain],
                        (Position){{index_affine(e, loop.index, CHAINS, value_offset(e, chain))}, 1, true});
    for (int64_t at = count - count % CHAINS; at < count; at++)
        partial_add(e, node, partials[at % CHAINS], (Position){{value_offset(e, at)}, 1, true});
    LLVMValueRef result = array_get(e, partials[0]);
    for (int chain = 1; chain < CHAINS; chain++)
        result = value_binary(e, combiner_of(node), node->type.scalar, result, array_get(e, partials[chain]));
    return result;
}

void emit_reduction(Emitter *e, Node *node) {
    Inputs inputs = survey_inputs(e, node);
    bool would_wait = inputs.lanes > 1 && inputs.is_flat && inputs.operations <= FEW_OPERATIONS &&
                      inputs.lanes * scalar_bytes(node->type.scalar) <= 2 * e->machine->vector_bytes &&
                      type_elements(node->operands.items[0]->type) >= (int64_t)CHAINS * CHAINS;
    e->values[node->id] = array_of_value(node->type, would_wait ? reduce_in_chains(e, node, inputs.lanes)
                                                                : reduce_in_runs(e, node, inputs));
}
