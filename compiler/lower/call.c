/* Matching arguments to parameters, and calling. */
#include "lower/evaluator.h"

#include <string.h>

Arguments arguments_written(Evaluator *ev, Scope *scope, Items items, Span span) {
    Arguments arguments = {ARENA_ARRAY(ev->arena, Argument, items.count), items.count, scope, span};
    for (int i = 0; i < items.count; i++)
        arguments.items[i] = (Argument){
            .name = items.items[i].name, .name_span = items.items[i].name_span, .expr = items.items[i].value};
    return arguments;
}

Arguments arguments_given(Evaluator *ev, Values values, Span span) {
    Arguments arguments = {ARENA_ARRAY(ev->arena, Argument, values.count), values.count, NULL, span};
    for (int i = 0; i < values.count; i++)
        arguments.items[i].value = values.items[i];
    return arguments;
}

static Strings choices_of(Evaluator *ev, const Parameter *parameter) {
    Strings choices = {0};
    for (int i = 0;
         parameter->type && parameter->type->kind == EXPR_CHOICES && i < parameter->type->items.count; i++)
        VECTOR_PUSH(ev->arena, &choices, parameter->type->items.items[i].name);
    return choices;
}

/* A bare word that names a choice is that choice, whatever else has the name. */
static Value argument_value(Evaluator *ev, const Parameter *parameter, const Expr *expr, Scope *scope) {
    bool is_word = expr->kind == EXPR_NAME && parameter->type && parameter->type->kind == EXPR_CHOICES;
    if (is_word &&
        (strings_find(choices_of(ev, parameter), expr->name.text) >= 0 ||
         (!expr->name.local && (!expr->name.global || expr->name.global->kind != DECLARATION_CONSTANT))))
        return (Value){VALUE_TEXT, expr->span.source->is_library ? (Span){0} : expr->span,
                       .text = expr->name.text};
    return evaluate(ev, scope, expr);
}

static Scope *accept(Evaluator *ev, const Parameter *parameter, Value *value, Scope *scope, Span span) {
    Strings choices = choices_of(ev, parameter);
    span = value->origin.source ? value->origin : span;
    if (choices.count && (value->kind != VALUE_TEXT || strings_find(choices, value->text) < 0)) {
        const char *word = value->kind == VALUE_TEXT ? value->text : value_format(ev->arena, *value);
        evaluator_fail_unknown(
            ev, evaluator_error(ev, span, "`%s` cannot be `%s`", parameter->binder->name, word), word,
            choices);
    }
    return parameter->type && !choices.count ? parameter_accept(ev, parameter, value, scope, span) : scope;
}

static Value take(Evaluator *ev, const Arguments *arguments, int position, const Parameter *parameter,
                  Scope **scope) {
    const Argument *argument = &arguments->items[position];
    Value value =
        argument->expr ? argument_value(ev, parameter, argument->expr, arguments->scope) : argument->value;
    *scope = accept(ev, parameter, &value, *scope, argument->expr ? argument->expr->span : arguments->span);
    return value;
}

static int named_position(const Arguments *arguments, const char *name) {
    for (int i = 0; i < arguments->count; i++)
        if (arguments->items[i].name && strcmp(arguments->items[i].name, name) == 0)
            return i;
    return -1;
}

static void check_names(Evaluator *ev, const Arguments *arguments, Parameters parameters, const char *owner,
                        const char *noun) {
    Strings names = {0};
    for (int a = 0; a < arguments->count; a++) {
        const Argument *argument = &arguments->items[a];
        for (int i = names.count; argument->name && i < parameters.count; i++)
            VECTOR_PUSH(ev->arena, &names,
                        parameters.items[i].is_variadic ? "" : parameters.items[i].binder->name);
        if (argument->name && strings_find(names, argument->name) < 0) {
            Strings offered = {0};
            for (int i = 0; i < names.count; i++)
                if (*names.items[i])
                    VECTOR_PUSH(ev->arena, &offered, names.items[i]);
            evaluator_fail_unknown(
                ev,
                evaluator_error(ev, argument->name_span, "%s has no %s `%s`", owner, noun, argument->name),
                argument->name, offered);
        }
    }
}

