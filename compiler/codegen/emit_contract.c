/* Matrix products. One register-blocked kernel serves a batch, a single row, and the sum over rows of a
 * weight's gradient. */
#include "codegen/emitter.h"

enum { MAX_ACCUMULATORS = 24, PIPELINE_DEPTH = 8 };

/* `repeats` blocks of `size` rows or columns, from `start` on. */
typedef struct Segment {
    int start, size, repeats;
} Segment;

typedef struct Segments {
    Segment items[3];
    int count;
} Segments;

typedef struct Product {
    Array result, left, right;
    bool accumulates, is_unrolled;
    int run; /* columns in one accumulator */
    /* If the count is not NULL, only the terms in this list are summed. */
    Array terms;
    LLVMValueRef term_count;
    const Node *finish; /* or NULL; see finish_claim */
} Product;

/* Cuts `total` into blocks of at most `most` runs, as evenly as can be, since a thin block cannot hide
 * the latency of its additions. */
static Segments cut(int total, int run, int most) {
    int runs = (total + run - 1) / run, blocks = (runs + most - 1) / most, small = runs / blocks,
        partial = total % run > 0;
    Segment parts[] = {{0, (small + 1) * run, runs % blocks},
                       {0, small * run, blocks - runs % blocks - partial},
                       {0, small * run - (run - total % run), partial}};
    Segments segments = {0};
    for (int i = 0, start = 0; i < COUNT_OF(parts); start += parts[i].size * parts[i].repeats, i++)
        if (parts[i].repeats)
            segments.items[segments.count++] = (Segment){start, parts[i].size, parts[i].repeats};
    return segments;
}

typedef struct Block {
    LLVMValueRef top, left;
    int rows, columns, runs;
    Array sums[MAX_ACCUMULATORS]; /* for each interleaved chain, row and run */
} Block;

static Position block_position(const Emitter *e, const Product *product, const Block *block, LLVMValueRef row,
                               int run) {
    int column = run * product->run;
    return (Position){{row, index_affine(e, block->left, 1, value_offset(e, column))},
                      MIN(product->run, block->columns - column),
                      false};
}

static LLVMValueRef block_row(const Emitter *e, const Block *block, int row) {
    return index_affine(e, block->top, 1, value_offset(e, row));
}

/* Adds the term `k` to one chain of sums. The shorter side is loaded first and kept in registers. */
static void block_step(const Emitter *e, const Product *product, const Block *block, int chain,
                       LLVMValueRef k) {
    LLVMValueRef lefts[MAX_ACCUMULATORS] = {0}, rights[MAX_ACCUMULATORS] = {0};
    for (int n = 0; n < block->rows * block->runs; n++) {
        bool by_rows = block->rows >= block->runs;
        int i = by_rows ? n / block->runs : n % block->rows, j = by_rows ? n % block->runs : n / block->rows;
        if (!lefts[i])
            lefts[i] = array_load(e, product->left, (Position){{block_row(e, block, i), k}, 1, false});
        if (!rights[j])
            rights[j] = array_load(e, product->right, block_position(e, product, block, k, j));
        Array sum = block->sums[(chain * block->rows + i) * block->runs + j];
        array_set(e, sum, value_multiply_add(e, lefts[i], rights[j], array_get(e, sum)));
    }
}

static int registers_for(const Emitter *e, const Product *product) {
    return MAX(1,
               product->result.lanes * scalar_bytes(product->result.type.scalar) / e->machine->vector_bytes);
}

static LLVMValueRef as_offset(const Emitter *e, LLVMValueRef integer) {
    return LLVMBuildZExt(e->builder, integer, LLVMTypeOf(value_offset(e, 0)), "");
}

/* Lists where a single row is not zero, without a branch. If it is zero throughout, the list has one of
 * those. */
static void list_terms(Emitter *e, Product *product) {
    int depth = product->left.type.sizes[1];
    Scalar scalar = product->left.type.scalar;
    Array count = array_new(e, type_scalar(SCALAR_INT), 1);
    array_set(e, count, value_constant(e, SCALAR_INT, 0));
    product->terms = array_new_in_work(e, type_vector(SCALAR_INT, depth), 1);
    for (Loop k = loop_over(e, depth, false); loop_next(&k);) {
        LLVMValueRef listed = array_get(e, count),
                     factor =
                         array_load(e, product->left, (Position){{value_offset(e, 0), k.index}, 1, false});
        array_store(e, product->terms, (Position){{as_offset(e, listed)}, 1, false},
                    LLVMBuildTrunc(e->builder, k.index, LLVMTypeOf(listed), ""));
        LLVMValueRef counts = value_unary(
            e, OP_NOT, SCALAR_BOOL, value_binary(e, OP_EQUAL, scalar, factor, value_constant(e, scalar, 0)));
        array_set(
            e, count,
            value_binary(e, OP_ADD, SCALAR_INT, listed, value_cast(e, counts, SCALAR_BOOL, SCALAR_INT)));
    }
    product->term_count = as_offset(
        e, value_binary(e, OP_MAX, SCALAR_INT, array_get(e, count), value_constant(e, SCALAR_INT, 1)));
}

