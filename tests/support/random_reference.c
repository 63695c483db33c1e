/* What a random program should give, worked out with nothing from the compiler but its type of shapes. */
#include "support/random_program.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Further than a step of a finite difference moves anything. */
static const double margin = 1e-5;
static const double largest_magnitude = 1e3;

typedef struct Interpreter {
    Arena *arena;
    double epsilon;
    const Estimate **variables; /* arguments at negative positions */
    Reference reference;
} Interpreter;

static int size_of(const Term *term) {
    return (int)type_elements(term->type);
}

static Estimate rounded(Interpreter *in, double value, double error) {
    in->reference.is_fragile |= !(fabs(value) < largest_magnitude && error < 1e-2);
    double underflow = fmin(fabs(value), FLT_TRUE_MIN);
    return (Estimate){value, error + in->epsilon * fabs(value) + underflow};
}

static bool are_close(Estimate x, Estimate y) {
    return fabs(x.value - y.value) <= x.error + y.error + margin;
}

/* Where a function jumps. Numbers that are equal and exact stay equal. */
static void note_jump(Interpreter *in, Estimate x, Estimate y) {
    in->reference.is_fragile |= are_close(x, y) && (x.value != y.value || x.error + y.error > 0);
}

/* Where only its slope jumps. */
static Estimate extreme(Interpreter *in, Estimate x, Estimate y, bool is_least) {
    in->reference.is_fragile |= are_close(x, y) && x.value != y.value;
    Estimate chosen = (y.value < x.value) == is_least ? y : x;
    return (Estimate){chosen.value, are_close(x, y) ? fmax(x.error, y.error) : chosen.error};
}

static Estimate truth(bool holds) {
    return (Estimate){holds, 0};
}

static Estimate multiply(Interpreter *in, Estimate x, Estimate y) {
    return rounded(in, x.value * y.value, x.error * (fabs(y.value) + y.error) + y.error * fabs(x.value));
}

static Estimate apply(Interpreter *in, const Term *term, Estimate x, Estimate y, Estimate z) {
    double both = x.error + y.error;
    switch (term->kind) {
    case TERM_NEGATE: return (Estimate){-x.value, x.error};
    case TERM_ABS: return extreme(in, x, (Estimate){-x.value, x.error}, false);
    case TERM_HYPOTENUSE: return rounded(in, hypot(1, x.value), x.error + in->epsilon * (1 + fabs(x.value)));
    case TERM_TANH: return rounded(in, tanh(x.value), x.error + 4 * in->epsilon);
    case TERM_SIN: return rounded(in, sin(x.value), x.error + 4 * in->epsilon);
    case TERM_SINGLE: return rounded(in, x.value, x.error);
    case TERM_FLOOR:
    case TERM_INT:
        note_jump(in, x, (Estimate){round(x.value), 0});
        return (Estimate){term->kind == TERM_INT ? trunc(x.value) : floor(x.value), 0};
    case TERM_NOT: return truth(x.value == 0);
    case TERM_ADD: return rounded(in, x.value + y.value, both);
    case TERM_SUBTRACT: return rounded(in, x.value - y.value, both);
    case TERM_MULTIPLY: return multiply(in, x, y);
    case TERM_DAMP:
        y = extreme(in, y, (Estimate){-y.value, y.error}, false);
        return multiply(in, x, rounded(in, 1 / (1 + y.value), y.error + in->epsilon));
    case TERM_MIN:
    case TERM_MAX: return extreme(in, x, y, term->kind == TERM_MIN);
    case TERM_LESS:
    case TERM_AT_LEAST: note_jump(in, x, y); return truth((x.value < y.value) == (term->kind == TERM_LESS));
    case TERM_AND: return truth(x.value != 0 && y.value != 0);
    case TERM_OR: return truth(x.value != 0 || y.value != 0);
    case TERM_SELECT: return x.value != 0 ? y : z;
    default: return x;
    }
}

static const Estimate *evaluate(Interpreter *in, const Term *term);

static int whole_number(Interpreter *in, const Term *term) {
    return (int)evaluate(in, term)->value;
}

