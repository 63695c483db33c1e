/* Exact optimal transport between two weighted sets of points, by the network simplex method.
 *
 * The input is m, the m supplies, the n demands, and the costs by rows. The output is the plan by rows, and
 * then the m + n prices of the dual problem.
 *
 * The basis is a tree over sources, sinks and an artificial root. It is kept strongly feasible (every arc
 * without flow points to the root), which rules out cycling however degenerate the problem is. */
#include "kernel.h"

#include <stdbool.h>

Primitive qas_primitive_transport;

/* A node, and the arc between it and its parent. */
typedef struct TreeNode {
    double flow, cost, potential;
    int32_t parent, depth;
    uint32_t stamp; /* the pivot at which `depth` and `potential` were last right */
    int32_t below;  /* scratch: the way back down a path */
    bool points_up;
} TreeNode;

typedef struct Network {
    int32_t sources, sinks, root;
    const double *costs;
    TreeNode *nodes;
    uint32_t pivots;
    int32_t next_source; /* where the search for an arc goes on */
    double tolerance;
} Network;

static void refresh_potentials(Network *network) {
    TreeNode *nodes = network->nodes;
    nodes[network->root].stamp = ++network->pivots;
    for (int32_t start = 0; start < network->root; start++) {
        int32_t at = start;
        for (; nodes[at].stamp != network->pivots; at = nodes[at].parent)
            nodes[nodes[at].parent].below = at;
        while (at != start) {
            const TreeNode *parent = &nodes[at];
            TreeNode *node = &nodes[at = parent->below];
            node->potential = parent->potential + (node->points_up ? -node->cost : node->cost);
            node->depth = parent->depth + 1;
            node->stamp = network->pivots;
        }
    }
}

/* The arc that saves most among the next few sources that have one. */
static bool find_entering_arc(Network *network, int32_t *source, int32_t *sink) {
    enum { SOURCES_SEARCHED = 3 };
    const TreeNode *sinks = network->nodes + network->sources;
    double best = -network->tolerance;
    *source = -1;
    for (int32_t searched = 0; searched < network->sources && (*source < 0 || searched < SOURCES_SEARCHED);
         searched++) {
        int32_t i = network->next_source;
        const double *costs = network->costs + (size_t)i * (size_t)network->sinks;
        for (int32_t j = 0; j < network->sinks; j++) {
            double reduced = costs[j] + network->nodes[i].potential - sinks[j].potential;
            if (reduced < best)
                best = reduced, *source = i, *sink = network->sources + j;
        }
        network->next_source = i + 1 < network->sources ? i + 1 : 0;
    }
    return *source >= 0;
}

/* Makes `node` the child of `parent`, reversing the path from it up to `last`, whose arc leaves the tree. */
static void hang_from(TreeNode *nodes, int32_t node, TreeNode arc, int32_t last) {
    for (bool is_done = false; !is_done;) {
        TreeNode old = nodes[node];
        nodes[node] = arc;
        is_done = node == last;
        arc = (TreeNode){.flow = old.flow, .cost = old.cost, .parent = node, .points_up = !old.points_up};
        node = old.parent;
    }
}

/* Sends as much as can go round the cycle that the arc closes. Of the arcs that run dry, the last one met
 * from the top of the cycle leaves. */
static void pivot(Network *network, int32_t source, int32_t sink) {
    TreeNode *nodes = network->nodes;
    int32_t top = source, leaving = -1;
    for (int32_t other = sink; top != other;) {
        if (nodes[top].depth >= nodes[other].depth)
            top = nodes[top].parent;
        else
            other = nodes[other].parent;
    }
    double amount = __builtin_inf();
    bool leaves_source_side = false;
    for (int32_t at = source; at != top; at = nodes[at].parent)
        if (nodes[at].points_up && nodes[at].flow < amount)
            amount = nodes[at].flow, leaving = at, leaves_source_side = true;
    for (int32_t at = sink; at != top; at = nodes[at].parent)
        if (!nodes[at].points_up && nodes[at].flow <= amount)
            amount = nodes[at].flow, leaving = at, leaves_source_side = false;
    if (leaving < 0)
        return;

    for (int32_t at = source; at != top; at = nodes[at].parent)
        nodes[at].flow += nodes[at].points_up ? -amount : amount;
    for (int32_t at = sink; at != top; at = nodes[at].parent)
        nodes[at].flow += nodes[at].points_up ? amount : -amount;
    double cost = network->costs[(size_t)source * (size_t)network->sinks + (size_t)(sink - network->sources)];
    TreeNode arc = {.flow = amount,
                    .cost = cost,
                    .parent = leaves_source_side ? sink : source,
                    .points_up = leaves_source_side};
    hang_from(nodes, leaves_source_side ? source : sink, arc, leaving);
}

/* Everything starts by going through the root, at a cost above that of any real arc. */
static bool start_tree(Network *network, const double *weights) {
    double dearest = 0;
    for (size_t i = 0; i < (size_t)network->sources * (size_t)network->sinks; i++) {
        if (!(network->costs[i] >= 0 && network->costs[i] < 1e300))
            return false;
        dearest = network->costs[i] > dearest ? network->costs[i] : dearest;
    }
    dearest = dearest > 0 ? dearest : 1;
    network->tolerance = 1e-14 * dearest;
    network->nodes[network->root] = (TreeNode){.parent = network->root};
    for (int32_t i = 0; i < network->root; i++) {
        if (!(weights[i] >= 0 && weights[i] < 1e300))
            return false;
        bool points_up = i < network->sources || weights[i] == 0;
        network->nodes[i] = (TreeNode){.flow = weights[i],
                                       .cost = points_up ? 0 : 2 * dearest,
                                       .parent = network->root,
                                       .points_up = points_up};
    }
    return true;
}

static void write_solution(const Network *network, double *plan) {
    size_t cells = (size_t)network->sources * (size_t)network->sinks;
    for (size_t i = 0; i < cells; i++)
        plan[i] = 0;
    for (int32_t i = 0; i < network->root; i++) {
        const TreeNode *node = &network->nodes[i];
        bool is_source = i < network->sources;
        plan[cells + (size_t)i] = is_source ? -node->potential : node->potential;
        if (node->parent != network->root)
            plan[(size_t)(is_source ? i : node->parent) * (size_t)network->sinks +
                 (size_t)((is_source ? node->parent : i) - network->sources)] = node->flow;
    }
}

int32_t qas_primitive_transport(size_t inputs, const double *x, size_t outputs, double *y,
                                size_t scratch_bytes, void *scratch, const PrimitiveTable *tables) {
    (void)tables;
    if (inputs != outputs + 1 || !(x[0] >= 1 && x[0] < (double)outputs))
        return 1;
    size_t sources = (size_t)x[0], sinks = (outputs - sources) / (sources + 1);
    if (sinks == 0 || sources * sinks + sources + sinks != outputs ||
        scratch_bytes < (sources + sinks + 1) * sizeof(TreeNode))
        return 1;
    Network network = {.sources = (int32_t)sources,
                       .sinks = (int32_t)sinks,
                       .root = (int32_t)(sources + sinks),
                       .costs = x + 1 + sources + sinks,
                       .nodes = scratch};
    if (!start_tree(&network, x + 1))
        return 1;
    for (size_t limit = 1000 + 10 * outputs; network.pivots < limit;) {
        int32_t source = 0, sink = 0;
        refresh_potentials(&network);
        if (!find_entering_arc(&network, &source, &sink)) {
            write_solution(&network, y);
            return 0;
        }
        pivot(&network, source, sink);
    }
    return 1;
}
