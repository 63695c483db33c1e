/* Name resolution: points each use of a name at its binder or declaration, and checks the rules that need no
 * values. It visits every definition, whether or not a model reaches it. */
#include "check/program.h"

#include <assert.h>
#include <string.h>

enum { MAX_NESTING = 400, MOST_ERRORS = 100 };

/* Statements can assign only the variables of their own block, so expressions have no side effects. */
typedef struct Block {
    Expr *expr;
    int first_local;
    VECTOR(Statement *) controls; /* the enclosing `for` and `if` statements */
    VECTOR(int) control_locals;   /* how many locals each of them sees from outside */
} Block;

typedef struct Resolver {
    Program *program;
    Binders locals;
    VECTOR(Generator *) unranged; /* generators that wait for an `array[i]` */
    int nesting;
} Resolver;

static void resolve(Resolver *resolver, Expr *expr);

static void bind(Resolver *resolver, Binder *binder) {
    VECTOR_PUSH(resolver->program->arena, &resolver->locals, binder);
}

static int local_position(const Resolver *resolver, const char *name) {
    int position = resolver->locals.count - 1;
    while (position >= 0 && strcmp(resolver->locals.items[position]->name, name) != 0)
        position--;
    return position;
}

static bool look_up(const Resolver *resolver, Expr *name) {
    int position = local_position(resolver, name->name.text);
    assert(position < resolver->locals.count);
    if (position >= 0)
        name->name.local = resolver->locals.items[position];
    else if (!name->span.source->is_library)
        name->name.global = declarations_find(resolver->program->user, name->name.text);
    if (!name->name.local && !name->name.global)
        name->name.global = program_library_find(resolver->program, name->name.text);
    return name->name.local || name->name.global;
}

static void report_unknown(const Resolver *resolver, const Expr *name) {
    Program *program = resolver->program;
    if (program->diagnostics->error_count > MOST_ERRORS)
        return;
    Strings known = {0};
    for (int i = resolver->locals.count - 1; i >= 0; i--)
        VECTOR_PUSH(program->arena, &known, resolver->locals.items[i]->name);
    for (int i = 0; i < program->user.count + program->library.count; i++)
        VECTOR_PUSH(program->arena, &known,
                    (i < program->user.count ? program->user.items[i]
                                             : program->library.items[i - program->user.count])
                        ->name);
    Diagnostic *error =
        diagnostic_error(program->diagnostics, name->span, "unknown name `%s`", name->name.text);
    const char *closest = closest_name(name->name.text, known.items, known.count);
    if (closest)
        diagnostic_help(program->diagnostics, error, "did you mean `%s`?", closest);
}

static Parameters parameters_of(const Declaration *declaration) {
    if (declaration && declaration->kind == DECLARATION_FUNCTION)
        return declaration->function->parameters;
    return declaration && declaration->kind == DECLARATION_OBJECT ? declaration->object.parameters
                                                                  : (Parameters){0};
}

/* Such a word, `upper` say, is checked against the choices when the call is made. */
static bool may_be_choice(Parameters parameters, const Item *item, int position) {
    for (int i = 0; i < parameters.count; i++) {
        const Parameter *parameter = &parameters.items[i];
        if (item->name ? strcmp(item->name, parameter->binder->name) == 0 : i == position)
            return parameter->type && parameter->type->kind == EXPR_CHOICES;
    }
    return item->name && parameters.count; /* the unknown parameter is the better error */
}

static void resolve_items(Resolver *resolver, Items items, Parameters parameters) {
    for (int i = 0, first_named = 0; i < items.count; i++) {
        Item *item = &items.items[i];
        first_named += first_named == i && !item->name;
        for (int earlier = first_named; earlier < i; earlier++) {
            const char *name = items.items[earlier].name;
            if (name && (!item->name || strcmp(name, item->name) == 0)) {
                diagnostic_error(
                    resolver->program->diagnostics, item->name ? item->name_span : item->value->span,
                    item->name ? "`%s` is given twice" : "an argument without a name cannot follow `%s`",
                    name);
                break;
            }
        }
        if (item->value->kind == EXPR_NAME && may_be_choice(parameters, item, i))
            look_up(resolver, item->value);
        else
            resolve(resolver, item->value);
        resolve(resolver, item->columns);
    }
}

