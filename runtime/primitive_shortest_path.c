/* The distance between two nodes. The table is the network of network.h. */
#include "kernel.h"
#include "network.h"

Primitive qas_primitive_shortest_path;

int32_t qas_primitive_shortest_path(size_t inputs, const double *x, size_t outputs, double *y,
                                    size_t scratch_bytes, void *scratch, const PrimitiveTable *tables) {
    PackedNetwork network;
    if (inputs != 2 || outputs != 1 || !network_unpack(&network, tables->values, tables->size) ||
        scratch_bytes < (size_t)network.count * SEARCH_BYTES_PER_NODE || !is_position(x[0], network.count) ||
        !is_position(x[1], network.count))
        return 1;
    Search search = search_begin(&network, scratch);
    search_offer(&search, (int32_t)x[0], 0);
    const double *distance = &search.distances[(size_t)x[1]];
    while (search.queued && search.distances[search.queue[0]] < *distance)
        search_step(&search);
    *y = *distance;
    return 0;
}
