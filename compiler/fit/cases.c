/* Inputs with a known function's answers, and a model's errors on them. */
#include "fit/stand_in.h"

#include <math.h>
#include <string.h>

Cases cases_new(Arena *arena, const Known *known, int capacity) {
    Cases cases = {0};
    for (SideKind kind = 0; kind < SIDE_COUNT; kind++)
        cases.values[kind] = ARENA_ARRAY(arena, double, (size_t)capacity * known->widths[kind]);
    return cases;
}

void cases_add(const Known *known, Cases *cases, Cases other, int position) {
    for (SideKind kind = 0; kind < SIDE_COUNT; kind++)
        memcpy(cases->values[kind] + (size_t)cases->count * known->widths[kind],
               other.values[kind] + (size_t)position * known->widths[kind],
               sizeof(double) * known->widths[kind]);
    cases->count++;
}

bool case_is_answered(const Known *known, Cases cases, int position) {
    return !isnan(cases.values[SIDE_TARGET][(size_t)position * known->widths[SIDE_TARGET]]);
}

Dataset cases_as_dataset(Arena *arena, const Known *known, Cases cases) {
    long *lines = ARENA_ARRAY(arena, long, cases.count);
    for (int row = 0; row < cases.count; row++)
        lines[row] = row_as_line((size_t)row);
    return (Dataset){.rows = {.count = cases.count, .file = "the sampled inputs", .lines = lines},
                     .values = {cases.values[SIDE_SOURCE], cases.values[SIDE_TARGET]},
                     .pool = known->listed.pool};
}

bool judge_compile(Judge *judge, const Known *known) {
    const Trace *trace = known->model->trace;
    *judge = (Judge){.known = known, .error_width = (size_t)type_elements(trace->errors->type)};
    return model_compile(known->model, &judge->compiled, "errors", NODES(INPUT_NODES(trace), trace->y),
                         NODES(trace->prediction, trace->errors), batch_schedule(cpu_detect()));
}

Judgement judge_cases(const Judge *judge, Arena *arena, Cases cases) {
    const Known *known = judge->known;
    size_t count = (size_t)cases.count;
    Judgement found = {ARENA_ARRAY(arena, double, count * known->widths[SIDE_TARGET]),
                       ARENA_ARRAY(arena, double, count * judge->error_width)};
    compiled_run(&judge->compiled, count,
                 (void *[]){INPUT_COLUMNS(cases.values[SIDE_SOURCE], known->listed.pool),
                            cases.values[SIDE_TARGET], found.predictions, found.errors},
                 NULL);
    for (size_t row = 0; row < count; row++) {
        double error = found.errors[row * judge->error_width];
        found.errors[row] = isnan(error) ? INFINITY : error;
    }
    return found;
}
