/* What the readers of mesh files share. */
#ifndef QAS_DATA_MESH_FILE_H
#define QAS_DATA_MESH_FILE_H

#include "data/bundle.h"
#include "point.h"

typedef struct Triangle {
    int corners[3];
} Triangle;

typedef VECTOR(Triangle) Triangles;

typedef struct MeshFile {
    const BundleFile *file;
    const char *at, *end;
    long line; /* 0 in binary data */
    VECTOR(Point) places;
    VECTOR(double) polygon; /* the vertices, from 0, of the face that is being read */
    Triangles triangles;
} MeshFile;

/* Reports an error at the current line, and returns false. */
bool mesh_refuse(const MeshFile *mesh, const char *format, ...) PRINTF_LIKE(2);
/* The next word on this line, or "" at its end or at a comment. */
const char *mesh_word(MeshFile *mesh);
/* Moves to the next line that has a word. False at the end of the file. */
bool mesh_next_line(MeshFile *mesh);
bool mesh_number(MeshFile *mesh, double *number);
bool mesh_check_count(const MeshFile *mesh, double count);
/* Turns `polygon` into triangles, and empties it. */
bool mesh_end_face(MeshFile *mesh);

/* mesh_polygon.c */
bool mesh_cut_polygon(MeshFile *mesh);

/* mesh_store.c */
bool mesh_has_area(Point a, Point b, Point c);
/* Puts the triangles in the file's bundle. */
bool mesh_store(MeshFile *mesh);

/* ply.c */
bool ply_parse(MeshFile *mesh);

#endif
