/* Meshes in the OBJ, OFF and PLY formats, told apart by their first word. */
#include "data/mesh_file.h"

#include "data/number.h"
#include "data/string_set.h"
#include "data/text.h"

#include <limits.h>
#include <math.h>
#include <string.h>

bool mesh_refuse(const MeshFile *mesh, const char *format, ...) {
    diagnostic_file_error(mesh->file->diagnostics, mesh->file->path, mesh->line, "%s",
                          ARENA_VARARGS(mesh->file->scratch, format));
    return false;
}

const char *mesh_word(MeshFile *mesh) {
    mesh->at += strspn(mesh->at, " \t\r");
    size_t length = strcspn(mesh->at, " \t\r\n#");
    mesh->at += length;
    return arena_substring(mesh->file->scratch, mesh->at - length, length);
}

static bool has_word(const MeshFile *mesh) {
    return !strchr("\n#", mesh->at[strspn(mesh->at, " \t\r")]);
}

bool mesh_next_line(MeshFile *mesh) {
    do {
        mesh->at += strcspn(mesh->at, "\n");
        if (!*mesh->at)
            return false;
        mesh->at++;
        mesh->line++;
    } while (!has_word(mesh));
    return true;
}

static bool parse_number(const MeshFile *mesh, const char *word, double *number) {
    NumberStatus status = number_parse(word, number);
    if (status == NUMBER_EMPTY)
        return mesh_refuse(mesh, "a number is missing");
    return status == NUMBER_OK || mesh_refuse(mesh, "`%s` %s", text_excerpt(mesh->file->scratch, word),
                                              number_status_reason(status));
}

bool mesh_number(MeshFile *mesh, double *number) {
    return parse_number(mesh, mesh_word(mesh), number);
}

bool mesh_check_count(const MeshFile *mesh, double count) {
    return (count >= 0 && count <= INT_MAX && count == floor(count)) ||
           mesh_refuse(mesh, "%g is not a count", count);
}

/* Its length is twice the area. */
static void triangle_normal(const double *a, const double *b, const double *c, double normal[3]) {
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        normal[i] = (b[j] - a[j]) * (c[k] - a[k]) - (b[k] - a[k]) * (c[j] - a[j]);
    }
}

static void fan_normal(const MeshFile *mesh, int apex, int triangle, double normal[3]) {
    const double *corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] = mesh->coordinates.items +
                     3 * (size_t)mesh->polygon.items[(apex + (i ? triangle + i : 0)) % mesh->polygon.count];
    triangle_normal(corners[0], corners[1], corners[2], normal);
}

/* A corner whose fan has no triangle turned over, and so stays inside the face; or -1. */
static int find_apex(const MeshFile *mesh) {
    const double rounding = 1e-6;
    int triangles = mesh->polygon.count - 2;
    double whole[3] = {0}, part[3];
    for (int i = 0; i < triangles; i++) {
        fan_normal(mesh, 0, i, part);
        for (int axis = 0; axis < 3; axis++)
            whole[axis] += part[axis];
    }
    double least = -rounding * (whole[0] * whole[0] + whole[1] * whole[1] + whole[2] * whole[2]);
    for (int apex = 0; apex < mesh->polygon.count; apex++) {
        bool is_inside = true;
        for (int i = 0; i < triangles && is_inside; i++) {
            fan_normal(mesh, apex, i, part);
            is_inside = part[0] * whole[0] + part[1] * whole[1] + part[2] * whole[2] >= least;
        }
        if (is_inside)
            return apex;
    }
    return -1;
}

bool mesh_end_face(MeshFile *mesh) {
    const double *polygon = mesh->polygon.items;
    int vertex_count = mesh->coordinates.count / 3;
    if (mesh->polygon.count < 3)
        return mesh_refuse(mesh, "a face needs at least three vertices");
    for (int i = 0; i < mesh->polygon.count; i++)
        if (!(polygon[i] >= 0 && polygon[i] < vertex_count && polygon[i] == floor(polygon[i])))
            return mesh_refuse(mesh, "corner %d of this face is not one of the %d vertices before it", i + 1,
                               vertex_count);
    int apex = find_apex(mesh);
    if (apex < 0)
        return mesh_refuse(mesh, "no corner of this face sees all the others; export the mesh as triangles");
    for (int i = 2; i < mesh->polygon.count; i++)
        for (int corner = 0; corner < 3; corner++)
            VECTOR_PUSH(mesh->file->scratch, &mesh->corners,
                        (int)polygon[(apex + (corner ? i + corner - 2 : 0)) % mesh->polygon.count]);
    mesh->polygon.count = 0;
    return true;
}

static bool read_vertex(MeshFile *mesh) {
    for (int axis = 0; axis < 3; axis++) {
        double coordinate = 0;
        if (!mesh_number(mesh, &coordinate))
            return false;
        VECTOR_PUSH(mesh->file->scratch, &mesh->coordinates, coordinate);
    }
    return true;
}

