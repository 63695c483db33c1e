#include "lower/primitive.h"

#include <string.h>

static bool walks_arguments(const PrimitiveEntry *entry, Value argument) {
    static const char *glancing[] = {"len", "kind_of", "is_a", "has", "member", "declared_by", "within"};
    return argument.kind != VALUE_NUMBER && argument.kind != VALUE_NODE &&
           strings_find((Strings){glancing, COUNT_OF(glancing), 0}, entry->name) < 0;
}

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
            for (int i = 0; i < call.count; i++) {
                call.arguments[i] = scope_find(scope, function->parameters.items[i].binder);
                if (walks_arguments(entry, call.arguments[i]))
                    evaluator_visit(ev, call.arguments[i], span);
            }
            return entry->call(&call);
        }
    }
    FAIL(ev, function->span, "this version of qas has no primitive `%s`", function->name);
}
