/* Arrays in memory, in and out of libqas. */
#include "api/qas.h"
#include "data/array_writer.h"
#include "data/npy.h"
#include "support/testing.h"
#include "support/writer.h"

#include <math.h>
#include <string.h>

static void an_array_is_written_as_numpy_writes_it(void **state) {
    Scratch *scratch = *state;
    size_t size = 0;
    const char *bytes = scratch_read(scratch, QAS_TEST_DIR "/arrays/u.npy", &size);
    NpyParts parts = {0};
    assert_null(npy_parse(&parts, &scratch->arena, bytes, size));
    parts.items[0].array.data = bytes + parts.items[0].offset;
    Writer writer;
    npy_write(&parts.items[0].array, writer_begin(&writer));
    const char *written = writer_finish(&writer, &scratch->arena);
    assert_int_equal(writer.length, size);
    assert_memory_equal(written, bytes, size);
}

static const char *type_for(Scratch *scratch, Strings cells) {
    ArrayWriter *writer = array_writer_new(STRINGS("id"), (Arena){0});
    for (int i = 0; i < cells.count; i++)
        array_writer_add_text(writer, cells.items[i]);
    Arrays arrays = array_writer_finish(writer, &scratch->arena);
    array_writer_free(writer);
    return arrays.items[0].type;
}

static void text_becomes_numbers_only_if_nothing_is_lost(void **state) {
    assert_string_equal(type_for(*state, STRINGS("1", "-1700000000123456789")), "<i8");
    assert_string_equal(type_for(*state, STRINGS("1", "0.25", "-1e-3")), "<f8");
    assert_string_equal(type_for(*state, STRINGS("1", "")), "<f8");
    assert_string_equal(type_for(*state, STRINGS("1700000000123456789", "")), "<U19");
    assert_string_equal(type_for(*state, STRINGS("1700000000.123456789")), "<U20");
    assert_string_equal(type_for(*state, STRINGS("1", "007")), "<U3");
    assert_string_equal(type_for(*state, STRINGS("1", "été")), "<U3");
}

static const char *reported(Scratch *scratch, Qas *qas) {
    Writer writer;
    qas_report(qas, writer_begin(&writer));
    return writer_finish(&writer, &scratch->arena);
}

static QasTable table_of(const QasArray *arrays, int count) {
    return (QasTable){.arrays = {arrays, count}};
}

static void a_model_takes_and_gives_arrays(void **state) {
    enum { ROWS = 40 };
    static const char source[] = "model m : { a: Euclidean(2) from \"p\", \"q\", b: Real } -> { m: "
                                 "Operator(2, 2) } { approximator = linear; }";
    double x[ROWS][3], y[ROWS][4];
    for (int row = 0; row < ROWS; row++) {
        memcpy(x[row], (double[]){sin(row), cos(3 * row), row / 40.0}, sizeof x[row]);
        memcpy(y[row], (double[]){x[row][0], x[row][1], x[row][2], x[row][0] - x[row][2]}, sizeof y[row]);
    }
    const size_t rows[] = {ROWS, 3}, pairs[] = {ROWS, 2}, matrices[] = {ROWS, 2, 2};
    const ptrdiff_t down[] = {sizeof x[0], sizeof(double)}, up[] = {-(ptrdiff_t)sizeof x[0]};
    const QasArray sides[] = {{NULL, "<f8", 2, rows, NULL, x, .role = QAS_SOURCE},
                              {NULL, "<f8", 3, matrices, NULL, y, .role = QAS_TARGET}};
    const QasArray fields[] = {{"b", "<f8", 1, rows, down, &x[0][2], .role = QAS_SOURCE},
                               {"a", "<f8", 2, pairs, down, x, .role = QAS_SOURCE}};
    const QasArray reversed[] = {{"q", "<f8", 1, rows, up, &x[ROWS - 1][1], .role = QAS_BY_NAME},
                                 {"p", "<f8", 1, rows, up, &x[ROWS - 1][0], .role = QAS_BY_NAME},
                                 {"b", "<f8", 1, rows, up, &x[ROWS - 1][2], .role = QAS_BY_NAME}};
    Qas *qas = qas_new();
    assert_true(qas_open(qas, scratch_write(*state, "m.qas", source, strlen(source)), NULL));
    assert_true(qas_fit(qas, table_of(sides, 2), (QasFitOptions){.steps = 300, .threads = 1}));

    const QasTable tables[] = {table_of(sides, 1), table_of(fields, 2), table_of(reversed, 3)};
    for (int t = 0; t < COUNT_OF(tables); t++) {
        QasArrays results = {0};
        assert_true(qas_predict_arrays(qas, tables[t], (QasPredictOptions){0}, &results));
        assert_int_equal(results.count, 1);
        assert_string_equal(results.items[0].name, "m");
        assert_int_equal(results.items[0].rank, 3);
        assert_memory_equal(results.items[0].shape, matrices, sizeof matrices);
        for (int i = 0; i < ROWS * 4; i++)
            assert_near(((const double *)results.items[0].data)[i],
                        y[t == 2 ? ROWS - 1 - i / 4 : i / 4][i % 4], 0.2);
    }
    x[5][1] = INFINITY;
    assert_false(qas_predict_arrays(qas, tables[0], (QasPredictOptions){0}, &(QasArrays){0}));
    assert_contains(reported(*state, qas), "the arrays, row 5");
    qas_free(qas);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(an_array_is_written_as_numpy_writes_it),
                                       TEST(text_becomes_numbers_only_if_nothing_is_lost),
                                       TEST(a_model_takes_and_gives_arrays)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
