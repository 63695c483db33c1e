/* Meshes in the OBJ, OFF and PLY formats, told apart by their first word. */
#include "data/mesh_file.h"

#include "data/number.h"
#include "data/text.h"

#include <limits.h>
#include <math.h>
#include <string.h>

bool mesh_refuse(const MeshFile *mesh, const char *format, ...) {
    diagnostic_file_error(mesh->file->diagnostics, mesh->file->path, mesh->line, "%s",
                          ARENA_VARARGS(mesh->file->scratch, format));
    return false;
}

/* 1 for a lone CR or LF, 2 for both, or else 0. */
static size_t line_end_length(const char *at) {
    return at[0] == '\r' ? 1 + (at[1] == '\n') : at[0] == '\n';
}

/* A backslash at the end of a line joins the next to it. */
static bool has_word(MeshFile *mesh) {
    for (mesh->at += strspn(mesh->at, " \t"); *mesh->at == '\\' && line_end_length(mesh->at + 1);
         mesh->line++) {
        mesh->at += 1 + line_end_length(mesh->at + 1);
        mesh->at += strspn(mesh->at, " \t");
    }
    return !strchr("\r\n#", *mesh->at);
}

const char *mesh_word(MeshFile *mesh) {
    size_t length = has_word(mesh) ? strcspn(mesh->at, " \t\r\n#") : 0;
    mesh->at += length;
    return arena_substring(mesh->file->scratch, mesh->at - length, length);
}

bool mesh_next_line(MeshFile *mesh) {
    do {
        mesh->at += strcspn(mesh->at, "\r\n");
        if (!*mesh->at)
            return false;
        mesh->at += line_end_length(mesh->at);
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

bool mesh_end_face(MeshFile *mesh) {
    const double *polygon = mesh->polygon.items;
    int vertex_count = mesh->places.count;
    if (mesh->polygon.count < 3)
        return mesh_refuse(mesh, "a face needs at least three vertices");
    for (int i = 0; i < mesh->polygon.count; i++)
        if (!(polygon[i] >= 0 && polygon[i] < vertex_count && polygon[i] == floor(polygon[i])))
            return mesh_refuse(mesh, "corner %d of this face is not one of the %d vertices before it", i + 1,
                               vertex_count);
    if (mesh->polygon.count == 3)
        VECTOR_PUSH(mesh->file->scratch, &mesh->triangles,
                    (Triangle){{(int)polygon[0], (int)polygon[1], (int)polygon[2]}});
    else if (!mesh_cut_polygon(mesh))
        return false;
    mesh->polygon.count = 0;
    return true;
}

static bool read_vertex(MeshFile *mesh) {
    Point place = {0};
    if (!mesh_number(mesh, &place.x) || !mesh_number(mesh, &place.y) || !mesh_number(mesh, &place.z))
        return false;
    VECTOR_PUSH(mesh->file->scratch, &mesh->places, place);
    return true;
}

/* A corner is `v`, `v/vt`, `v//vn` or `v/vt/vn`, counted from 1, or backwards if negative. */
static bool read_obj_face(MeshFile *mesh) {
    int vertex_count = mesh->places.count;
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
    const char *mark = first + strspn(first, "STCN");
    /* Some writers put no space before the count of vertices. */
    bool is_off = strncmp(mark, "OFF", 3) == 0 && !mark[3 + strspn(mark + 3, "0123456789")];
    mesh.at -= is_off ? strlen(mark + 3) : 0;
    if (strcmp(first, "ply") == 0)
        return ply_parse(&mesh) && mesh_store(&mesh);
    if (mesh.at + strlen(mesh.at) != mesh.end) {
        mesh.line = 0;
        return mesh_refuse(
            &mesh, "the file holds a zero byte; a mesh is a PLY file, or an OBJ or OFF file in UTF-8");
    }
    return (is_off ? off_parse(&mesh) : obj_parse(&mesh, first)) && mesh_store(&mesh);
}