static int clamped(Interpreter *in, const Term *position, int last) {
    int value = whole_number(in, position);
    return MAX(0, MIN(value, last));
}

static void set_counter(Interpreter *in, const Term *term, int value) {
    in->variables[term->variable] = arena_copy(in->arena, &(Estimate){value, 0}, sizeof(Estimate));
}

/* Repeats the value of `term` until there are `count` elements. */
static void fill(Interpreter *in, Estimate *to, int count, const Term *term) {
    const Estimate *from = evaluate(in, term);
    for (int i = 0, size = size_of(term); i < count; i++)
        to[i] = from[i % size];
}

static void evaluate_elementwise(Interpreter *in, const Term *term, Estimate *result) {
    int count = size_of(term);
    Estimate *x = ARENA_ARRAY(in->arena, Estimate, 3 * count);
    for (int i = 0; i < 3 && term->parts[i]; i++)
        fill(in, x + i * count, count, term->parts[i]);
    for (int i = 0; i < count; i++)
        result[i] = apply(in, term, x[i], x[count + i], x[2 * count + i]);
}

/* With no `left`, the sums of columns. The bound holds for any order of addition. */
static void evaluate_product(Interpreter *in, const Term *left, const Term *right, int depth,
                             Estimate *result) {
    const Estimate *x = left ? evaluate(in, left) : NULL, *y = evaluate(in, right);
    int rows = left ? size_of(left) / depth : 1, columns = size_of(right) / depth;
    for (int at = 0; at < rows * columns; at++) {
        double sum = 0, error = 0;
        for (int k = 0; k < depth; k++) {
            Estimate addend = y[k * columns + at % columns];
            addend = x ? multiply(in, x[at / columns * depth + k], addend) : addend;
            sum += addend.value;
            error += addend.error + in->epsilon * MIN(depth, 32) * fabs(addend.value) / 2;
        }
        result[at] = rounded(in, sum, error);
    }
}

static void evaluate_sort(Interpreter *in, const Term *term, Estimate *result) {
    fill(in, result, size_of(term), term->parts[0]);
    for (int i = 1; i < size_of(term); i++) {
        for (int j = i; j > 0; j--) {
            Estimate x = result[j - 1], y = result[j];
            result[j - 1] = extreme(in, x, y, true);
            result[j] = extreme(in, x, y, false);
        }
    }
}

static void evaluate_transpose(Interpreter *in, const Term *term, Estimate *result) {
    const Estimate *x = evaluate(in, term->parts[0]);
    int rows = term->type.sizes[0], columns = term->type.sizes[1], inner = size_of(term) / (rows * columns);
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            memcpy(result + (i * columns + j) * inner, x + (j * rows + i) * inner, sizeof *x * (size_t)inner);
}

static void execute_assignment(Interpreter *in, const Term *term) {
    int count = size_of(term), first = 0;
    Estimate *changed =
        arena_copy(in->arena, in->variables[term->variable], sizeof(Estimate) * (size_t)count);
    if (term->kind == TERM_ASSIGN_RANGE) {
        int row = count / term->type.sizes[0];
        first = whole_number(in, term->parts[1]) * row;
        count = whole_number(in, term->parts[2]) * row - first;
    }
    for (int axis = 0; term->kind != TERM_ASSIGN_RANGE && term->parts[axis + 1]; axis++) {
        count /= term->type.sizes[axis];
        first += count * clamped(in, term->parts[axis + 1], term->type.sizes[axis] - 1);
    }
    fill(in, changed + first, count, term->parts[0]);
    in->variables[term->variable] = changed;
}

static void execute_loop(Interpreter *in, const Term *term) {
    int start = whole_number(in, term->parts[0]), end = whole_number(in, term->parts[1]);
    for (int i = start; i < end && !(term->parts[3] && whole_number(in, term->parts[3])); i++) {
        set_counter(in, term, i);
        evaluate(in, term->parts[2]);
    }
}

