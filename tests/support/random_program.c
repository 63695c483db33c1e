/* The generator works down from the type that it wants. Parts are drawn in separate statements, since C does
 * not order arguments and a seed must mean one program. */
#include "support/random_program.h"

#include "support/writer.h"

#include <stdlib.h>

enum { MOST_ELEMENTS = 1200, ROW_SCALAR = 0, FIXED_SCALAR = 1, SIZE_COUNT = 3, OUTERMOST_DEPTH = 2 };

typedef struct Variable {
    int number;
    Type type;
    bool is_assignable;
} Variable;

typedef struct Generator {
    Arena *arena;
    Random *random;
    RandomProgram program;
    VECTOR(Variable) scope;
    int first_own;         /* the first variable of the innermost block: it may assign no others */
    int sizes[SIZE_COUNT]; /* few, so that shapes often meet */
    int repeats;           /* how often the current place runs */
    bool is_differentiable, is_outermost;
} Generator;

static int below(Generator *g, int bound) {
    return random_below(g->random, bound);
}

static bool one_in(Generator *g, int count) {
    return below(g, count) == 0;
}

static Term *term_new(Generator *g, TermKind kind, Type type, const Term *first, const Term *second) {
    return arena_copy(g->arena, &(Term){kind, type, .parts = {first, second}}, sizeof(Term));
}

static Term *number(Generator *g, Scalar scalar, double value) {
    Term *term = term_new(g, TERM_NUMBER, type_scalar(scalar), NULL, NULL);
    term->number = value;
    return term;
}

static Term *mention(Generator *g, Variable variable) {
    Term *term = term_new(g, TERM_VARIABLE, variable.type, NULL, NULL);
    term->variable = variable.number;
    return term;
}

static Term *new_argument(Generator *g, Role role, Type type) {
    VECTOR_PUSH(g->arena, &g->program.inputs, input_of(role, type, NULL));
    return mention(g, (Variable){.number = -g->program.inputs.count, .type = type});
}

static int declare(Generator *g, Type type, bool is_assignable) {
    return VECTOR_PUSH(g->arena, &g->scope, (Variable){g->program.variable_count++, type, is_assignable})
        .number;
}

/* Types */

static int any_size(Generator *g) {
    return g->sizes[below(g, SIZE_COUNT)];
}

/* A size for one more axis of `type`, which keeps the program quick to evaluate. */
static int size_for(Generator *g, Type type) {
    int size = any_size(g);
    return size * type_elements(type) * g->repeats <= MOST_ELEMENTS ? size : 2;
}

static Type any_type(Generator *g) {
    static const int ranks[] = {0, 1, 1, 1, 2, 2, 2, 3};
    Type type = type_scalar(SCALAR_F64);
    for (int rank = ranks[below(g, COUNT_OF(ranks))]; rank > 0; rank--)
        type = type_stacked(type, size_for(g, type));
    return type;
}

static Type any_suffix(Generator *g, Type type) {
    while (type.rank > 0 && one_in(g, 3))
        type = type_row(type);
    return type;
}

static Type swapped(Type type) {
    Type row = type_row(type);
    return type_stacked(type_stacked(type_row(row), type.sizes[0]), row.sizes[0]);
}

/* Expressions */

static const Term *real(Generator *g, Type type, int depth);
static const Term *statements(Generator *g, int count, int depth);

static const Variable *find_variable(Generator *g, bool (*fits)(Type, Type), Type type) {
    const Variable *found = NULL;
    for (int i = 0, seen = 0; i < g->scope.count; i++)
        if (fits(type, g->scope.items[i].type) && one_in(g, ++seen))
            found = &g->scope.items[i];
    return found;
}

static bool is_row_of(Type row, Type whole) {
    return whole.rank > row.rank && whole.scalar == row.scalar && type_is_suffix(row, whole);
}

/* Never known at compile time, and often out of range. */
static const Term *computed_position(Generator *g, int count, int depth) {
    Type scalar = type_scalar(SCALAR_F64);
    const Term *base = mention(g, g->scope.items[one_in(g, 4) ? FIXED_SCALAR : ROW_SCALAR]);
    if (depth > 0)
        base = term_new(g, TERM_ADD, scalar, base, real(g, scalar, depth - 1));
    base = term_new(g, TERM_ADD, scalar, base, number(g, SCALAR_F64, 0.75));
    return term_new(g, TERM_INT, type_scalar(SCALAR_INT),
                    term_new(g, TERM_MULTIPLY, scalar, base, number(g, SCALAR_F64, 0.75 * count)), NULL);
}

