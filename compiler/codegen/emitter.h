/* What the files of the code generator share.
 *
 * There is one vectoriser. When some axis is on lanes (the rows of a batch, or a wide map within one row),
 * an array that differs between lanes has a vector for each element. An array that does not is
 * instead processed in runs of neighbouring elements. */
#ifndef QAS_CODEGEN_EMITTER_H
#define QAS_CODEGEN_EMITTER_H

#include "codegen/codegen.h"

#include <llvm-c/Core.h>

#define PRIMITIVE_PREFIX "qas_primitive_"

typedef struct Buffer {
    size_t offset, bytes; /* in the work area; no bytes if it is on the stack */
    int holders;
} Buffer;

/* Where the elements of an IR value are. */
typedef struct Array {
    Type type;
    int lanes;            /* 1 if it is the same in every lane */
    LLVMValueRef splat;   /* the value of every element; a scalar always has this, except as a destination */
    LLVMValueRef pointer; /* otherwise the first element; a vector of pointers if each lane has its own */
    int64_t strides[MAX_RANK]; /* in scalars */
    Buffer *buffer;            /* NULL if the kernel does not own the memory */
} Array;

/* What fusion and liveness decided about a node. */
typedef struct Usage {
    Node *root;   /* the node within whose loop it is computed; itself, unless it is fused */
    int depth;    /* its distance from that node */
    int position; /* in its region */
    int last_use; /* a position; INT_MAX if it is yielded */
    int uses;
    bool is_updated;         /* some update may write over it */
    const Node *finished_in; /* the row of a product that already holds its value, if any */
    Node *first_dying;       /* a list of the nodes whose last use this is */
    Node *next_dying;
    LLVMValueRef element; /* its value at the element being emitted, if `element_stamp` is current */
    int element_stamp;
} Usage;

/* The switches that are not masked, but run case by case on a block of rows. */
typedef struct Buckets {
    Nodes switches;
    int block_rows;
} Buckets;

typedef struct Emitter {
    Arena *arena;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMValueRef function;
    const Machine *machine;
    Schedule schedule;

    int lanes;         /* 1 when no axis is on lanes */
    LLVMValueRef mask; /* the lanes whose effects count, or NULL for all */
    Array failure;     /* each lane's first failure code */
    Array *values;     /* by node id */
    Usage *usages;     /* by node id */
    Array *totals;     /* NULL if there are none */
    int element_stamp;
    /* While a map has every lane on a trip of its own: its index, and that of the first lane. */
    LLVMValueRef lane_trips, first_trip;

    Buckets buckets;
    LLVMValueRef *columns;       /* by node id: the value's rows in this block, if they are in memory */
    LLVMValueRef failure_column; /* the same for `failure` */

    LLVMValueRef work;
    VECTOR(Buffer *) buffers; /* those in use, by offset */
    size_t work_bytes;
} Emitter;

/* values.c: scalars and vectors. Operands of different widths are widened. */
LLVMTypeRef value_type(const Emitter *e, Scalar scalar, int width);
LLVMValueRef value_constant(const Emitter *e, Scalar scalar, double number);
LLVMValueRef value_offset(const Emitter *e, int64_t offset);
int value_width(LLVMValueRef value);
LLVMValueRef value_widen(const Emitter *e, LLVMValueRef value, int width);
LLVMValueRef value_shuffle(const Emitter *e, LLVMValueRef first, LLVMValueRef second, const int *picks,
                           int count);
LLVMValueRef value_lane_numbers(const Emitter *e, int lanes);
LLVMValueRef value_intrinsic(const Emitter *e, const char *name, LLVMTypeRef *overloads, int overload_count,
                             LLVMValueRef *arguments, int count);
/* An elementwise op on operands of type `scalar`. */
LLVMValueRef value_unary(const Emitter *e, Op op, Scalar scalar, LLVMValueRef x);
LLVMValueRef value_binary(const Emitter *e, Op op, Scalar scalar, LLVMValueRef x, LLVMValueRef y);
LLVMValueRef value_select(const Emitter *e, LLVMValueRef condition, LLVMValueRef then,
                          LLVMValueRef otherwise);