static void evaluate_array(Interpreter *in, const Term *term, Estimate *result) {
    const Term *first = term->parts[0], *second = term->parts[1];
    int count = size_of(term);
    switch (term->kind) {
    case TERM_NUMBER: result->value = term->number; break;
    case TERM_TRANSPOSE: evaluate_transpose(in, term, result); break;
    case TERM_SORT: evaluate_sort(in, term, result); break;
    case TERM_PRODUCT: evaluate_product(in, first, second, second->type.sizes[0], result); break;
    case TERM_TOTAL:
    case TERM_SUM: evaluate_product(in, NULL, first, size_of(first) / count, result); break;
    case TERM_INDEX:
    case TERM_SLICE: {
        const Estimate *x = evaluate(in, first);
        int row = size_of(first) / first->type.sizes[0];
        memcpy(result, x + row * clamped(in, second, (size_of(first) - count) / row),
               sizeof *x * (size_t)count);
        break;
    }
    case TERM_PAIR:
    case TERM_CONCAT:
        fill(in, result, size_of(first), first);
        fill(in, result + size_of(first), size_of(second), second);
        break;
    case TERM_LEAST:
    case TERM_LARGEST: {
        const Estimate *x = evaluate(in, first);
        *result = x[0];
        for (int i = 1; i < size_of(first); i++)
            *result = extreme(in, *result, x[i], term->kind == TERM_LEAST);
        break;
    }
    case TERM_COMPREHENSION:
        for (int i = 0; i < term->type.sizes[0]; i++) {
            set_counter(in, term, i);
            fill(in, result + i * size_of(first), size_of(first), first);
        }
        break;
    default: evaluate_elementwise(in, term, result);
    }
}

static const Estimate *evaluate(Interpreter *in, const Term *term) {
    const Term *const *parts = term->parts;
    Estimate *result = ARENA_ARRAY(in->arena, Estimate, size_of(term));
    switch (term->kind) {
    case TERM_VARIABLE: return in->variables[term->variable];
    case TERM_IF:
    case TERM_WHEN: return evaluate(in, parts[whole_number(in, parts[0]) ? 1 : 2]);
    case TERM_SWITCH: return evaluate(in, parts[1 + clamped(in, parts[0], 2)]);
    case TERM_BLOCK:
    case TERM_SEQUENCE: evaluate(in, parts[0]); return evaluate(in, parts[1]);
    case TERM_NOTHING: break;
    case TERM_DECLARE: in->variables[term->variable] = evaluate(in, parts[0]); break;
    case TERM_ASSIGN:
    case TERM_ASSIGN_ROW:
    case TERM_ASSIGN_ELEMENT:
    case TERM_ASSIGN_RANGE: execute_assignment(in, term); break;
    case TERM_FOR:
    case TERM_FOR_UNTIL: execute_loop(in, term); break;
    case TERM_REQUIRE:
        if (!whole_number(in, parts[0]) && in->reference.status == STATUS_OK)
            in->reference.status = (Status)-term->number;
        break;
    default: evaluate_array(in, term, result);
    }
    return result;
}

Reference random_program_evaluate(Arena *arena, const RandomProgram *program, int row) {
    Arena temporaries = {0};
    int argument_count = program->inputs.count;
    Interpreter in = {
        &temporaries, program->has_single ? FLT_EPSILON : 2 * DBL_EPSILON,
        .variables = ARENA_ARRAY(&temporaries, const Estimate *, argument_count + program->variable_count) +
                     argument_count};
    for (int i = 0; i < argument_count; i++) {
        Input input = program->inputs.items[i];
        int count = (int)type_elements(input.type);
        Estimate *elements = ARENA_ARRAY(&temporaries, Estimate, count);
        for (int at = 0; at < count; at++)
            elements[at].value = input.values[(input.role == ROLE_ROW ? row * count : 0) + at];
        in.variables[-1 - i] = elements;
    }
    in.reference.elements =
        arena_copy(arena, evaluate(&in, program->body), sizeof(Estimate) * (size_t)size_of(program->body));
    arena_free(&temporaries);
    return in.reference;
}