static const Term *position(Generator *g, int count, int depth) {
    const Variable *counter = find_variable(g, type_equal, type_scalar(SCALAR_INT));
    if (counter && one_in(g, 4))
        return term_new(g, TERM_SUBTRACT, counter->type, number(g, SCALAR_INT, count - 2),
                        mention(g, *counter));
    if (counter && !one_in(g, 4))
        return mention(g, *counter);
    return one_in(g, 2) ? number(g, SCALAR_INT, below(g, count)) : computed_position(g, count, depth);
}

static const Term *condition(Generator *g, Type type, int depth) {
    Type truth = type_with_scalar(type, SCALAR_BOOL);
    if (depth > 0 && one_in(g, 4)) {
        const Term *first = condition(g, type, depth - 1);
        if (one_in(g, 3))
            return term_new(g, TERM_NOT, truth, first, NULL);
        const Term *second = condition(g, any_suffix(g, type), depth - 1);
        return term_new(g, one_in(g, 2) ? TERM_AND : TERM_OR, truth, first, second);
    }
    const Term *left = real(g, type, depth - 1);
    const Term *right =
        one_in(g, 2) ? mention(g, g->scope.items[ROW_SCALAR]) : real(g, any_suffix(g, type), 0);
    if (left->kind == TERM_VARIABLE && right->kind == TERM_VARIABLE && left->variable == right->variable)
        right = number(g, SCALAR_F64, 0.125);
    return term_new(g, one_in(g, 2) ? TERM_LESS : TERM_AT_LEAST, truth, left, right);
}

static const Term *leaf(Generator *g, Type type) {
    const Variable *variable = find_variable(g, type_equal, type), *whole = find_variable(g, is_row_of, type);
    const Variable *counter = find_variable(g, type_equal, type_scalar(SCALAR_INT));
    if (type.rank == 0 && one_in(g, 8))
        return counter ? term_new(g, TERM_MULTIPLY, type, mention(g, *counter), number(g, SCALAR_F64, 0.125))
                       : number(g, SCALAR_F64, (below(g, 17) - 8) / 8.0);
    if (whole && (!variable || one_in(g, 3))) {
        const Term *part = mention(g, *whole);
        while (part->type.rank > type.rank)
            part = term_new(g, TERM_INDEX, type_row(part->type), part, position(g, part->type.sizes[0], 0));
        return part;
    }
    if (variable)
        return mention(g, *variable);
    /* Nothing in scope fits, so the function gains an argument. */
    static const Role roles[] = {ROLE_ROW, ROLE_ROW, ROLE_TRAINED, ROLE_TRAINED, ROLE_FIXED};
    return new_argument(g, roles[below(g, COUNT_OF(roles))], type);
}

static const Term *elementwise(Generator *g, Type type, int depth) {
    static const TermKind unary[] = {TERM_NEGATE, TERM_ABS,    TERM_HYPOTENUSE, TERM_TANH,
                                     TERM_SIN,    TERM_SINGLE, TERM_DOUBLE,     TERM_FLOOR};
    static const TermKind binary[] = {TERM_ADD,      TERM_ADD,  TERM_SUBTRACT, TERM_SUBTRACT, TERM_MULTIPLY,
                                      TERM_MULTIPLY, TERM_DAMP, TERM_MIN,      TERM_MAX};
    const Term *first = real(g, type, depth - 1);
    if (one_in(g, 4)) {
        TermKind kind = unary[below(g, COUNT_OF(unary))];
        return term_new(g, kind == TERM_SINGLE && !g->program.has_single ? TERM_ABS : kind, type, first,
                        NULL);
    }
    const Term *second = real(g, any_suffix(g, type), depth - 1);
    if (one_in(g, 7)) {
        Term *term = term_new(g, TERM_SELECT, type, condition(g, any_suffix(g, type), depth - 1), first);
        term->parts[2] = second;
        return term;
    }
    bool swaps = one_in(g, 2);
    return term_new(g, binary[below(g, COUNT_OF(binary))], type, swaps ? second : first,
                    swaps ? first : second);
}

static const Term *scaled(Generator *g, const Term *term, int terms) {
    return term_new(g, TERM_MULTIPLY, term->type, term, number(g, SCALAR_F64, terms > 8 ? 0.25 : 0.5));
}

