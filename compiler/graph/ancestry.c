/* What makes queries on a rooted tree quick, for nodes that are numbered as a depth-first walk meets them. */
#include "graph/derivation.h"

#include <math.h>

static int parent_of(const Derivation *job, int node) {
    return (int)job->inputs->values[2 * (size_t)node];
}

/* A chain follows the child with the most descendants, so a way to the root meets at most log2(n) + 1 of
 * them. */
static void add_chains(const Derivation *job, const double *lasts, int count) {
    double *tops = bundle_add(job->result, job->arena, "tops", count, 0);
    int *heavy = ARENA_ARRAY(job->scratch, int, count), *hops = ARENA_ARRAY(job->scratch, int, count),
        most_hops = 0;
    for (int node = 1; node < count; node++) {
        int *child = &heavy[parent_of(job, node)];
        *child = !*child || lasts[node] - node > lasts[*child] - *child ? node : *child;
    }
    for (int node = 1; node < count; node++) {
        int parent = parent_of(job, node);
        tops[node] = heavy[parent] == node ? tops[parent] : node;
        hops[node] = hops[parent] + (heavy[parent] != node);
        most_hops = MAX(most_hops, hops[node]);
    }
    bundle_add_number(job->result, job->arena, "hops", most_hops);
}

static void add_tips(const Derivation *job, const double *lasts, int count) {
    int tip_count = 1;
    for (int node = 1; node < count; node++)
        tip_count += lasts[node] == node;
    double *tips = bundle_add(job->result, job->arena, "tips", tip_count, 0);
    for (int node = 1; node < count; node++)
        if (lasts[node] == node)
            *++tips = node;
}

const char *derive_ancestry(const Derivation *job) {
    int count = (int)job->inputs->shape[0];
    if (!is_table_of(job->inputs, 2, 1, count))
        return unsound_inputs;
    double *depths = bundle_add(job->result, job->arena, "depths", count, 0),
           *lasts = bundle_add(job->result, job->arena, "lasts", count, 0), reach = 0;
    for (int node = 1; node < count; node++) {
        depths[node] = depths[parent_of(job, node)] + job->inputs->values[2 * (size_t)node + 1];
        reach = fmax(reach, depths[node]);
    }
    for (int node = count - 1; node > 0; node--) {
        lasts[node] = fmax(lasts[node], node);
        lasts[parent_of(job, node)] = fmax(lasts[parent_of(job, node)], lasts[node]);
    }
    bundle_add_number(job->result, job->arena, "reach", reach);
    add_chains(job, lasts, count);
    add_tips(job, lasts, count);
    return NULL;
}