static void store_sum(Emitter *e, const Product *product, Position at, LLVMValueRef sum) {
    array_store(e, product->result, at, product->finish ? finish_element(e, product->finish, at, sum) : sum);
}

static void emit_block(Emitter *e, const Product *product, Block *block) {
    Scalar scalar = product->result.type.scalar;
    block->runs = (block->columns + product->run - 1) / product->run;
    int depth = product->left.type.sizes[1], size = block->rows * block->runs;
    /* A small block sums alternate terms separately, to keep the multipliers busy. */
    int chains =
        product->is_unrolled || product->term_count
            ? 1
            : MAX(1, MIN(PIPELINE_DEPTH / (size * registers_for(e, product)), depth / PIPELINE_DEPTH));
    for (int n = 0; n < chains * size; n++) {
        Position at =
            block_position(e, product, block, block_row(e, block, n % size / block->runs), n % block->runs);
        block->sums[n] = array_new(e, type_scalar(scalar), MAX(product->result.lanes, product->run));
        block->sums[n].lanes = product->result.lanes * at.run;
        array_set(e, block->sums[n],
                  product->accumulates && n < size ? array_load(e, product->result, at)
                                                   : value_constant(e, scalar, -0.0));
    }
    Loop loop = product->term_count ? loop_over_value(e, product->term_count)
                                    : loop_over(e, depth / chains, product->is_unrolled);
    while (loop_next(&loop))
        for (int chain = 0; chain < chains; chain++)
            block_step(e, product, block, chain,
                       product->term_count
                           ? as_offset(e, array_load(e, product->terms, (Position){{loop.index}, 1, false}))
                           : index_affine(e, loop.index, chains, value_offset(e, chain)));
    for (int k = depth - depth % chains; k < depth; k++)
        block_step(e, product, block, k % chains, value_offset(e, k));
    for (int n = 0; n < size; n++) {
        LLVMValueRef sum = array_get(e, block->sums[n]);
        for (int chain = 1; chain < chains; chain++)
            sum = value_binary(e, OP_ADD, scalar, sum, array_get(e, block->sums[chain * size + n]));
        store_sum(e, product,
                  block_position(e, product, block, block_row(e, block, n / block->runs), n % block->runs),
                  sum);
    }
}

static void emit_blocks(Emitter *e, const Product *product, Segment down, Segment across) {
    for (Loop i = loop_over(e, down.repeats, product->is_unrolled); loop_next(&i);) {
        for (Loop j = loop_over(e, across.repeats, product->is_unrolled); loop_next(&j);) {
            Block block = {.top = index_affine(e, i.index, down.size, value_offset(e, down.start)),
                           .left = index_affine(e, j.index, across.size, value_offset(e, across.start)),
                           .rows = down.size,
                           .columns = across.size};
            emit_block(e, product, &block);
        }
    }
}

static bool is_small(Array array) {
    return type_elements(array.type) <= SMALL_ARRAY;
}

/* Adds a run of terms to the vector of partial sums of each column. */
static void dots_step(const Emitter *e, const Product *product, const Block *block, LLVMValueRef k, int run) {
    LLVMValueRef left = array_load(e, product->left, (Position){{value_offset(e, 0), k}, run, false});
    for (int j = 0; j < block->columns; j++) {
        Position at = {{index_affine(e, block->left, 1, value_offset(e, j)), k}, run, false};
        LLVMValueRef right = array_load(e, array_transposed(product->right), at);
        array_set(e, block->sums[j], value_multiply_add(e, left, right, array_get(e, block->sums[j])));
    }
}