static const Term *product(Generator *g, Type type, int depth) {
    int inner = size_for(g, type), left_rank = type.rank == 0 ? 0 : below(g, MIN(type.rank, 2) + 1);
    left_rank = MAX(left_rank, type.rank - 2);
    Type left = type_vector(SCALAR_F64, inner), right = type;
    for (int axis = left_rank - 1; axis >= 0; axis--) {
        left = type_stacked(left, type.sizes[axis]);
        right = type_row(right);
    }
    const Term *first = real(g, left, depth - 1);
    return scaled(g, term_new(g, TERM_PRODUCT, type, first, real(g, type_stacked(right, inner), depth - 1)),
                  inner);
}

static const Term *reduction(Generator *g, Type type, int depth) {
    static const TermKind kinds[] = {TERM_TOTAL, TERM_LEAST, TERM_LARGEST};
    Type whole = type.rank ? type_stacked(type, size_for(g, type)) : any_type(g);
    TermKind kind = type.rank ? TERM_SUM : kinds[below(g, COUNT_OF(kinds))];
    return scaled(g, term_new(g, kind, type, real(g, whole, depth - 1), NULL), (int)type_elements(whole));
}

static const Term *part(Generator *g, Type type, int depth) {
    bool is_slice = type.rank == 3 || (type.rank > 0 && one_in(g, 2));
    int size = size_for(g, is_slice ? type_row(type) : type);
    int spare = is_slice ? MAX(size - type.sizes[0], 1) : size - 1;
    Type whole =
        is_slice ? type_stacked(type_row(type), type.sizes[0] + spare) : type_stacked(type, spare + 1);
    const Term *array = real(g, whole, depth - 1);
    Term *term =
        term_new(g, is_slice ? TERM_SLICE : TERM_INDEX, type, array, position(g, spare + 1, depth - 1));
    term->number = type.sizes[0];
    return term;
}

static const Term *joined(Generator *g, Type type, int depth) {
    bool is_pair = type.sizes[0] == 2 && one_in(g, 2);
    int head = 1 + below(g, type.sizes[0] - 1);
    Type row = type_row(type);
    const Term *first = real(g, is_pair ? row : type_stacked(row, head), depth - 1);
    return term_new(g, is_pair ? TERM_PAIR : TERM_CONCAT, type, first,
                    real(g, is_pair ? row : type_stacked(row, type.sizes[0] - head), depth - 1));
}

static const Term *rearranged(Generator *g, Type type, int depth) {
    if (type.rank >= 2 && !one_in(g, 3))
        return term_new(g, TERM_TRANSPOSE, type, real(g, swapped(type), depth - 1), NULL);
    if (one_in(g, 2))
        return term_new(g, TERM_BROADCAST, type, real(g, any_suffix(g, type_row(type)), depth - 1), NULL);
    if (type.rank == 1 && one_in(g, 2))
        return term_new(g, TERM_SORT, type, real(g, type, depth - 1), NULL);
    Type other = type.rank >= 2 ? swapped(type) : type_matrix(SCALAR_F64, type.sizes[0], 1);
    return term_new(g, TERM_RESHAPE, type, real(g, other, depth - 1), NULL);
}

static const Term *comprehension(Generator *g, Type type, int depth) {
    Term *term = term_new(g, TERM_COMPREHENSION, type, NULL, NULL);
    term->variable = declare(g, type_scalar(SCALAR_INT), false);
    term->number = type.sizes[0];
    g->repeats *= type.sizes[0];
    term->parts[0] = real(g, type_row(type), depth);
    g->repeats /= type.sizes[0];
    g->scope.count--;
    return term;
}

static const Term *choice(Generator *g, Type type, int depth) {
    bool is_switch = one_in(g, 2), are_costly = one_in(g, 2) && type.rank < 3;
    Term *term = term_new(g, is_switch ? TERM_SWITCH : TERM_IF, type, NULL, NULL);
    term->parts[0] = is_switch ? position(g, 3, depth - 1) : condition(g, type_scalar(SCALAR_F64), depth - 1);
    for (int i = 1; i <= 2 + is_switch; i++)
        term->parts[i] = are_costly ? product(g, type, depth - 1) : real(g, type, depth - 1);
    return term;
}

static const Term *declaration(Generator *g, Type type, int depth) {
    Term *term = term_new(g, TERM_DECLARE, type, real(g, type, depth), NULL);
    term->variable = declare(g, type, true);
    return term;
}

