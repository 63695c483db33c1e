#include "syntax/tree.h"

Expr *expr_new(Arena *arena, Expr expr) {
    return arena_copy(arena, &expr, sizeof expr);
}

Statement *statement_new(Arena *arena, Statement statement) {
    return arena_copy(arena, &statement, sizeof statement);
}

Declaration *declaration_new(Arena *arena, Declaration declaration) {
    return arena_copy(arena, &declaration, sizeof declaration);
}

Function *function_new(Arena *arena, Function function) {
    return arena_copy(arena, &function, sizeof function);
}

Binder *binder_new(Arena *arena, const char *name, Span span) {
    return arena_copy(arena, &(Binder){.name = name, .span = span}, sizeof(Binder));
}
