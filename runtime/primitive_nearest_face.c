/* The face of a surface that is nearest to a point in space. The table is the surface of surface.h. */
#include "kernel.h"
#include "surface.h"

enum { DEEPEST_BOX = 32 };

Primitive qas_primitive_nearest_face;

/* A box that is still to be opened, with the run of faces that it holds. */
typedef struct Pending {
    int32_t box, first, end;
    double square; /* of its distance */
} Pending;

static Pending pending_box(const Surface *surface, int32_t number, int32_t first, int32_t end, Point point) {
    const Box *box = &surface->boxes[number];
    Point nearest = {clamped(point.x, box->low.x, box->high.x), clamped(point.y, box->low.y, box->high.y),
                     clamped(point.z, box->low.z, box->high.z)},
          gap = point_minus(nearest, point);
    return (Pending){number, first, end, point_dot(gap, gap)};
}

static double square_to_face(const Surface *surface, int32_t face, Point point) {
    Point corners[3], runs[3];
    for (int i = 0; i < 3; i++)
        corners[i] = side_place(surface, 3 * face + i);
    for (int i = 0; i < 3; i++)
        runs[i] = point_minus(corners[(i + 1) % 3], corners[i]);
    Point normal = point_cross(runs[0], runs[1]);
    double square = __builtin_inf();
    bool is_above = true;
    for (int i = 0; i < 3; i++) {
        Point offset = point_minus(point, corners[i]);
        if (point_dot(point_cross(runs[i], offset), normal) >= 0)
            continue;
        Point gap = point_along(offset, runs[i],
                                -clamped(point_dot(offset, runs[i]) / point_dot(runs[i], runs[i]), 0, 1));
        square = lesser(square, point_dot(gap, gap));
        is_above = false;
    }
    double height = point_dot(point_minus(point, corners[0]), normal);
    return is_above ? height * height / point_dot(normal, normal) : square;
}

int32_t qas_primitive_nearest_face(size_t inputs, const double *x, size_t outputs, double *y,
                                   size_t scratch_bytes, void *scratch, const PrimitiveTable *tables) {
    (void)scratch_bytes;
    (void)scratch;
    Surface surface;
    if (inputs != 3 || outputs != 1 || !surface_unpack(&surface, tables->values, tables->size))
        return 1;
    Point point = {x[0], x[1], x[2]};
    double least = __builtin_inf();
    Pending stack[DEEPEST_BOX];
    stack[0] = pending_box(&surface, 0, 0, surface.face_count, point);
    for (int count = 1; count;) {
        Pending next = stack[--count];
        if (!(next.square < least))
            continue;
        if (2 * next.box + 2 < surface.box_count) {
            int32_t middle = (next.first + next.end) / 2;
            Pending low = pending_box(&surface, 2 * next.box + 1, next.first, middle, point),
                    high = pending_box(&surface, 2 * next.box + 2, middle, next.end, point);
            stack[count++] = low.square < high.square ? high : low;
            stack[count++] = low.square < high.square ? low : high;
            continue;
        }
        for (int32_t i = next.first; i < next.end; i++) {
            int32_t face = position_below(surface.boxed_faces[i], surface.face_count);
            double square = square_to_face(&surface, face, point);
            *y = square < least ? face : *y;
            least = lesser(square, least);
        }
    }
    return 0;
}
