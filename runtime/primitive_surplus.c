/* Transport between two measures on the same n points of a metric space. What they have in common stays where
 * it is, so only the surplus moves, to where it is negative.
 *
 * The input is the surplus, and the table holds the distances. The output is a price for each point, which is
 * the slope of the cost in the surplus there, and then the cost. */
#include "transport.h"

Primitive qas_primitive_surplus;

/* Lists the points at which sign * surplus is positive, and those amounts. */
static size_t list_side(const double *surplus, size_t count, double sign, int32_t *points, double *amounts) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        if (sign * surplus[i] > 0) {
            points[found] = (int32_t)i;
            amounts[found++] = sign * surplus[i];
        }
    }
    return found;
}

static double plan_cost(const Network *network) {
    double cost = 0;
    for (const TreeNode *node = network->nodes; node < network->nodes + network->root; node++)
        cost += node->parent == network->root ? 0 : node->flow * __builtin_fabs(node->rise);
    return cost;
}

int32_t qas_primitive_surplus(size_t inputs, const double *x, size_t outputs, double *y, size_t scratch_bytes,
                              void *scratch, const PrimitiveTable *tables) {
    size_t count = inputs, most_cells = count * count / 4;
    if (outputs != count + 1 || tables->size != (uint64_t)count * count ||
        scratch_bytes < sizeof(double) * most_cells + (count + 1) * (BYTES_FOR_EACH_NODE + sizeof(int32_t)))
        return 1;
    for (size_t i = 0; i < count; i++)
        if (!is_amount(__builtin_fabs(x[i])))
            return 1;
    double *costs = scratch;
    int32_t *points = (int32_t *)((char *)(costs + most_cells) + (count + 1) * BYTES_FOR_EACH_NODE);
    size_t sources = list_side(x, count, 1, points, y),
           sinks = list_side(x, count, -1, points + sources, y + sources);
    for (size_t i = 0; i < sources; i++)
        for (size_t j = 0; j < sinks; j++)
            costs[i * sinks + j] = tables->values[(size_t)points[i] * count + (size_t)points[sources + j]];
    Network network;
    if (!transport_solve(&network, sources, sinks, y, costs, costs + most_cells))
        return 1;

    for (size_t i = 0; i < count; i++)
        y[i] = sources && sinks ? __builtin_inf() : 0;
    for (size_t j = sources; sources && j < sources + sinks; j++) {
        const double *distances = tables->values + (size_t)points[j] * count;
        for (size_t i = 0; i < count; i++)
            y[i] = distances[i] - network.potentials[j] < y[i] ? distances[i] - network.potentials[j] : y[i];
    }
    y[count] = plan_cost(&network);
    return 0;
}