LLVMValueRef value_cast(const Emitter *e, LLVMValueRef x, Scalar from, Scalar to);
LLVMValueRef value_multiply_add(const Emitter *e, LLVMValueRef x, LLVMValueRef y, LLVMValueRef addend);
/* Combines the lanes with a binary op, in a fixed order. */
LLVMValueRef value_reduce(const Emitter *e, Op op, Scalar scalar, LLVMValueRef x);
LLVMValueRef value_any(const Emitter *e, LLVMValueRef condition);
/* The condition, in the lanes that the emitter's mask leaves live. */
LLVMValueRef value_masked(const Emitter *e, LLVMValueRef condition);

/* loops.c: control flow. The body of `for (Loop loop = ...; loop_next(&loop);)` emits the body of the loop.
 */
typedef struct Loop {
    Emitter *emitter;
    LLVMValueRef count, index; /* 64 bits */
    bool is_unrolled;
    int64_t emitted;
    LLVMBasicBlockRef body;
} Loop;

Loop loop_over(Emitter *e, int64_t count, bool is_unrolled);
/* `count` must be at least 1 when the code runs. */
Loop loop_over_value(Emitter *e, LLVMValueRef count);
bool loop_next(Loop *loop);
LLVMBasicBlockRef block_new(const Emitter *e, const char *name);
/* What is emitted between these two runs only if the condition holds. */
LLVMBasicBlockRef branch_begin(const Emitter *e, LLVMValueRef condition);
void branch_end(const Emitter *e, LLVMBasicBlockRef after);
/* index * scale + addend */
LLVMValueRef index_affine(const Emitter *e, LLVMValueRef index, int64_t scale, LLVMValueRef addend);

/* A place in an array: `run` neighbours along its last axis, or along all of it if `is_flat`. */
typedef struct Position {
    LLVMValueRef index[MAX_RANK];
    int run;
    bool is_flat;
} Position;

/* Visits every element of a shape, as a Loop does. */
typedef struct Cursor {
    Position at;
    Emitter *emitter;
    Type shape;
    int full_run, visits;
    Loop loops[MAX_RANK];
} Cursor;

/* `lanes` is that of the result. `is_flat` promises that every array involved is contiguous. */
Cursor cursor_over(Emitter *e, Type shape, int lanes, bool is_flat);
bool cursor_next(Cursor *cursor);

/* array.c: memory. A new array is held once; whoever holds an array releases it. */
Array array_new(Emitter *e, Type type, int lanes);
Array array_new_in_work(Emitter *e, Type type, int lanes);
/* In memory that nothing emitted so far has used, so that it outlasts the trips of the current loop. */
Array array_new_apart(Emitter *e, Type type);
Array array_at(Type type, int lanes, LLVMValueRef pointer);
Array array_of_value(Type type, LLVMValueRef value);
Array array_hold(Array array);
void array_release(Emitter *e, Array array);
/* Turns a held scalar in memory into a value. */
Array array_settle(Emitter *e, Array array);
bool array_is_contiguous(Array array);
/* Views. `position` is an integer value; if it is a vector, the view can only be copied to or from. */
Array array_part(const Emitter *e, Array array, LLVMValueRef position, Type part);
Array array_transposed(Array array);
Array array_lane(const Emitter *e, Array array, LLVMValueRef lane);
LLVMValueRef array_load(const Emitter *e, Array array, Position at);
void array_store(const Emitter *e, Array array, Position at, LLVMValueRef value);
LLVMValueRef array_get(const Emitter *e, Array scalar);
void array_set(const Emitter *e, Array scalar, LLVMValueRef value);
/* With a mask, the other lanes keep their values. */
void array_copy(Emitter *e, Array to, Array from, LLVMValueRef mask);
Array array_clone(Emitter *e, Array from, int lanes);

