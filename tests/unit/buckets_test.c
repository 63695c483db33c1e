/* Which switches are bucketed, and what must survive the cut at one. */
#include "codegen/emitter.h"
#include "ir/passes.h"
#include "support/probe.h"

#include <math.h>

enum { WIDTH = 24 };

static const char frame[] = "fn dense(x, w) = tanh(x @ w) @ transpose(w);"
                            "fn experts(x, w) = switch(int(2 * x[0] + 2), 4, fn(k) = dense(x + k, w));"
                            "fn f(x, w) = { require all_finite(x) else not_finite(\"NaN\"); %s };";

static Inputs inputs_new(Arena *arena) {
    Random random = random_from_seed(13);
    Inputs inputs = {0};
    VECTOR_PUSH(arena, &inputs,
                input_random(arena, &random, ROLE_ROW, type_vector(SCALAR_F64, WIDTH), PROBE_ROWS));
    VECTOR_PUSH(arena, &inputs,
                input_random(arena, &random, ROLE_FIXED, type_matrix(SCALAR_F64, WIDTH, WIDTH), 0));
    inputs.items[0].values[PROBE_NAN_ROW * WIDTH + 1] = NAN;
    return inputs;
}

static IrFunction *trace_body(Scratch *scratch, const char *body) {
    return trace_source(scratch, arena_format(&scratch->arena, frame, body), "f",
                        inputs_new(&scratch->arena));
}

static int bucketed_switches(Scratch *scratch, const char *body) {
    Arena *arena = &scratch->arena;
    const IrFunction *function = ir_optimise(arena, trace_body(scratch, body));
    Emitter e = {.arena = arena, .lanes = 8, .usages = ARENA_ARRAY(arena, Usage, function->node_count)};
    usage_plan(&e, function->body);
    return buckets_plan(&e, function).switches.count;
}

static void only_switches_that_repay_it_are_bucketed(void **state) {
    assert_int_equal(bucketed_switches(*state, "experts(x, w)"), 1);
    assert_int_equal(bucketed_switches(*state, "experts(experts(x, w), w)"), 2);
    assert_int_equal(bucketed_switches(*state, "if x[0] > 0 then dense(x, w) else dense(-x, w)"), 1);
    assert_int_equal(bucketed_switches(*state, "if x[0] > 0 then dense(x, w) else x"), 0);
    assert_int_equal(bucketed_switches(*state, "if w[0, 0] > 0 then dense(x, w) else dense(-x, w)"), 0);
    assert_int_equal(bucketed_switches(*state, "switch(int(x[0]), 4, fn(k) = x * k)"), 0);
    assert_int_equal(bucketed_switches(*state, "let large = outer(x, x); experts(x, w) @ large"), 0);
}

/* A scalar product awaiting its sum, a fused operation, a view and a condition. */
static void values_cross_two_cuts(void **state) {
    Scratch *scratch = *state;
    const char *body = "let (product, doubled, part) = (x[1] * x[2], x + x, slice(x, 3, 4));"
                       "let is_large = x[3] > 0;"
                       "let first = experts(x, w);"
                       "let second = if is_large then dense(first, w) else dense(x, w);"
                       "(product + first[0], doubled * second, part, is_large)";
    assert_int_equal(bucketed_switches(scratch, body), 2);
    probe_run(scratch, trace_body(scratch, body), inputs_new(&scratch->arena), 1e-12);
}

/* Without `pass_batch`, work on the weights stays in the kernel, and every tile shares its result. */
static void a_shared_array_is_not_written_over(void **state) {
    Scratch *scratch = *state;
    Arena *arena = &scratch->arena;
    const char *body = "var row = w[0] * 2; let y = experts(x + row, w); row[3] = row[3] + 1; y * row";
    Inputs inputs = inputs_new(arena);
    const IrFunction *function = trace_body(scratch, body);
    Outcome expected = run_once(scratch, function, targets_native(arena).items[0], inputs, PROBE_ROWS);
    Kernel kernel =
        kernel_compile((KernelSource){ir_optimise(arena, function), SCHEDULE_BATCH, &machines[cpu_detect()]});
    double y[PROBE_ROWS * WIDTH];
    kernel.run(PROBE_ROWS, (void *[]){inputs.items[0].values, y}, inputs.items[1].values, NULL, NULL,
               arena_allocate(arena, kernel.work_bytes));
    kernel_free(&kernel);
    for (int i = 0; i < PROBE_ROWS * WIDTH; i++)
        if (i / WIDTH != PROBE_NAN_ROW)
            assert_near(y[i], expected.values[i], 1e-12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(only_switches_that_repay_it_are_bucketed),
        TEST(values_cross_two_cuts),
        TEST(a_shared_array_is_not_written_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
