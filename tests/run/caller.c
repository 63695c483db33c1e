/* Calls a library built with `--name tested` as a user would, and holds it to its header's promises.
 * It is both C99 and C++. Rows come on standard input and go to standard output, as CSV without a header.
 *
 *   caller batch | single    the predictions of that entry point
 *   caller extremes          those that succeed, for inputs far from the first row
 *   caller contract STATUS   nothing; STATUS is what a row of -1000.5 must get
 *   caller self-tests        nothing; it is the part of `contract` about _check, _replay and _distance
 *   caller jacobian          the share of rows on which it agrees with differences of predictions
 *   caller distances         from each prediction to the next
 *   caller describe          the description */
#include "tested.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, #condition, __LINE__)

/* MOST_ROWS is past two tiles of the widest vectors, so every count of leftover lanes is met. */
enum { IN = TESTED_INPUT_SIZE, OUT = TESTED_OUTPUT_SIZE, MOST_ROWS = 131, GUARD = 128, UNTOUCHED = 0xFF };

static double x[MOST_ROWS][IN], expected[MOST_ROWS][OUT];
static unsigned char area[GUARD + TESTED_WORK_BYTES + 2 * GUARD];

static void check(int holds, const char *text, int line) {
    if (!holds) {
        fprintf(stderr, "caller.c:%d: not true: %s\n", line, text);
        exit(1);
    }
}

static int same_bits(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size) == 0;
}

static int is_untouched(const void *start, const void *end) {
    for (const unsigned char *byte = (const unsigned char *)start; byte < (const unsigned char *)end; byte++)
        if (*byte != UNTOUCHED)
            return 0;
    return 1;
}

static int is_all_nan(const double *y) {
    for (int i = 0; i < OUT; i++)
        if (!isnan(y[i]))
            return 0;
    return 1;
}

/* Each call finds its work area at another alignment, and full of NaN. */
static unsigned char *work_begin(void) {
    static int calls;
    memset(area, UNTOUCHED, sizeof area);
    return area + GUARD + calls++ % GUARD;
}

static void work_end(const unsigned char *work) {
    CHECK(is_untouched(area, work) && is_untouched(work + TESTED_WORK_BYTES, area + sizeof area));
}

static int predict(const double *row, double *y) {
    unsigned char *work = work_begin();
    int status = tested_predict(row, y, work);
    work_end(work);
    return status;
}

static int predict_batch(size_t rows, const double *first, double *y, int *statuses) {
    unsigned char *work = work_begin();
    int status = tested_predict_batch(rows, first, y, statuses, work);
    work_end(work);
    return status;
}

static void print_row(const double *y) {
    for (int i = 0; i < OUT; i++)
        printf("%.17g%c", y[i], i + 1 < OUT ? ',' : '\n');
}

static void read_rows(void) {
    char cell[64];
    for (int i = 0; i < MOST_ROWS * IN; i++) {
        CHECK(scanf("%63[^,\n]%*c", cell) == 1);
        x[i / IN][i % IN] = strtod(cell, NULL);
    }
}

/* The last rows are taken, so that each row also meets every position. */
static void check_every_count(void) {
    static double y[MOST_ROWS + 1][OUT];
    int statuses[MOST_ROWS + 1];
    for (size_t rows = 0; rows <= MOST_ROWS; rows++) {
        size_t first = rows ? MOST_ROWS - rows : 0;
        memset(y, UNTOUCHED, sizeof y);
        memset(statuses, UNTOUCHED, sizeof statuses);
        CHECK(predict_batch(rows, x[first], y[0], statuses) == TESTED_OK);
        CHECK(same_bits(y, expected[first], rows * sizeof y[0]));
        for (size_t row = 0; row < rows; row++)
            CHECK(statuses[row] == TESTED_OK);
        CHECK(is_untouched(y + rows, y + MOST_ROWS + 1));
        CHECK(is_untouched(statuses + rows, statuses + MOST_ROWS + 1));
    }
}

