#include "check/program.h"

#include "data/text.h"
#include "support/embedded.h"
#include "syntax/parse.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SOURCE_BYTES = 1 << 20, MAX_FILES = 256 };

typedef struct Loader {
    Program *program;
    bool follows_imports;
    Strings loaded; /* the real paths of the user's files */
    bool has_main_file;
    int duplicate_count, word_count;
    int resolved_count; /* of the library's declarations, if the program had some before */
} Loader;

Declaration *declarations_find(Declarations declarations, const char *name) {
    for (int i = 0; i < declarations.count; i++)
        if (strcmp(declarations.items[i]->name, name) == 0)
            return declarations.items[i];
    return NULL;
}

Declaration *program_library_find(const Program *program, const char *name) {
    int position = string_set_find(&program->library_names, name);
    return position < 0 ? NULL : program->library.items[position];
}

static void declare(Loader *loader, Declarations *scope, Declaration *declaration) {
    Program *program = loader->program;
    bool is_library = scope == &program->library;
    const Declaration *earlier = is_library ? program_library_find(program, declaration->name)
                                            : declarations_find(*scope, declaration->name);
    if (!earlier) {
        if (is_library)
            string_set_add(&program->library_names, program->arena, declaration->name);
        VECTOR_PUSH(program->arena, scope, declaration);
        return;
    }
    Diagnostic *error =
        diagnostic_error(program->diagnostics, declaration->span, "`%s` is defined twice", declaration->name);
    loader->duplicate_count++;
    error->related = earlier->span;
    error->related_message = "the first definition is here";
}

static void load_file(Loader *loader, const char *path, Span import);

static void load_source(Loader *loader, const Source *source) {
    Program *program = loader->program;
    bool is_main = !source->is_library && !loader->has_main_file;
    loader->has_main_file |= is_main;
    VECTOR_PUSH(program->arena, &program->sources, source);
    Declarations declarations = parse_file(program->arena, source, &loader->word_count, program->diagnostics);
    for (int i = 0; i < declarations.count; i++) {
        Declaration *declaration = declarations.items[i];
        if (declaration->kind == DECLARATION_IMPORT && loader->follows_imports) {
            const char *folder = dirname(arena_string(program->arena, source->name));
            bool is_as_written = declaration->name[0] == '/' || strcmp(folder, ".") == 0;
            load_file(loader,
                      is_as_written ? declaration->name
                                    : arena_format(program->arena, "%s/%s", folder, declaration->name),
                      declaration->span);
        } else if (declaration->kind == DECLARATION_MODEL && is_main) {
            declare(loader, &program->models, declaration);
        } else if (declaration->kind != DECLARATION_IMPORT && declaration->kind != DECLARATION_MODEL) {
            declare(loader, source->is_library ? &program->library : &program->user, declaration);
        }
    }
}

static void load_file(Loader *loader, const char *path, Span import) {
    Program *program = loader->program;
    char real_path[PATH_MAX];
    const char *identity = realpath(path, real_path) ? real_path : path;
    if (strings_find(loader->loaded, identity) >= 0)
        return;
    if (loader->loaded.count == MAX_FILES) {
        diagnostic_error(program->diagnostics, import, "a program may have at most %d files", MAX_FILES);
        return;
    }
    VECTOR_PUSH(program->arena, &loader->loaded, arena_string(program->arena, identity));

    bool is_input = !import.source && strcmp(path, "-") == 0;
    FILE *file = is_input ? stdin : fopen(path, "rb");
    char *text = arena_allocate(program->arena, MAX_SOURCE_BYTES + 2);
    size_t length = file ? fread(text, 1, MAX_SOURCE_BYTES + 1, file) : 0;
    if (!file || ferror(file))
        diagnostic_error(program->diagnostics, import, "cannot read `%s`: %s", path, strerror(errno));
    else if (length > MAX_SOURCE_BYTES)
        diagnostic_error(program->diagnostics, import,
                         "`%s` is too large for a source file; the limit is %d bytes", path,
                         MAX_SOURCE_BYTES);
    else if (strlen(text) < length || !text_is_utf8(text))
        diagnostic_error(program->diagnostics, import, "`%s` is not UTF-8 text", path)->help =
            "save it as plain text, in UTF-8";
    else
        load_source(loader,
                    arena_copy(program->arena,
                               &(Source){arena_string(program->arena, path), text, (int)length, false},
                               sizeof(Source)));
    if (file && !is_input)
        (void)fclose(file);
}

static Loader load_library(Program *program) {
    Loader loader = {.program = program, .follows_imports = true};
    for (int i = 0; i < embedded_file_count; i++) {
        const EmbeddedFile *file = &embedded_files[i];
        if (strncmp(file->name, "stdlib/", strlen("stdlib/")) == 0)
            load_source(&loader,
                        arena_copy(program->arena, &(Source){file->name, file->bytes, (int)file->size, true},
                                   sizeof(Source)));
    }
    return loader;
}

/* After a syntax error names are left alone, since those of the broken declarations would all be missing. */
static bool resolve_all(const Loader *loader) {
    Program *program = loader->program;
    const Declarations *scopes[] = {&program->library, &program->user, &program->models};
    bool is_parsed = program->diagnostics->error_count == loader->duplicate_count;
    for (int s = 0; s < COUNT_OF(scopes) && is_parsed; s++)
        for (int i = s ? 0 : loader->resolved_count; i < scopes[s]->count; i++)
            resolve_declaration(program, scopes[s]->items[i]);
    return program->diagnostics->error_count == 0;
}

bool program_load(Program *program, const char *path) {
    Loader loader = load_library(program);
    if (path)
        load_file(&loader, path, (Span){0});
    return resolve_all(&loader);
}

bool program_load_text(Program *program, const char *name, const char *text) {
    if (strlen(text) > MAX_SOURCE_BYTES) {
        diagnostic_error(program->diagnostics, (Span){0}, "a source may have at most %d bytes",
                         MAX_SOURCE_BYTES);
        return false;
    }
    Loader loader = load_library(program);
    Source source = {arena_string(program->arena, name), arena_string(program->arena, text),
                     (int)strlen(text), false};
    load_source(&loader, arena_copy(program->arena, &source, sizeof source));
    return resolve_all(&loader);
}

bool program_restore(Program *program, Sources sources) {
    Loader loader = {.program = program, .resolved_count = program->library.count};
    for (int i = 0; i < sources.count; i++)
        load_source(&loader, sources.items[i]);
    return resolve_all(&loader);
}

Expr *program_parse_expression(Program *program, const Source *source) {
    Expr *expr = parse_expression(program->arena, source, program->diagnostics);
    if (expr)
        resolve_expression(program, expr);
    return program->diagnostics->error_count ? NULL : expr;
}
