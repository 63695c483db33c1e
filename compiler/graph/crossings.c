/* The network whose shortest paths stand for a mesh's: its nodes are the vertices and some evenly spaced
 * points on each side, and any two on one triangle are joined by a straight line. */
#include "data/string_set.h"
#include "graph/derivation.h"

#include <math.h>
#include <string.h>

static double gap_between(const double *places, double first, double second) {
    const double *a = places + 3 * (size_t)first, *b = places + 3 * (size_t)second;
    return hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

static size_t next_corner(size_t corner) {
    return corner - corner % 3 + (corner + 1) % 3;
}

/* The number of the side that starts at each corner. Returns how many sides there are. */
static int number_sides(const Derivation *job, int *sides) {
    const double *corners = job->inputs[1].values;
    StringSet seen = {0};
    for (size_t i = 0; i < stored_tensor_count(&job->inputs[1]); i++) {
        int from = (int)corners[i], to = (int)corners[next_corner(i)];
        sides[i] = string_set_add(&seen, job->scratch,
                                  arena_format(job->scratch, "%d %d", MIN(from, to), MAX(from, to)));
    }
    return seen.strings.count;
}

/* A rim lists the nodes round a triangle, from its first corner. */
static void place_nodes(const Derivation *job, const int *sides, double *places, double *rims) {
    const double *corners = job->inputs[1].values;
    size_t steps = (size_t)job->count + 1, vertex_count = job->inputs[0].shape[0];
    double spacing = 0;
    memcpy(places, job->inputs[0].values, 3 * sizeof(double) * vertex_count);
    for (size_t i = 0; i < stored_tensor_count(&job->inputs[1]); i++) {
        size_t from = (size_t)corners[i], to = (size_t)corners[next_corner(i)], low = MIN(from, to),
               high = MAX(from, to);
        rims[i * steps] = corners[i];
        spacing = fmax(spacing, gap_between(places, (double)from, (double)to) / (double)steps);
        for (size_t step = 1; step < steps; step++) {
            size_t node = vertex_count + (size_t)sides[i] * (steps - 1) + step - 1;
            rims[i * steps + (from == low ? step : steps - step)] = (double)node;
            for (size_t axis = 0; axis < 3; axis++)
                places[3 * node + axis] =
                    places[3 * low + axis] +
                    (places[3 * high + axis] - places[3 * low + axis]) * (double)step / (double)steps;
        }
    }
    bundle_add_number(job->result, job->arena, "spacing", spacing);
}

/* Points of one side are joined only to their neighbours, which gives the same distances. */
static bool are_joined(int first, int second, int steps) {
    bool share_side = second <= (first / steps + 1) * steps || (first == 0 && second >= 2 * steps);
    return !share_side || second == first + 1 || second - first == 3 * steps - 1;
}

static void add_edges(const Derivation *job, const double *places, const double *rims, int face_count) {
    int steps = job->count + 1, rim = 3 * steps, per_face = 0;
    for (int pair = 0; pair < rim * rim; pair++)
        per_face += pair / rim < pair % rim && are_joined(pair / rim, pair % rim, steps);
    double *edge = bundle_add(job->result, job->arena, "edges", face_count * per_face, 3);
    for (int face = 0; face < face_count; face++, rims += rim) {
        for (int pair = 0; pair < rim * rim; pair++) {
            if (pair / rim >= pair % rim || !are_joined(pair / rim, pair % rim, steps))
                continue;
            edge[0] = rims[pair / rim];
            edge[1] = rims[pair % rim];
            edge[2] = gap_between(places, edge[0], edge[1]);
            edge += 3;
        }
    }
}

const char *derive_crossings(const Derivation *job) {
    int vertex_count = (int)job->inputs[0].shape[0], face_count = (int)job->inputs[1].shape[0],
        rim = 3 * (job->count + 1);
    if (!is_table_of(&job->inputs[0], 3, 0, 0) || !is_table_of(&job->inputs[1], 3, 3, vertex_count))
        return unsound_inputs;
    if (!can_hold(face_count, 2.0 * rim * rim))
        return too_large;
    int *sides = ARENA_ARRAY(job->scratch, int, 3 * face_count);
    double *places = bundle_add(job->result, job->arena, "places",
                                vertex_count + job->count * number_sides(job, sides), 3),
           *rims = bundle_add(job->result, job->arena, "rims", face_count, rim);
    place_nodes(job, sides, places, rims);
    add_edges(job, places, rims, face_count);
    return NULL;
}