static const Term *block(Generator *g, Type type, int depth) {
    const Generator outer = *g;
    g->first_own = g->scope.count;
    g->is_outermost = false;
    const Term *first = declaration(g, type, depth - 1), *result = mention(g, g->scope.items[g->first_own]);
    const Term *body = term_new(g, TERM_SEQUENCE, type, first, statements(g, 1 + below(g, 2), depth - 1));
    g->scope.count = outer.scope.count;
    g->first_own = outer.first_own;
    g->is_outermost = outer.is_outermost;
    return term_new(g, TERM_BLOCK, type, body, result);
}

static const Term *real(Generator *g, Type type, int depth) {
    switch (depth > 0 ? below(g, 17) : 0) {
    case 0:
    case 1:
    case 2: return leaf(g, type);
    case 3:
    case 4: return product(g, type, depth);
    case 5: return type.rank < 3 ? reduction(g, type, depth) : leaf(g, type);
    case 6: return part(g, type, depth);
    case 7: return type.rank && type.sizes[0] > 1 ? joined(g, type, depth) : leaf(g, type);
    case 8:
    case 9: return type.rank ? rearranged(g, type, depth) : reduction(g, type, depth);
    case 10: return type.rank ? comprehension(g, type, depth) : leaf(g, type);
    case 11: return choice(g, type, depth);
    case 12: return block(g, type, depth);
    default: return elementwise(g, type, depth);
    }
}

/* Statements */

/* Of the given type, unless that is NULL. */
static Variable assignable(Generator *g, const Type *type) {
    Variable found = {0};
    for (int i = g->first_own, seen = 0; i < g->scope.count; i++)
        if (g->scope.items[i].is_assignable && (!type || type_equal(*type, g->scope.items[i].type)) &&
            one_in(g, ++seen))
            found = g->scope.items[i];
    return found;
}

static const Term *binding(Generator *g, TermKind kind, int variable, const Term *value) {
    Term *term = term_new(g, kind, value->type, value, NULL);
    term->variable = variable;
    return term;
}

/* Gives an array a second name, and may then exchange two: what writing in place must not confuse. */
static const Term *aliasing(Generator *g) {
    Variable first = assignable(g, NULL), second = assignable(g, &first.type);
    Variable copy = {.number = declare(g, first.type, true), .type = first.type};
    const Term *term = binding(g, TERM_DECLARE, copy.number, mention(g, first));
    term = term_new(g, TERM_SEQUENCE, first.type, term,
                    binding(g, TERM_ASSIGN, first.number, mention(g, second)));
    return term_new(g, TERM_SEQUENCE, first.type, term,
                    binding(g, TERM_ASSIGN, second.number, mention(g, copy)));
}

static const Term *assignment(Generator *g, int depth) {
    Variable target = assignable(g, NULL);
    Type type = target.type;
    Term *term = term_new(g, TERM_ASSIGN, type, NULL, NULL);
    term->variable = target.number;
    if (type.rank > 0 && one_in(g, 6)) {
        int first = below(g, type.sizes[0]), count = 1 + below(g, type.sizes[0] - first);
        term->kind = TERM_ASSIGN_RANGE;
        term->parts[1] = number(g, SCALAR_INT, first);
        term->parts[2] = number(g, SCALAR_INT, first + count);
        type.sizes[0] = count;
    }
    for (int i = 1; term->kind != TERM_ASSIGN_RANGE && i <= 2 && type.rank > 0 && one_in(g, 2); i++) {
        term->kind = i == 1 ? TERM_ASSIGN_ROW : TERM_ASSIGN_ELEMENT;
        term->parts[i] = position(g, type.sizes[0], depth - 1);
        type = type_row(type);
    }
    term->parts[0] = real(g, term->kind == TERM_ASSIGN ? type : any_suffix(g, type), below(g, depth + 2));
    return term;
}

static const Term *nested(Generator *g, int count, int depth) {
    int outer = g->scope.count;
    const Term *body = statements(g, count, depth);
    g->scope.count = outer;
    return body;
}

/* Differentiation needs a bound on the trips, and so does the test's patience. */
static const Term *bound(Generator *g, TermKind limit, int value, int count) {
    if (!one_in(g, 3))
        return number(g, SCALAR_INT, value);
    const Term *computed = position(g, count, 0);
    return term_new(g, limit, computed->type, computed, number(g, SCALAR_INT, value));
}

