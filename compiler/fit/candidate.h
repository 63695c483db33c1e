/* One plan, compiled for fitting. */
#ifndef QAS_FIT_CANDIDATE_H
#define QAS_FIT_CANDIDATE_H

#include "fit/fitters.h"
#include "model/compiled.h"
#include "support/ranks.h"

typedef enum Part {
    PART_SETUP,    /* (x, y | states) -> features, label, any lesson, and what each fitter sees */
    PART_STARTS,   /* (| states) -> where the trained tensors start, for those that do not start at a constant
                    */
    PART_PREPARE,  /* (| tensors) -> derived values */
    PART_REFRESH,  /* (| tensors) -> those of them that training can change */
    PART_HOISTED,  /* (features, label, progress | derived) -> costly values that training cannot change */
    PART_GRADIENT, /* the same, and any such values -> loss; totals its gradient in the derived values */
    PART_PULLBACK, /* (| tensors, those totals) -> the gradient in the trained tensors */
    PART_EVALUATE, /* (features, label, progress | derived) -> criterion, opinion */
    PART_ERRORS,   /* the same -> errors, trivial errors; left out until `candidate_compile_errors` */
    PART_COUNT,
} Part;

enum { SETUP_FEATURES, SETUP_LABEL, SETUP_INPUTS, SETUP_AIMS, SETUP_PIECE };

typedef struct Candidate {
    const Trace *trace;
    const IrFunction *functions[PART_COUNT]; /* NULL if it needs no such part */
    const Kernel *kernels[PART_COUNT];       /* NULL until compiled; candidates share equal ones */
    const IrFunction *errors;
    Nodes setup_outputs;
    int kept_count;         /* of those; the rest are for the fitters */
    const Fitter **fitters; /* by state */
    int *levels;            /* by state: how many rounds of fitting must come before it */
    int level_count;
    int64_t trained_size;
    const bool *can_change; /* by derived value */
} Candidate;

/* Lowers and differentiates, and so finds every error that needs no data. NULL after one. */
Candidate *candidate_new(Model *model, const Trace *trace);

/* One that can only be measured, on features that are given to it. */
Candidate *candidate_for_judging(Model *model, const Trace *trace);

typedef VECTOR(Candidate *) Candidates;

/* Gives the model the first plan's trace, for the bindings that it now has. False after an error. */
bool model_trace_first_plan(Model *model);

typedef struct KernelCache {
    Ranks ranks;   /* that use it together */
    Strings texts; /* of the functions */
    VECTOR(Kernel *) kernels;
} KernelCache;

/* Compiles their parts on all threads and ranks. */
void candidates_compile(Arena *arena, KernelCache *cache, Candidate *const *candidates, int count);
void candidate_compile_errors(Arena *arena, KernelCache *cache, Candidate *candidate);
void kernel_cache_free(KernelCache *cache);

#endif
