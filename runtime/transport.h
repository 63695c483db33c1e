/* Exact optimal transport between two weighted sets of points, by the network simplex method.
 *
 * The basis is a tree over sources, sinks and an artificial root. It is kept strongly feasible (every arc
 * without flow points to the root), which rules out cycling however degenerate the problem is. */
#ifndef QAS_RUNTIME_TRANSPORT_H
#define QAS_RUNTIME_TRANSPORT_H

#include "kernel.h"

#include <stdbool.h>

/* A node, and the arc between it and its parent. */
typedef struct TreeNode {
    double flow;
    double rise; /* of the potential, from the parent: the arc's cost, or minus that if it points up */
    int32_t parent, depth;
    int32_t first_child, next_sibling; /* or NO_NODE */
    int32_t point;                     /* free for the caller to use, once the tree is final */
    bool points_up;
} TreeNode;

typedef struct Network {
    int32_t sources, sinks, root;
    const double *costs;
    TreeNode *nodes;
    double *potentials;

    int32_t next_source; /* where the search for an arc goes on */
    double tolerance;
} Network;

enum { NO_NODE = -1, BYTES_FOR_EACH_NODE = sizeof(TreeNode) + sizeof(double) };

static void settle_node(const Network *network, int32_t at) {
    TreeNode *node = &network->nodes[at];
    network->potentials[at] = network->potentials[node->parent] + node->rise;
    node->depth = network->nodes[node->parent].depth + 1;
}

/* Several running minima, so that no comparison waits for the last. */
static double least_difference(const double *costs, const double *prices, int32_t count) {
    enum { WAYS = 8 };
    double least[WAYS];
    for (int way = 0; way < WAYS; way++)
        least[way] = __builtin_inf();
    int32_t j = 0;
    for (; j + WAYS <= count; j += WAYS)
        for (int way = 0; way < WAYS; way++)
            least[way] =
                costs[j + way] - prices[j + way] < least[way] ? costs[j + way] - prices[j + way] : least[way];
    for (; j < count; j++)
        least[0] = costs[j] - prices[j] < least[0] ? costs[j] - prices[j] : least[0];
    for (int half = WAYS / 2; half > 0; half /= 2)
        for (int way = 0; way < half; way++)
            least[way] = least[way + half] < least[way] ? least[way + half] : least[way];
    return least[0];
}

/* The arc that saves most among the next few sources that have one. */
static bool find_entering_arc(Network *network, int32_t *source, int32_t *sink) {
    enum { SOURCES_SEARCHED = 2 };
    const double *prices = network->potentials + network->sources;
    double best = -network->tolerance, best_difference = 0;
    *source = -1;
    for (int32_t searched = 0; searched < network->sources && (*source < 0 || searched < SOURCES_SEARCHED);
         searched++) {
        int32_t i = network->next_source;
        double difference =
            least_difference(network->costs + (size_t)i * (size_t)network->sinks, prices, network->sinks);
        if (difference + network->potentials[i] < best)
            best = difference + network->potentials[i], best_difference = difference, *source = i;
        network->next_source = i + 1 < network->sources ? i + 1 : 0;
    }
    if (*source < 0)
        return false;
    const double *costs = network->costs + (size_t)*source * (size_t)network->sinks;
    int32_t j = 0;
    while (j + 1 < network->sinks && costs[j] - prices[j] > best_difference)
        j++;
    *sink = network->sources + j;
    return true;
}

/* Gives the node that arc, and puts it among the children of the arc's parent. */
static void attach(TreeNode *nodes, int32_t node, TreeNode arc) {
    arc.first_child = nodes[node].first_child;
    arc.next_sibling = nodes[arc.parent].first_child;
    nodes[arc.parent].first_child = node;
    nodes[node] = arc;
}

static void detach(TreeNode *nodes, int32_t node) {
    int32_t *link = &nodes[nodes[node].parent].first_child;
    while (*link != node)
        link = &nodes[*link].next_sibling;
    *link = nodes[node].next_sibling;
}

static void settle_subtree(const Network *network, int32_t top) {
    const TreeNode *nodes = network->nodes;
    for (int32_t at = top; at != NO_NODE;) {
        settle_node(network, at);
        int32_t next = nodes[at].first_child;
        for (; next == NO_NODE && at != top; at = nodes[at].parent)
            next = nodes[at].next_sibling;
        at = next;
    }
}

/* Makes `top` the child of the arc's parent, reversing the path from it up to `last`, whose arc leaves the
 * tree. Only what then lies below it needs new potentials. */
static void hang_from(const Network *network, int32_t top, TreeNode arc, int32_t last) {
    TreeNode *nodes = network->nodes;
    for (int32_t node = top; node != NO_NODE;) {
        TreeNode old = nodes[node];
        detach(nodes, node);
        attach(nodes, node, arc);
        arc = (TreeNode){.flow = old.flow, .rise = -old.rise, .parent = node, .points_up = !old.points_up};
        node = node == last ? NO_NODE : old.parent;
    }
    settle_subtree(network, top);
}

/* Sends as much as can go round the cycle that the arc closes. Of the arcs that run dry, the last one met
 * from the top of the cycle leaves. */
static void pivot(const Network *network, int32_t source, int32_t sink) {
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
                    .rise = leaves_source_side ? -cost : cost,
                    .parent = leaves_source_side ? sink : source,
                    .points_up = leaves_source_side};
    hang_from(network, leaves_source_side ? source : sink, arc, leaving);
}

static bool is_amount(double number) {
    return number >= 0 && number < 1e300;
}

/* Everything starts by going through the root, at a cost above that of any real arc. */
static bool start_tree(Network *network, const double *weights) {
    double dearest = 0;
    for (size_t i = 0; i < (size_t)network->sources * (size_t)network->sinks; i++) {
        if (!is_amount(network->costs[i]))
            return false;
        dearest = network->costs[i] > dearest ? network->costs[i] : dearest;
    }
    dearest = dearest > 0 ? dearest : 1;
    network->tolerance = 1e-14 * dearest;
    network->nodes[network->root] = (TreeNode){.parent = network->root, .first_child = NO_NODE};
    network->potentials[network->root] = 0;
    for (int32_t i = 0; i < network->root; i++) {
        if (!is_amount(weights[i]))
            return false;
        bool points_up = i < network->sources || weights[i] == 0;
        network->nodes[i].first_child = NO_NODE;
        attach(network->nodes, i,
               (TreeNode){.flow = weights[i],
                          .rise = points_up ? 0 : 2 * dearest,
                          .parent = network->root,
                          .points_up = points_up});
        settle_node(network, i);
    }
    return true;
}

/* `weights` are the supplies and then the demands, and the costs are by rows. The scratch must have
 * BYTES_FOR_EACH_NODE for each source and sink, and once more. */
static bool transport_solve(Network *network, size_t sources, size_t sinks, const double *weights,
                            const double *costs, void *scratch) {
    *network = (Network){.sources = (int32_t)sources,
                         .sinks = (int32_t)sinks,
                         .root = (int32_t)(sources + sinks),
                         .costs = costs,
                         .nodes = scratch};
    network->potentials = (double *)(network->nodes + network->root + 1);
    if (!start_tree(network, weights))
        return false;
    for (size_t pivots = 0; pivots < 1000 + 10 * (sources + 1) * (sinks + 1); pivots++) {
        int32_t source = 0, sink = 0;
        if (!find_entering_arc(network, &source, &sink))
            return true;
        pivot(network, source, sink);
    }
    return false;
}

#endif
