/* The distances to k nodes of a network from the nearest of k others, each of which has a head start.
 *
 * The input is the k starts, the distance already gone at each, the k ends, and the network of network.h. */
#include "kernel.h"
#include "network.h"

Primitive qas_primitive_shortest_paths;

int32_t qas_primitive_shortest_paths(size_t inputs, const double *x, size_t outputs, double *y,
                                     size_t scratch_bytes, void *scratch) {
    PackedNetwork network;
    if (inputs < 3 * outputs || !network_unpack(&network, x + 3 * outputs, inputs - 3 * outputs) ||
        scratch_bytes < (size_t)network.count * SEARCH_BYTES_PER_NODE)
        return 1;
    const double *starts = x, *gone = x + outputs, *ends = x + 2 * outputs;
    Search search = search_begin(&network, scratch);
    for (size_t i = 0; i < outputs; i++) {
        if (!is_position(starts[i], network.count) || !is_position(ends[i], network.count))
            return 1;
        search_offer(&search, (int32_t)starts[i], gone[i]);
    }
    for (size_t i = 0; i < outputs; i++) {
        const double *distance = &search.distances[(size_t)ends[i]];
        while (search.queued && search.distances[search.queue[0]] < *distance)
            search_step(&search);
        y[i] = *distance;
    }
    return 0;
}
