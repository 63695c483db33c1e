/* Packs a mesh as the surface of runtime/surface.h, and lists its sides as the edges of a network. */
#include "surface.h"

#include "graph/derivation.h"

#include <math.h>
#include <stdlib.h>

enum { FACES_IN_BOX = 4 };

typedef struct Packer {
    Surface surface; /* the same arrays, to read */
    Vertex *vertices;
    Side *sides;
    Box *boxes;
    double *boxed_faces;
    int side_count;
} Packer;

static void measure_sides(const Packer *packer) {
    const Surface *surface = &packer->surface;
    for (int i = 0; i < packer->side_count; i++) {
        Side *side = &packer->sides[i];
        side->length = point_gap(side_place(surface, i), side_place(surface, side_after(i)));
        Flat apex = side_flatten(surface, i, side_place(surface, side_before(i)));
        side->apex_x = apex.x;
        side->apex_y = apex.y;
    }
}

static void link_siblings(const Packer *packer) {
    for (int i = 0; i < packer->side_count; i++)
        packer->vertices[side_start(&packer->surface, i)].side = i;
    /* Each takes the one before it, and the first takes the last. */
    for (int i = 0; i < packer->side_count; i++) {
        Vertex *vertex = &packer->vertices[side_start(&packer->surface, i)];
        packer->sides[i].sibling = vertex->side;
        vertex->side = i;
    }
}

typedef struct Ends {
    int low, high, side;
} Ends;

static int compare_ends(const void *first, const void *second) {
    const Ends *a = first, *b = second;
    if (a->low != b->low)
        return a->low - b->low;
    return a->high != b->high ? a->high - b->high : a->side - b->side;
}

/* Sides in the same place become a ring of twins, and one edge. */
static void link_twins(const Derivation *job, const Packer *packer) {
    int count = packer->side_count, edge_count = 0;
    Ends *ends = ARENA_ARRAY(job->scratch, Ends, count);
    for (int i = 0; i < count; i++) {
        int from = side_start(&packer->surface, i), to = side_start(&packer->surface, side_after(i));
        ends[i] = (Ends){MIN(from, to), MAX(from, to), i};
    }
    qsort(ends, (size_t)count, sizeof(Ends), compare_ends);
    for (int i = 0, first = 0; i < count; i++) {
        bool is_last = i + 1 == count || ends[i + 1].low != ends[i].low || ends[i + 1].high != ends[i].high;
        packer->sides[ends[i].side].twin = ends[is_last ? first : i + 1].side;
        if (is_last) {
            ends[edge_count++] = ends[i];
            first = i + 1;
        }
    }
    double *edge = bundle_add(job->result, job->arena, "edges", edge_count, 3), longest = 0;
    for (int i = 0; i < edge_count; i++, edge += 3) {
        edge[0] = ends[i].low;
        edge[1] = ends[i].high;
        edge[2] = packer->sides[ends[i].side].length;
        longest = fmax(longest, edge[2]);
    }
    bundle_add_number(job->result, job->arena, "longest", longest);
}

static double angle_at_start(const Side *side) {
    return atan2(side->apex_y, side->apex_x);
}

/* Walks round the vertex at which `first` starts, leaving each face by the side `out`, and counts the faces
 * that it enters and their angles. Returns whether it came full circle. */
static bool walk_round(const Surface *surface, int first, int out, int *faces, double *angle) {
    int vertex = side_start(surface, first);
    for (;;) {
        int in = side_twin(surface, out);
        if (in == out || side_twin(surface, in) != out)
            return false;
        int corner = side_from(surface, in, vertex);
        if (corner == first)
            return true;
        ++*faces;
        *angle += angle_at_start(&surface->sides[corner]);
        out = corner == in ? side_before(in) : corner;
    }
}

