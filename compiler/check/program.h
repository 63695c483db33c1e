/* A program: the standard library and the user's files, parsed, with every name resolved.
 * The user's files share one scope, which hides the library's. The library sees only itself. */
#ifndef QAS_CHECK_PROGRAM_H
#define QAS_CHECK_PROGRAM_H

#include "data/bundle.h"
#include "data/string_set.h"
#include "syntax/tree.h"

typedef VECTOR(const Source *) Sources;

typedef struct Program {
    Arena *arena;
    Diagnostics *diagnostics;
    Sources sources; /* the library's, then the main file, then its imports */
    Declarations library, user;
    StringSet library_names; /* in the same order */
    Declarations models;     /* of the main file; they are in no scope */
    Bundles bundles;         /* the files that it has loaded, and what was derived from them */
    bool is_restored;        /* from a fitted file, so it loads no more */
} Program;

/* Each reports what is wrong, and returns whether all was well. */

/* The built-in library, and the file at `path` ("-" is standard input, NULL none) with its imports. */
bool program_load(Program *program, const char *path);
/* The same for a main file that is already in memory. */
bool program_load_text(Program *program, const char *name, const char *text);
/* Adds exactly these sources, in the order of Program.sources. No file is read. */
bool program_restore(Program *program, Sources sources);
/* An expression in the user's scope, or NULL. */
Expr *program_parse_expression(Program *program, const Source *source);

Declaration *declarations_find(Declarations declarations, const char *name);
Declaration *program_library_find(const Program *program, const char *name);

/* resolve.c */
void resolve_declaration(Program *program, Declaration *declaration);
void resolve_expression(Program *program, Expr *expr);

#endif
