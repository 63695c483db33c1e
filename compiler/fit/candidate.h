/* One plan, compiled for fitting. */
#ifndef QAS_FIT_CANDIDATE_H
#define QAS_FIT_CANDIDATE_H

#include "fit/fitters.h"
#include "model/compiled.h"

typedef enum Part {
    PART_SETUP,    /* (x, y | states) -> features, label, and what each fitter sees */
    PART_STARTS,   /* (| states) -> where the trained tensors start, for those that do not start at a constant
                    */
    PART_PREPARE,  /* (| tensors) -> derived values */
    PART_GRADIENT, /* (features, label, progress | derived) -> loss; totals its gradient in the derived values
                    */
    PART_PULLBACK, /* (| tensors, those totals) -> the gradient in the trained tensors */
    PART_EVALUATE, /* (features, label, progress | derived) -> criterion, errors, trivial errors, point */
    PART_COUNT,
} Part;

enum { SETUP_FEATURES, SETUP_LABEL };

typedef struct Candidate {
    const Trace *trace;
    const IrFunction *functions[PART_COUNT];
    const Kernel *kernels[PART_COUNT]; /* NULL until compiled; candidates share equal ones */
    Nodes setup_outputs;
    const Fitter **fitters; /* by state */
    int *levels;            /* by state: how many rounds of fitting must come before it */
    int level_count;
    int64_t trained_size;
} Candidate;

/* Lowers and differentiates, and so finds every error that needs no data. NULL after one. */
Candidate *candidate_new(Model *model, const Trace *trace);

typedef VECTOR(Candidate *) Candidates;

/* One for each plan, or none after an error. The model gets the first one's trace. */
Candidates candidates_new(Model *model);

typedef struct KernelCache {
    Strings texts; /* of the functions */
    VECTOR(Kernel *) kernels;
} KernelCache;

/* Compiles the parts that `wanted` has a bit for, on all threads. */
void candidates_compile(Arena *arena, KernelCache *cache, Candidate *const *candidates, int count,
                        unsigned wanted);
void kernel_cache_free(KernelCache *cache);

#endif
