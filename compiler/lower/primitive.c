#include "lower/primitive.h"

#include <string.h>

Value call_primitive(Evaluator *ev, const Function *function, Scope *scope, Span span) {
    const PrimitiveEntry *const tables[] = {array_primitives, compile_time_primitives, stage_primitives,
                                            message_primitives, data_primitives};
    for (int t = 0; t < COUNT_OF(tables); t++) {
        for (const PrimitiveEntry *entry = tables[t]; entry->name; entry++) {
            if (strcmp(entry->name, function->name) != 0 || entry->count != function->parameters.count)
                continue;
            PrimitiveCall call = {.ev = ev,
                                  .builder = ev->context.builder,
                                  .count = entry->count,
                                  .variant = entry->variant,
                                  .span = span};
            for (int i = 0; i < call.count; i++)
                call.arguments[i] = scope_find(scope, function->parameters.items[i].binder);
            return entry->call(&call);
        }
    }
    FAIL(ev, function->span, "this version of qas has no primitive `%s`", function->name);
}
