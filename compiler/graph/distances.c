/* Tables of shortest distances, and the cutting of a network into shortest paths. */
#include "graph/derivation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void *search_space(const Derivation *job) {
    return arena_allocate(job->scratch, (size_t)job->network.count * SEARCH_BYTES_PER_NODE);
}

/* They last until `space` is used again. */
static const double *distances_from(const Derivation *job, int node, void *space) {
    Search search = search_begin(&job->network, space);
    search_from(&search, node);
    return search.distances;
}

static int farthest_node(const double *distances, int count) {
    int farthest = 0;
    for (int node = 1; node < count; node++)
        farthest = distances[node] > distances[farthest] ? node : farthest;
    return farthest;
}

const char *derive_distances(const Derivation *job) {
    int count = job->network.count;
    if (!can_hold(count, count))
        return too_large;
    double *table = bundle_add(job->result, job->arena, "table", count, count);
    void *space = search_space(job);
    for (int node = 0; node < count; node++)
        memcpy(table + (size_t)node * (size_t)count, distances_from(job, node, space),
               sizeof(double) * (size_t)count);
    return NULL;
}

static int compare_rows(const void *a, const void *b, void *bytes) {
    const double *first = *(const double *const *)a, *second = *(const double *const *)b;
    return memcmp(first, second, *(const size_t *)bytes) ?: (first > second) - (first < second);
}

/* How many nodes share their row with another, and two that do. */
static void add_confusions(const Derivation *job, const double *table) {
    size_t count = (size_t)job->network.count, width = (size_t)job->count, bytes = width * sizeof(double);
    const double **rows = ARENA_ARRAY(job->scratch, const double *, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = table + i * width;
    qsort_r((void *)rows, count, sizeof *rows, compare_rows, &bytes);
    size_t confused = 0, pair[2] = {0};
    for (size_t i = 0; i < count; i++) {
        bool is_like_next = i + 1 < count && memcmp(rows[i], rows[i + 1], bytes) == 0;
        if (!is_like_next && !(i > 0 && memcmp(rows[i], rows[i - 1], bytes) == 0))
            continue;
        if (confused < 2)
            pair[confused] = (size_t)(rows[i] - table) / width;
        confused++;
    }
    bundle_add_number(job->result, job->arena, "confused", (double)confused);
    bundle_add_number(job->result, job->arena, "one", (double)pair[0]);
    bundle_add_number(job->result, job->arena, "other", (double)pair[1]);
}

/* Each landmark is the node farthest from those before it. */
const int *add_landmark_table(const Derivation *job, double **table) {
    int count = job->network.count;
    if (job->count < 1 || !can_hold(count, job->count))
        return NULL;
    *table = bundle_add(job->result, job->arena, "table", count, job->count);
    int *landmarks = ARENA_ARRAY(job->scratch, int, job->count);
    double *gaps = ARENA_ARRAY(job->scratch, double, count);
    void *space = search_space(job);
    for (int taken = 0; taken < job->count; taken++) {
        landmarks[taken] = farthest_node(taken ? gaps : distances_from(job, 0, space), count);
        const double *distances = distances_from(job, landmarks[taken], space);
        for (int node = 0; node < count; node++) {
            (*table)[(size_t)node * (size_t)job->count + (size_t)taken] = distances[node];
            gaps[node] = taken ? fmin(gaps[node], distances[node]) : distances[node];
        }
    }
    return landmarks;
}

const char *derive_landmarks(const Derivation *job) {
    double *table = NULL;
    if (!add_landmark_table(job, &table))
        return too_large;
    add_confusions(job, table);
    return NULL;
}

/* A neighbour that is in no path yet and lies on a shortest way to the root, or -1. */
static int free_parent(const PackedNetwork *network, const double *depths, const double *paths, int node) {
    for (const Arc *arc = first_arc(network, node); arc < first_arc(network, node + 1); arc++)
        if (paths[(int)arc->node] < 0 && depths[(int)arc->node] + arc->length == depths[node])
            return (int)arc->node;
    return -1;
}

/* Each path runs towards one root, from the farthest node that is left, so it is part of a shortest path. */
const char *derive_paths(const Derivation *job) {
    int count = job->network.count, settled = 0, path_count = 0;
    void *space = search_space(job);
    int root = farthest_node(distances_from(job, 0, space), count),
        *by_depth = ARENA_ARRAY(job->scratch, int, count);
    Search search = search_begin(&job->network, space);
    for (search_offer(&search, root, 0); search.queued;)
        by_depth[settled++] = search_step(&search);
    double *paths = bundle_add(job->result, job->arena, "path", count, 0),
           *places = bundle_add(job->result, job->arena, "place", count, 0);
    for (int node = 0; node < count; node++)
        paths[node] = -1;
    while (settled--) {
        int end = by_depth[settled];
        if (paths[end] >= 0)
            continue;
        for (int node = end; node >= 0; node = free_parent(&job->network, search.distances, paths, node)) {
            paths[node] = path_count;
            places[node] = search.distances[end] - search.distances[node];
        }
        path_count++;
    }
    bundle_add_number(job->result, job->arena, "count", path_count);
    return NULL;
}
