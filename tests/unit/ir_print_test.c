#include "ir/passes.h"
#include "support/harness.h"
#include "support/writer.h"

static const char *printed(Scratch *scratch, const IrFunction *function) {
    Writer writer;
    ir_print(function, writer_begin(&writer));
    return writer_finish(&writer, &scratch->arena);
}

static const IrFunction *traced(Scratch *scratch, const char *source) {
    Inputs inputs = INPUTS(input_of(ROLE_ROW, type_vector(SCALAR_F32, 2), NULL),
                           input_of(ROLE_TRAINED, type_matrix(SCALAR_F32, 2, 2), NULL));
    return pass_prune(&scratch->arena, trace_source(scratch, source, "f", inputs));
}

static void values_show_their_types(void **state) {
    assert_string_equal(printed(*state, traced(*state, "fn f(x, w) = (norm(x + [1, 2]) * 0.1, w[1]);")),
                        "function @f [row, trained] (%0: f32[2], %1: f32[2, 2]) {\n"
                        "  %2: f32[2] = table 1 2\n"
                        "  %3: f32[2] = add %0, %2\n"
                        "  %4: f32 = call @norm %3\n"
                        "  %5: f32 = multiply %4, 0.100000001\n"
                        "  %6: f32[2] = index %1, 1\n"
                        "  yield %5, %6\n"
                        "}\n");
}

static void regions_are_indented(void **state) {
    const char *source = "fn f(x, w) = {"
                         "  var y = x[0];"
                         "  for i in 5 until y > 1 { y = if y < 0 then -y else y; }"
                         "  require y > 0 else overflow(\"no\");"
                         "  [i in 2: y * x[i]]"
                         "};";
    assert_string_equal(printed(*state, traced(*state, source)),
                        "function @f [row, trained] (%0: f32[2], %1: f32[2, 2]) {\n"
                        "  %2: f32 = index %0, 0\n"
                        "  %3: bool = less 1, %2\n"
                        "  %4: bool, %5: f32 = loop until 0, 5, %3, %2 (%6: i32, %7: bool, %8: f32) {\n"
                        "    %9: bool = less %8, 0\n"
                        "    %10: f32 = switch %9 {\n"
                        "      yield %8\n"
                        "    } {\n"
                        "      %11: f32 = negate %8\n"
                        "      yield %11\n"
                        "    }\n"
                        "    %12: bool = less 1, %10\n"
                        "    yield %12, %10\n"
                        "  }\n"
                        "  %13: bool = less 0, %5\n"
                        "  %14: bool = require #6 %13, 1\n"
                        "  %15: f32[2] = map #2 (%16: i32) {\n"
                        "    %17: f32 = index %0, %16\n"
                        "    %18: f32 = multiply %5, %17\n"
                        "    yield %18\n"
                        "  }\n"
                        "  %19: f32[2] = after %15, %14\n"
                        "  yield %19\n"
                        "}\n");
}

static void totals_are_numbered(void **state) {
    Scratch *scratch = *state;
    const IrFunction *gradient =
        pass_gradient(&scratch->arena, traced(scratch, "fn f(x, w) = total(x @ w);"), &scratch->diagnostics);
    assert_contains(printed(scratch, gradient), "\n  accumulate_contract #0 %");
}

static void dead_work_leaves_no_gaps(void **state) {
    assert_string_equal(printed(*state, traced(*state, "fn f(x, w) = { let unused = w @ w; x * x };")),
                        printed(*state, traced(*state, "fn f(x, w) = x * x;")));
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(values_show_their_types), TEST(regions_are_indented),
                                       TEST(totals_are_numbered), TEST(dead_work_leaves_no_gaps)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
