/* Structured SSA over dense arrays. A function is written for one row; its arguments say which values
 * differ between rows. Every operation is total (indices are clamped, nothing traps), so any may be run
 * speculatively. Functions are immutable once built: a pass makes a new one. */
#ifndef QAS_IR_IR_H
#define QAS_IR_IR_H

#include "ir/type.h"
#include "support/diagnostic.h"

enum {
    OPF_ELEMENTWISE = 1 << 0,
    OPF_COMPARES = 1 << 1,
    OPF_VIEW = 1 << 2,
    OPF_REDUCES = 1 << 3,
    OPF_COMPOUND = 1 << 4,
    OPF_NO_GRADIENT = 1 << 5,
    OPF_PINNED = 1 << 6, /* stays under the conditions and loops that it was written in */
    OPF_WRITES = 1 << 7, /* live even though nothing uses it */
};

typedef enum Op {
#define OP(tag, spelling, operands, flags) OP_##tag,
#include "ir/ops.def"
#undef OP
} Op;

typedef struct OpInfo {
    const char *spelling;
    int operand_count;
    unsigned flags;
} OpInfo;

extern const OpInfo op_infos[];
extern const int op_count;

typedef struct Node Node;
typedef struct Region Region;
typedef struct IrFunction IrFunction;
typedef VECTOR(Node *) Nodes;
typedef VECTOR(Region *) Regions;

/* A list of the given nodes that lives to the end of the enclosing block. */
#define NODES(...) ((Nodes){(Node *[]){__VA_ARGS__}, COUNT_OF(((Node *[]){__VA_ARGS__})), 0})

enum { LOOP_START, LOOP_END, LOOP_FIRST_CARRY };

/* What an operation needs besides its operands. Unused members are zero. */
typedef struct Attributes {
    double constant;
    const double *table;
    /* PARAMETER, RESULT: the position. MAP: the count. REQUIRE: the status. ACCUMULATE: the total.
     * EXTERN: bytes of scratch. LOOP: 1 if it ends as soon as its first carry is true. */
    int number;
    IrFunction *callee;
    const char *symbol;
} Attributes;

struct Node {
    Op op;
    int id; /* dense within the function */
    Type type;
    Nodes operands;
    Attributes attributes;
    Regions regions;
    Nodes captures; /* the outer values that its regions use */
    Nodes results;
    unsigned flags;    /* its op's, with the effects of whatever it contains */
    int64_t low, high; /* bounds on the elements of an integer */
    Region *region;
    Span span;
    int stamp; /* the builder's scratch */
};

/* A map's region takes the index; a loop's takes the index and the carries, and yields the next carries. */
struct Region {
    Nodes parameters, nodes, yields;
    Node *owner;
    Region *parent; /* while it is being built */
    int depth;
    bool is_open;
    bool is_conditional;
};

typedef enum Role {
    ROLE_ROW,     /* differs between rows */
    ROLE_POOL,    /* the rows' ragged data, end to end; its first entry is read even if all are empty */
    ROLE_FIXED,   /* the same for every row, and known once the model is fitted */
    ROLE_TRAINED, /* fixed, and found by gradient descent */
} Role;

struct IrFunction {
    const char *name;
    Region *body;
    VECTOR(Role) roles;  /* one for each parameter */
    VECTOR(Type) totals; /* the sums over all rows that ACCUMULATE adds to */
    int node_count;
    /* For a callee: builds the rule (arguments, results, their cotangents) -> the arguments' cotangents,
     * or reports why not and returns NULL. It is called late, because rules may call each other. */
    IrFunction *(*derive)(void *context);
    void *derive_context;
    bool is_for_descent; /* of a rule: it steers training, and is not the true derivative */
};

bool node_has(const Node *node, unsigned flags);
/* A node's operands, then its captures. */
int node_input_count(const Node *node);
Node *node_input(const Node *node, int position);
/* Whether every element is the same known number. */
bool node_is_constant(const Node *node, double *value);
bool function_has_rows(const IrFunction *function);

/* Deterministic text, with each value's type. */
void ir_print(const IrFunction *function, FILE *stream);
/* What is wrong with the function, or NULL. */
const char *ir_verify(Arena *arena, const IrFunction *function);

#endif
