/* Makes a surface of the triangles that a file gave: one vertex in each place, and each face once, with an
 * area. */
#include "data/mesh_file.h"
#include "data/string_set.h"

#include <string.h>

typedef struct MeshBuilder {
    const MeshFile *mesh;
    Arena *scratch;
    StringSet split_sides;
    VECTOR(int) middles; /* the vertex that lies within each of those */
    StringSet seen_faces;
    int *numbers; /* of the vertices that are in use, from 1 */
    VECTOR(Point) vertices;
    VECTOR(double) faces;
} MeshBuilder;

bool mesh_has_area(Point a, Point b, Point c) {
    const double least_sine = 1e-10;
    return point_length(point_cross(point_minus(b, a), point_minus(c, a))) >
           least_sine * point_gap(a, b) * point_gap(a, c);
}

static Point corner_place(const MeshFile *mesh, Triangle triangle, int corner) {
    return mesh->places.items[triangle.corners[corner % 3]];
}

static bool has_area(const MeshFile *mesh, Triangle triangle) {
    bool has = true;
    for (int i = 0; i < 3; i++)
        has = has && mesh_has_area(corner_place(mesh, triangle, i), corner_place(mesh, triangle, i + 1),
                                   corner_place(mesh, triangle, i + 2));
    return has;
}

/* Exporters repeat a vertex along the seams of a texture, so the first in each place stands for the rest. */
static void merge_vertices(const MeshFile *mesh) {
    Arena *scratch = mesh->file->scratch;
    StringSet places = {0};
    int *firsts = ARENA_ARRAY(scratch, int, mesh->places.count),
        *merged = ARENA_ARRAY(scratch, int, mesh->places.count);
    for (int i = 0; i < mesh->places.count; i++) {
        Point p = mesh->places.items[i];
        /* Adding zero makes -0 positive. */
        int known = places.strings.count,
            place = string_set_add(&places, scratch,
                                   arena_format(scratch, "%a %a %a", p.x + 0.0, p.y + 0.0, p.z + 0.0));
        firsts[place] = place == known ? i : firsts[place];
        merged[i] = firsts[place];
    }
    for (int i = 0; i < 3 * mesh->triangles.count; i++) {
        int *corner = &mesh->triangles.items[i / 3].corners[i % 3];
        *corner = merged[*corner];
    }
}

static const char *side_key(Arena *arena, Triangle triangle, int side) {
    int from = triangle.corners[side], to = triangle.corners[(side + 1) % 3];
    return arena_format(arena, "%d %d", MIN(from, to), MAX(from, to));
}

/* A triangle of no area may stitch one long side to two short ones, and to drop it would open a crack. So the
 * faces on the long side are split at its middle corner. */
static void note_stitch(MeshBuilder *builder, Triangle triangle) {
    for (int side = 0; side < 3; side++) {
        Point from = corner_place(builder->mesh, triangle, side),
              to = corner_place(builder->mesh, triangle, side + 1),
              middle = corner_place(builder->mesh, triangle, side + 2);
        if (greater(point_gap(from, middle), point_gap(to, middle)) < point_gap(from, to) &&
            string_set_add(&builder->split_sides, builder->scratch,
                           side_key(builder->scratch, triangle, side)) == builder->middles.count)
            VECTOR_PUSH(builder->scratch, &builder->middles, triangle.corners[(side + 2) % 3]);
    }
}

static bool split_at_stitch(const MeshBuilder *builder, Triangle triangle, Triangles *pending) {
    for (int side = 0; side < 3 && builder->middles.count; side++) {
        int found = string_set_find(&builder->split_sides, side_key(builder->scratch, triangle, side));
        for (int half = 0; half < 2 && found >= 0; half++) {
            Triangle part = triangle;
            part.corners[(side + half) % 3] = builder->middles.items[found];
            VECTOR_PUSH(builder->scratch, pending, part);
        }
        if (found >= 0)
            return true;
    }
    return false;
}

/* A surface that is drawn from both sides has each face twice. */
static bool is_new_face(MeshBuilder *builder, Triangle triangle) {
    const int *v = triangle.corners;
    int known = builder->seen_faces.strings.count;
    const char *key = arena_format(builder->scratch, "%d %d %ld", MIN(v[0], MIN(v[1], v[2])),
                                   MAX(v[0], MAX(v[1], v[2])), (long)v[0] + v[1] + v[2]);
    return string_set_add(&builder->seen_faces, builder->scratch, key) == known;
}

static void add_face(MeshBuilder *builder, Triangle triangle) {
    const BundleFile *file = builder->mesh->file;
    for (int i = 0; i < 3; i++) {
        int vertex = triangle.corners[i];
        if (!builder->numbers[vertex]) {
            VECTOR_PUSH(builder->scratch, &builder->vertices, builder->mesh->places.items[vertex]);
            VECTOR_PUSH(file->arena, &file->bundle->names, arena_format(file->arena, "%d", vertex + 1));
            builder->numbers[vertex] = builder->vertices.count;
        }
        VECTOR_PUSH(builder->scratch, &builder->faces, builder->numbers[vertex] - 1);
    }
}

bool mesh_store(MeshFile *mesh) {
    const BundleFile *file = mesh->file;
    MeshBuilder builder = {.mesh = mesh,
                           .scratch = file->scratch,
                           .numbers = ARENA_ARRAY(file->scratch, int, mesh->places.count)};
    merge_vertices(mesh);
    for (int i = 0; i < mesh->triangles.count; i++)
        if (!has_area(mesh, mesh->triangles.items[i]))
            note_stitch(&builder, mesh->triangles.items[i]);
    /* The halves of a split face join the list, and are looked at in their turn. */
    for (int i = 0; i < mesh->triangles.count; i++) {
        Triangle triangle = mesh->triangles.items[i];
        if (has_area(mesh, triangle) && is_new_face(&builder, triangle) &&
            !split_at_stitch(&builder, triangle, &mesh->triangles))
            add_face(&builder, triangle);
    }
    mesh->line = 0;
    if (!builder.faces.count || !builder.vertices.count)
        return mesh_refuse(mesh, "the file has no faces with an area; a mesh is an OBJ, OFF or PLY file");
    memcpy(bundle_add(file->bundle, file->arena, "vertices", builder.vertices.count, 3),
           builder.vertices.items, sizeof(Point) * (size_t)builder.vertices.count);
    memcpy(bundle_add(file->bundle, file->arena, "faces", builder.faces.count / 3, 3), builder.faces.items,
           sizeof(double) * (size_t)builder.faces.count);
    return true;
}
