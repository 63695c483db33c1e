/* From IR to kernels, and running them. */
#include "ir/passes.h"
#include "support/harness.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct Runner {
    Arena *arena;
    Batched batched;
    const IrFunction *row_function; /* the batched rows, or their gradient */
    Kernel prepare, rows, pullback;
};

static Kernel compile(Arena *arena, const IrFunction *function, Target target) {
    return kernel_compile((KernelSource){ir_optimise(arena, function), target.schedule, target.machine});
}

Runner *runner_new(Scratch *scratch, const IrFunction *function, Target target) {
    static const Packing packings[] = {[SCHEDULE_SCALAR] = PACKING_NONE,
                                       [SCHEDULE_ROW] = PACKING_BY_INPUT,
                                       [SCHEDULE_BATCH] = PACKING_BY_OUTPUT};
    Arena *arena = &scratch->arena;
    Runner *runner = ARENA_NEW(arena, Runner);
    runner->arena = arena;
    runner->batched = pass_batch(arena, ir_optimise(arena, function), packings[target.schedule]);
    runner->row_function = pass_prune(arena, runner->batched.rows);
    if (runner->batched.prepare->body->yields.count)
        runner->prepare = compile(arena, runner->batched.prepare, target);
    runner->rows = kernel_compile((KernelSource){runner->row_function, target.schedule, target.machine});
    return runner;
}

/* The derived values are the last arguments of the row function. */
static const bool *trained_derived(Arena *arena, Batched batched) {
    int count = batched.prepare->body->yields.count, first = batched.rows->roles.count - count;
    bool *is_trained = ARENA_ARRAY(arena, bool, count);
    for (int i = 0; i < count; i++)
        is_trained[i] = batched.rows->roles.items[first + i] == ROLE_TRAINED;
    return is_trained;
}

Runner *runner_new_gradient(Scratch *scratch, const IrFunction *function, Target target) {
    Arena *arena = &scratch->arena;
    Runner *runner = ARENA_NEW(arena, Runner);
    Batched batched = pass_batch(arena, function, PACKING_NONE);
    *runner =
        (Runner){arena, batched, .row_function = pass_gradient(arena, batched.rows, &scratch->diagnostics)};
    const IrFunction *pullback =
        pass_pullback(arena, batched.prepare, trained_derived(arena, batched), &scratch->diagnostics);
    diagnostics_print(&scratch->diagnostics, stderr);
    assert_true(runner->row_function && pullback);
    runner->prepare = compile(arena, batched.prepare, target);
    runner->rows = compile(arena, runner->row_function, target);
    runner->pullback = compile(arena, pullback, target);
    return runner;
}

void runner_free(Runner *runner) {
    kernel_free(&runner->prepare);
    kernel_free(&runner->rows);
    kernel_free(&runner->pullback);
}

/* Memory */

typedef struct Mapping {
    char *start;
    size_t bytes;
} Mapping;

typedef struct Run {
    Arena *arena;
    const int *picks;
    int count;
    VECTOR(Mapping) mappings;
    VECTOR(void *) columns;
} Run;

/* Full of NaN, and followed by a page that cannot be touched. */
static char *guarded(Run *run, size_t bytes) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), usable = (bytes + page - 1) / page * page;
    char *start = mmap(NULL, usable + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(start != MAP_FAILED && mprotect(start + usable, page, PROT_NONE) == 0);
    memset(start, 0xFF, usable);
    VECTOR_PUSH(run->arena, &run->mappings, (Mapping){start, usable + page});
    return start + usable - bytes;
}

/* At the worst alignment, where the kernel needs all but one of its bytes. */
static void *work_for(Run *run, const Kernel *kernel) {
    return guarded(run, kernel->work_bytes - 1);
}

static void store_numbers(void *to, Scalar scalar, const double *from, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        switch (scalar) {
        case SCALAR_BOOL: ((int32_t *)to)[i] = -(from[i] != 0); break;
        case SCALAR_INT: ((int32_t *)to)[i] = (int32_t)from[i]; break;
        case SCALAR_F32: ((float *)to)[i] = (float)from[i]; break;
        case SCALAR_F64: ((double *)to)[i] = from[i]; break;
        }
    }
}

/* Returns the end of what it wrote. */
static double *load_numbers(double *to, Type type, const void *from) {
    for (int64_t i = 0; i < type_elements(type); i++) {
        switch (type.scalar) {
        case SCALAR_BOOL: *to++ = ((const int32_t *)from)[i] != 0; break;
        case SCALAR_INT: *to++ = ((const int32_t *)from)[i]; break;
        case SCALAR_F32: *to++ = ((const float *)from)[i]; break;
        case SCALAR_F64: *to++ = ((const double *)from)[i]; break;
        }
    }
    return to;
}

static int element_count(Nodes nodes) {
    int64_t count = 0;
    for (int i = 0; i < nodes.count; i++)
        count += type_elements(nodes.items[i]->type);
    return (int)count;
}

/* Arguments */

static int picked(const Run *run, int row) {
    return run->picks ? run->picks[row] : row;
}

static char *add_column(Run *run, Type type, int rows) {
    return VECTOR_PUSH(run->arena, &run->columns, guarded(run, type_bytes(type) * (size_t)rows));
}

static void add_rows(Run *run, Input input) {
    char *column = add_column(run, input.type, run->count);
    int64_t width = type_elements(input.type);
    for (int row = 0; row < run->count; row++)
        store_numbers(column + type_bytes(input.type) * (size_t)row, input.type.scalar,
                      input.values + width * picked(run, row), width);
}

