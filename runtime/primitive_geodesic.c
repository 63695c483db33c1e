/* The length of the shortest path between two points of a surface, and the unit vector with which it arrives.
 *
 * A point is a face's number and then x, y and z. The tables are the surface of surface.h, and the distances
 * from each vertex to a few. */
#include "geodesic.h"
#include "kernel.h"

enum { POINT_NUMBERS = 4 };

Primitive qas_primitive_geodesic;

int32_t qas_primitive_geodesic(size_t inputs, const double *x, size_t outputs, double *y,
                               size_t scratch_bytes, void *scratch, const PrimitiveTable *tables) {
    Surface surface;
    if (inputs != 2 * (size_t)POINT_NUMBERS || outputs != 4 ||
        !surface_unpack(&surface, tables[0].values, tables[0].size) ||
        tables[1].size / (size_t)surface.vertex_count > MOST_GUIDES ||
        scratch_bytes < geodesic_bytes(&surface, 0))
        return 1;
    const double *start = x, *goal = x + POINT_NUMBERS;
    Geodesic search;
    geodesic_begin(&search, &surface, scratch, scratch_bytes);
    geodesic_aim(&search, position_below(goal[0], surface.face_count), (Point){goal[1], goal[2], goal[3]},
                 tables[1].values, (int32_t)(tables[1].size / (size_t)surface.vertex_count));
    geodesic_start(&search, position_below(start[0], surface.face_count),
                   (Point){start[1], start[2], start[3]});
    if (!geodesic_finish(&search))
        return 1;
    double speed = point_length(search.heading);
    Point heading = point_times(search.heading, speed > 0 ? 1 / speed : 0);
    y[0] = search.shortest;
    y[1] = heading.x;
    y[2] = heading.y;
    y[3] = heading.z;
    return 0;
}