static void resolve_type(Resolver *resolver, Expr *type) {
    static const char *const names[] = {"real", "int", "size", "number", "text", "space"};
    if (type->kind == EXPR_CHOICES)
        return;
    bool is_array = type->kind == EXPR_INDEX;
    const Expr *name = is_array ? type->apply.subject : type;
    Strings allowed = {(const char **)names, is_array ? 2 : COUNT_OF(names), 0};
    if (name->kind != EXPR_NAME || strings_find(allowed, name->name.text) < 0)
        diagnostic_error(resolver->program->diagnostics, type->span, "this is not a type")->help =
            "the types are `size`, `number`, `text`, `space`, `real`, `int`, arrays such as `real[n, 3]`, "
            "and choices such as `a | b`";
    for (int i = 0; is_array && i < type->apply.arguments.count; i++) {
        Expr *size = type->apply.arguments.items[i].value;
        if (size->kind != EXPR_NAME) {
            resolve(resolver, size);
        } else if (strcmp(size->name.text, "ragged") != 0 && !look_up(resolver, size)) {
            size->name.binds = true;
            bind(resolver,
                 size->name.local = binder_new(resolver->program->arena, size->name.text, size->span));
        }
    }
}

static void resolve_parameters(Resolver *resolver, Parameters parameters) {
    int first = resolver->locals.count;
    for (int i = 0; i < parameters.count; i++) {
        Parameter *parameter = &parameters.items[i];
        if (parameter->type)
            resolve_type(resolver, parameter->type);
        if (parameter->fallback)
            resolve_items(resolver, (Items){&(Item){.value = parameter->fallback}, 1, 0},
                          (Parameters){parameter, 1, 0});
        if (local_position(resolver, parameter->binder->name) >= first)
            diagnostic_error(resolver->program->diagnostics, parameter->binder->span,
                             "`%s` names two parameters", parameter->binder->name);
        bind(resolver, parameter->binder);
    }
}

static void resolve_function(Resolver *resolver, Function *function) {
    int outer = resolver->locals.count;
    if (!function->body && !function->span.source->is_library)
        diagnostic_error(resolver->program->diagnostics, function->span, "`%s` has no body", function->name)
            ->help = "write `fn name(parameters) = expression;`";
    resolve_parameters(resolver, function->parameters);
    resolve(resolver, function->body);
    if (function->derivative) {
        bind(resolver, function->result);
        bind(resolver, function->cotangent);
        resolve(resolver, function->derivative);
    }
    resolver->locals.count = outer;
}

/* Whether `expr` is a name, or a member of one, that was in scope before `binder`. */
static bool is_older_path(const Resolver *resolver, const Expr *expr, const Binder *binder) {
    while (expr->kind == EXPR_MEMBER)
        expr = expr->member.object;
    return expr->kind == EXPR_NAME &&
           local_position(resolver, expr->name.text) < local_position(resolver, binder->name);
}

static void infer_ranges(const Resolver *resolver, const Expr *index) {
    for (int g = 0; g < resolver->unranged.count; g++) {
        Generator *generator = resolver->unranged.items[g];
        for (int axis = 0; axis < index->apply.arguments.count && !generator->indexed; axis++) {
            const Expr *position = index->apply.arguments.items[axis].value;
            if (position->kind == EXPR_NAME && position->name.local == generator->binder &&
                is_older_path(resolver, index->apply.subject, generator->binder)) {
                generator->indexed = index->apply.subject;
                generator->axis = axis;
            }
        }
    }
}

