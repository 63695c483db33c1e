/* Random programs against plain C, in each schedule. `random_program_test FIRST COUNT` tries other seeds. */
#include "support/random_program.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 37 };

static int first_seed = 0, seed_count = 60;

typedef struct Trial {
    Scratch scratch;
    Random random;
    int seed;
    RandomProgram program;
    Reference references[ROWS];
    int picks[ROWS], count; /* the rows that are not fragile */
} Trial;

static void report(const Trial *trial, Target target, const char *what, int row, double actual,
                   double expected) {
    fprintf(stderr, "%s", trial->program.source);
    fail_msg("seed %d, %s, row %d: %s is %.17g, not %.17g", trial->seed, target.name, row, what, actual,
             expected);
}

static void check_values(const Trial *trial, Target target, Outcome outcome) {
    for (int row = 0; row < trial->count; row++) {
        Reference reference = trial->references[trial->picks[row]];
        if (failure_status(outcome.failures[row]) != reference.status)
            report(trial, target, "the status", row, failure_status(outcome.failures[row]), reference.status);
        for (int i = 0; i < outcome.width; i++) {
            double actual = outcome_row(outcome, row)[i];
            Estimate expected = reference.status ? (Estimate){NAN, 0} : reference.elements[i];
            if (reference.status ? !isnan(actual) : !(fabs(actual - expected.value) <= expected.error))
                report(trial, target, "an output", row, actual, expected.value);
        }
    }
}

/* The same rows in reverse, with a row of NaN, which the inputs hold last, at every third place. */
static void check_independence(const Trial *trial, Target target, const Runner *runner, Outcome outcome) {
    int picks[ROWS];
    for (int row = 0; row < trial->count; row++)
        picks[row] = row % 3 == 1 ? ROWS : trial->picks[trial->count - 1 - row];
    Outcome moved = runner_run(runner, trial->program.inputs, picks, trial->count);
    for (int row = 0; row < trial->count; row++) {
        const double *before = outcome_row(outcome, trial->count - 1 - row), *after = outcome_row(moved, row);
        for (int i = 0; i < outcome.width && picks[row] != ROWS; i++)
            if (after[i] != before[i] && !(isnan(after[i]) && isnan(before[i])))
                report(trial, target, "a moved row's output", row, after[i], before[i]);
    }
}

/* The test's loss weighs the outputs unequally, so that a cotangent in the wrong place shows. */
static const char loss_source[] =
    "%sfn loss(%s) = { let y = f(%s); total(y * (1 + positions(len(y)) %% 7) / 4) };";

static double reference_loss(Trial *trial, const double *direction, double step) {
    RandomProgram moved = trial->program;
    Arena *arena = &trial->scratch.arena;
    moved.inputs.items = arena_copy(arena, moved.inputs.items, sizeof(Input) * (size_t)moved.inputs.count);
    for (Input *input = moved.inputs.items; input < moved.inputs.items + moved.inputs.count; input++) {
        int64_t count = input->role == ROLE_TRAINED ? type_elements(input->type) : 0;
        if (count)
            input->values = arena_copy(arena, input->values, sizeof(double) * (size_t)count);
        for (int i = 0; i < count; i++)
            input->values[i] += step * *direction++;
    }
    long double loss = 0;
    for (int row = 0; row < trial->count; row++) {
        Reference reference = random_program_evaluate(arena, &moved, trial->picks[row]);
        for (int i = 0; i < moved.body->type.sizes[0] && !reference.status; i++)
            loss += reference.elements[i].value * (1 + i % 7) / 4;
    }
    return (double)loss;
}

static void check_gradient(Trial *trial, Target target) {
    const double step = 1e-7;
    Arena *arena = &trial->scratch.arena;
    const char *names = "a1";
    for (int i = 2; i <= trial->program.inputs.count; i++)
        names = arena_format(arena, "%s, a%d", names, i);
    const char *source = arena_format(arena, loss_source, trial->program.source, names, names);
    Runner *runner = runner_new_gradient(
        &trial->scratch, trace_source(&trial->scratch, source, "loss", trial->program.inputs), target);
    Outcome outcome = runner_run(runner, trial->program.inputs, trial->picks, trial->count);
    runner_free(runner);

    double *direction = ARENA_ARRAY(arena, double, outcome.gradient_size), slope = 0, squares = 1;
    for (int i = 0; i < outcome.gradient_size; i++) {
        direction[i] = 2 * random_uniform(&trial->random) - 1;
        slope += direction[i] * outcome.gradient[i];
        squares += outcome.gradient[i] * outcome.gradient[i];
    }
    double above = reference_loss(trial, direction, step), below = reference_loss(trial, direction, -step);
    double expected = (above - below) / (2 * step), noise = 1e-15 * fabs(above) / step;
    if (!(fabs(slope - expected) <= (trial->program.has_single ? 3e-4 : 1e-5) * sqrt(squares) + noise))
        report(trial, target, "the slope of all rows", trial->count, slope, expected);
}

static void poison_last_row(Inputs inputs) {
    for (int i = 0; i < inputs.count; i++)
        for (int64_t at = 0, width = type_elements(inputs.items[i].type);
             inputs.items[i].role == ROLE_ROW && at < width; at++)
            inputs.items[i].values[ROWS * width + at] = NAN;
}

/* Returns the number of rows that could be compared. */
static int try_seed(int seed) {
    Trial trial = {.random = random_from_seed((uint64_t)seed), .seed = seed};
    Arena *arena = &trial.scratch.arena;
    bool is_differentiable = seed % 2;
    trial.program = random_program(arena, &trial.random, ROWS + 1, is_differentiable);
    poison_last_row(trial.program.inputs);
    for (int row = 0; row < ROWS; row++) {
        trial.references[row] = random_program_evaluate(arena, &trial.program, row);
        if (!trial.references[row].is_fragile)
            trial.picks[trial.count++] = row;
    }

    const IrFunction *function =
        trace_source(&trial.scratch, trial.program.source, "f", trial.program.inputs);
    Targets all = targets_all(arena);
    int machine = random_below(&trial.random, all.count / 2);
    Target targets[] = {all.items[0], all.items[1 + 2 * machine], all.items[2 + 2 * machine]};
    for (int i = 0; i < COUNT_OF(targets); i++) {
        Runner *runner = runner_new(&trial.scratch, function, targets[i]);
        Outcome outcome = runner_run(runner, trial.program.inputs, trial.picks, trial.count);
        check_values(&trial, targets[i], outcome);
        check_independence(&trial, targets[i], runner, outcome);
        runner_free(runner);
    }
    if (is_differentiable)
        check_gradient(&trial, targets[seed % 4 == 1 ? 2 : random_below(&trial.random, COUNT_OF(targets))]);
    diagnostics_clear(&trial.scratch.diagnostics);
    arena_free(arena);
    return trial.count;
}

static void random_programs_agree_with_plain_c(void **state) {
    (void)state;
    int compared = 0;
    for (int seed = first_seed; seed < first_seed + seed_count; seed++)
        compared += try_seed(seed);
    print_message("compared %d of %d rows\n", compared, seed_count * ROWS);
    /* A generator whose rows were mostly fragile would test little. */
    assert_true(seed_count < 20 || compared > seed_count * ROWS * 2 / 3);
}

int main(int argc, char **argv) {
    if (argc == 3) {
        first_seed = (int)strtol(argv[1], NULL, 10);
        seed_count = (int)strtol(argv[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_programs_agree_with_plain_c)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
