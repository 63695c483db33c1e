/* Calls the library of paths.sh. Standard input has, for each input: a length, that many times and points,
 * and the other field. It prints the batch's results, having checked what the header promises about them. */
#include "strokes.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_ROWS = 1000, MOST_POINTS = 100, POINT = 3, GUARD = 64 };

static double x[MOST_ROWS * (MOST_POINTS * POINT + STROKES_INPUT_SIZE)];
static size_t lengths[MOST_ROWS], starts[MOST_ROWS + 1], rows;
static double batch[MOST_ROWS][STROKES_OUTPUT_SIZE], again[MOST_ROWS][STROKES_OUTPUT_SIZE];
static int statuses[MOST_ROWS];
static unsigned char memory[GUARD + 1 + STROKES_WORK_BYTES + GUARD];
static unsigned char *const work = memory + GUARD + 1;

static void read_inputs(void) {
    for (; scanf("%zu", &lengths[rows]) == 1; rows++) {
        starts[rows + 1] = starts[rows] + lengths[rows] * POINT + STROKES_INPUT_SIZE;
        for (size_t i = starts[rows]; i < starts[rows + 1]; i++)
            assert(scanf("%lf", &x[i]) == 1);
    }
}

static void rows_are_independent(void) {
    for (size_t row = 0; row < rows; row++) {
        assert(strokes_predict_batch(1, x + starts[row], lengths + row, again[0], NULL, work) == STROKES_OK);
        assert(again[0][0] == batch[row][0]);
        assert(strokes_predict(x + starts[row], lengths + row, again[0], work) == STROKES_OK);
        assert(fabs(again[0][0] - batch[row][0]) < 1e-3);
    }
}

static void a_bad_value_fails_its_row(size_t row, size_t place, double value, int status) {
    double kept = x[starts[row] + place];
    x[starts[row] + place] = value;
    assert(strokes_predict_batch(rows, x, lengths, again[0], statuses, work) == status);
    for (size_t i = 0; i < rows; i++)
        assert(i == row ? statuses[i] == status && isnan(again[i][0])
                        : !statuses[i] && again[i][0] == batch[i][0]);
    x[starts[row] + place] = kept;
}

/* An empty path leaves fewer numbers than a point has. The input is tried at each end of the only page that
 * can be read. */
static void nothing_beyond_the_input_is_read(size_t length, int status) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), count = length * POINT + STROKES_INPUT_SIZE;
    char *pages = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert(pages != MAP_FAILED && mprotect(pages + page, page, PROT_READ) == 0);
    const double *ends[] = {(const double *)(pages + page), (const double *)(pages + 2 * page) - count};
    for (int i = 0; i < 2; i++) {
        assert(strokes_predict(ends[i], &length, again[0], work) == status);
        assert(strokes_predict_batch(1, ends[i], &length, again[0], NULL, work) == status);
    }
}

int main(void) {
    read_inputs();
    memset(memory, 0xAB, sizeof memory);
    assert(strokes_predict_batch(rows, x, lengths, batch[0], NULL, work) == STROKES_OK);
    assert(strokes_check(STROKES_MODEL_HASH) == STROKES_OK && strokes_replay(work) == STROKES_OK);
    rows_are_independent();
    a_bad_value_fails_its_row(rows - 1, POINT + 1, NAN, STROKES_NOT_FINITE);
    a_bad_value_fails_its_row(1, POINT, -1, STROKES_OFF_SPACE);
    nothing_beyond_the_input_is_read(0, STROKES_OFF_SPACE);
    nothing_beyond_the_input_is_read(1, STROKES_OK);
    assert(strokes_predict(x, NULL, again[0], work) == STROKES_NULL && isnan(again[0][0]));
    for (size_t i = 0; i < GUARD; i++)
        assert(memory[i] == 0xAB && work[STROKES_WORK_BYTES + i] == 0xAB);
    for (size_t row = 0; row < rows; row++)
        printf("%.17g\n", batch[row][0]);
    return 0;
}