/* Fills some cells of one row with `value`. The last row is bad too, and must not hide the first failure. */
static void check_bad_row(int bad, int first_cell, int cells, double value, int status) {
    static double spoiled[MOST_ROWS][IN], y[MOST_ROWS][OUT];
    int statuses[MOST_ROWS], last = MOST_ROWS - 1;
    memcpy(spoiled, x, sizeof x);
    for (int i = first_cell; i < first_cell + cells; i++)
        spoiled[bad][i] = value;
    spoiled[last][0] = NAN;
    const int not_finite = TESTED_NOT_FINITE, first_failure = status ? status : not_finite;
    CHECK(predict_batch(MOST_ROWS, spoiled[0], y[0], NULL) == first_failure);
    CHECK(predict_batch(MOST_ROWS, spoiled[0], y[0], statuses) == first_failure);
    CHECK(statuses[bad] == status && is_all_nan(y[bad]) == (status != TESTED_OK));
    CHECK(statuses[last] == TESTED_NOT_FINITE && is_all_nan(y[last]));
    for (int row = 0; row < last; row++)
        CHECK(row == bad || (statuses[row] == TESTED_OK && same_bits(y[row], expected[row], sizeof y[row])));
    CHECK(predict(spoiled[bad], y[0]) == status && is_all_nan(y[0]) == (status != TESTED_OK));
}

static void check_null_arguments(void) {
    double y[OUT] = {0};
    int status = 0;
    CHECK(predict(NULL, y) == TESTED_NULL && is_all_nan(y));
    CHECK(predict(x[0], NULL) == TESTED_NULL);
    CHECK(tested_predict(x[0], y, NULL) == TESTED_NULL);
    CHECK(predict_batch(1, NULL, y, &status) == TESTED_NULL && status == TESTED_NULL);
    CHECK(predict_batch(1, x[0], NULL, NULL) == TESTED_NULL);
    CHECK(tested_predict_batch(1, x[0], y, NULL, NULL) == TESTED_NULL);
    CHECK(tested_predict_batch(0, NULL, NULL, NULL, NULL) == TESTED_OK);
}

static int distance(const double *y1, const double *y2, double *result) {
    unsigned char *work = work_begin();
    int status = tested_distance(y1, y2, result, work);
    work_end(work);
    return status;
}

static void check_self_tests(void) {
    double y[OUT], gap = 0;
    CHECK(tested_check(TESTED_MODEL_HASH) == TESTED_OK &&
          tested_check(TESTED_MODEL_HASH + 1) == TESTED_MISMATCH);
    unsigned char *work = work_begin();
    CHECK(tested_replay(work) == TESTED_OK && tested_replay(NULL) == TESTED_NULL);
    work_end(work);
    memcpy(y, expected[0], sizeof y);
    CHECK(distance(y, NULL, &gap) == TESTED_NULL && isnan(gap));
    CHECK(distance(y, y, &gap) == TESTED_OK && gap < 1e-6);
    y[OUT - 1] = NAN;
    CHECK(distance(expected[0], y, &gap) == TESTED_NOT_FINITE && isnan(gap));
}

static void print_distances(void) {
    for (int row = 0; row < MOST_ROWS; row++) {
        double gap = 0;
        CHECK(distance(expected[row], expected[(row + 1) % MOST_ROWS], &gap) == TESTED_OK);
        printf("%.17g\n", gap);
    }
}

#ifdef HAS_JACOBIAN
static int jacobian(const double *row, double *dy_dx) {
    unsigned char *work = work_begin();
    int status = tested_jacobian(row, dy_dx, work);
    work_end(work);
    return status;
}

/* An input that cannot move both ways, such as a label, is passed over. */
static int agrees_with_differences(const double *row, const double *dy_dx) {
    const double step = 3e-4, rounding = 2e-6 / step;
    for (int j = 0; j < IN; j++) {
        double moved[IN], above[OUT], below[OUT];
        memcpy(moved, row, sizeof moved);
        moved[j] = row[j] + step;
        int status = predict(moved, above);
        moved[j] = row[j] - step;
        if (status || predict(moved, below))
            continue;
        for (int i = 0; i < OUT; i++) {
            double slope = (above[i] - below[i]) / (2 * step);
            if (!(fabs(dy_dx[i * IN + j] - slope) <= 0.01 * fabs(slope) + rounding * (0.1 + fabs(above[i]))))
                return 0;
        }
    }
    return 1;
}

