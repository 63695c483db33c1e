/* The PLY format, as text or in binary of either byte order. */
#include "data/mesh_file.h"
#include "data/text.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef enum NumberKind { KIND_SIGNED, KIND_UNSIGNED, KIND_REAL } NumberKind;

typedef struct NumberType {
    const char *name, *sized_name;
    int bytes;
    NumberKind kind;
} NumberType;

typedef struct Property {
    const char *name;
    const NumberType *type, *count_type; /* only a list has a count */
} Property;

typedef struct Element {
    const char *name;
    int count;
    VECTOR(Property) properties;
} Element;

typedef struct Ply {
    MeshFile *mesh;
    bool is_binary, is_big_endian;
    VECTOR(Element) elements;
} Ply;

static bool is(const char *word, const char *other) {
    return strcmp(word, other) == 0;
}

static const NumberType *find_type(const MeshFile *mesh, const char *name) {
    static const NumberType types[] = {
        {"char", "int8", 1, KIND_SIGNED},   {"uchar", "uint8", 1, KIND_UNSIGNED},
        {"short", "int16", 2, KIND_SIGNED}, {"ushort", "uint16", 2, KIND_UNSIGNED},
        {"int", "int32", 4, KIND_SIGNED},   {"uint", "uint32", 4, KIND_UNSIGNED},
        {"float", "float32", 4, KIND_REAL}, {"double", "float64", 8, KIND_REAL},
    };
    for (int i = 0; i < COUNT_OF(types); i++)
        if (is(name, types[i].name) || is(name, types[i].sized_name))
            return &types[i];
    mesh_refuse(mesh, "`%s` is not a type of number", text_excerpt(mesh->file->scratch, name));
    return NULL;
}

static bool declare_property(Ply *ply) {
    MeshFile *mesh = ply->mesh;
    if (!ply->elements.count)
        return mesh_refuse(mesh, "a property must follow an element");
    Property property = {0};
    const char *word = mesh_word(mesh);
    if (is(word, "list")) {
        property.count_type = find_type(mesh, mesh_word(mesh));
        if (!property.count_type)
            return false;
        word = mesh_word(mesh);
    }
    property.type = find_type(mesh, word);
    property.name = mesh_word(mesh);
    VECTOR_PUSH(mesh->file->scratch, &ply->elements.items[ply->elements.count - 1].properties, property);
    return property.type != NULL;
}

static bool read_header(Ply *ply) {
    MeshFile *mesh = ply->mesh;
    while (mesh_next_line(mesh)) {
        const char *keyword = mesh_word(mesh);
        if (is(keyword, "end_header"))
            return true;
        if (is(keyword, "format")) {
            const char *format = mesh_word(mesh);
            ply->is_big_endian = is(format, "binary_big_endian");
            ply->is_binary = ply->is_big_endian || is(format, "binary_little_endian");
        } else if (is(keyword, "element")) {
            const char *name = mesh_word(mesh);
            double count = 0;
            if (!mesh_number(mesh, &count) || !mesh_check_count(mesh, count))
                return false;
            VECTOR_PUSH(mesh->file->scratch, &ply->elements, (Element){.name = name, .count = (int)count});
        } else if (is(keyword, "property") && !declare_property(ply)) {
            return false;
        }
    }
    return mesh_refuse(mesh, "the header has no `end_header`");
}

static bool read_value(const Ply *ply, const NumberType *type, double *value) {
    MeshFile *mesh = ply->mesh;
    if (!ply->is_binary)
        return mesh_number(mesh, value);
    if (mesh->end - mesh->at < type->bytes)
        return mesh_refuse(mesh, "the file ends before the data that its header announces");
    union {
        uint64_t bits;
        double real;
    } wide = {0};
    for (int i = 0; i < type->bytes; i++)
        wide.bits = wide.bits << 8 | (unsigned char)mesh->at[ply->is_big_endian ? i : type->bytes - 1 - i];
    mesh->at += type->bytes;
    union {
        uint32_t bits;
        float real;
    } narrow = {(uint32_t)wide.bits};
    double range = ldexp(1, 8 * type->bytes), whole = (double)wide.bits;
    if (type->kind == KIND_REAL)
        *value = type->bytes == sizeof(float) ? narrow.real : wide.real;
    else
        *value = type->kind == KIND_SIGNED && whole >= range / 2 ? whole - range : whole;
    return true;
}

static bool read_item(const Ply *ply, const Element *element) {
    MeshFile *mesh = ply->mesh;
    bool is_face = is(element->name, "face");
    double place[3] = {NAN, NAN, NAN};
    for (int p = 0; p < element->properties.count; p++) {
        const Property *property = &element->properties.items[p];
        double count = 1, value = 0;
        if (property->count_type &&
            !(read_value(ply, property->count_type, &count) && mesh_check_count(mesh, count)))
            return false;
        for (int i = 0; i < (int)count; i++) {
            if (!read_value(ply, property->type, &value))
                return false;
            if (is_face && (is(property->name, "vertex_indices") || is(property->name, "vertex_index")))
                VECTOR_PUSH(mesh->file->scratch, &mesh->polygon, value);
        }
        if (is(property->name, "x") || is(property->name, "y") || is(property->name, "z"))
            place[property->name[0] - 'x'] = value;
    }
    if (!is(element->name, "vertex"))
        return !is_face || mesh_end_face(mesh);
    for (int axis = 0; axis < 3; axis++)
        if (!isfinite(place[axis]))
            return mesh_refuse(mesh, "a vertex has no finite `%c`", 'x' + axis);
    VECTOR_PUSH(mesh->file->scratch, &mesh->places, (Point){place[0], place[1], place[2]});
    return true;
}

bool ply_parse(MeshFile *mesh) {
    Ply ply = {.mesh = mesh};
    if (!read_header(&ply))
        return false;
    if (ply.is_binary) {
        mesh->at += strcspn(mesh->at, "\n");
        mesh->at += mesh->at < mesh->end;
        mesh->line = 0;
    }
    for (int e = 0; e < ply.elements.count; e++) {
        const Element *element = &ply.elements.items[e];
        for (int i = 0; i < element->count && element->properties.count; i++) {
            if (!ply.is_binary && !mesh_next_line(mesh))
                return mesh_refuse(mesh, "the file ends before the data that its header announces");
            if (!read_item(&ply, element))
                return false;
        }
    }
    return true;
}
