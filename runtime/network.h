/* A weighted graph packed into one array, and Dijkstra's search on it. The compiler's tables and the
 * runtime's queries both come from here, so they agree to the last bit.
 *
 * The array holds the number of nodes, the position of each node's first arc and of the last one's end, and
 * then each arc as its far node and its length. */
#ifndef QAS_RUNTIME_NETWORK_H
#define QAS_RUNTIME_NETWORK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NETWORK_FUNCTION static inline __attribute__((unused))

typedef struct Arc {
    double node, length;
} Arc;

typedef struct PackedNetwork {
    int32_t count;
    const double *starts;
    const Arc *arcs;
} PackedNetwork;

NETWORK_FUNCTION bool is_position(double value, double count) {
    return value >= 0 && value < count;
}

/* False unless every position in the array is in range and every length positive. */
NETWORK_FUNCTION bool network_unpack(PackedNetwork *network, const double *packed, size_t size) {
    if (size < 3 || size > INT32_MAX || !is_position(packed[0] - 1, (double)size - 2))
        return false;
    int32_t count = (int32_t)packed[0];
    size_t arc_count = (size - 2 - (size_t)count) / 2;
    *network = (PackedNetwork){count, packed + 1, (const Arc *)(packed + 2 + count)};
    bool is_sound = true;
    for (int32_t node = 0; node <= count; node++)
        is_sound &= is_position(network->starts[node], (double)arc_count + 1);
    for (size_t arc = 0; arc < arc_count; arc++)
        is_sound &= is_position(network->arcs[arc].node, count) & (network->arcs[arc].length > 0);
    return is_sound;
}

NETWORK_FUNCTION const Arc *first_arc(const PackedNetwork *network, int32_t node) {
    return network->arcs + (size_t)network->starts[node];
}

enum { SEARCH_BYTES_PER_NODE = 16, NOT_QUEUED = -1 };

/* The queue is a binary heap of nodes, in which `places` finds each. */
typedef struct Search {
    const PackedNetwork *network;
    double *distances;
    int32_t *queue, *places;
    int32_t queued;
} Search;

NETWORK_FUNCTION Search search_begin(const PackedNetwork *network, void *scratch) {
    int32_t *queue = (int32_t *)((double *)scratch + network->count);
    Search search = {network, scratch, queue, queue + network->count, 0};
    for (int32_t node = 0; node < network->count; node++) {
        search.distances[node] = __builtin_inf();
        search.places[node] = NOT_QUEUED;
    }
    return search;
}

NETWORK_FUNCTION void search_place(Search *search, int32_t node, int32_t place) {
    search->queue[place] = node;
    search->places[node] = place;
}

/* Tells the search of a way to the node. */
NETWORK_FUNCTION void search_offer(Search *search, int32_t node, double distance) {
    if (!(distance < search->distances[node]))
        return;
    search->distances[node] = distance;
    int32_t place = search->places[node] == NOT_QUEUED ? search->queued++ : search->places[node];
    for (; place > 0 && distance < search->distances[search->queue[(place - 1) / 2]]; place = (place - 1) / 2)
        search_place(search, search->queue[(place - 1) / 2], place);
    search_place(search, node, place);
}

/* Returns the nearest queued node, whose distance is now final. */
NETWORK_FUNCTION int32_t search_step(Search *search) {
    const double *distances = search->distances;
    const int32_t *queue = search->queue;
    int32_t nearest = queue[0], last = queue[--search->queued], place = 0;
    for (int32_t child = 1; child < search->queued; place = child, child = 2 * place + 1) {
        child += child + 1 < search->queued && distances[queue[child + 1]] < distances[queue[child]];
        if (distances[last] <= distances[queue[child]])
            break;
        search_place(search, queue[child], place);
    }
    search_place(search, last, place);
    search->places[nearest] = NOT_QUEUED;
    for (const Arc *arc = first_arc(search->network, nearest); arc < first_arc(search->network, nearest + 1);
         arc++)
        search_offer(search, (int32_t)arc->node, distances[nearest] + arc->length);
    return nearest;
}

NETWORK_FUNCTION void search_from(Search *search, int32_t node) {
    search_offer(search, node, 0);
    while (search->queued)
        search_step(search);
}

#endif
