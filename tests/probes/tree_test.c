#include "support/probe.h"

#include <math.h>

enum { FEATURES = 12, TREES = 19, NODES_PER_TREE = 61, OUTPUTS = 2 };
enum { X, FEATURE, THRESHOLD, CHILDREN, VALUE };

/* Splits leaves at random, which makes depths uneven. The first tree is a single leaf. */
static void grow_trees(Random *random, double *features, double *children) {
    for (int i = 0; i < TREES * NODES_PER_TREE; i++) {
        features[i] = random_below(random, FEATURES);
        children[i] = 0;
    }
    for (int tree = 1; tree < TREES; tree++) {
        for (int count = 1; count < NODES_PER_TREE;) {
            double *node = &children[tree * NODES_PER_TREE + random_below(random, count)];
            if (*node == 0) {
                *node = count;
                count += 2;
            }
        }
    }
}

static double walk(const Input *inputs, const double *x, int output) {
    double sum = 0;
    for (int root = 0; root < TREES * NODES_PER_TREE; root += NODES_PER_TREE) {
        int at = root;
        while (inputs[CHILDREN].values[at] != 0)
            at = root + (int)inputs[CHILDREN].values[at] +
                 (x[(int)inputs[FEATURE].values[at]] > inputs[THRESHOLD].values[at]);
        sum += inputs[VALUE].values[at * OUTPUTS + output];
    }
    return sum / TREES;
}

static void check_forest(Scratch *scratch, Scalar scalar, double tolerance) {
    Random random = random_from_seed(9);
    Type nodes = type_matrix(scalar, TREES, NODES_PER_TREE), links = type_with_scalar(nodes, SCALAR_INT);
    const Type types[] = {type_vector(scalar, FEATURES), links, nodes, links,
                          ARRAY_OF(scalar, TREES, NODES_PER_TREE, OUTPUTS)};
    Inputs inputs = {0};
    for (int i = 0; i < COUNT_OF(types); i++)
        VECTOR_PUSH(
            &scratch->arena, &inputs,
            input_random(&scratch->arena, &random, i == X ? ROLE_ROW : ROLE_FIXED, types[i], PROBE_ROWS));
    grow_trees(&random, inputs.items[FEATURE].values, inputs.items[CHILDREN].values);
    double *x = inputs.items[X].values;
    x[PROBE_NAN_ROW * FEATURES] = NAN;
    Outcome outcome =
        probe_run(scratch, trace_file(scratch, "probes/tree.qas", "forest", inputs), inputs, tolerance);
    for (int i = 0; i < PROBE_ROWS * OUTPUTS; i++)
        if (i / OUTPUTS != PROBE_NAN_ROW)
            assert_near(outcome.values[i], walk(inputs.items, x + i / OUTPUTS * FEATURES, i % OUTPUTS),
                        tolerance);
}

static void a_forest_in_double(void **state) {
    check_forest(*state, SCALAR_F64, 1e-15);
}

static void a_forest_in_single(void **state) {
    check_forest(*state, SCALAR_F32, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(a_forest_in_double), TEST(a_forest_in_single)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
