#include "ir/ir.h"

typedef struct Verifier {
    Arena *arena;
    const IrFunction *function;
    const Region **scopes; /* by id: the innermost region that may use the value, if any */
} Verifier;

static bool is_scalar_of(const Node *node, Scalar scalar) {
    return type_equal(node->type, type_scalar(scalar));
}

static bool elementwise_fits(const Node *node) {
    Scalar operand = node->operands.items[node->operands.count - 1]->type.scalar;
    for (int i = 0; i < node->operands.count; i++) {
        Scalar wanted = node->op == OP_SELECT && i == 0 ? SCALAR_BOOL : operand;
        if (!type_equal(node->operands.items[i]->type, type_with_scalar(node->type, wanted)))
            return false;
    }
    switch (node->op) {
    case OP_CAST: return node->type.scalar != SCALAR_BOOL;
    case OP_SELECT: return node->type.scalar == operand;
    case OP_EQUAL: return node->type.scalar == SCALAR_BOOL;
    case OP_NOT:
    case OP_AND:
    case OP_OR: return operand == SCALAR_BOOL && node->type.scalar == operand;
    case OP_SQRT:
    case OP_FLOOR:
    case OP_ROUND:
    case OP_POW2:
    case OP_EXPONENT:
    case OP_DIVIDE: return scalar_is_real(operand) && node->type.scalar == operand;
    default:
        return operand != SCALAR_BOOL &&
               node->type.scalar == (node_has(node, OPF_COMPARES) ? SCALAR_BOOL : operand);
    }
}

/* Whether `part` is a row or a run of rows of the array, provably inside it. */
static bool part_fits(const Node *array, const Node *position, Type part) {
    if (array->type.rank == 0 || !is_scalar_of(position, SCALAR_INT))
        return false;
    bool is_run = part.rank == array->type.rank;
    return type_equal(is_run ? type_row(part) : part, type_row(array->type)) &&
           (array->type.sizes[0] == SIZE_RAGGED ||
            (position->low >= 0 && position->high + (is_run ? part.sizes[0] : 1) <= array->type.sizes[0]));
}

static bool join_fits(const Node *node) {
    int rows = 0;
    for (int i = 0; i < node->operands.count; i++) {
        Type part = node->operands.items[i]->type;
        if (node->op == OP_STACK)
            part = type_stacked(part, 1);
        if (part.rank == 0 || !type_equal(type_row(part), type_row(node->type)))
            return false;
        rows += part.sizes[0];
    }
    return rows == node->type.sizes[0];
}

static bool contract_fits(Type left, Type right, Type result) {
    return left.rank == 2 && scalar_is_real(left.scalar) &&
           type_equal(right, type_matrix(left.scalar, left.sizes[1], right.sizes[1])) &&
           type_equal(result, type_matrix(left.scalar, left.sizes[0], right.sizes[1]));
}

/* Whether `nodes`, from position `first` on, have the types of `model`. */
static bool types_match(Nodes nodes, int first, Nodes model) {
    for (int i = 0; i < model.count && nodes.count - first == model.count; i++)
        if (!type_equal(nodes.items[first + i]->type, model.items[i]->type))
            return false;
    return nodes.count - first == model.count;
}

static bool compound_fits(const Node *node) {
    Node *const *x = node->operands.items;
    if (node->op == OP_EXTERN)
        return x[0]->type.scalar == SCALAR_F64 && node->results.items[0]->type.scalar == SCALAR_F64;
    if (node->op == OP_CALL) {
        const Region *callee = node->attributes.callee->body;
        return types_match(node->operands, 0, callee->parameters) &&
               types_match(node->results, 0, callee->yields);
    }
    const Region *body = node->regions.items[0];
    if (node->op == OP_MAP) {
        if (body->yields.count != node->results.count)
            return false;
        for (int i = 0; i < body->yields.count; i++)
            if (!type_equal(node->results.items[i]->type,
                            type_stacked(body->yields.items[i]->type, node->attributes.number)))
                return false;
        return node->attributes.number > 0;
    }
    for (int r = 0; r < node->regions.count; r++)
        if (!types_match(node->regions.items[r]->yields, 0, node->results))
            return false;
    if (node->op == OP_SWITCH)
        return x[0]->type.rank == 0 && !scalar_is_real(x[0]->type.scalar) && x[0]->low >= 0 &&
               x[0]->high < node->regions.count;
    return node->operands.count >= LOOP_FIRST_CARRY && is_scalar_of(x[LOOP_START], SCALAR_INT) &&
           is_scalar_of(x[LOOP_END], SCALAR_INT) &&
           types_match(node->operands, LOOP_FIRST_CARRY, node->results) &&
           types_match(body->parameters, 1, node->results) &&
           (!node->attributes.number || is_scalar_of(node->results.items[0], SCALAR_BOOL));
}

