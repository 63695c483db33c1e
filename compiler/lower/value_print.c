/* Values as text. */
#include "check/program.h"
#include "lower/value.h"
#include "support/writer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct Printer {
    Arena *arena;
    FILE *stream;
    bool shows_defaults;
} Printer;

static void number_print(Value number, FILE *stream) {
    enum { SHORT_DIGITS = 15, EXACT_DIGITS = 17 };
    char text[32];
    (void)snprintf(text, sizeof text, "%.*g", SHORT_DIGITS, number.number.value);
    if (number.number.scalar == SCALAR_BOOL)
        fputs(number.number.value != 0 ? "true" : "false", stream);
    else
        fprintf(stream, "%.*g", strtod(text, NULL) == number.number.value ? SHORT_DIGITS : EXACT_DIGITS,
                number.number.value);
}

static void text_print(const char *text, FILE *stream) {
    fputc('"', stream);
    for (; *text; text++)
        fprintf(stream, *text == '"' || *text == '\\' ? "\\%c" : "%c", *text);
    fputc('"', stream);
}

static void value_print(const Printer *printer, Value value);

static void items_print(const Printer *printer, Value value, const char *open, const char *close) {
    FILE *stream = printer->stream;
    fputs(open, stream);
    for (int i = 0; i < value.list.items.count; i++) {
        fputs(i ? ", " : "", stream);
        if (value.kind == VALUE_RECORD)
            fprintf(stream, "%s: ", field_name_format(printer->arena, value.list.fields->items[i].name));
        value_print(printer, value.list.items.items[i]);
    }
    fputs(close, stream);
}

/* The operator that the library says an object of two arguments is written with, or NULL. */
static const char *infix_of(Value value) {
    const Declaration *infix = value.kind == VALUE_OBJECT
                                   ? declarations_find(value.object->declaration->object.members, "infix")
                                   : NULL;
    bool fits = infix && infix->kind == DECLARATION_CONSTANT && infix->value->kind == EXPR_TEXT &&
                value.object->declaration->object.parameters.count == 2;
    return fits ? infix->value->text : NULL;
}

static void infix_print(const Printer *printer, Value value) {
    for (int i = 0; i < 2; i++) {
        Value operand =
            scope_find(value.object->scope, value.object->declaration->object.parameters.items[i].binder);
        bool is_lambda = operand.kind == VALUE_FUNCTION && !operand.function.definition->name;
        bool needs_brackets = is_lambda || (infix_of(operand) && (i || infix_of(operand) != infix_of(value)));
        if (i)
            fprintf(printer->stream, " %s ", infix_of(value));
        fputs(needs_brackets ? "(" : "", printer->stream);
        value_print(printer, operand);
        fputs(needs_brackets ? ")" : "", printer->stream);
    }
}

/* An argument that has a default, or is a choice, is shown by name. */
static void object_print(const Printer *printer, const Object *object) {
    FILE *stream = printer->stream;
    /* The user wrote its parent, and the compiler filled in the rest. */
    if (object->parent && declarations_find(object->declaration->object.members, "is_shown_as_parent"))
        object = object->parent;
    Parameters parameters = object->declaration->object.parameters;
    const char *separator = "(";
    fputs(object->declaration->name, stream);
    for (int i = 0; i < parameters.count; i++) {
        const Parameter *parameter = &parameters.items[i];
        const Scope *binding = object->scope;
        while (binding->binder != parameter->binder)
            binding = binding->outer;
        Value argument = binding->value;
        bool is_choice = parameter->type && parameter->type->kind == EXPR_CHOICES;
        if (binding->is_default && (parameter->is_variadic || !printer->shows_defaults))
            continue;
        fputs(separator, stream);
        separator = ", ";
        if (is_choice || parameter->fallback)
            fprintf(stream, "%s = ", parameter->binder->name);
        if (parameter->is_variadic)
            items_print(printer, argument, "", "");
        else if (is_choice)
            fputs(argument.text, stream);
        else
            value_print(printer, argument);
    }
    fputs(*separator == ',' ? ")" : "", stream);
}

static void value_print(const Printer *printer, Value value) {
    FILE *stream = printer->stream;
    switch (value.kind) {
    case VALUE_NONE: fputs("nothing", stream); break;
    case VALUE_NUMBER: number_print(value, stream); break;
    case VALUE_NODE: fputs(shape_format(printer->arena, value.node.node->type), stream); break;
    case VALUE_RAGGED: fputs(shape_format(printer->arena, ragged_type(value)), stream); break;
    case VALUE_PICK: fputs("text", stream); break;
    case VALUE_TEXT: text_print(value.text, stream); break;
    case VALUE_LIST: items_print(printer, value, "[", "]"); break;
    case VALUE_TUPLE: items_print(printer, value, "(", ")"); break;
    case VALUE_RECORD: items_print(printer, value, "{ ", " }"); break;
    case VALUE_OBJECT:
        infix_of(value) ? infix_print(printer, value) : object_print(printer, value.object);
        break;
    case VALUE_FUNCTION: {
        Span span = value.function.definition->span;
        fprintf(stream, "%.*s", span.end - span.start, span.source->text + span.start);
        break;
    }
    }
}

static const char *format(Arena *arena, Value value, bool shows_defaults) {
    Writer writer;
    value_print(&(Printer){arena, writer_begin(&writer), shows_defaults}, value);
    return writer_finish(&writer, arena);
}

const char *value_format(Arena *arena, Value value) {
    return format(arena, value, false);
}

const char *value_format_fully(Arena *arena, Value value) {
    return format(arena, value, true);
}

const char *field_name_format(Arena *arena, const char *name) {
    bool is_word =
        *name && !isdigit((unsigned char)*name) && !strpbrk(name, " !\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~");
    return is_word ? name : value_format(arena, value_text(name));
}

const char *shape_format(Arena *arena, Type type) {
    return type_format(arena, type,
                       type.scalar == SCALAR_BOOL  ? "bool"
                       : type.scalar == SCALAR_INT ? "int"
                                                   : "real");
}

const char *value_describe(Arena *arena, Value value) {
    enum { LONGEST = 60 };
    static const char *const kinds[] = {
        [VALUE_NONE] = "",
        [VALUE_NUMBER] = "",
        [VALUE_NODE] = "a value of type ",
        [VALUE_TEXT] = "the text ",
        [VALUE_LIST] = "the list ",
        [VALUE_TUPLE] = "the tuple ",
        [VALUE_RECORD] = "the record ",
        [VALUE_FUNCTION] = "the function ",
        [VALUE_OBJECT] = "",
        [VALUE_RAGGED] = "a value of type ",
        [VALUE_PICK] = "a value of type ",
    };
    const char *text = value_format(arena, value);
    return arena_format(arena, "%s`%.*s%s`", kinds[value.kind], LONGEST, text,
                        strlen(text) > LONGEST ? "..." : "");
}
