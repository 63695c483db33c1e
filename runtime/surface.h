/* A surface of flat triangles, packed into one array with what queries on it need.
 *
 * The array holds the numbers of vertices, faces and boxes, and then the `Vertex`es, three `Side`s for each
 * face, the `Box`es, and the faces in the order in which the boxes hold them. A query looks at little of it,
 * so positions are clamped as they are read, and not checked beforehand. */
#ifndef QAS_RUNTIME_SURFACE_H
#define QAS_RUNTIME_SURFACE_H

#include "network.h"
#include "point.h"

#define SURFACE_FUNCTION POINT_FUNCTION

/* A point of a face that is laid flat, or a rotation as its cosine and sine. */
typedef struct Flat {
    double x, y;
} Flat;

/* Where a shortest path may go on from a vertex: nowhere; into the shadow that a saddle casts behind it; or,
 * from a reflex corner of the boundary, a pinch or a very deep saddle, anywhere. */
enum { BENDS_NEVER, BENDS_INTO_SHADOW, BENDS_ANY_WAY };

typedef struct Vertex {
    Point place;
    double bends;
    Flat shadow; /* its angle, by which those round the vertex exceed a full turn */
    double side; /* one that starts here */
} Vertex;

/* Side k of a face runs from its corner k to the next. Laid flat, it runs from (0, 0) to (length, 0), and the
 * face's third corner, the apex, is above it. */
typedef struct Side {
    double start;
    double twin;    /* the next of the sides that lie in the same place, in a ring; itself on a boundary */
    double sibling; /* the next of those that start at the same vertex, in a ring */
    double length, apex_x, apex_y;
} Side;

/* Box k holds a run of faces, of which boxes 2k + 1 and 2k + 2, if there are any, hold a half each. */
typedef struct Box {
    Point low, high;
} Box;

typedef struct Surface {
    int32_t vertex_count, face_count, box_count;
    const Vertex *vertices;
    const Side *sides;
    const Box *boxes;
    const double *boxed_faces;
} Surface;

enum { SURFACE_HEADER = 3 };

SURFACE_FUNCTION double surface_size(double vertices, double faces, double boxes) {
    return SURFACE_HEADER + faces +
           (vertices * sizeof(Vertex) + 3 * faces * sizeof(Side) + boxes * sizeof(Box)) / sizeof(double);
}

SURFACE_FUNCTION bool surface_unpack(Surface *surface, const double *packed, size_t size) {
    if (size < SURFACE_HEADER || size > INT32_MAX || !(packed[0] >= 1 && packed[1] >= 1 && packed[2] >= 1) ||
        surface_size(packed[0], packed[1], packed[2]) != (double)size)
        return false;
    surface->vertex_count = (int32_t)packed[0];
    surface->face_count = (int32_t)packed[1];
    surface->box_count = (int32_t)packed[2];
    surface->vertices = (const Vertex *)(packed + SURFACE_HEADER);
    surface->sides = (const Side *)(surface->vertices + surface->vertex_count);
    surface->boxes = (const Box *)(surface->sides + 3 * (size_t)surface->face_count);
    surface->boxed_faces = (const double *)(surface->boxes + surface->box_count);
    return true;
}

SURFACE_FUNCTION int32_t position_below(double value, int32_t count) {
    return is_position(value, count) ? (int32_t)value : 0;
}

SURFACE_FUNCTION int32_t side_after(int32_t side) {
    return side % 3 == 2 ? side - 2 : side + 1;
}

SURFACE_FUNCTION int32_t side_before(int32_t side) {
    return side % 3 == 0 ? side + 2 : side - 1;
}

SURFACE_FUNCTION int32_t side_start(const Surface *surface, int32_t side) {
    return position_below(surface->sides[side].start, surface->vertex_count);
}

SURFACE_FUNCTION int32_t side_twin(const Surface *surface, int32_t side) {
    return position_below(surface->sides[side].twin, 3 * surface->face_count);
}

/* Of the two sides of a face that meet at a vertex, given one, the one that starts there. */
SURFACE_FUNCTION int32_t side_from(const Surface *surface, int32_t side, int32_t vertex) {
    return side_start(surface, side) == vertex ? side : side_after(side);
}

SURFACE_FUNCTION Point side_place(const Surface *surface, int32_t side) {
    return surface->vertices[side_start(surface, side)].place;
}

SURFACE_FUNCTION Point side_direction(const Surface *surface, int32_t side) {
    return point_times(point_minus(side_place(surface, side_after(side)), side_place(surface, side)),
                       1 / surface->sides[side].length);
}

/* A point by its place along a side and its distance from the side's line. */
SURFACE_FUNCTION Flat side_flatten(const Surface *surface, int32_t side, Point point) {
    Point along = side_direction(surface, side), offset = point_minus(point, side_place(surface, side));
    return (Flat){point_dot(offset, along), point_length(point_cross(offset, along))};
}

#endif
