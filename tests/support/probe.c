#include "support/probe.h"

#include <math.h>
#include <string.h>

enum { WIDEST_TILE = 32, SEVERAL_BLOCKS = 2100 };

static void check_against_scalar(Target target, Outcome outcome, Outcome scalar, double tolerance) {
    for (int row = 0; row < PROBE_ROWS; row++) {
        bool has_nan = false;
        for (int i = 0; i < outcome.width; i++) {
            double actual = outcome_row(outcome, row)[i], expected = outcome_row(scalar, row)[i];
            has_nan |= isnan(actual);
            if (!(fabs(actual - expected) <= tolerance) && !(isnan(actual) && isnan(expected)))
                fail_msg("%s, row %d: %.17g, where scalar code gives %.17g", target.name, row, actual,
                         expected);
        }
        assert_int_equal(outcome.failures[row], scalar.failures[row]);
        assert_int_equal(has_nan || outcome.failures[row], row == PROBE_NAN_ROW);
    }
}

/* Most batches have the NaN at some place. */
static void check_batch(Arena *arena, Target target, const Runner *runner, Inputs inputs, Outcome whole,
                        int count) {
    Random random = random_from_seed((uint64_t)count);
    int *picks = ARENA_ARRAY(arena, int, count);
    for (int i = 0; i < count; i++)
        picks[i] = (PROBE_NAN_ROW + 1 + random_below(&random, PROBE_ROWS - 1)) % PROBE_ROWS;
    if (count % 3 != 0 || count == SEVERAL_BLOCKS)
        picks[random_below(&random, count)] = PROBE_NAN_ROW;
    Outcome outcome = runner_run(runner, inputs, picks, count);
    for (int i = 0; i < count; i++) {
        assert_int_equal(outcome.failures[i], whole.failures[picks[i]]);
        if (picks[i] != PROBE_NAN_ROW &&
            memcmp((const char *)outcome_row(outcome, i), (const char *)outcome_row(whole, picks[i]),
                   sizeof(double) * (size_t)whole.width) != 0)
            fail_msg("%s: row %d changes at place %d of %d", target.name, picks[i], i, count);
    }
}

Outcome probe_run(Scratch *scratch, const IrFunction *function, Inputs inputs, double tolerance) {
    Targets targets = targets_all(&scratch->arena);
    Outcome scalar = {0};
    for (int t = 0; t < targets.count; t++) {
        Runner *runner = runner_new(scratch, function, targets.items[t]);
        Outcome whole = runner_run(runner, inputs, NULL, PROBE_ROWS);
        scalar = t ? scalar : whole;
        check_against_scalar(targets.items[t], whole, scalar, tolerance);
        for (int count = 0; count <= WIDEST_TILE + 2; count++)
            check_batch(&scratch->arena, targets.items[t], runner, inputs, whole, count);
        check_batch(&scratch->arena, targets.items[t], runner, inputs, whole, SEVERAL_BLOCKS);
        runner_free(runner);
    }
    return scalar;
}