static void resolve_comprehension(Resolver *resolver, Expr *expr) {
    int outer = resolver->locals.count, outer_unranged = resolver->unranged.count;
    Generators generators = expr->comprehension.generators;
    for (int i = 0; i < generators.count; i++) {
        resolve(resolver, generators.items[i].range);
        bind(resolver, generators.items[i].binder);
        if (!generators.items[i].range)
            VECTOR_PUSH(resolver->program->arena, &resolver->unranged, &generators.items[i]);
    }
    resolve(resolver, expr->comprehension.body);
    const Generator *first = &generators.items[0];
    if (!first->range && !first->indexed) {
        Diagnostics *diagnostics = resolver->program->diagnostics;
        Diagnostic *error = diagnostic_error(diagnostics, first->binder->span,
                                             "cannot tell what `%s` ranges over", first->binder->name);
        diagnostic_help(diagnostics, error,
                        "write `%s in count: ...`, or `%s = ...` if this is a named argument",
                        first->binder->name, first->binder->name);
    }
    resolver->locals.count = outer;
    resolver->unranged.count = outer_unranged;
}

/* A variable at that position among the locals is carried by each enclosing statement that sees it. */
static void note_assignment(const Resolver *resolver, const Block *block, Binder *variable, int position) {
    for (int c = 0; c < block->controls.count; c++) {
        Binders *assigned = &block->controls.items[c]->control.assigned;
        bool is_listed = position >= block->control_locals.items[c];
        for (int i = 0; i < assigned->count; i++)
            is_listed |= assigned->items[i] == variable;
        if (!is_listed)
            VECTOR_PUSH(resolver->program->arena, assigned, variable);
    }
}

static void resolve_assignment(Resolver *resolver, const Block *block, Statement *statement) {
    Diagnostics *diagnostics = resolver->program->diagnostics;
    resolve(resolver, statement->assign.value);
    resolve(resolver, statement->assign.place);
    const Expr *root = statement->assign.place;
    while (root->kind == EXPR_INDEX)
        root = root->apply.subject;
    if (root->kind == EXPR_NAME && !root->name.local && !root->name.global)
        return;
    int position = root->kind == EXPR_NAME ? local_position(resolver, root->name.text) : -1;
    if (position < 0 || !root->name.local->is_variable)
        diagnostic_error(diagnostics, root->span, "only a variable can be assigned")->help =
            "declare it with `var`";
    else if (position < block->first_local)
        diagnostic_error(diagnostics, root->span,
                         "`%s` belongs to an outer block, and an expression cannot change it",
                         root->name.text);
    else
        note_assignment(resolver, block, root->name.local, position);
}

static void resolve_statements(Resolver *resolver, Block *block, Statements statements);

static void resolve_control(Resolver *resolver, Block *block, Statement *statement) {
    Arena *arena = resolver->program->arena;
    int outer = resolver->locals.count;
    resolve(resolver, statement->control.generator.range);
    resolve(resolver, statement->control.condition);
    VECTOR_PUSH(arena, &block->controls, statement);
    VECTOR_PUSH(arena, &block->control_locals, outer);
    if (statement->kind == STATEMENT_FOR)
        bind(resolver, statement->control.generator.binder);
    resolve_statements(resolver, block, statement->control.body);
    resolver->locals.count = outer;
    resolve_statements(resolver, block, statement->control.otherwise);
    resolver->locals.count = outer;
    block->controls.count--;
    block->control_locals.count--;
}

static void resolve_statements(Resolver *resolver, Block *block, Statements statements) {
    for (int s = 0; s < statements.count; s++) {
        Statement *statement = statements.items[s];
        switch (statement->kind) {
        case STATEMENT_LET:
            resolve(resolver, statement->let.value);
            for (int i = 0; i < statement->let.binders.count; i++)
                bind(resolver, statement->let.binders.items[i]);
            break;
        case STATEMENT_ASSIGN: resolve_assignment(resolver, block, statement); break;
        case STATEMENT_FOR:
        case STATEMENT_IF: resolve_control(resolver, block, statement); break;
        case STATEMENT_REQUIRE:
            resolve(resolver, statement->require.condition);
            resolve(resolver, statement->require.failure);
            if (!block->expr->block.checks)
                block->expr->block.checks = binder_new(resolver->program->arena, "require", statement->span);
            statement->require.checks = block->expr->block.checks;
            note_assignment(resolver, block, statement->require.checks, -1);
            break;
        }
    }
}

