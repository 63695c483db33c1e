/* The input is m, the m supplies, the n demands, and the costs by rows. The output is the cheapest plan by
 * rows, and then the m + n prices of the dual problem. Points of no weight are left out of the search. */
#include "transport.h"

Primitive qas_primitive_transport;

typedef struct Problem {
    size_t sources, sinks;
    const double *weights, *costs;
} Problem;

static size_t count_weighted(const double *weights, size_t count) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += weights[i] != 0;
    return found;
}

/* The same among the points that have weight, in `room`. It is the whole problem if that would leave out
 * nothing, or a whole side, or a cost that must be refused. */
static Problem weighted_part(Problem whole, double *room) {
    const double *demands = whole.weights + whole.sources;
    Problem part = {count_weighted(whole.weights, whole.sources), count_weighted(demands, whole.sinks), room,
                    NULL};
    if (!part.sources || !part.sinks || part.sources + part.sinks == whole.sources + whole.sinks)
        return whole;
    for (size_t i = 0; i < whole.sources + whole.sinks; i++)
        if (whole.weights[i] != 0)
            *room++ = whole.weights[i];
    part.costs = room;
    bool is_valid = true;
    for (size_t i = 0; i < whole.sources; i++) {
        for (size_t j = 0; j < whole.sinks; j++) {
            is_valid &= is_amount(*room = whole.costs[i * whole.sinks + j]);
            room += whole.weights[i] != 0 && demands[j] != 0;
        }
    }
    return is_valid ? part : whole;
}

/* Each gets the highest price that no route undercuts. Sinks that wait for theirs have minus infinity. */
static void price_the_weightless(Problem whole, double *prices) {
    double *sink_prices = prices + whole.sources;
    for (size_t i = 0; i < whole.sources; i++)
        if (whole.weights[i] == 0)
            prices[i] = least_difference(whole.costs + i * whole.sinks, sink_prices, (int32_t)whole.sinks);
    for (size_t j = 0; j < whole.sinks; j++) {
        for (size_t i = 0; whole.weights[whole.sources + j] == 0 && i < whole.sources; i++) {
            double price = whole.costs[i * whole.sinks + j] - prices[i];
            sink_prices[j] = i == 0 || price < sink_prices[j] ? price : sink_prices[j];
        }
    }
}

static void write_solution(const Network *network, Problem whole, double *plan) {
    size_t cells = whole.sources * whole.sinks, points = whole.sources + whole.sinks;
    bool is_whole = (size_t)network->root == points;
    TreeNode *nodes = network->nodes;
    for (size_t i = 0; i < cells; i++)
        plan[i] = 0;
    for (size_t i = 0, node = 0; i < points; i++) {
        plan[cells + i] = -__builtin_inf();
        nodes[node].point = (int32_t)i;
        node += is_whole || whole.weights[i] != 0;
    }
    for (int32_t i = 0; i < network->root; i++) {
        const TreeNode *node = &nodes[i];
        bool is_source = i < network->sources;
        plan[cells + (size_t)nodes[i].point] = is_source ? -network->potentials[i] : network->potentials[i];
        if (node->parent != network->root)
            plan[(size_t)nodes[is_source ? i : node->parent].point * whole.sinks +
                 (size_t)nodes[is_source ? node->parent : i].point - whole.sources] = node->flow;
    }
    if (!is_whole)
        price_the_weightless(whole, plan + cells);
}

int32_t qas_primitive_transport(size_t inputs, const double *x, size_t outputs, double *y,
                                size_t scratch_bytes, void *scratch, const PrimitiveTable *tables) {
    (void)tables;
    if (inputs != outputs + 1 || !(x[0] >= 1 && x[0] < (double)outputs))
        return 1;
    size_t sources = (size_t)x[0], sinks = (outputs - sources) / (sources + 1);
    if (sinks == 0 || sources * sinks + sources + sinks != outputs ||
        scratch_bytes < (sources + sinks + 1) * BYTES_FOR_EACH_NODE)
        return 1;
    Problem whole = {sources, sinks, x + 1, x + 1 + sources + sinks}, part = weighted_part(whole, y);
    Network network;
    if (!transport_solve(&network, part.sources, part.sinks, part.weights, part.costs, scratch))
        return 1;
    write_solution(&network, whole, y);
    return 0;
}