static const Term *loop(Generator *g, int depth) {
    int trips = g->repeats > 20 ? 2 : one_in(g, 3) ? SMALL_ARRAY + 2 : 1 + below(g, 4);
    Term *term = term_new(g, TERM_FOR, type_scalar(SCALAR_BOOL), NULL, NULL);
    term->parts[0] = bound(g, TERM_MAX, one_in(g, 4), 2);
    term->parts[1] = bound(g, TERM_MIN, trips, trips + 1);
    if (!g->is_differentiable && one_in(g, 2)) {
        term->kind = TERM_FOR_UNTIL;
        term->parts[3] = condition(g, type_scalar(SCALAR_F64), 1);
    }
    term->variable = declare(g, type_scalar(SCALAR_INT), false);
    g->repeats *= trips;
    term->parts[2] = nested(g, 1 + below(g, 3), depth - 1);
    g->repeats /= trips;
    g->scope.count--;
    return term;
}

static const Term *conditional(Generator *g, int depth) {
    Term *term = term_new(g, TERM_WHEN, type_scalar(SCALAR_BOOL), NULL, NULL);
    term->parts[0] = condition(g, type_scalar(SCALAR_F64), 1);
    term->parts[1] = nested(g, 1 + below(g, 2), depth - 1);
    term->parts[2] = nested(g, below(g, 2), depth - 1);
    return term;
}

/* It depends on the row, so that it is not checked with the weights, and most rows pass. */
static const Term *requirement(Generator *g) {
    Type scalar = type_scalar(SCALAR_F64);
    const Term *sum =
        term_new(g, TERM_ADD, scalar, mention(g, g->scope.items[ROW_SCALAR]), real(g, scalar, 1));
    Term *term =
        term_new(g, TERM_REQUIRE, scalar,
                 term_new(g, TERM_LESS, type_scalar(SCALAR_BOOL), sum, number(g, SCALAR_F64, 1.25)), NULL);
    term->number = 2 + below(g, 3);
    return term;
}

/* Cases that cost enough to be bucketed. */
static const Term *experts(Generator *g) {
    enum { HIDDEN = 40 };
    Type type = type_vector(SCALAR_F64, any_size(g)), hidden = type_vector(SCALAR_F64, HIDDEN);
    bool is_switch = !one_in(g, 3);
    Term *term = term_new(g, is_switch ? TERM_SWITCH : TERM_IF, type, NULL, NULL);
    term->parts[0] = is_switch ? computed_position(g, 3, 1) : condition(g, type_scalar(SCALAR_F64), 1);
    for (int i = 1; i <= 2 + is_switch; i++) {
        const Term *y = real(g, type, 1);
        for (int layer = 0; layer < 3; layer++) {
            Type next = layer < 2 ? hidden : type;
            const Term *weights = new_argument(g, ROLE_TRAINED, type_stacked(next, y->type.sizes[0]));
            y = scaled(g, term_new(g, TERM_PRODUCT, next, y, weights), y->type.sizes[0]);
        }
        term->parts[i] = term_new(g, TERM_ADD, type, y, real(g, type, 1));
    }
    return binding(g, TERM_DECLARE, declare(g, type, true), term);
}

/* A check in an inner block runs only if that block's value is used, which the reference cannot know. */
static const Term *statement(Generator *g, int depth) {
    if (g->is_outermost && depth == OUTERMOST_DEPTH && one_in(g, 8))
        return experts(g);
    switch (below(g, 10)) {
    case 0:
    case 1: return depth > 0 ? loop(g, depth) : assignment(g, depth);
    case 2: return depth > 0 ? conditional(g, depth) : assignment(g, depth);
    case 3: return declaration(g, any_type(g), depth);
    case 4: return g->is_outermost ? requirement(g) : assignment(g, depth);
    case 5: return aliasing(g);
    default: return assignment(g, depth);
    }
}

static const Term *statements(Generator *g, int count, int depth) {
    Type none = type_scalar(SCALAR_BOOL);
    const Term *sequence = term_new(g, TERM_NOTHING, none, NULL, NULL);
    for (int i = 0; i < count; i++)
        sequence = term_new(g, TERM_SEQUENCE, none, sequence, statement(g, depth));
    return sequence;
}

/* Programs */