/* A corner is `v`, `v/vt`, `v//vn` or `v/vt/vn`, counted from 1, or backwards if negative. */
static bool read_obj_face(MeshFile *mesh) {
    int vertex_count = mesh->coordinates.count / 3;
    while (has_word(mesh)) {
        const char *word = mesh_word(mesh);
        double vertex = 0;
        if (!parse_number(mesh, arena_substring(mesh->file->scratch, word, strcspn(word, "/")), &vertex))
            return false;
        VECTOR_PUSH(mesh->file->scratch, &mesh->polygon, vertex < 0 ? vertex_count + vertex : vertex - 1);
    }
    return mesh_end_face(mesh);
}

static bool obj_parse(MeshFile *mesh, const char *keyword) {
    for (;; keyword = mesh_word(mesh)) {
        if ((strcmp(keyword, "v") == 0 && !read_vertex(mesh)) ||
            (strcmp(keyword, "f") == 0 && !read_obj_face(mesh)))
            return false;
        if (!mesh_next_line(mesh))
            return true;
    }
}

static bool read_count(MeshFile *mesh, int *count) {
    double number = 0;
    if (!mesh_number(mesh, &number) || !mesh_check_count(mesh, number))
        return false;
    *count = (int)number;
    return true;
}

static bool read_off_face(MeshFile *mesh) {
    int count = 0;
    if (!read_count(mesh, &count))
        return false;
    for (int i = 0; i < count; i++) {
        double vertex = 0;
        if (!mesh_number(mesh, &vertex))
            return false;
        VECTOR_PUSH(mesh->file->scratch, &mesh->polygon, vertex);
    }
    return mesh_end_face(mesh);
}

static bool off_parse(MeshFile *mesh) {
    int vertices = 0, faces = 0;
    if (!has_word(mesh))
        mesh_next_line(mesh);
    if (!read_count(mesh, &vertices) || !read_count(mesh, &faces))
        return false;
    for (long i = 0; i < (long)vertices + faces; i++) {
        if (!mesh_next_line(mesh))
            return mesh_refuse(mesh, "the file ends before its %d vertices and %d faces do", vertices, faces);
        if (!(i < vertices ? read_vertex(mesh) : read_off_face(mesh)))
            return false;
    }
    return true;
}

static const double *corner_at(const MeshFile *mesh, int corner) {
    return mesh->coordinates.items + 3 * (size_t)mesh->corners.items[corner];
}

static bool has_area(const double *a, const double *b, const double *c) {
    const double least_sine = 1e-10;
    double normal[3], squared = 0, first = 0, second = 0;
    triangle_normal(a, b, c, normal);
    for (int i = 0; i < 3; i++) {
        squared += pow(normal[i], 2);
        first += pow(b[i] - a[i], 2);
        second += pow(c[i] - a[i], 2);
    }
    return squared > least_sine * least_sine * first * second;
}

/* Exporters repeat a vertex along the seams of a texture, so vertices in one place become one. */
static bool store_mesh(MeshFile *mesh) {
    const BundleFile *file = mesh->file;
    StringSet places = {0};
    VECTOR(double) vertices = {0}, faces = {0};
    for (int first = 0; first < mesh->corners.count; first += 3) {
        if (!has_area(corner_at(mesh, first), corner_at(mesh, first + 1), corner_at(mesh, first + 2)))
            continue;
        for (int corner = first; corner < first + 3; corner++) {
            const double *p = corner_at(mesh, corner);
            /* Adding zero makes -0 positive. */
            const char *place = arena_format(file->scratch, "%a %a %a", p[0] + 0.0, p[1] + 0.0, p[2] + 0.0);
            VECTOR_PUSH(file->scratch, &faces, string_set_add(&places, file->scratch, place));
            if (file->bundle->names.count < places.strings.count)
                VECTOR_PUSH(file->arena, &file->bundle->names,
                            arena_format(file->arena, "%d", mesh->corners.items[corner] + 1));
            while (vertices.count < 3 * places.strings.count)
                VECTOR_PUSH(file->scratch, &vertices, p[vertices.count % 3]);
        }
    }
    mesh->line = 0;
    if (!faces.count || !vertices.count)
        return mesh_refuse(mesh, "the file has no faces with an area; a mesh is an OBJ, OFF or PLY file");
    memcpy(bundle_add(file->bundle, file->arena, "vertices", vertices.count / 3, 3), vertices.items,
           sizeof(double) * (size_t)vertices.count);
    memcpy(bundle_add(file->bundle, file->arena, "faces", faces.count / 3, 3), faces.items,
           sizeof(double) * (size_t)faces.count);
    return true;
}

bool mesh_read(const BundleFile *file) {
    size_t size = 0;
    MeshFile mesh = {.file = file, .at = bundle_file_text(file, &size), .line = 1};
    if (!mesh.at)
        return false;
    mesh.end = mesh.at + size;
    if (!has_word(&mesh))
        mesh_next_line(&mesh);
    const char *first = mesh_word(&mesh);
    /* Letters before OFF announce colours or normals, which follow a vertex's coordinates. */
    bool is_off = strcmp(first + strspn(first, "STCN"), "OFF") == 0;
    return (strcmp(first, "ply") == 0 ? ply_parse(&mesh)
            : is_off                  ? off_parse(&mesh)
                                      : obj_parse(&mesh, first)) &&
           store_mesh(&mesh);
}