/* transpose.c: between a row in each lane and `lanes` contiguous rows in memory. */
void transpose_to_lanes(Emitter *e, Array to, LLVMValueRef rows);
void transpose_from_lanes(Emitter *e, LLVMValueRef rows, Array from);
bool is_worth_transposing(Array from, Type part);
/* The part at each lane's own position, read in runs rather than gathered element by element. */
Array transpose_picked(Emitter *e, Array from, LLVMValueRef positions, Type part);
/* Where the rows at these positions start, if they are such rows and worth transposing; or NULL. */
LLVMValueRef transposable_rows(const Emitter *e, Array array, LLVMValueRef positions);

/* tile.c: a column holds a value for each row, end to end. */
typedef struct Tile {
    LLVMValueRef first, count;
    LLVMValueRef picks; /* NULL, or a column of row numbers, along which `first` then counts */
} Tile;

Array column_row(const Emitter *e, Type type, LLVMValueRef column, LLVMValueRef row);
/* Cuts one or more rows into tiles of `size`, of which the last may be partial. */
Loop tiles_over(Emitter *e, LLVMValueRef rows, int size);
Tile tile_at(const Loop *tiles, LLVMValueRef rows, int size);
/* The lanes that are not padding. */
LLVMValueRef tile_mask(const Emitter *e, Tile tile);
Array tile_read(Emitter *e, Type type, LLVMValueRef column, Tile tile);
void tile_write(Emitter *e, Array value, LLVMValueRef column, Tile tile);

/* usage.c */
void usage_plan(Emitter *e, const Region *region);
/* Whether `user` may write over the memory of its input `node`, to make an array with that many lanes. */
bool usage_can_take(const Emitter *e, const Node *user, const Node *node, int lanes);
/* Whether a value of the same region was computed before `user`, and is needed by it or after it. */
bool usage_is_live_at(const Emitter *e, const Node *node, const Node *user);

/* bucket_plan.c: the usage of the function's body must have been planned. */
Buckets buckets_plan(const Emitter *e, const IrFunction *function);

/* emit_buckets.c */
/* Emits the nodes from `start` up to `end` for one tile, having read from columns what they need. */
void stretch_emit(Emitter *e, const Region *region, int start, int end, Tile tile);
/* Puts into columns what is needed at or after the switch that ends a stretch. */
void stretch_suspend(Emitter *e, const Node *cut, Tile tile);
/* Runs that switch for a block of rows, and leaves its results in columns. */
void emit_bucketed(Emitter *e, const Node *node, LLVMValueRef rows);

/* emit.c: the parameters must have their values, which the region releases. Its yields stay held. */
void emit_region(Emitter *e, const Region *region);
/* A part of a region whose usage has been planned. */
void emit_nodes(Emitter *e, const Region *region, int start, int end);
void emit_release_yields(Emitter *e, const Region *region);
/* The lanes of a node's value. */
int emit_lanes(const Emitter *e, const Node *node);

/* emit_control.c: what the compound operations share. */
void results_publish(Emitter *e, const Node *node, const Array *results);
Array yield_of(const Emitter *e, const Region *region, int position);
void set_index(Emitter *e, const Region *body, LLVMValueRef index);

/* emit_elementwise.c: a few cheap operations on a product's one row, such as a bias and a ReLU, can be done
 * before it leaves the registers. The first finds their root, or NULL; the second computes it at a place. */
const Node *finish_claim(Emitter *e, const Node *product);
LLVMValueRef finish_element(Emitter *e, const Node *root, Position at, LLVMValueRef sum);

/* Each gives a node, or its results, a held value. */
void emit_elementwise(Emitter *e, Node *node);
void emit_reduction(Emitter *e, Node *node);
void emit_contract(Emitter *e, const Node *node);
void emit_accumulate(Emitter *e, const Node *node);
void emit_map(Emitter *e, const Node *node);
void emit_loop(Emitter *e, const Node *node);
void emit_switch(Emitter *e, const Node *node);
void emit_extern(Emitter *e, const Node *node);
/* Records a failure code in the live lanes that have none yet. */
void emit_failure(Emitter *e, LLVMValueRef code);

/* kernel.c: defines a KernelCode in the module, and returns the scratch that it needs. */
size_t emit_kernel(LLVMModuleRef module, const char *symbol, KernelSource source);

#endif
