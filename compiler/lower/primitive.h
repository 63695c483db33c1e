/* The functions that stdlib/primitives.qas declares without a body. That file documents them. */
#ifndef QAS_LOWER_PRIMITIVE_H
#define QAS_LOWER_PRIMITIVE_H

#include "lower/evaluator.h"

enum { MAX_PRIMITIVE_ARGUMENTS = 6 };

typedef struct PrimitiveCall {
    Evaluator *ev;
    Builder *builder;
    Value arguments[MAX_PRIMITIVE_ARGUMENTS];
    int count;
    int variant; /* from the table, for functions that share an implementation */
    Span span;
} PrimitiveCall;

typedef struct PrimitiveEntry {
    const char *name; /* NULL ends a table */
    Value (*call)(const PrimitiveCall *call);
    int count, variant;
} PrimitiveEntry;

extern const PrimitiveEntry array_primitives[], compile_time_primitives[], stage_primitives[],
    message_primitives[], data_primitives[];

#endif