static void add_pool(Run *run, Input input) {
    Type step = type_row(input.type);
    int total = 0;
    for (int row = 0; row < run->count; row++)
        total += input.lengths[picked(run, row)];
    char *pool = add_column(run, step, MAX(total, 1));
    int32_t *starts = (int32_t *)add_column(run, type_scalar(SCALAR_INT), run->count);
    int32_t *lengths = (int32_t *)add_column(run, type_scalar(SCALAR_INT), run->count);
    for (int row = 0, start = 0; row < run->count; start += lengths[row++]) {
        const double *values = input.values;
        for (int earlier = 0; earlier < picked(run, row); earlier++)
            values += input.lengths[earlier] * type_elements(step);
        starts[row] = start;
        lengths[row] = input.lengths[picked(run, row)];
        store_numbers(pool + type_bytes(step) * (size_t)start, step.scalar, values,
                      lengths[row] * type_elements(step));
    }
}

/* Also adds the columns of the arguments that differ between rows. */
static void store_inputs(Run *run, Inputs inputs, char *fixed) {
    for (int i = 0; i < inputs.count; i++) {
        Input input = inputs.items[i];
        if (input.role == ROLE_ROW) {
            add_rows(run, input);
        } else if (input.role == ROLE_POOL) {
            add_pool(run, input);
        } else {
            store_numbers(fixed, input.type.scalar, input.values, type_elements(input.type));
            fixed += block_bytes(input.type);
        }
    }
}

/* Running */

static void run_rows(const Runner *runner, Run *run, const void *derived, void *totals, Outcome *outcome) {
    Nodes outputs = runner->row_function->body->yields;
    int first_output = run->columns.count;
    for (int i = 0; i < outputs.count; i++)
        add_column(run, outputs.items[i]->type, run->count);
    size_t failure_bytes = sizeof(int32_t) * (size_t)run->count;
    int32_t *failures = (int32_t *)guarded(run, failure_bytes), first_failure = 0;
    int32_t returned = runner->rows.run((size_t)run->count, run->columns.items, derived, totals, failures,
                                        work_for(run, &runner->rows));
    for (int row = 0; row < run->count && !first_failure; row++)
        first_failure = failures[row];
    assert_int_equal(returned, first_failure);

    outcome->failures = arena_copy(run->arena, failures, failure_bytes);
    outcome->width = element_count(outputs);
    double *next = outcome->values = ARENA_ARRAY(run->arena, double, outcome->width * run->count);
    for (int row = 0; row < run->count; row++)
        for (int i = 0; i < outputs.count; i++)
            next = load_numbers(next, outputs.items[i]->type,
                                (char *)run->columns.items[first_output + i] +
                                    type_bytes(outputs.items[i]->type) * (size_t)row);
}

static void run_pullback(const Runner *runner, Run *run, const void *fixed_and_totals, Outcome *outcome) {
    const IrFunction *prepare = runner->batched.prepare;
    Nodes trained = {0};
    for (int i = 0; i < prepare->roles.count; i++)
        if (prepare->roles.items[i] == ROLE_TRAINED)
            VECTOR_PUSH(run->arena, &trained, prepare->body->parameters.items[i]);
    char *block = guarded(run, block_size(trained));
    assert_int_equal(
        runner->pullback.run(1, NULL, fixed_and_totals, block, NULL, work_for(run, &runner->pullback)), 0);
    outcome->gradient_size = element_count(trained);
    double *next = outcome->gradient = ARENA_ARRAY(run->arena, double, outcome->gradient_size);
    for (int i = 0; i < trained.count; block += block_bytes(trained.items[i++]->type))
        next = load_numbers(next, trained.items[i]->type, block);
}

Outcome runner_run(const Runner *runner, Inputs inputs, const int *picks, int count) {
    Run run = {.arena = runner->arena, .picks = picks, .count = count};
    const Region *prepare = runner->batched.prepare->body;
    size_t fixed_bytes = block_size(prepare->parameters), total_bytes = 0;
    for (int i = 0; i < runner->row_function->totals.count; i++)
        total_bytes += block_bytes(runner->row_function->totals.items[i]);
    char *fixed = guarded(&run, fixed_bytes + total_bytes),
         *derived = guarded(&run, block_size(prepare->yields));
    memset(fixed + fixed_bytes, 0, total_bytes);
    store_inputs(&run, inputs, fixed);
    if (runner->prepare.run)
        assert_int_equal(runner->prepare.run(1, NULL, fixed, derived, NULL, work_for(&run, &runner->prepare)),
                         0);

    Outcome outcome = {0};
    run_rows(runner, &run, derived, fixed + fixed_bytes, &outcome);
    if (runner->pullback.run)
        run_pullback(runner, &run, fixed, &outcome);
    for (int i = 0; i < run.mappings.count; i++)
        munmap(run.mappings.items[i].start, run.mappings.items[i].bytes);
    return outcome;
}

Outcome run_once(Scratch *scratch, const IrFunction *function, Target target, Inputs inputs, int rows) {
    Runner *runner = runner_new(scratch, function, target);
    Outcome outcome = runner_run(runner, inputs, NULL, rows);
    runner_free(runner);
    return outcome;
}

const double *outcome_row(Outcome outcome, int row) {
    return outcome.values + (ptrdiff_t)outcome.width * row;
}
