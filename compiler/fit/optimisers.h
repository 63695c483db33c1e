/* An optimiser for each trained tensor. They are independent, so threads and ranks divide them up. */
#ifndef QAS_FIT_OPTIMISERS_H
#define QAS_FIT_OPTIMISERS_H

#include "fit/journal.h"
#include "model/model.h"

typedef struct Optimisers Optimisers;

Optimisers *optimisers_new(Arena *arena, const Trace *trace, Ranks crew);
/* Moves the trained tensors, on the whole crew; `gradient` is laid out as they are. Idle threads of the
 * enclosing parallel region help. */
void optimisers_step(const Optimisers *optimisers, void *tensors, void *gradient, double rate,
                     double weight_decay);
/* Appends what carries over from one step to the next, having brought it up to date on the whole crew. It
 * lies there only until the next step. */
void optimisers_list_state(const Optimisers *optimisers, Arena *arena, Stretches *state);

#endif
