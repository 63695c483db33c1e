/* A model, from its source to its fitted arrays. */
#ifndef QAS_MODEL_MODEL_H
#define QAS_MODEL_MODEL_H

#include "codegen/codegen.h"
#include "data/safetensors.h"
#include "plan/trace.h"

#include <jansson.h>

enum { EXAMPLE_ROWS = 4 };

/* The tables of runtime/trust.h. */
enum {
    CALIBRATION_RAMPS,
    CALIBRATION_SCORES,
    CALIBRATION_BANDWIDTHS,
    CALIBRATION_CENTRES,
    CALIBRATION_UNIT,
    CALIBRATION_TABLE_COUNT
};
extern const char *const calibration_keys[CALIBRATION_TABLE_COUNT];

typedef struct Kept Kept;

typedef struct Model {
    Arena arena;
    Diagnostics *diagnostics;
    Program program;
    const Declaration *declaration;
    Binding bindings[SIDE_COUNT];
    Trace *trace; /* of the chosen recipe; before fitting, of the first plan */

    /* Once it is fitted: */
    void *tensors;   /* a block, in the trace's order */
    json_t *fitting; /* how it was fitted, and the errors measured then */
    StoredTensor calibration[CALIBRATION_TABLE_COUNT];
    int example_count;
    const double *example_inputs, *example_outputs;
    Pool example_pool;
    const Trace *unmoved; /* once grids are moved, the trace that the examples belong to */
    Kept *kept;           /* see kept.h */
    int kept_miss_count;
} Model;

/* `model` must stay where it is, and be freed whatever happens. */
void model_init(Model *model, Diagnostics *diagnostics);
void model_free(Model *model);

/* Chooses a model of the loaded program; `name` may be NULL if there is only one. */
bool model_select(Model *model, const char *name);
/* With the model's bindings. NULL after an error. */
Trace *model_trace(Model *model, Recipe recipe, bool is_single);
const Side *model_side(const Model *model, SideKind kind);

/* Copies the first `example_count` rows, and just their paths. */
void model_take_examples(Model *model, const double *rows, Pool pool);

/* Where a tensor lies in the block; the tensor after the last gives the block's size. */
size_t tensor_offset(const Trace *trace, int tensor);
double *tensor_in(const Trace *trace, void *block, int tensor);

/* describe.c: everything a user may want to know, as `qas show --json` and `_describe` give it. */
json_t *model_describe(Model *model);
/* The stages, guarantees and assumptions of a list of plans. */
json_t *model_explain(Model *model, Value plans);
uint64_t model_hash(const Model *model);
/* The declaration with every default filled in. */
const char *model_declaration_text(Model *model);

/* qfit.c */
bool model_save(Model *model, FILE *stream);
bool model_load(Model *model, const char *path);

#endif