static bool types_fit(const Verifier *verifier, const Node *node) {
    Node *const *x = node->operands.items;
    Type type = node->type;
    if (node_has(node, OPF_ELEMENTWISE))
        return elementwise_fits(node);
    if (node_has(node, OPF_COMPOUND))
        return compound_fits(node);
    if (node_has(node, OPF_REDUCES))
        return is_scalar_of(node, x[0]->type.scalar) && type.scalar != SCALAR_BOOL;
    if (node_has(node, OPF_VIEW) && type.scalar != x[0]->type.scalar)
        return false;
    if (node_has(node, OPF_WRITES)) {
        if (node->attributes.number >= verifier->function->totals.count)
            return false;
        Type total = verifier->function->totals.items[node->attributes.number];
        return node->op == OP_ACCUMULATE ? type_equal(x[0]->type, total)
                                         : contract_fits(x[0]->type, x[1]->type, total);
    }
    switch (node->op) {
    case OP_BROADCAST: return type_is_suffix(x[0]->type, type);
    case OP_RESHAPE: return type_elements(x[0]->type) == type_elements(type);
    case OP_TRANSPOSE:
        return type.rank >= 2 && type.rank == x[0]->type.rank && type.sizes[0] == x[0]->type.sizes[1] &&
               type.sizes[1] == x[0]->type.sizes[0] &&
               type_equal(type_row(type_row(type)), type_row(type_row(x[0]->type)));
    case OP_INDEX: return part_fits(x[0], x[1], type);
    case OP_UPDATE: return type_equal(x[0]->type, type) && part_fits(x[0], x[1], x[2]->type);
    case OP_STACK:
    case OP_CONCATENATE: return join_fits(node);
    case OP_CONTRACT: return contract_fits(x[0]->type, x[1]->type, type);
    case OP_REQUIRE: return is_scalar_of(x[0], SCALAR_BOOL) && node->attributes.number != 0;
    case OP_RESULT: return x[0]->results.items[node->attributes.number] == node;
    default: return !node_has(node, OPF_VIEW) || type_equal(x[0]->type, type);
    }
}

static void set_scope(Verifier *verifier, Nodes nodes, const Region *scope) {
    for (int i = 0; i < nodes.count; i++)
        verifier->scopes[nodes.items[i]->id] = scope;
}

static const char *verify_region(Verifier *verifier, const Region *region);

static const char *verify_node(Verifier *verifier, const Region *region, const Node *node) {
    const OpInfo *info = &op_infos[node->op];
    for (int i = 0; i < node_input_count(node); i++)
        if (verifier->scopes[node_input(node, i)->id] != region)
            return arena_format(verifier->arena, "`%s` uses a value that is not in scope", info->spelling);
    if (info->operand_count >= 0 && info->operand_count != node->operands.count)
        return arena_format(verifier->arena, "`%s` has %d operands", info->spelling, node->operands.count);
    if (!types_fit(verifier, node))
        return arena_format(verifier->arena, "the operands of `%s` do not give %s", info->spelling,
                            type_format(verifier->arena, node->type, NULL));
    const char *fault = NULL;
    for (int r = 0; r < node->regions.count && !fault; r++) {
        set_scope(verifier, node->captures, node->regions.items[r]);
        fault = verify_region(verifier, node->regions.items[r]);
    }
    set_scope(verifier, node->captures, region);
    return fault;
}

static const char *verify_region(Verifier *verifier, const Region *region) {
    set_scope(verifier, region->parameters, region);
    for (int i = 0; i < region->nodes.count; i++) {
        const char *fault = verify_node(verifier, region, region->nodes.items[i]);
        if (fault)
            return fault;
        verifier->scopes[region->nodes.items[i]->id] = region;
    }
    for (int i = 0; i < region->yields.count; i++)
        if (verifier->scopes[region->yields.items[i]->id] != region)
            return "a region yields a value that is not in scope";
    return NULL;
}

const char *ir_verify(Arena *arena, const IrFunction *function) {
    Verifier verifier = {arena, function, ARENA_ARRAY(arena, const Region *, function->node_count)};
    return verify_region(&verifier, function->body);
}