/* For one row times a matrix that lies by columns: the runs go along the sum, and not across the result. */
static void emit_dots(Emitter *e, const Product *product, Segment across) {
    Scalar scalar = product->result.type.scalar;
    int depth = product->left.type.sizes[1], run = product->run;
    for (Loop blocks = loop_over(e, across.repeats, false); loop_next(&blocks);) {
        Block block = {.left = index_affine(e, blocks.index, across.size, value_offset(e, across.start)),
                       .columns = across.size};
        for (int j = 0; j < block.columns; j++)
            array_set(e, block.sums[j] = array_new(e, type_scalar(scalar), run),
                      value_constant(e, scalar, -0.0));
        for (Loop k = loop_over(e, depth / run, false); loop_next(&k);)
            dots_step(e, product, &block, index_affine(e, k.index, run, value_offset(e, 0)), run);
        for (int j = 0; j < block.columns; j++) {
            LLVMValueRef sum = value_reduce(e, OP_ADD, scalar, array_get(e, block.sums[j]));
            array_set(e, block.sums[j] = array_new(e, type_scalar(scalar), 1), sum);
        }
        for (int k = depth - depth % run; k < depth; k++)
            dots_step(e, product, &block, value_offset(e, k), 1);
        for (int j = 0; j < block.columns; j++) {
            Position at = {
                {value_offset(e, 0), index_affine(e, block.left, 1, value_offset(e, j))}, 1, false};
            store_sum(e, product, at, array_get(e, block.sums[j]));
        }
    }
}

static bool suits_dots(const Product *product) {
    Array left = product->left, right = product->right;
    return product->run > 1 && left.type.sizes[0] == 1 && left.type.sizes[1] >= 2 * product->run &&
           !product->accumulates && !product->term_count && !left.splat && left.strides[1] == 1 &&
           !right.splat && right.strides[0] == 1;
}

typedef enum ProductKind { PRODUCT_PLAIN, PRODUCT_ADDED, PRODUCT_OF_SPARSE_ROW } ProductKind;

static void emit_product(Emitter *e, Array result, Array left, Array right, ProductKind kind,
                         const Node *finish) {
    int rows = result.type.sizes[0], columns = result.type.sizes[1];
    if (columns == 1 && rows > 1) {
        emit_product(e, array_transposed(result), array_transposed(right), array_transposed(left), kind,
                     NULL);
        return;
    }
    Product product = {result,
                       left,
                       right,
                       kind == PRODUCT_ADDED,
                       is_small(result) && is_small(left) && is_small(right),
                       .run = 1,
                       .finish = finish};
    if (kind == PRODUCT_OF_SPARSE_ROW)
        list_terms(e, &product);
    if (result.lanes == 1 && e->schedule != SCHEDULE_SCALAR && !product.is_unrolled)
        product.run = e->machine->vector_bytes / scalar_bytes(result.type.scalar);
    if (suits_dots(&product)) {
        Segments across = cut(columns, 1, PIPELINE_DEPTH);
        for (int j = 0; j < across.count; j++)
            emit_dots(e, &product, across.items[j]);
        return;
    }
    /* Runs are read again for each block of rows, so it pays to make them adjacent. */
    bool repacks = product.run > 1 && rows > 1 && !right.splat && right.strides[1] != 1;
    product.right = repacks ? array_clone(e, right, 1) : array_hold(right);

    int accumulators = e->machine->registers * 3 / 4 / registers_for(e, &product);
    int most_runs = rows == 1 ? accumulators : MIN(2, (columns + product.run - 1) / product.run);
    Segments down = cut(rows, 1, MAX(1, accumulators / most_runs)),
             across = cut(columns, product.run, most_runs);
    for (int i = 0; i < down.count; i++)
        for (int j = 0; j < across.count; j++)
            emit_blocks(e, &product, down.items[i], across.items[j]);
    array_release(e, product.right);
    array_release(e, product.terms);
}

/* One row's product with a fitted matrix beyond the first-level cache is bound by reading it. After a ReLU or
 * sparsemax, about half of it need not be read. */
static bool skips_zeros(const Emitter *e, const Node *contract) {
    enum { CACHED_BYTES = 32 << 10, FEWEST_COLUMNS = 48 };
    const Node *left = contract->operands.items[0], *right = contract->operands.items[1];
    while (left->op == OP_RESHAPE)
        left = left->operands.items[0];
    double floor = 1;
    return e->lanes == 1 && e->schedule == SCHEDULE_ROW && contract->type.sizes[0] == 1 &&
           contract->type.sizes[1] >= FEWEST_COLUMNS && right->op == OP_PARAMETER &&
           type_bytes(right->type) > CACHED_BYTES && left->op == OP_MAX &&
           node_is_constant(left->operands.items[1], &floor) && floor == 0;
}

static bool has_lanes_in_registers(Array array) {
    return array.lanes > 1 && (array.splat || is_small(array));
}