static void resolve_parts(Resolver *resolver, Expr *expr) {
    switch (expr->kind) {
    case EXPR_NUMBER:
    case EXPR_TEXT:
    case EXPR_CHOICES: break;
    case EXPR_NAME:
        if (!look_up(resolver, expr))
            report_unknown(resolver, expr);
        break;
    case EXPR_MEMBER: resolve(resolver, expr->member.object); break;
    case EXPR_CALL: {
        int errors = resolver->program->diagnostics->error_count;
        const Expr *callee = expr->apply.subject;
        resolve(resolver, expr->apply.subject);
        if (resolver->program->diagnostics->error_count == errors)
            resolve_items(resolver, expr->apply.arguments,
                          parameters_of(callee->kind == EXPR_NAME ? callee->name.global : NULL));
        break;
    }
    case EXPR_INDEX:
        resolve(resolver, expr->apply.subject);
        resolve_items(resolver, expr->apply.arguments, (Parameters){0});
        infer_ranges(resolver, expr);
        break;
    case EXPR_RANGE:
    case EXPR_OPERATION:
        resolve(resolver, expr->operation.left);
        resolve(resolver, expr->operation.right);
        break;
    case EXPR_LIST:
    case EXPR_TUPLE:
    case EXPR_RECORD: resolve_items(resolver, expr->items, (Parameters){0}); break;
    case EXPR_COMPREHENSION: resolve_comprehension(resolver, expr); break;
    case EXPR_IF:
        resolve(resolver, expr->branch.condition);
        resolve(resolver, expr->branch.then);
        resolve(resolver, expr->branch.otherwise);
        break;
    case EXPR_BLOCK: {
        Block block = {.expr = expr, .first_local = resolver->locals.count};
        resolve_statements(resolver, &block, expr->block.statements);
        resolve(resolver, expr->block.result);
        resolver->locals.count = block.first_local;
        break;
    }
    case EXPR_LAMBDA: resolve_function(resolver, expr->lambda); break;
    }
}

static void resolve(Resolver *resolver, Expr *expr) {
    if (!expr)
        return;
    if (++resolver->nesting > MAX_NESTING)
        diagnostic_error(resolver->program->diagnostics, expr->span,
                         "this is nested too deeply; the limit is %d", MAX_NESTING);
    else
        resolve_parts(resolver, expr);
    resolver->nesting--;
}

static void resolve_definition(Resolver *resolver, Declaration *declaration) {
    Program *program = resolver->program;
    switch (declaration->kind) {
    case DECLARATION_IMPORT: break;
    case DECLARATION_CONSTANT:
    case DECLARATION_SPACE: resolve(resolver, declaration->value); break;
    case DECLARATION_FUNCTION: resolve_function(resolver, declaration->function); break;
    case DECLARATION_OBJECT:
        resolve_parameters(resolver, declaration->object.parameters);
        resolve(resolver, declaration->object.parent);
        bind(resolver, declaration->object.self);
        for (int i = 0; i < declaration->object.members.count; i++) {
            Declaration *member = declaration->object.members.items[i];
            if (declarations_find(declaration->object.members, member->name) != member)
                diagnostic_error(program->diagnostics, member->span, "`%s` is defined twice", member->name);
            resolve_definition(resolver, member);
        }
        break;
    case DECLARATION_MODEL:
        resolve(resolver, declaration->model.source);
        resolve(resolver, declaration->model.target);
        resolve_items(resolver, declaration->model.settings,
                      parameters_of(program_library_find(program, "Settings")));
        break;
    }
}

void resolve_declaration(Program *program, Declaration *declaration) {
    resolve_definition(&(Resolver){.program = program}, declaration);
}

void resolve_expression(Program *program, Expr *expr) {
    resolve(&(Resolver){.program = program}, expr);
}
