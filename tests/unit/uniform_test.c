/* Uniform inputs, against moments that are known in closed form. */
#include "fit/candidate.h"
#include "fit/known.h"
#include "support/testing.h"

#include <math.h>
#include <string.h>

static bool never(const void *context) {
    (void)context;
    return false;
}

/* `statistics` lists functions of a point `x`. Their means must be right within four standard errors. */
static void assert_means(Scratch *scratch, const char *space, const char *statistics, double first,
                         double second) {
    enum { DRAWS = 20000 };
    const char *source = arena_format(&scratch->arena,
                                      "fn f(x) = %s; model m : %s -> Euclidean(2) { approximates = f; "
                                      "tolerance = 1; approximator = linear; }",
                                      statistics, space);
    Model model;
    Known known = {0};
    model_init(&model, &scratch->diagnostics);
    if (!(program_load(&model.program, scratch_write(scratch, "m.qas", source, strlen(source))) &&
          model_select(&model, NULL) && model_trace_first_plan(&model) &&
          known_open(&known, &model, (RowOptions){0})))
        fail_msg("%s", scratch_messages(scratch));
    known.must_stop = never;
    double *inputs = ARENA_ARRAY(&scratch->arena, double, DRAWS *known.widths[SIDE_SOURCE]);
    double *answers = ARENA_ARRAY(&scratch->arena, double, 2 * DRAWS);
    assert_true(known_draw(&known, random_from_seed(0), DRAWS, inputs) &&
                known_answer(&known, DRAWS, inputs, answers));
    for (int i = 0; i < 2; i++) {
        double expected = i ? second : first, sum = 0, squares = 0;
        for (int row = 0; row < DRAWS; row++)
            sum += answers[2 * row + i], squares += pow(answers[2 * row + i] - expected, 2);
        if (!(fabs(sum - DRAWS * expected) <= 4 * sqrt(squares)))
            fail_msg("on %s, mean %d is %g, not %g", space, i, sum / DRAWS, expected);
    }
    known_close(&known);
    model_free(&model);
}

static void flat_spaces(void **state) {
    assert_means(*state, "Box([0, -3], [1, 5])", "[x[0] ^ 2, x[0] * x[1]]", 1.0 / 3, 0.5);
    assert_means(*state, "{ a: Circle(360), k: Labels(1, 2, 3) }", "[x.a, x.k ^ 2]", 180, 5.0 / 3);
    assert_means(*state, "Simplex(3)", "[x[0] ^ 2, x[1] * x[2]]", 1.0 / 6, 1.0 / 12);
    assert_means(*state, "Scaled(Ball(Euclidean(3), [1, 0, 0], 2), 5)", "[x[0], x[1] ^ 2]", 1, 0.8);
    assert_means(*state, "Ball(Euclidean(2, norm = l1), [0, 0], 1)", "[x[0] ^ 2, abs(x[0] * x[1])]", 1.0 / 6,
                 1.0 / 12);
    assert_means(*state, "Ball(Euclidean(2, norm = linf), [0, 0], 1)", "[x[0] ^ 2, abs(x[0] * x[1])]",
                 1.0 / 3, 0.25);
}

static void curved_spaces(void **state) {
    assert_means(*state, "Sphere(2, layout = latlon)", "[sin(x[0] * pi / 180) ^ 2, x[1]]", 1.0 / 3, 0);
    assert_means(*state, "Ball(Sphere(2), [0, 0, 1], 1)", "[x[2], x[0]]", (1 + cos(1)) / 2, 0);
    assert_means(*state, "Rotation(matrix)", "[x[0, 0] ^ 2, x[1, 1]]", 1.0 / 3, 0);
    assert_means(*state, "Grassmann(3, 1)", "flatten(x)[0..2] ^ 4", 0.2, 0.2);
}

static void pieces_count_by_their_size(void **state) {
    static const char tree[] = "(a:1,b:3)r;",
                      mesh[] = "v 0 0 0\nv 0 1 0\nv -1 0 0\nv 3 0 0\nf 1 2 3\nf 1 4 2\n";
    scratch_write(*state, "t.nwk", tree, strlen(tree));
    scratch_write(*state, "m.obj", mesh, strlen(mesh));
    assert_means(*state, "Tree(\"t.nwk\")", "x", 1.75, 1.25);
    assert_means(*state, "Mesh(\"m.obj\")", "x[0..2]", 2.0 / 3, 1.0 / 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(flat_spaces), TEST(curved_spaces),
                                       TEST(pieces_count_by_their_size)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
