/* Packs a list of edges as a network, and finds whether it is connected. */
#include "graph/derivation.h"

#include <math.h>
#include <stdlib.h>

enum { NAMED_COMPONENTS = 8 };

typedef struct Edge {
    int from, to;
    double length;
} Edge;

static int compare_edges(const void *first, const void *second) {
    const Edge *a = first, *b = second;
    if (a->from != b->from || a->to != b->to)
        return a->from != b->from ? a->from - b->from : a->to - b->to;
    return (a->length > b->length) - (a->length < b->length);
}

/* Each edge both ways, in order, without loops, and only the shortest of those between two nodes. */
static int list_arcs(const StoredTensor *edges, Edge *arcs) {
    size_t listed = 2 * edges->shape[0];
    for (size_t i = 0; i < listed; i++) {
        const double *edge = edges->values + i / 2 * 3;
        arcs[i] = (Edge){(int)edge[i % 2], (int)edge[1 - i % 2], edge[2]};
    }
    qsort(arcs, listed, sizeof(Edge), compare_edges);
    int kept = 0;
    for (size_t i = 0; i < listed; i++)
        if (arcs[i].from != arcs[i].to &&
            !(kept && arcs[kept - 1].from == arcs[i].from && arcs[kept - 1].to == arcs[i].to))
            arcs[kept++] = arcs[i];
    return kept;
}

static void add_components(const Derivation *job, const PackedNetwork *network) {
    Search search =
        search_begin(network, arena_allocate(job->scratch, (size_t)network->count * SEARCH_BYTES_PER_NODE));
    int components = 0;
    double reach = 0;
    for (int node = 0; node < network->count; node++) {
        if (isinf(search.distances[node])) {
            search_from(&search, node);
            if (components++ < NAMED_COMPONENTS)
                bundle_add_number(job->result, job->arena,
                                  arena_format(job->arena, "component_%d", components - 1), node);
        }
        reach = fmax(reach, search.distances[node]);
    }
    bundle_add_number(job->result, job->arena, "components", components);
    bundle_add_number(job->result, job->arena, "reach", reach);
}

const char *derive_network(const Derivation *job) {
    int count = job->count;
    if (!is_table_of(job->inputs, 3, 2, count))
        return unsound_inputs;
    Edge *arcs = ARENA_ARRAY(job->scratch, Edge, 2 * job->inputs->shape[0]);
    int arc_count = list_arcs(job->inputs, arcs), size = 2 + count + 2 * arc_count;
    double *packed = bundle_add(job->result, job->arena, "packed", size, 0), *starts = packed + 1;
    packed[0] = count;
    for (int i = 0; i < arc_count; i++) {
        starts[arcs[i].from + 1]++;
        ((Arc *)(starts + count + 1))[i] = (Arc){arcs[i].to, arcs[i].length};
    }
    for (int node = 0; node < count; node++)
        starts[node + 1] += starts[node];
    PackedNetwork network;
    if (!network_unpack(&network, packed, (size_t)size))
        return unsound_inputs;
    add_components(job, &network);
    return NULL;
}
