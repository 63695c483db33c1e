#include "ir/ir.h"

typedef struct Printer {
    Arena arena;
    FILE *stream;
    int *numbers; /* by id; values are numbered as they are printed, so dead ids leave no gaps */
    int next_number;
} Printer;

static void print_definitions(Printer *printer, Nodes nodes) {
    for (int i = 0; i < nodes.count; i++) {
        printer->numbers[nodes.items[i]->id] = printer->next_number;
        fprintf(printer->stream, "%s%%%d: %s", i ? ", " : "", printer->next_number++,
                type_format(&printer->arena, nodes.items[i]->type, NULL));
    }
}

static void print_uses(Printer *printer, Nodes nodes) {
    for (int i = 0; i < nodes.count; i++) {
        const Node *node = nodes.items[i];
        if (node->op == OP_CONSTANT)
            fprintf(printer->stream, "%s %.*g", i ? "," : "", node->type.scalar == SCALAR_F32 ? 9 : 17,
                    node->attributes.constant);
        else
            fprintf(printer->stream, "%s %%%d", i ? "," : "", printer->numbers[node->id]);
    }
}

static void print_attributes(Printer *printer, const Node *node) {
    const Attributes *attributes = &node->attributes;
    if (node->op == OP_TABLE)
        for (int64_t i = 0; i < type_elements(node->type); i++)
            fprintf(printer->stream, " %.17g", attributes->table[i]);
    else if (node->op == OP_CALL || node->op == OP_EXTERN)
        fprintf(printer->stream, " @%s", node->op == OP_CALL ? attributes->callee->name : attributes->symbol);
    else if (node->op == OP_LOOP)
        fputs(attributes->number ? " until" : "", printer->stream);
    else if (node->op == OP_MAP || node->op == OP_REQUIRE || (op_infos[node->op].flags & OPF_WRITES))
        fprintf(printer->stream, " #%d", attributes->number);
}

static void print_region(Printer *printer, const Region *region, int indent) {
    if (region->parameters.count) {
        fputs(" (", printer->stream);
        print_definitions(printer, region->parameters);
        fputs(")", printer->stream);
    }
    fputs(" {\n", printer->stream);
    for (int i = 0; i < region->nodes.count; i++) {
        Node *node = region->nodes.items[i];
        if (node->op == OP_CONSTANT || node->op == OP_RESULT)
            continue;
        fprintf(printer->stream, "%*s", indent + 2, "");
        int first_number = printer->next_number;
        if (!(op_infos[node->op].flags & OPF_WRITES))
            print_definitions(printer, node_has(node, OPF_COMPOUND) ? node->results : NODES(node));
        fprintf(printer->stream, "%s%s", printer->next_number > first_number ? " = " : "",
                op_infos[node->op].spelling);
        print_attributes(printer, node);
        print_uses(printer, node->operands);
        for (int r = 0; r < node->regions.count; r++)
            print_region(printer, node->regions.items[r], indent + 2);
        fputc('\n', printer->stream);
    }
    fprintf(printer->stream, "%*syield", indent + 2, "");
    print_uses(printer, region->yields);
    fprintf(printer->stream, "\n%*s}", indent, "");
}

void ir_print(const IrFunction *function, FILE *stream) {
    static const char *const roles[] = {"row", "pool", "fixed", "trained"};
    Printer printer = {.stream = stream};
    printer.numbers = ARENA_ARRAY(&printer.arena, int, function->node_count);
    fprintf(stream, "function @%s [", function->name);
    for (int i = 0; i < function->roles.count; i++)
        fprintf(stream, "%s%s", i ? ", " : "", roles[function->roles.items[i]]);
    fputc(']', stream);
    print_region(&printer, function->body, 0);
    fputc('\n', stream);
    arena_free(&printer.arena);
}