/* A path can be pulled off a vertex unless it has a straight angle on each side that has faces. */
static void mark_bends(const Derivation *job, const Packer *packer) {
    const double rounding = 1e-11;
    const Surface *surface = &packer->surface;
    int *face_counts = ARENA_ARRAY(job->scratch, int, surface->vertex_count);
    for (int i = 0; i < packer->side_count; i++)
        face_counts[side_start(surface, i)]++;
    for (int vertex = 0; vertex < surface->vertex_count; vertex++) {
        int first = (int)packer->vertices[vertex].side, faces = 1;
        double angle = angle_at_start(&packer->sides[first]);
        bool is_closed = walk_round(surface, first, first, &faces, &angle);
        if (!is_closed)
            walk_round(surface, first, side_before(first), &faces, &angle);
        double excess = angle - (is_closed ? 2 : 1) * M_PI;
        packer->vertices[vertex].shadow = (Flat){cos(excess), sin(excess)};
        packer->vertices[vertex].bends = faces != face_counts[vertex]     ? BENDS_ANY_WAY
                                         : excess <= rounding             ? BENDS_NEVER
                                         : is_closed && excess < M_PI / 2 ? BENDS_INTO_SHADOW
                                                                          : BENDS_ANY_WAY;
    }
}

typedef struct Ordering {
    const Surface *surface;
    Point axis;
} Ordering;

static double place_along(const Ordering *ordering, double face) {
    double sum = 0;
    for (int corner = 0; corner < 3; corner++)
        sum += point_dot(side_place(ordering->surface, 3 * (int)face + corner), ordering->axis);
    return sum;
}

static int compare_faces(const void *first, const void *second, void *ordering) {
    double a = *(const double *)first, b = *(const double *)second,
           gap = place_along(ordering, a) - place_along(ordering, b);
    return gap != 0 ? (gap > 0) - (gap < 0) : (a > b) - (a < b);
}

/* Each box is halved across its longest side. */
static void fill_box(const Packer *packer, int number, int first, int end) {
    Box *box = &packer->boxes[number];
    *box = (Box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (int i = 3 * first; i < 3 * end; i++) {
        Point p = side_place(&packer->surface, 3 * (int)packer->boxed_faces[i / 3] + i % 3);
        box->low = (Point){fmin(box->low.x, p.x), fmin(box->low.y, p.y), fmin(box->low.z, p.z)};
        box->high = (Point){fmax(box->high.x, p.x), fmax(box->high.y, p.y), fmax(box->high.z, p.z)};
    }
    if (2 * number + 2 >= packer->surface.box_count)
        return;
    Point size = point_minus(box->high, box->low);
    bool is_x = size.x >= fmax(size.y, size.z), is_y = !is_x && size.y >= size.z;
    qsort_r(packer->boxed_faces + first, (size_t)(end - first), sizeof(double), compare_faces,
            &(Ordering){&packer->surface, {is_x, is_y, !is_x && !is_y}});
    fill_box(packer, 2 * number + 1, first, (first + end) / 2);
    fill_box(packer, 2 * number + 2, (first + end) / 2, end);
}

static bool has_distinct_corners(const StoredTensor *faces) {
    for (int i = 0; i < (int)stored_tensor_count(faces); i++)
        if ((int)faces->values[i] == (int)faces->values[side_after(i)])
            return false;
    return true;
}

const char *derive_surface(const Derivation *job) {
    const StoredTensor *places = &job->inputs[0], *faces = &job->inputs[1];
    int vertex_count = (int)places->shape[0], face_count = (int)faces->shape[0], box_count = 1;
    if (!is_table_of(places, 3, 0, 0) || !is_table_of(faces, 3, 3, vertex_count) ||
        !has_distinct_corners(faces))
        return unsound_inputs;
    while ((box_count + 1) / 2 * FACES_IN_BOX < face_count)
        box_count = 2 * box_count + 1;
    double size = surface_size(vertex_count, face_count, box_count);
    if (!can_hold(size, 1))
        return too_large;
    double *packed = bundle_add(job->result, job->arena, "packed", (int)size, 0);
    packed[0] = vertex_count;
    packed[1] = face_count;
    packed[2] = box_count;
    Surface surface;
    if (!surface_unpack(&surface, packed, (size_t)size))
        return unsound_inputs;
    Packer packer = {surface,
                     (Vertex *)surface.vertices,
                     (Side *)surface.sides,
                     (Box *)surface.boxes,
                     (double *)surface.boxed_faces,
                     3 * face_count};
    for (int i = 0; i < vertex_count; i++)
        packer.vertices[i].place = ((const Point *)places->values)[i];
    for (int i = 0; i < packer.side_count; i++)
        packer.sides[i].start = faces->values[i];
    for (int i = 0; i < face_count; i++)
        packer.boxed_faces[i] = i;
    measure_sides(&packer);
    link_siblings(&packer);
    link_twins(job, &packer);
    mark_bends(job, &packer);
    fill_box(&packer, 0, 0, face_count);
    return NULL;
}