static _Noreturn void fail_missing(Evaluator *ev, const Parameter *parameter, const char *owner, Span span) {
    Diagnostic *error =
        evaluator_error(ev, span, "%s needs a value for `%s`", owner, parameter->binder->name);
    Strings choices = choices_of(ev, parameter);
    if (choices.count)
        diagnostic_help(ev->diagnostics, error, "add `%s = ...` with %s", parameter->binder->name,
                        strings_list(ev->arena, choices, "or"));
    evaluator_abandon(ev);
}

Scope *arguments_bind(Evaluator *ev, Arguments arguments, Parameters parameters, Scope *scope,
                      const char *owner, const char *noun) {
    check_names(ev, &arguments, parameters, owner, noun);
    int positional = 0, next = 0;
    while (positional < arguments.count && !arguments.items[positional].name)
        positional++;
    for (int i = 0; i < parameters.count; i++) {
        const Parameter *parameter = &parameters.items[i];
        int named = named_position(&arguments, parameter->binder->name);
        Value value = value_list((Values){0});
        bool is_default = next >= positional && named < 0;
        if (parameter->is_variadic) {
            while (next < positional)
                VECTOR_PUSH(ev->arena, &value.list.items, take(ev, &arguments, next++, parameter, &scope));
        } else if (next < positional && named >= 0) {
            FAIL(ev, arguments.items[named].name_span, "`%s` is given twice", parameter->binder->name);
        } else if (next < positional || named >= 0) {
            value = take(ev, &arguments, named >= 0 ? named : next++, parameter, &scope);
        } else if (parameter->fallback) {
            value = argument_value(ev, parameter, parameter->fallback, scope);
            scope = accept(ev, parameter, &value, scope, parameter->fallback->span);
        } else {
            fail_missing(ev, parameter, owner, arguments.span);
        }
        scope = scope_bind(ev->arena, scope, parameter->binder, value);
        scope->is_default = is_default;
    }
    if (next < positional)
        FAIL(ev, arguments.span, "%s takes %d argument%s, not %d", owner, parameters.count,
             parameters.count == 1 ? "" : "s", arguments.count);
    return scope;
}

Value call_value(Evaluator *ev, Value callee, Arguments arguments) {
    if (callee.kind != VALUE_FUNCTION)
        FAIL(ev, arguments.span, "%s cannot be called", value_describe(ev->arena, callee));
    const Function *function = callee.function.definition;
    const char *owner = function->name ? arena_format(ev->arena, "`%s`", function->name) : "this function";
    Scope *scope =
        arguments_bind(ev, arguments, function->parameters, callee.function.scope, owner, "parameter");
    const Frame frame = {arguments.span, ev->context.frame};
    ev->context.frame = &frame;
    Value result = !function->body        ? call_primitive(ev, function, scope, arguments.span)
                   : function->derivative ? call_with_derivative(ev, callee, scope, arguments.span)
                                          : evaluate(ev, scope, function->body);
    ev->context.frame = frame.caller;
    return result;
}

Value call_declaration(Evaluator *ev, const Declaration *declaration, Arguments arguments) {
    if (declaration->kind == DECLARATION_OBJECT)
        return object_new(ev, declaration, arguments, "parameter");
    return call_value(ev, evaluate_global(ev, declaration, arguments.span), arguments);
}

Value call_library(Evaluator *ev, const char *name, Values arguments, Span span) {
    return call_declaration(ev, library_find(ev, name), arguments_given(ev, arguments, span));
}

typedef struct Question {
    const char *name;
    Values arguments;
    Span span;
    Value answer;
} Question;

static void answer(Evaluator *ev, void *argument) {
    Question *question = argument;
    question->answer = call_library(ev, question->name, question->arguments, question->span);
}

Value ask_library(Evaluator *ev, const char *name, Values arguments, Span span) {
    Question question = {name, arguments, span, {0}};
    evaluator_try(ev, span, answer, &question);
    return question.answer;
}
