/* The exact distances along a surface from every vertex to some landmarks. */
#include "geodesic.h"
#include "graph/derivation.h"

enum { FEWEST_WINDOWS = 4096, MOST_WINDOWS = 1 << 24 };

/* Fills one column of the table. Returns the most windows that were queued at once, or -1. */
static int fill_column(const Surface *surface, int landmark, double *column, int width) {
    for (size_t windows = FEWEST_WINDOWS + 2 * (size_t)surface->face_count;; windows *= 4) {
        Arena arena = {0};
        Geodesic search;
        size_t bytes = geodesic_bytes(surface, windows);
        geodesic_begin(&search, surface, arena_allocate(&arena, bytes), bytes);
        geodesic_start_at_corner(
            &search, position_below(surface->vertices[landmark].side, 3 * surface->face_count), 0);
        bool is_done = geodesic_finish(&search);
        for (int vertex = 0; vertex < surface->vertex_count; vertex++)
            column[(size_t)vertex * (size_t)width] = visit_of(&search, vertex)->distance;
        arena_free(&arena);
        if (is_done || !search.is_full || windows > MOST_WINDOWS / 4)
            return is_done ? search.most_queued : -1;
    }
}

const char *derive_surface_landmarks(const Derivation *job) {
    Surface surface;
    if (!surface_unpack(&surface, job->inputs[1].values, stored_tensor_count(&job->inputs[1])) ||
        surface.vertex_count != job->network.count)
        return unsound_inputs;
    double *table = NULL;
    /* They are chosen by their distances along sides, so that the slow searches can run side by side. */
    const int *landmarks = add_landmark_table(job, &table);
    if (!landmarks)
        return too_large;
    int least = 0, most = 0;
#pragma omp parallel for schedule(dynamic) reduction(min : least) reduction(max : most)
    for (int k = 0; k < job->count; k++) {
        int queued = fill_column(&surface, landmarks[k], table + k, job->count);
        least = MIN(least, queued);
        most = MAX(most, queued);
    }
    /* A search with a goal can have a longer front than one that spreads evenly. */
    int windows = MIN(FEWEST_WINDOWS + 8 * most + surface.face_count, MOST_WINDOWS);
    bundle_add_number(job->result, job->arena, "work_bytes",
                      (double)geodesic_bytes(&surface, (size_t)windows));
    return least < 0 ? "the mesh is too intricate for exact distances; simplify it" : NULL;
}