static const Term *outermost_block(Generator *g) {
    Type none = type_scalar(SCALAR_BOOL);
    const Term *body = term_new(g, TERM_NOTHING, none, NULL, NULL), *result = NULL;
    g->first_own = g->scope.count;
    Type type = any_type(g);
    for (int count = 2 + below(g, 2); count > 0; count--) {
        body = term_new(g, TERM_SEQUENCE, none, body, declaration(g, type, below(g, 3)));
        type = one_in(g, 2) ? type : any_type(g);
    }
    body = term_new(g, TERM_SEQUENCE, none, body, statements(g, 2 + below(g, 3), OUTERMOST_DEPTH));
    result =
        term_new(g, TERM_RESHAPE, type_vector(SCALAR_F64, 1), mention(g, g->scope.items[ROW_SCALAR]), NULL);
    for (int i = g->first_own; i < g->scope.count; i++) {
        int count = (int)type_elements(g->scope.items[i].type);
        const Term *flat =
            term_new(g, TERM_RESHAPE, type_vector(SCALAR_F64, count), mention(g, g->scope.items[i]), NULL);
        result =
            term_new(g, TERM_CONCAT, type_vector(SCALAR_F64, result->type.sizes[0] + count), result, flat);
    }
    return term_new(g, TERM_BLOCK, result->type, body, result);
}

static void print_term(const Term *term, FILE *stream) {
    static const char *const texts[] = {
#define X(tag, text) text,
        TERMS(X)
#undef X
    };
    for (const char *c = texts[term->kind]; *c; c++) {
        if (*c != '$')
            fputc(*c, stream);
        else if (*++c == 'v')
            fprintf(stream, term->variable < 0 ? "a%d" : "v%d", abs(term->variable));
        else if (*c == 'n' && term->kind == TERM_NUMBER)
            fprintf(stream, term->number < 0 ? "(%.*f)" : "%.*f", term->type.scalar == SCALAR_INT ? 0 : 3,
                    term->number);
        else if (*c == 'n')
            fprintf(stream, "%.0f", term->number);
        else if (*c == 's')
            for (int axis = 0; axis < term->type.rank; axis++)
                fprintf(stream, "%s%d%s", axis ? ", " : "[", term->type.sizes[axis],
                        axis == term->type.rank - 1 ? "]" : "");
        else
            print_term(term->parts[*c - '0'], stream);
    }
}

static const char *program_text(Arena *arena, const RandomProgram *program) {
    static const char *const roles[] = {"row", "pool", "fixed", "trained"};
    Writer writer;
    FILE *stream = writer_begin(&writer);
    fputs("fn f(\n", stream);
    for (int i = 0; i < program->inputs.count; i++)
        fprintf(stream, "  a%d, // %s %s\n", i + 1, roles[program->inputs.items[i].role],
                type_format(arena, program->inputs.items[i].type, NULL));
    fputs(") = ", stream);
    print_term(program->body, stream);
    fputs(";\n", stream);
    return writer_finish(&writer, arena);
}

static void add_argument(Generator *g, Role role, Type type) {
    VECTOR_PUSH(g->arena, &g->scope,
                (Variable){.number = new_argument(g, role, type)->variable, .type = type});
}

RandomProgram random_program(Arena *arena, Random *random, int rows, bool is_differentiable) {
    /* On both sides of SMALL_ARRAY and of each vector width. */
    static const int sizes[] = {1, 2, 2, 3, 3, 4, 5, 7, 8, 9, 10, 11, 12, 15, 16, 17, 24, 33};
    Generator g = {arena, random, .repeats = 1, .is_differentiable = is_differentiable, .is_outermost = true};
    g.program.has_single = one_in(&g, 2);
    for (int i = 0; i < SIZE_COUNT; i++)
        g.sizes[i] = sizes[below(&g, COUNT_OF(sizes))];
    add_argument(&g, ROLE_ROW, type_scalar(SCALAR_F64));
    add_argument(&g, ROLE_FIXED, type_scalar(SCALAR_F64));
    add_argument(&g, ROLE_ROW, type_vector(SCALAR_F64, any_size(&g)));
    add_argument(&g, ROLE_TRAINED, any_type(&g));
    g.program.body = outermost_block(&g);

    bool is_mixed = one_in(&g, 3);
    for (int i = 0; i < g.program.inputs.count; i++) {
        Input *input = &g.program.inputs.items[i];
        if (g.program.has_single && !(is_mixed && one_in(&g, 2)))
            input->type.scalar = SCALAR_F32;
        *input = input_random(arena, random, input->role, input->type, rows);
    }
    g.program.source = program_text(arena, &g.program);
    return g.program;
}
