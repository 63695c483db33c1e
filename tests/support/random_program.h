/* Random well-typed programs, as `.qas` text and as a tree that plain C can evaluate. */
#ifndef QAS_TESTS_SUPPORT_RANDOM_PROGRAM_H
#define QAS_TESTS_SUPPORT_RANDOM_PROGRAM_H

#include "support/harness.h"

/* X(tag, text), where $0, $1, ... are the parts, $n the number, $v the variable and $s the shape. */
#define TERMS(X)                                                                                             \
    X(NUMBER, "$n")                                                                                          \
    X(VARIABLE, "$v")                                                                                        \
    X(NEGATE, "(-$0)")                                                                                       \
    X(ABS, "abs($0)")                                                                                        \
    X(HYPOTENUSE, "sqrt(1 + $0 ^ 2)")                                                                        \
    X(TANH, "tanh($0)")                                                                                      \
    X(SIN, "sin($0)")                                                                                        \
    X(SINGLE, "single($0)")                                                                                  \
    X(DOUBLE, "double($0)")                                                                                  \
    X(FLOOR, "floor($0)")                                                                                    \
    X(INT, "int($0)")                                                                                        \
    X(NOT, "(not $0)")                                                                                       \
    X(ADD, "($0 + $1)")                                                                                      \
    X(SUBTRACT, "($0 - $1)")                                                                                 \
    X(MULTIPLY, "($0 * $1)")                                                                                 \
    X(DAMP, "($0 / (1 + abs($1)))")                                                                          \
    X(MIN, "min($0, $1)")                                                                                    \
    X(MAX, "max($0, $1)")                                                                                    \
    X(LESS, "($0 < $1)")                                                                                     \
    X(AT_LEAST, "($0 >= $1)")                                                                                \
    X(AND, "($0 and $1)")                                                                                    \
    X(OR, "($0 or $1)")                                                                                      \
    X(SELECT, "select($0, $1, $2)")                                                                          \
    X(BROADCAST, "broadcast($0, $s)")                                                                        \
    X(RESHAPE, "reshape($0, $s)")                                                                            \
    X(TRANSPOSE, "transpose($0)")                                                                            \
    X(INDEX, "$0[$1]")                                                                                       \
    X(SLICE, "slice($0, $1, $n)")                                                                            \
    X(PAIR, "[$0, $1]")                                                                                      \
    X(CONCAT, "concat([$0, $1])")                                                                            \
    X(TOTAL, "total($0)")                                                                                    \
    X(SUM, "sum($0)")                                                                                        \
    X(LEAST, "least($0)")                                                                                    \
    X(LARGEST, "largest($0)")                                                                                \
    X(PRODUCT, "($0 @ $1)")                                                                                  \
    X(SORT, "sort($0)")                                                                                      \
    X(COMPREHENSION, "[$v in $n: $0]")                                                                       \
    X(IF, "(if $0 then $1 else $2)")                                                                         \
    X(SWITCH, "switch($0, 3, fn(case) = if case == 0 then $1 else if case == 1 then $2 else $3)")            \
    X(BLOCK, "{\n$0$1 }")                                                                                    \
    /* Statements */                                                                                         \
    X(NOTHING, "")                                                                                           \
    X(SEQUENCE, "$0$1")                                                                                      \
    X(DECLARE, "var $v = $0;\n")                                                                             \
    X(ASSIGN, "$v = $0;\n")                                                                                  \
    X(ASSIGN_ROW, "$v[$1] = $0;\n")                                                                          \
    X(ASSIGN_ELEMENT, "$v[$1, $2] = $0;\n")                                                                  \
    X(ASSIGN_RANGE, "$v[$1..$2] = $0;\n")                                                                    \
    X(FOR, "for $v in $0..$1 {\n$2}\n")                                                                      \
    X(FOR_UNTIL, "for $v in $0..$1 until $3 {\n$2}\n")                                                       \
    X(WHEN, "if $0 {\n$1} else {\n$2}\n")                                                                    \
    X(REQUIRE, "require $0 else { status: -$n, message: \"refused\" };\n")

typedef enum TermKind {
#define X(tag, text) TERM_##tag,
    TERMS(X)
#undef X
} TermKind;

typedef struct Term {
    TermKind kind;
    Type type; /* its scalar says only bool, integer or (as SCALAR_F64) real */
    const struct Term *parts[4];
    double number;
    int variable; /* the arguments are -1, -2, ... */
} Term;

typedef struct RandomProgram {
    const char *source; /* defines `f`, whose result is one vector */
    const Term *body;
    Inputs inputs;
    int variable_count;
    bool has_single;
} RandomProgram;

/* A differentiable program has no `until`. */
RandomProgram random_program(Arena *arena, Random *random, int rows, bool is_differentiable);

/* A value, and a bound on how far rounding may take the compiled program from it. */
typedef struct Estimate {
    double value, error;
} Estimate;

typedef struct Reference {
    const Estimate *elements;
    Status status;
    bool is_fragile; /* rounding, or a small step, could change a decision */
} Reference;

Reference random_program_evaluate(Arena *arena, const RandomProgram *program, int row);

#endif