static Array some_lanes(const Emitter *e, Array array, LLVMValueRef first, int count) {
    Array view = array_lane(e, array, first);
    view.lanes = MIN(array.lanes, count);
    return view;
}

/* Doubles in a tile that is cut for singles would leave too few registers for a block, so they go half the
 * lanes at a time. */
void emit_contract(Emitter *e, const Node *node) {
    Array result = array_new(e, node->type, emit_lanes(e, node)),
          left = e->values[node->operands.items[0]->id], right = e->values[node->operands.items[1]->id];
    const Node *finish = finish_claim(e, node);
    int lanes = 2 * e->machine->vector_bytes / scalar_bytes(node->type.scalar);
    if (result.lanes <= lanes || has_lanes_in_registers(result) || has_lanes_in_registers(left) ||
        has_lanes_in_registers(right))
        emit_product(e, result, left, right, skips_zeros(e, node) ? PRODUCT_OF_SPARSE_ROW : PRODUCT_PLAIN,
                     finish);
    else
        for (Loop part = loop_over(e, result.lanes / lanes, false); loop_next(&part);) {
            LLVMValueRef first = index_affine(e, part.index, lanes, value_offset(e, 0));
            emit_product(e, some_lanes(e, result, first, lanes), some_lanes(e, left, first, lanes),
                         some_lanes(e, right, first, lanes), PRODUCT_PLAIN, finish);
        }
    e->values[node->id] = result;
}

/* Zero in the lanes that must not count, which may hold NaN. */
static Array masked_copy(Emitter *e, Array from, LLVMValueRef counts) {
    Array copy = array_new_in_work(e, from.type, e->lanes);
    for (Cursor cursor = cursor_over(e, from.type, e->lanes, false); cursor_next(&cursor);)
        array_store(
            e, copy, cursor.at,
            value_select(e, counts, array_load(e, from, cursor.at), value_constant(e, from.type.scalar, 0)));
    return copy;
}

/* The lanes become the inner dimension of an ordinary product. */
static void accumulate_over_lanes(Emitter *e, Array total, Array left, Array right, LLVMValueRef counts) {
    Scalar scalar = total.type.scalar;
    int rows = total.type.sizes[0], columns = total.type.sizes[1];
    for (Loop k = loop_over(e, left.type.sizes[1], false); loop_next(&k);) {
        Array right_row = masked_copy(e, array_part(e, right, k.index, type_vector(scalar, columns)), counts);
        Array by_lane = array_new_in_work(e, type_matrix(scalar, e->lanes, columns), 1);
        transpose_from_lanes(e, by_lane.pointer, right_row);
        array_release(e, right_row);
        Array left_column =
            masked_copy(e, array_part(e, array_transposed(left), k.index, type_vector(scalar, rows)), counts);
        emit_product(e, total, array_at(type_matrix(scalar, rows, e->lanes), 1, left_column.pointer), by_lane,
                     PRODUCT_ADDED, NULL);
        array_release(e, left_column);
        array_release(e, by_lane);
    }
}

static void accumulate_elements(Emitter *e, Array total, Array addend, LLVMValueRef counts) {
    Scalar scalar = total.type.scalar;
    for (Cursor cursor = cursor_over(e, total.type, e->lanes, array_is_contiguous(addend));
         cursor_next(&cursor);) {
        LLVMValueRef value = array_load(e, addend, cursor.at);
        if (e->lanes > 1)
            value =
                value_reduce(e, OP_ADD, scalar, value_select(e, counts, value, value_constant(e, scalar, 0)));
        array_store(e, total, cursor.at,
                    value_binary(e, OP_ADD, scalar, array_load(e, total, cursor.at), value));
    }
}

/* A row that has failed adds nothing. */
void emit_accumulate(Emitter *e, const Node *node) {
    Array total = e->totals[node->attributes.number], first = e->values[node->operands.items[0]->id];
    LLVMValueRef counts = value_masked(
        e, value_binary(e, OP_EQUAL, SCALAR_INT, array_get(e, e->failure), value_constant(e, SCALAR_INT, 0)));
    LLVMBasicBlockRef after = branch_begin(e, value_any(e, counts));
    if (node->op == OP_ACCUMULATE)
        accumulate_elements(e, total, first, counts);
    else if (e->lanes == 1)
        emit_product(e, total, first, e->values[node->operands.items[1]->id], PRODUCT_ADDED, NULL);
    else
        accumulate_over_lanes(e, total, first, e->values[node->operands.items[1]->id], counts);
    branch_end(e, after);
}
