#include "fit/optimisers.h"

#include "fit/soap.h"

#include <omp.h>

typedef struct Optimiser {
    Soap *soap;
    int tensor, owner;
    double work;
} Optimiser;

struct Optimisers {
    const Trace *trace;
    Ranks crew;
    Optimiser *items; /* the costliest first */
    int count;
};

/* Each goes to the rank that has the least so far. */
static void choose_owners(Arena *arena, Optimisers *all) {
    double *loads = ARENA_ARRAY(arena, double, ranks_count(all->crew));
    for (int i = 0; i < all->count; i++) {
        int idlest = 0;
        for (int place = 1; place < ranks_count(all->crew); place++)
            idlest = loads[place] < loads[idlest] ? place : idlest;
        loads[idlest] += all->items[i].work;
        all->items[i].owner = all->crew.first + idlest;
    }
}

Optimisers *optimisers_new(Arena *arena, const Trace *trace, Ranks crew) {
    Optimisers *all = ARENA_NEW(arena, Optimisers);
    *all = (Optimisers){trace, crew, ARENA_ARRAY(arena, Optimiser, trace->trained_end), 0};
    for (int t = trace->state_count; t < trace->trained_end; t++) {
        Type type = trace->tensor_nodes.items[t]->type;
        int columns = type.rank ? type.sizes[type.rank - 1] : 1, place = all->count++;
        Soap *soap = soap_create(arena, (int)type_elements(type) / columns, columns);
        for (; place > 0 && all->items[place - 1].work < soap_work(soap); place--)
            all->items[place] = all->items[place - 1];
        all->items[place] = (Optimiser){soap, t, .work = soap_work(soap)};
    }
    choose_owners(arena, all);
    return all;
}

void optimisers_step(const Optimisers *optimisers, void *tensors, void *gradient, double rate,
                     double weight_decay) {
    const double least_work = 5e4; /* that is worth handing to another thread */
    const Trace *trace = optimisers->trace;
    const Optimiser *end = optimisers->items + optimisers->count;
    bool has_helpers = omp_get_num_threads() > 1;
    for (const Optimiser *each = optimisers->items; each < end; each++) {
        if (each->owner != optimisers->crew.own)
            continue;
#pragma omp task if (has_helpers && each->work > least_work)
        soap_step(each->soap, tensor_in(trace, tensors, each->tensor),
                  tensor_in(trace, gradient, each->tensor), rate,
                  weight_decay * trace->tensors.items[each->tensor].decay);
    }
#pragma omp taskwait
    for (const Optimiser *each = optimisers->items; each < end && ranks_count(optimisers->crew) > 1; each++)
        ranks_share(optimisers->crew, each->owner, tensor_in(trace, tensors, each->tensor),
                    type_bytes(trace->tensor_nodes.items[each->tensor]->type));
}

void optimisers_list_state(const Optimisers *optimisers, Arena *arena, Stretches *state) {
    for (int i = 0; i < optimisers->count; i++) {
        int listed = state->count;
        soap_list_state(optimisers->items[i].soap, arena, state);
        for (; listed < state->count; listed++)
            ranks_share(optimisers->crew, optimisers->items[i].owner, state->items[listed].start,
                        state->items[listed].bytes);
    }
}
