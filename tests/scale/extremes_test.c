/* Each stored model is given a million extreme inputs. Every row must fail, or give a point of the target. */
#include "model/compiled.h"
#include "model/rows.h"
#include "support/random.h"
#include "support/testing.h"

#include <float.h>
#include <glob.h>
#include <math.h>
#include <string.h>

enum { ROWS = 1000000 };

static bool is_near(double x, double y) {
    return fabs(x - y) < 1e-9;
}

static double squared_length(const double *p, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += p[i] * p[i];
    return sum;
}

static bool are_weights(double a, double b, double c) {
    return a >= 0 && b >= 0 && c >= 0 && is_near(a + b + c, 1);
}

static bool is_on_cube(const double *p) {
    double reach = fmax(fmax(fabs(p[0] - 0.5), fabs(p[1] - 0.5)), fabs(p[2] - 0.5));
    return is_near(reach, 0.5);
}

/* The fields of tests/fitted/models.qas, by name, and what holds of their points `p`. */
#define MEMBERSHIPS(X)                                                                                       \
    X(out_box, fabs(p[0]) <= 1 && p[1] >= 0)                                                                 \
    X(out_interval, p[0] >= 0 && p[0] <= 1)                                                                  \
    X(out_simplex, are_weights(p[0], p[1], p[2]))                                                            \
    X(out_points, are_weights(p[0], p[2], 0))                                                                \
    X(out_quantiles, p[0] <= p[1] && p[1] <= p[2])                                                           \
    X(out_circle, p[0] >= 0 && p[0] < 360)                                                                   \
    X(out_sphere, is_near(squared_length(p, 3), 1))                                                          \
    X(out_latlon, fabs(p[0]) <= 90 && p[1] >= -180 && p[1] < 180)                                            \
    X(out_wxyz, is_near(squared_length(p, 4), 1) && p[0] >= 0)                                               \
    X(out_pose, is_near(squared_length(p + 3, 4), 1) && p[6] >= 0)                                           \
    X(out_upper, p[0] > 0 && p[2] - p[1] / p[0] * p[1] > 0)                                                  \
    X(out_disc, squared_length(p, 2) < 1)                                                                    \
    X(out_found, p[0] == 0 || p[0] == 1 || p[0] == 2)                                                        \
    X(out_node, p[0] == 0 || p[0] == 1 || p[0] == 2 || p[0] == 3)                                            \
    X(out_cube, is_on_cube(p))                                                                               \
    X(out_values, isfinite(p[0]))                                                                            \
    X(out_trip, isfinite(p[0]))

#define DEFINE(name, condition)                                                                              \
    static bool name(const double *p) {                                                                      \
        return condition;                                                                                    \
    }
MEMBERSHIPS(DEFINE)

typedef bool Membership(const double *p);

static Membership *membership_of(const char *field) {
#define FIND(name, condition)                                                                                \
    if (strcmp(field, #name) == 0)                                                                           \
        return name;
    MEMBERSHIPS(FIND)
    fail_msg("no test for the field %s", field);
    return NULL;
}

static double extreme(Random *random) {
    static const double edges[] = {0,    1,       DBL_TRUE_MIN, DBL_MIN, FLT_MIN, 1e-30,    1e8,
                                   1e30, FLT_MAX, 1e154,        1e300,   DBL_MAX, INFINITY, NAN};
    uint64_t bits = random_bits(random);
    int reach = bits & 2 ? 40 : 1020;
    double size = bits & 4
                      ? edges[(bits >> 8) % COUNT_OF(edges)]
                      : ldexp(1 + random_uniform(random), (int)((bits >> 8) % (2 * (unsigned)reach)) - reach);
    return bits & 1 ? size : -size;
}

/* Leaves the numbers alone, scales them together, or replaces some. */
static void spoil(double *values, int count, Random *random) {
    int way = random_below(random, 3);
    double scale = way == 1 ? extreme(random) : 1;
    for (int i = 0; i < count; i++)
        values[i] = way == 2 && random_bits(random) & 1 ? extreme(random) : values[i] * scale;
}

/* Each row starts as one of the training rows that the file keeps. The paths stay where they are in the pool.
 */
static void fill_block(const Model *model, double *rows, int count, double *pool, Random *random) {
    const Side *source = model_side(model, SIDE_SOURCE);
    for (int row = 0; row < count; row++) {
        double *values = memcpy(rows + row * source->width,
                                model->example_inputs + row % model->example_count * source->width,
                                sizeof(double) * (size_t)source->width);
        for (const Field *field = source->fields; field < source->fields + source->count; field++)
            spoil(values + field->offset, field->is_path ? 0 : field->columns.width, random);
    }
    for (int i = 0; i < model->example_pool.size; i++)
        pool[i] = random_below(random, 8) ? model->example_pool.values[i] : extreme(random);
}

/* Returns how many rows succeeded. */
static long check_block(const Model *model, const double *outputs, const int32_t *failures, int count) {
    const Side *target = model_side(model, SIDE_TARGET);
    long successes = 0;
    for (const Field *field = target->fields; field < target->fields + target->count; field++) {
        Membership *contains = membership_of(field->columns.name);
        successes = 0;
        for (int row = 0; row < count; row++) {
            const double *p = outputs + row * target->width + field->offset;
            bool is_sound = failures[row] || contains(p);
            for (int i = 0; i < field->columns.width && !failures[row]; i++)
                is_sound &= isfinite(p[i]) != 0;
            if (!is_sound)
                fail_msg("%s predicts an %s that starts with %.17g", model->declaration->name,
                         field->columns.name, p[0]);
            successes += !failures[row];
        }
    }
    return successes;
}

static void feed(Scratch *scratch, const char *path) {
    Model model;
    Compiled predict;
    model_init(&model, &scratch->diagnostics);
    assert_true(model_load(&model, path));
    assert_true(model_compile(&model, &predict, "predict", NODES(INPUT_NODES(model.trace)),
                              NODES(model.trace->prediction), batch_schedule(cpu_detect())));
    double *rows = ARENA_ARRAY(&model.arena, double, BLOCK_ROWS *model_side(&model, SIDE_SOURCE)->width);
    double *outputs = ARENA_ARRAY(&model.arena, double, BLOCK_ROWS *model_side(&model, SIDE_TARGET)->width);
    double *points = ARENA_ARRAY(&model.arena, double, model.example_pool.size + 1);
    Pool pool = {points, model.example_pool.size};
    int block_rows = pool.size ? model.example_count : BLOCK_ROWS; /* more would repeat the same paths */
    int32_t failures[BLOCK_ROWS];
    Random random = random_from_seed(1);
    long successes = 0;
    for (long done = 0; done < ROWS; done += block_rows) {
        fill_block(&model, rows, block_rows, points, &random);
        compiled_run(&predict, (size_t)block_rows, (void *[]){INPUT_COLUMNS(rows, pool), outputs}, failures);
        successes += check_block(&model, outputs, failures, block_rows);
    }
    print_message("%s: %ld predicted\n", model.declaration->name, successes);
    assert_in_range(successes, ROWS / 4, ROWS - 1);
    compiled_free(&predict);
    model_free(&model);
}

static void outputs_lie_in_their_spaces(void **state) {
    glob_t files;
    assert_int_equal(glob(QAS_TEST_DIR "/fitted/*.qfit", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++)
        feed(*state, files.gl_pathv[i]);
    globfree(&files);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(outputs_lie_in_their_spaces)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
