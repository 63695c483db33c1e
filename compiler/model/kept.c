#include "model/kept.h"

#include <string.h>

struct Kept {
    Kept *next;
    const Trace *trace; /* moving a grid replaces it */
    Nodes outputs;      /* none, for the evidence */
    bool is_for_one_row;
    Compiled compiled;
    Evidence evidence;
};

static bool nodes_equal(Nodes a, Nodes b) {
    return a.count == b.count &&
           (!a.count || memcmp((void *)a.items, (void *)b.items, sizeof(Node *) * (size_t)a.count) == 0);
}

static Kept *find(Model *model, Nodes outputs, bool is_for_one_row) {
    for (Kept *kept = model->kept; kept; kept = kept->next)
        if (kept->trace == model->trace && nodes_equal(kept->outputs, outputs) &&
            kept->is_for_one_row == is_for_one_row)
            return kept;
    model->kept_miss_count++;
    return NULL;
}

static Kept *keep(Model *model, Kept kept, Nodes outputs) {
    kept.next = model->kept;
    kept.trace = model->trace;
    for (int i = 0; i < outputs.count; i++)
        VECTOR_PUSH(&model->arena, &kept.outputs, outputs.items[i]);
    return model->kept = arena_copy(&model->arena, &kept, sizeof kept);
}

const Compiled *kept_function(Model *model, Nodes outputs, bool is_for_one_row) {
    Kept *kept = find(model, outputs, is_for_one_row), made = {.is_for_one_row = is_for_one_row};
    if (!kept && model_compile(model, &made.compiled, "predict", NODES(INPUT_NODES(model->trace)), outputs,
                               is_for_one_row ? SCHEDULE_ROW : batch_schedule(cpu_detect())))
        kept = keep(model, made, outputs);
    return kept ? &kept->compiled : NULL;
}

bool kept_evidence(Model *model, Evidence *evidence) {
    Kept *kept = find(model, (Nodes){0}, false), made = {0};
    if (!kept && evidence_open(model, &made.evidence))
        kept = keep(model, made, (Nodes){0});
    if (kept)
        *evidence = kept->evidence;
    return kept;
}

void kept_free(Model *model) {
    for (; model->kept; model->kept = model->kept->next)
        compiled_free(&model->kept->compiled);
}

Loan loan_begin(Model *model) {
    Loan loan = {model->arena, model->kept_miss_count};
    model->arena = (Arena){0};
    return loan;
}

void loan_end(Model *model, Loan loan) {
    if (model->kept_miss_count != loan.miss_count)
        arena_adopt(&loan.owned, &model->arena);
    arena_free(&model->arena);
    model->arena = loan.owned;
}
