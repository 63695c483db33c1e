/* The builder makes only sound IR, so each test builds a sound function and then damages it. */
#include "ir/build.h"
#include "support/testing.h"

typedef struct Sample {
    IrFunction *function;
    Node *x, *matrix, *count, *sum, *row, *update, *stack, *product, *transposed, *least, *check;
    Node *map, *loop, *choice, *inner, *accumulate;
} Sample;

static Sample sample_new(Arena *arena) {
    Builder builder = builder_begin(arena, "sample"), *b = &builder;
    Sample s = {.x = builder_argument(b, type_vector(SCALAR_F32, 12), ROLE_ROW)};
    s.matrix = builder_argument(b, type_matrix(SCALAR_F32, 5, 12), ROLE_TRAINED);
    s.count = builder_argument(b, type_scalar(SCALAR_INT), ROLE_ROW);
    s.row = ir_index(b, s.matrix, s.count);
    s.sum = ir_binary(b, OP_ADD, s.x, s.row);
    s.update = ir_update(b, s.matrix, s.count, s.sum);
    s.stack = ir_stack(b, NODES(s.x, s.sum));
    s.transposed = ir_transpose(b, s.update);
    s.product = ir_contract(b, s.stack, s.transposed);
    s.least = ir_unary(b, OP_LEAST, s.product);
    Node *is_negative = ir_binary(b, OP_LESS, s.least, ir_constant(b, SCALAR_F32, 0));
    s.check = ir_build(b, OP_REQUIRE, is_negative->type, NODES(is_negative, ir_constant(b, SCALAR_BOOL, 1)),
                       (Attributes){.number = 3});

    Region *region = ir_open_map(b, 12);
    ir_close(b, NODES(ir_index(b, s.x, region->parameters.items[0])));
    ir_map(b, 12, region);
    s.map = region->owner;

    region = ir_open_loop(b, ir_int(b, 0), s.count, NODES(s.x));
    s.inner = ir_binary(b, OP_MULTIPLY, region->parameters.items[1], s.sum);
    ir_close(b, NODES(s.inner));
    ir_loop(b, ir_int(b, 0), s.count, NODES(s.x), false, region);
    s.loop = region->owner;

    Region *branches[2];
    for (int i = 0; i < 2; i++) {
        branches[i] = ir_open_branch(b);
        ir_close(b, NODES(ir_unary(b, i ? OP_ABS : OP_NEGATE, s.x)));
    }
    ir_switch(b, s.count, (Regions){branches, 2, 0});
    s.choice = branches[0]->owner;

    VECTOR_PUSH(arena, &b->function->totals, s.x->type);
    s.accumulate = ir_build(b, OP_ACCUMULATE, type_scalar(SCALAR_BOOL), NODES(s.sum), (Attributes){0});
    s.function = builder_finish(b, NODES(s.least));
    assert_null(ir_verify(arena, s.function));
    return s;
}

#define assert_rejected(damage, fault)                                                                       \
    do {                                                                                                     \
        Arena *arena = &((Scratch *)*state)->arena;                                                          \
        Sample s = sample_new(arena);                                                                        \
        damage;                                                                                              \
        assert_contains(ir_verify(arena, s.function), fault);                                                \
    } while (0)

static void values_must_be_in_scope(void **state) {
    assert_rejected(s.sum->operands.items[0] = s.update, "`add` uses a value that is not in scope");
    assert_rejected(s.accumulate->operands.items[0] = s.inner,
                    "`accumulate` uses a value that is not in scope");
    assert_rejected(s.function->body->yields.items[0] = s.inner, "yields a value that is not in scope");
}

/* The code generator frees an array after its last user, which it finds through the captures. */
static void captures_must_be_listed(void **state) {
    assert_rejected(s.loop->captures.count = 0, "`multiply` uses a value that is not in scope");
}

static void operands_must_be_counted(void **state) {
    assert_rejected(s.sum->operands.count = 1, "`add` has 1 operands");
    assert_rejected(s.loop->operands.count = 1, "`loop`");
}

static void types_and_shapes_must_fit(void **state) {
    assert_rejected(s.sum->type.scalar = SCALAR_F64, "the operands of `add` do not give f64[12]");
    assert_rejected(s.sum->operands.items[0] = s.matrix, "`add`");
    assert_rejected(s.sum->op = OP_AND, "`and`");
    assert_rejected(s.update->operands.items[2] = s.count, "`update`");
    assert_rejected(s.stack->type.sizes[0] = 3, "`stack`");
    assert_rejected(s.transposed->type = s.matrix->type, "`transpose`");
    assert_rejected(s.transposed->type = type_stacked(type_matrix(SCALAR_F32, 5, 2), 12), "`transpose`");
    assert_rejected(s.product->operands.items[1] = s.matrix, "`contract`");
    assert_rejected(s.least->type = s.x->type, "`least`");
    assert_rejected(s.check->operands.items[0] = s.least, "`require`");
    assert_rejected(s.check->attributes.number = 0, "`require`");
    assert_rejected(s.accumulate->operands.items[0] = s.matrix, "`accumulate`");
    assert_rejected(s.accumulate->attributes.number = 1, "`accumulate`");
}

static void positions_must_be_proved_inside(void **state) {
    assert_rejected(s.row->operands.items[1] = s.count, "`index`");
    assert_rejected(s.update->operands.items[1] = s.count, "`update`");
    assert_rejected(s.choice->operands.items[0] = s.count, "`switch`");
}

static void regions_must_match_their_owners(void **state) {
    assert_rejected(s.map->attributes.number = 11, "`map`");
    assert_rejected(s.map->regions.items[0]->yields.count = 0, "`map`");
    assert_rejected(s.loop->regions.items[0]->yields.items[0] = s.matrix, "`loop`");
    assert_rejected(s.loop->operands.items[LOOP_END] = s.least, "`loop`");
    assert_rejected(s.loop->attributes.number = 1, "`loop`");
    assert_rejected(s.choice->regions.items[1]->yields.count = 0, "`switch`");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(values_must_be_in_scope),         TEST(captures_must_be_listed),
        TEST(operands_must_be_counted),        TEST(types_and_shapes_must_fit),
        TEST(positions_must_be_proved_inside), TEST(regions_must_match_their_owners),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
