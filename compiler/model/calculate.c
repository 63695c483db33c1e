#include "model/calculate.h"

#include "data/text.h"
#include "model/bundles.h"
#include "model/compiled.h"
#include "model/json.h"

#include <math.h>
#include <string.h>

typedef struct Calculation {
    const Expr *expr;
    Value value;
    Nodes outputs;    /* the notes' conditions, then the value's parts that are not known yet */
    const char *next; /* the next of those in the kernel's result */
} Calculation;

static void collect_outputs(Evaluator *ev, Value value, Nodes *outputs) {
    if (value.kind == VALUE_NODE || value.kind == VALUE_PICK)
        VECTOR_PUSH(ev->arena, outputs, ir_cast(&ev->trace, value.node.node, SCALAR_F64));
    for (int i = 0; (value.kind == VALUE_LIST || value.kind == VALUE_TUPLE || value.kind == VALUE_RECORD) &&
                    i < value.list.items.count;
         i++)
        collect_outputs(ev, value.list.items.items[i], outputs);
}

static void evaluate_calculation(Evaluator *ev, void *argument) {
    Calculation *calculation = argument;
    calculation->value = evaluate(ev, NULL, calculation->expr);
    for (int i = 0; i < ev->tensors.count; i++)
        if (!ev->tensors.items[i].given)
            FAIL(ev, calculation->expr->span, "this needs `%s`, which only fitting can give",
                 ev->tensors.items[i].name);
    for (int i = 0; i < ev->note_conditions.count; i++)
        VECTOR_PUSH(ev->arena, &calculation->outputs,
                    ir_cast(&ev->trace, ev->note_conditions.items[i], SCALAR_F64));
    collect_outputs(ev, calculation->value, &calculation->outputs);
}

static const double *take_output(Calculation *calculation, Type type) {
    const double *values = (const double *)calculation->next;
    calculation->next += block_bytes(type_with_scalar(type, SCALAR_F64));
    return values;
}

static void print_text(Arena *arena, const char *text, FILE *stream) {
    fputs(json_to_text(arena, json_string(text), 0), stream);
}

static void print_value(Arena *arena, Calculation *calculation, Value value, FILE *stream) {
    if (value.kind == VALUE_NUMBER) {
        json_print_number(value.number.value, value.number.scalar, stream);
    } else if (value.kind == VALUE_NODE) {
        json_print_array(take_output(calculation, value.node.node->type), value.node.node->type, stream);
    } else if (value.kind == VALUE_PICK) {
        double position =
            fmin(fmax(*take_output(calculation, value.node.node->type), 0), value.node.picked->count - 1);
        print_text(arena, value.node.picked->items[(int)position].text, stream);
    } else if (value.kind == VALUE_LIST || value.kind == VALUE_TUPLE || value.kind == VALUE_RECORD) {
        fputc(value.kind == VALUE_RECORD ? '{' : '[', stream);
        for (int i = 0; i < value.list.items.count; i++) {
            fputs(i ? ", " : "", stream);
            if (value.kind == VALUE_RECORD) {
                print_text(arena, value.list.fields->items[i].name, stream);
                fputs(": ", stream);
            }
            print_value(arena, calculation, value.list.items.items[i], stream);
        }
        fputc(value.kind == VALUE_RECORD ? '}' : ']', stream);
    } else {
        print_text(arena, value.kind == VALUE_TEXT ? value.text : value_format(arena, value), stream);
    }
}

bool calculate(Program *program, const char *expression, FILE *stream) {
    Arena *arena = program->arena;
    if (!text_is_utf8(expression)) {
        diagnostic_error(program->diagnostics, (Span){0}, "the expression is not UTF-8 text");
        return false;
    }
    Evaluator *ev = evaluator_new(arena, program, "calc");
    ev->calculation = arena_copy(
        arena, &(Source){"<expression>", arena_string(arena, expression), (int)strlen(expression), false},
        sizeof(Source));
    Calculation calculation = {.expr = program_parse_expression(program, ev->calculation)};
    if (!calculation.expr || !evaluator_try(ev, calculation.expr->span, evaluate_calculation, &calculation))
        return false;

    IrFunction *function = ir_optimise(
        arena, pass_finished(arena, "specialise", builder_finish(&ev->trace, calculation.outputs)));
    Kernel kernel = kernel_compile((KernelSource){function, SCHEDULE_SCALAR, &machines[cpu_detect()]});
    void *results = block_allocate(arena, block_size(calculation.outputs));
    int32_t failure = kernel.run(1, NULL, block_with_given(arena, ev->tensors, ev->tensors.count), results,
                                 NULL, arena_allocate(arena, kernel.work_bytes));
    kernel_free(&kernel);
    if (failure) {
        diagnostic_error(program->diagnostics, calculation.expr->span, "%s",
                         failure_message(arena, ev, failure));
        return false;
    }
    calculation.next = results;
    for (int i = 0; i < ev->notes.count; i++)
        if (*take_output(&calculation, type_scalar(SCALAR_F64)) != 0)
            diagnostic_remark(program->diagnostics, SEVERITY_NOTE, "%s", ev->notes.items[i]);
    print_value(arena, &calculation, calculation.value, stream);
    fputc('\n', stream);
    return true;
}
