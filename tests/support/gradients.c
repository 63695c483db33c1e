#include "support/gradients.h"

#include <math.h>

static double objective(const Runner *runner, Inputs inputs, int rows, int64_t width) {
    Outcome outcome = runner_run(runner, inputs, NULL, rows);
    double sum = 0;
    for (int row = 0; row < rows; row++)
        for (int i = 0; i < width && !outcome.failures[row]; i++)
            sum += outcome_row(outcome, row)[i];
    return sum;
}

Outcome gradient_by_differences(Scratch *scratch, const IrFunction *function, Inputs inputs, int rows) {
    const double step = 1e-6;
    Runner *runner = runner_new(scratch, function, targets_native(&scratch->arena).items[0]);
    int64_t width = type_elements(function->body->yields.items[0]->type);
    VECTOR(double) slopes = {0};
    for (const Input *input = inputs.items; input < inputs.items + inputs.count; input++) {
        for (int64_t i = 0; input->role == ROLE_TRAINED && i < type_elements(input->type); i++) {
            double middle = input->values[i];
            input->values[i] = middle + step;
            double above = objective(runner, inputs, rows, width);
            input->values[i] = middle - step;
            VECTOR_PUSH(&scratch->arena, &slopes,
                        (above - objective(runner, inputs, rows, width)) / (2 * step));
            input->values[i] = middle;
        }
    }
    runner_free(runner);
    return (Outcome){.gradient = slopes.items, .gradient_size = slopes.count};
}

void gradient_compare(const char *label, Outcome actual, Outcome expected, double tolerance) {
    assert_int_equal(actual.gradient_size, expected.gradient_size);
    double largest = 0;
    for (int i = 0; i < expected.gradient_size; i++)
        largest = fmax(largest, fabs(expected.gradient[i]));
    for (int i = 0; i < expected.gradient_size; i++)
        if (!(fabs(actual.gradient[i] - expected.gradient[i]) <= tolerance * largest))
            fail_msg("%s: slope %d is %.12g, not %.12g", label, i, actual.gradient[i], expected.gradient[i]);
}

void gradient_check(Scratch *scratch, const char *label, const IrFunction *function, Inputs inputs, int rows,
                    Targets targets) {
    Outcome expected = gradient_by_differences(scratch, function, inputs, rows);
    bool has_slope = false;
    for (int i = 0; i < expected.gradient_size; i++)
        has_slope |= fabs(expected.gradient[i]) > 1e-3;
    if (!has_slope)
        fail_msg("%s: the function is flat, so it tests nothing", label);
    for (int i = 0; i < targets.count; i++) {
        Runner *runner = runner_new_gradient(scratch, function, targets.items[i]);
        gradient_compare(arena_format(&scratch->arena, "%s, %s", label, targets.items[i].name),
                         runner_run(runner, inputs, NULL, rows), expected, 1e-6);
        runner_free(runner);
    }
}
