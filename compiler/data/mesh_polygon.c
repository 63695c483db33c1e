/* Cuts a face into triangles by clipping ears. A convex face becomes a fan from its first corner. */
#include "data/mesh_file.h"

#include <math.h>

enum { MOST_INWARD_CORNERS = 4096 };

/* The corners that are left form a ring. */
typedef struct Corner {
    int vertex, before, after;
    Point place;
    bool is_ear, is_clipped;
} Corner;

typedef struct Polygon {
    MeshFile *mesh;
    Corner *corners;
    Point normal;       /* of length 1, or 0 if the face has no area */
    VECTOR(int) inward; /* the corners that were not convex at first; only they can lie within an ear */
} Polygon;

/* 1, 0 or -1 as c is to the left of the line from a to b, on it or to the right. */
static int turn(const Polygon *polygon, Point a, Point b, Point c) {
    const double rounding = 1e-9;
    double area = point_dot(point_cross(point_minus(b, a), point_minus(c, a)), polygon->normal);
    return fabs(area) <= rounding * point_gap(a, b) * point_gap(a, c) ? 0 : area > 0 ? 1 : -1;
}

static int turn_at(const Polygon *polygon, const Corner *corner) {
    return turn(polygon, polygon->corners[corner->before].place, corner->place,
                polygon->corners[corner->after].place);
}

/* A face with a hole visits two places twice, and a corner's double does not stand in its way. */
static void mark_ear(const Polygon *polygon, Corner *corner) {
    Point a = polygon->corners[corner->before].place, b = corner->place,
          c = polygon->corners[corner->after].place;
    corner->is_ear = turn_at(polygon, corner) > 0 || point_gap(a, b) == 0;
    for (int i = 0; i < polygon->inward.count && corner->is_ear && point_gap(a, b) > 0; i++) {
        const Corner *other = &polygon->corners[polygon->inward.items[i]];
        Point p = other->place;
        corner->is_ear = other->is_clipped || turn(polygon, a, b, p) < 0 || turn(polygon, b, c, p) < 0 ||
                         turn(polygon, c, a, p) < 0 || point_gap(p, a) == 0 || point_gap(p, b) == 0 ||
                         point_gap(p, c) == 0;
    }
}

static void clip(const Polygon *polygon, Corner *corner) {
    Corner *before = &polygon->corners[corner->before], *after = &polygon->corners[corner->after];
    VECTOR_PUSH(polygon->mesh->file->scratch, &polygon->mesh->triangles,
                (Triangle){{before->vertex, corner->vertex, after->vertex}});
    corner->is_clipped = true;
    before->after = corner->after;
    after->before = corner->before;
    mark_ear(polygon, before);
    mark_ear(polygon, after);
}

static Polygon polygon_new(MeshFile *mesh) {
    int count = mesh->polygon.count;
    Polygon polygon = {.mesh = mesh, .corners = ARENA_ARRAY(mesh->file->scratch, Corner, count)};
    Corner *corners = polygon.corners;
    for (int i = 0; i < count; i++) {
        int vertex = (int)mesh->polygon.items[i];
        corners[i] = (Corner){
            vertex, (i + count - 1) % count, (i + 1) % count, mesh->places.items[vertex], false, false};
    }
    for (int i = 2; i < count; i++)
        polygon.normal = point_along(polygon.normal,
                                     point_cross(point_minus(corners[i - 1].place, corners[0].place),
                                                 point_minus(corners[i].place, corners[0].place)),
                                     1);
    double length = point_length(polygon.normal);
    polygon.normal = point_times(polygon.normal, length > 0 ? 1 / length : 0);
    for (int i = 0; i < count; i++)
        if (turn_at(&polygon, &corners[i]) <= 0)
            VECTOR_PUSH(mesh->file->scratch, &polygon.inward, i);
    return polygon;
}

static bool is_all_in_line(const Polygon *polygon, const Corner *corner, int count) {
    for (; count--; corner = &polygon->corners[corner->after])
        if (mesh_has_area(polygon->corners[corner->before].place, corner->place,
                          polygon->corners[corner->after].place))
            return false;
    return true;
}

bool mesh_cut_polygon(MeshFile *mesh) {
    Polygon polygon = polygon_new(mesh);
    if (polygon.inward.count > MOST_INWARD_CORNERS)
        return mesh_refuse(mesh, "over %d corners of this face are not convex; export the mesh as triangles",
                           MOST_INWARD_CORNERS);
    for (int i = 0; i < mesh->polygon.count; i++)
        mark_ear(&polygon, &polygon.corners[i]);
    Corner *corner = &polygon.corners[1];
    for (int left = mesh->polygon.count; left > 2; left--, corner = &polygon.corners[corner->after]) {
        for (int tried = 0; tried < left && !corner->is_ear; tried++)
            corner = &polygon.corners[corner->after];
        if (!corner->is_ear && !is_all_in_line(&polygon, corner, left))
            return mesh_refuse(mesh, "the outline of this face crosses itself");
        clip(&polygon, corner);
    }
    return true;
}
