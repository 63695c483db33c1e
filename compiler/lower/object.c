/* Objects and their members. */
#include "lower/evaluator.h"

#include <string.h>

Value object_new(Evaluator *ev, const Declaration *declaration, Arguments arguments, const char *noun) {
    Object *object = ARENA_NEW(ev->arena, Object);
    *object = (Object){
        .declaration = declaration, .stage = ev->context.stage, .region = ev->context.builder->region};
    const char *owner =
        strcmp(noun, "setting") == 0 ? "a model" : arena_format(ev->arena, "`%s`", declaration->name);
    object->scope = arguments_bind(ev, arguments, declaration->object.parameters, NULL, owner, noun);
    Value value = {VALUE_OBJECT, .object = object};

    const Frame frame = {arguments.span, ev->context.frame};
    ev->context.frame = &frame;
    if (declaration->object.parent) {
        Value parent = evaluate(ev, object->scope, declaration->object.parent);
        if (parent.kind != VALUE_OBJECT)
            FAIL(ev, declaration->object.parent->span, "%s cannot be extended",
                 value_describe(ev->arena, parent));
        object->parent = parent.object;
    }
    /* By this member an object checks its arguments as soon as it is made. */
    if (declarations_find(declaration->object.members, "valid"))
        member_find(ev, value, "valid");
    ev->context.frame = frame.caller;
    return value;
}

bool object_extends(const Object *object, const char *library_name) {
    for (; object; object = object->parent)
        if (object->declaration->span.source->is_library &&
            strcmp(object->declaration->name, library_name) == 0)
            return true;
    return false;
}

static bool is_inside(const Region *region, const Region *outer) {
    while (region && region != outer)
        region = region->parent;
    return region != NULL;
}

/* A member is computed once, where its object was made. Otherwise one that declares a parameter would declare
 * another at each use, and one first used under a condition would be lost after it. */
static Value member_compute(Evaluator *ev, Object *self, const Declaration *member, Scope *scope) {
    Builder *builder = ev->context.builder;
    Region *use = builder->region;
    bool is_at_home = is_inside(use, self->region);
    for (int i = 0; i < self->known.count; i++)
        if (self->known.items[i].declaration == member &&
            (is_at_home || value_is_known(self->known.items[i].value)))
            return self->known.items[i].value;

    const char *stage = ev->context.stage;
    builder_leave(builder, is_at_home ? self->region : use);
    ev->context.stage = self->stage;
    Value value = evaluate(ev, scope, member->value);
    ev->context.stage = stage;
    builder_return(builder, use);
    if (is_at_home || value_is_known(value))
        VECTOR_PUSH(ev->arena, &self->known, (Member){member, value});
    return value;
}

static const Binder *parameter_named(const Object *object, const char *name) {
    Parameters parameters = object->declaration->object.parameters;
    for (int i = 0; i < parameters.count; i++)
        if (strcmp(parameters.items[i].binder->name, name) == 0)
            return parameters.items[i].binder;
    return NULL;
}

const Object *member_owner(Value owner, const char *name) {
    const Object *object = owner.kind == VALUE_OBJECT ? owner.object : NULL;
    while (object && !declarations_find(object->declaration->object.members, name) &&
           !parameter_named(object, name))
        object = object->parent;
    return object;
}

bool member_exists(Value owner, const char *name) {
    return record_field(owner, name).kind != VALUE_NONE || member_owner(owner, name);
}

Value member_find(Evaluator *ev, Value owner, const char *name) {
    const Object *object = member_owner(owner, name);
    if (!object)
        return record_field(owner, name);
    const Declaration *member = declarations_find(object->declaration->object.members, name);
    if (!member)
        return scope_find(object->scope, parameter_named(object, name));
    Scope *scope = scope_bind(ev->arena, object->scope, object->declaration->object.self, owner);
    if (member->kind == DECLARATION_FUNCTION)
        return (Value){VALUE_FUNCTION, .function = {member->function, scope}};
    return member_compute(ev, owner.object, member, scope);
}

Value member_get(Evaluator *ev, Value owner, const char *name, Span span) {
    Value value = member_find(ev, owner, name);
    if (value.kind != VALUE_NONE)
        return value;
    Strings names = {0};
    for (int i = 0; owner.kind == VALUE_RECORD && i < owner.list.items.count; i++)
        VECTOR_PUSH(ev->arena, &names, owner.list.fields->items[i].name);
    for (const Object *object = owner.kind == VALUE_OBJECT ? owner.object : NULL; object;
         object = object->parent)
        for (int i = 0; i < object->declaration->object.members.count; i++)
            VECTOR_PUSH(ev->arena, &names, object->declaration->object.members.items[i]->name);
    Diagnostic *error =
        evaluator_error(ev, span, "%s has no member `%s`", value_describe(ev->arena, owner), name);
    if (owner.kind == VALUE_OBJECT && !closest_name(name, names.items, names.count))
        names.count = 0;
    evaluator_fail_unknown(ev, error, name, names);
}

Value member_call(Evaluator *ev, Value owner, const char *name, Values arguments, Span span) {
    return call_value(ev, member_get(ev, owner, name, span), arguments_given(ev, arguments, span));
}

Value value_as_space(Evaluator *ev, Value value, Span span) {
    if (value.kind == VALUE_OBJECT && object_extends(value.object, "Geometry"))
        return value;
    if (value.kind != VALUE_RECORD)
        FAIL(ev, span, "expected a space, found %s", value_describe(ev->arena, value));
    if (!value.list.items.count)
        FAIL(ev, span, "a space needs at least one field");
    Values fields = values_new(ev->arena, value.list.items.count);
    for (int i = 0; i < fields.count; i++) {
        Value field = value.list.items.items[i];
        fields.items[i] = value_as_space(ev, field, field.origin.source ? field.origin : span);
    }
    value.list.items = fields;
    Value product = call_library(ev, "Record", VALUES(value), span);
    product.origin = value.origin;
    return product;
}