/* Some rows lie within a step of a kink. */
static void print_agreement(void) {
    static double dy_dx[OUT * IN];
    int agreeing = 0;
    for (int row = 0; row < MOST_ROWS; row++) {
        CHECK(jacobian(x[row], dy_dx) == TESTED_OK);
        agreeing += agrees_with_differences(x[row], dy_dx);
    }
    printf("%g\n", (double)agreeing / MOST_ROWS);
    x[0][IN - 1] = NAN;
    CHECK(jacobian(x[0], dy_dx) == TESTED_NOT_FINITE && isnan(dy_dx[0]) && isnan(dy_dx[OUT * IN - 1]));
    CHECK(jacobian(NULL, dy_dx) == TESTED_NULL && jacobian(x[1], NULL) == TESTED_NULL);
}
#endif

static void check_contract(int far_status) {
    const double not_finite[] = {NAN, INFINITY, -INFINITY};
    check_self_tests();
    CHECK(tested_work_bytes() == TESTED_WORK_BYTES);
    for (int status = TESTED_MISMATCH; status <= TESTED_OK; status++)
        CHECK(strcmp(tested_status_message(status), tested_status_message(status + 1)) != 0);
    check_every_count();
    for (int row = 0; row < MOST_ROWS - 1; row++) {
        check_bad_row(row, row % IN, 1, not_finite[row / IN % 3], TESTED_NOT_FINITE);
        check_bad_row(row, 0, IN, -1000.5, far_status);
    }
    check_null_arguments();
}

static void print_if_predicted(const double *row) {
    for (int is_batch = 0; is_batch < 2; is_batch++) {
        double y[OUT];
        if ((is_batch ? predict_batch(1, row, y, NULL) : predict(row, y)) == TESTED_OK)
            print_row(y);
        else
            CHECK(is_all_nan(y));
    }
}

/* Every run of neighbouring cells is scaled, so each field is also scaled alone and whole. */
static void print_extremes(void) {
    const double scales[] = {0, 1e-320, 1e-160, 1e-30, -1, 30, 1e6, -1e6, 1e30, 1e160, -1e300, DBL_MAX};
    for (size_t s = 0; s < sizeof scales / sizeof scales[0]; s++) {
        for (int first = 0; first < IN; first++) {
            double row[IN];
            memcpy(row, x[first], sizeof row);
            for (int i = first; i < IN; i++) {
                row[i] = fmax(-DBL_MAX, fmin(row[i] * scales[s], DBL_MAX));
                print_if_predicted(row);
            }
        }
    }
}

int main(int count, char **words) {
    CHECK(count > 1);
    if (strcmp(words[1], "describe") == 0)
        return puts(tested_describe()) < 0;
    read_rows();
    CHECK(predict_batch(MOST_ROWS, x[0], expected[0], NULL) == TESTED_OK);
    if (strcmp(words[1], "contract") == 0 && count > 2) {
        check_contract((int)strtol(words[2], NULL, 10));
    } else if (strcmp(words[1], "extremes") == 0) {
        print_extremes();
    } else if (strcmp(words[1], "self-tests") == 0) {
        check_self_tests();
    } else if (strcmp(words[1], "distances") == 0) {
        print_distances();
#ifdef HAS_JACOBIAN
    } else if (strcmp(words[1], "jacobian") == 0) {
        print_agreement();
#endif
    } else {
        for (int row = 0; row < MOST_ROWS; row++) {
            CHECK(strcmp(words[1], "batch") == 0 || predict(x[row], expected[row]) == TESTED_OK);
            print_row(expected[row]);
        }
    }
    return 0;
}
