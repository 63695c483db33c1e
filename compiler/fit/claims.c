#include "fit/claims.h"

#include "model/bundles.h"
#include "model/compiled.h"
#include "model/json.h"
#include "support/random.h"
#include "support/writer.h"

#include <string.h>

/* A claim, compiled as a function of `inputs` and the states that gives whether it holds, then its witnesses.
 */
typedef struct Test {
    const Claim *claim;
    Nodes inputs;
    const IrFunction *function;
    Kernel kernel;
} Test;

typedef VECTOR(Test) Tests;

static Nodes outputs_of(Arena *arena, const Claim *claim) {
    Nodes outputs = nodes_new(arena, &claim->holds, 1);
    for (int i = 0; i < claim->witnesses.count; i++)
        VECTOR_PUSH(arena, &outputs, claim->witnesses.items[i]);
    return outputs;
}

static Nodes those_needed(Evaluator *ev, const Claim *claim, Nodes nodes) {
    const bool *is_needed = ir_needed_by(ev->arena, ev->trace.function, outputs_of(ev->arena, claim));
    Nodes needed = {0};
    for (int i = 0; i < nodes.count; i++)
        if (is_needed[nodes.items[i]->id])
            VECTOR_PUSH(ev->arena, &needed, nodes.items[i]);
    return needed;
}

static void add_test(Evaluator *ev, Tests *tests, const Claim *claim, Nodes inputs, Nodes states) {
    const IrFunction *function =
        ir_extract(ev->arena, "claim", ev->trace.function, inputs, states, outputs_of(ev->arena, claim));
    if (function)
        VECTOR_PUSH(ev->arena, tests, (Test){claim, inputs, ir_optimise(ev->arena, function), {0}});
}

static void compile_tests(Tests tests) {
#pragma omp parallel for schedule(dynamic) if (tests.count > 1)
    for (int i = 0; i < tests.count; i++)
        tests.items[i].kernel =
            kernel_compile((KernelSource){tests.items[i].function, SCHEDULE_SCALAR, &machines[cpu_detect()]});
}

static const char *counterexample(Arena *arena, const Claim *claim, void *const *witnesses, size_t row) {
    Writer writer;
    FILE *stream = writer_begin(&writer);
    for (int i = 0; i < claim->witnesses.count; i++) {
        Type type = claim->witnesses.items[i]->type;
        fprintf(stream, "%s\n  %s = ", i ? "" : "counterexample:", claim->witness_names.items[i]);
        json_print_array((const double *)witnesses[i] + row * (size_t)type_elements(type), type, stream);
    }
    return writer_finish(&writer, arena);
}

/* `columns` has the inputs and room for the outputs. Reports the first row that fails, and returns it, or -1.
 */
static long run_test(Evaluator *ev, Test *test, size_t rows, void **columns, const void *states) {
    Arena arena = {0};
    const Claim *claim = test->claim;
    Nodes outputs = outputs_of(&arena, claim);
    void **results = columns + test->inputs.count;
    for (int i = 0; i < outputs.count; i++)
        results[i] = arena_allocate(&arena, rows * type_bytes(outputs.items[i]->type));
    int32_t *failures = ARENA_ARRAY(&arena, int32_t, rows), *holds = ARENA_ARRAY(&arena, int32_t, rows);
    results[0] = holds;
    test->kernel.run(rows, columns, states, NULL, failures, arena_allocate(&arena, test->kernel.work_bytes));
    kernel_free(&test->kernel);

    size_t row = 0;
    while (row < rows && holds[row])
        row++;
    if (row < rows) {
        Diagnostic *error = diagnostic_error(ev->diagnostics, claim->error.span, "%s%s%s",
                                             claim->error.message, failures[row] ? ": " : "",
                                             failures[row] ? failure_message(&arena, ev, failures[row]) : "");
        error->code = claim->error.code;
        error->help = claim->error.help;
        error->detail =
            failures[row] ? NULL : counterexample(&ev->diagnostics->arena, claim, results + 1, row);
    }
    arena_free(&arena);
    return row < rows ? (long)row : -1;
}

static void **columns_for(Arena *arena, const Test *test) {
    return ARENA_ARRAY(arena, void *, test->inputs.count + 1 + test->claim->witnesses.count);
}

int claims_test_on_draws(Evaluator *ev) {
    /* A kernel runs on rows only if it takes one. Fitted states that a claim reaches are left at zero. */
    Node *row = builder_argument(&ev->trace, type_scalar(SCALAR_F64), ROLE_ROW);
    Nodes states = {0};
    for (int i = 0; i < ev->tensors.count; i++)
        VECTOR_PUSH(ev->arena, &states, ev->tensors.items[i].node);
    Tests tests = {0};
    for (int i = 0; i < ev->claims.count; i++) {
        Nodes inputs = those_needed(ev, &ev->claims.items[i], ev->draws);
        VECTOR_PUSH(ev->arena, &inputs, row);
        add_test(ev, &tests, &ev->claims.items[i], inputs, states);
    }
    compile_tests(tests);
    for (int t = 0; t < tests.count; t++) {
        Arena arena = {0};
        Test *test = &tests.items[t];
        Random random = random_from_seed(0);
        void **columns = columns_for(&arena, test);
        for (int i = 0; i < test->inputs.count; i++) {
            int64_t count = CLAIM_SAMPLES * type_elements(test->inputs.items[i]->type);
            double *draws = columns[i] = ARENA_ARRAY(&arena, double, count);
            for (int64_t at = 0; at < count; at++)
                draws[at] = random_normal(&random);
        }
        run_test(ev, test, test->inputs.count > 1 ? CLAIM_SAMPLES : 1, columns,
                 block_with_given(&arena, ev->tensors, states.count));
        arena_free(&arena);
    }
    return tests.count;
}

static bool is_about_rows(const Trace *trace, const Claim *claim) {
    return those_needed(trace->evaluator, claim, NODES(INPUT_NODES(trace), trace->y)).count > 0;
}

bool trace_has_row_claims(const Trace *trace) {
    for (int i = 0; i < trace->evaluator->claims.count; i++)
        if (is_about_rows(trace, &trace->evaluator->claims.items[i]))
            return true;
    return false;
}

bool claims_test_on_rows(const Trace *trace, const Dataset *dataset, const void *states) {
    Evaluator *ev = trace->evaluator;
    Nodes inputs = nodes_new(ev->arena, NODES(INPUT_NODES(trace), trace->y).items, DATASET_COLUMN_COUNT);
    Tests tests = {0};
    for (int i = 0; i < ev->claims.count; i++)
        if (is_about_rows(trace, &ev->claims.items[i]))
            add_test(ev, &tests, &ev->claims.items[i], inputs,
                     (Nodes){trace->tensor_nodes.items, trace->state_count, 0});
    compile_tests(tests);
    bool all_hold = true;
    for (int t = 0; t < tests.count; t++) {
        void **columns = columns_for(ev->arena, &tests.items[t]);
        memcpy(columns, (void *[]){DATASET_COLUMNS(dataset)}, DATASET_COLUMN_COUNT * sizeof(void *));
        long row = run_test(ev, &tests.items[t], (size_t)dataset->rows.count, columns, states);
        if (row >= 0)
            ev->diagnostics->list.items[ev->diagnostics->list.count - 1]->label = arena_format(
                &ev->diagnostics->arena, "first for %s of %s",
                line_describe(ev->arena, dataset->rows.lines[row]), split_row_file(&dataset->rows, row));
        all_hold &= row < 0;
    }
    return all_hold;
}
