#include "plan/signature.h"

#include "plan/grid.h"

#include <string.h>

typedef struct SideJob {
    Side *side;
    SideKind kind;
    const Expr *expr;
    const Binding *binding;
} SideJob;

static Strings texts_of(Evaluator *ev, Value list, Span span) {
    Strings texts = {0};
    Values items = value_to_items(ev, list, "the labels", span);
    for (int i = 0; i < items.count; i++)
        VECTOR_PUSH(ev->arena, &texts,
                    items.items[i].kind == VALUE_TEXT ? items.items[i].text
                                                      : value_format(ev->arena, items.items[i]));
    return texts;
}

/* Returns the field's space with its labels. */
static Value label_field(Evaluator *ev, Field *field, Strings found) {
    static const char *const stand_ins[] = {"0", "1"};
    Span span = field->columns.span;
    Strings names = texts_of(ev, member_get(ev, field->space, "labels", span), span);
    field->has_open_labels = names.count == 0;
    if (field->has_open_labels)
        names = found.count ? found : (Strings){(const char **)stand_ins, COUNT_OF(stand_ins), 0};
    if (!labels_from_list(&field->labels, ev->arena, names, field->space.origin, ev->diagnostics))
        evaluator_abandon(ev);
    if (!field->has_open_labels)
        return field->space;
    Value space = member_call(ev, field->space, "with_labels", VALUES(value_texts(ev->arena, found)), span);
    space.origin = field->space.origin;
    return space;
}

/* An inner record is read as one run of numbers, so a `from` or a symbol in it would be lost. */
static void refuse_nested_columns(Evaluator *ev, Value record, Span span) {
    for (int i = 0; i < record.list.items.count; i++) {
        Value space = record.list.items.items[i];
        const Item *item = &record.list.fields->items[i];
        if (item->columns || !value_equal(member_get(ev, space, "column", span), value_text("numbers")) ||
            value_equal(member_get(ev, space, "is_optional", span), value_bool(true))) {
            evaluator_error(ev, item->name_span, "a record inside another space cannot have %s",
                            item->columns ? "a `from` of its own" : "labels, paths or blanks")
                ->help =
                "make it a field of the outermost record; to reweigh a record, scale each of its fields";
            evaluator_abandon(ev);
        }
        if (object_extends(space.object, "Record"))
            refuse_nested_columns(ev, member_get(ev, space, "fields", span), span);
    }
}

static DateReading date_reading(Evaluator *ev, Value date, CalendarPart part, Span span) {
    DateReading reading = {part, value_to_text(ev, member_get(ev, date, "format", span), "`format`", span)};
    const char *objection = date_reading_objection(reading);
    if (objection)
        FAIL(ev, span, "the format `%s` %s", reading.format, objection);
    return reading;
}

static void read_from(Evaluator *ev, Field *field, Items columns, Scope *scope) {
    DateReading *dates = ARENA_ARRAY(ev->arena, DateReading, columns.count);
    for (int i = 0; i < columns.count; i++) {
        Span span = columns.items[i].value->span;
        Value column = evaluate(ev, scope, columns.items[i].value);
        for (CalendarPart part = CALENDAR_NONE + 1; part < CALENDAR_PART_COUNT; part++) {
            if (column.kind == VALUE_OBJECT && object_extends(column.object, calendar_part_names[part])) {
                dates[i] = date_reading(ev, column, part, span);
                field->dates = dates;
                column = member_get(ev, column, "column", span);
            }
        }
        VECTOR_PUSH(ev->arena, &field->columns.from, value_to_text(ev, column, "a column's name", span));
    }
    if (field->dates && !field_columns_are_listed(&field->columns))
        FAIL(ev, field->columns.span,
             "a field that reads a date must name each of its %d column%s, with no glob",
             field->columns.width, field->columns.width == 1 ? "" : "s");
}

static Value describe_field(Evaluator *ev, Field *field, const Item *item, Scope *scope,
                            Strings found_labels) {
    Span span = field->columns.span;
    field->space = value_as_space(ev, field->space, span);
    field->columns.width =
        value_to_int(ev, member_get(ev, field->space, "width", span), 1, "a space's `width`", span);
    field->layout =
        value_to_text(ev, member_get(ev, field->space, "layout_note", span), "a space's `layout_note`", span);
    field->is_path = value_equal(member_get(ev, field->space, "column", span), value_text("sequence"));
    field->is_symbol = value_equal(member_get(ev, field->space, "column", span), value_text("symbol"));
    if (object_extends(field->space.object, "Record"))
        refuse_nested_columns(ev, member_get(ev, field->space, "fields", span), span);
    field->is_optional = value_equal(member_get(ev, field->space, "is_optional", span), value_bool(true));
    if (field->is_optional && member_owner(field->space, "is_optional") != field->space.object)
        FAIL(ev, span,
             "`Optional` must be the outermost space of a field, as in `Optional(Scaled(Real, 2))`");
    field->written_shape = value_to_type(ev, member_get(ev, field->space, "written_shape", span), span);
    if (type_elements(field->written_shape) != field->columns.width ||
        field->written_shape.rank >= ARRAY_MAX_RANK)
        field->written_shape = type_vector(SCALAR_F64, field->columns.width);
    field->is_name = ARENA_ARRAY(ev->arena, bool, field->columns.width);
    Values named =
        value_to_items(ev, member_get(ev, field->space, "name_columns", span), "`name_columns`", span);
    for (int i = 0; i < named.count; i++) {
        int column = value_to_int(ev, named.items[i], 0, "a column of names", span);
        if (column >= field->columns.width)
            FAIL(ev, span, "`name_columns` has %d, but the space's width is %d", column,
                 field->columns.width);
        field->is_name[column] = field->is_symbol;
    }
    if (item->columns)
        read_from(ev, field, item->columns->items, scope);
    return field->is_symbol ? label_field(ev, field, found_labels) : field->space;
}

static const char *column_named_by(Evaluator *ev, const Field *field, const char *member) {
    const char *name = value_to_text(ev, member_get(ev, field->space, member, field->columns.span),
                                     "a column's name", field->columns.span);
    return *name ? name : NULL;
}

static void describe_path(Evaluator *ev, const SideJob *job, Field *field) {
    const char *id = column_named_by(ev, field, "id_column"), *objection = NULL, *help = NULL;
    if (job->kind == SIDE_TARGET)
        objection = "a path that is predicted must have a fixed number of points",
        help = "write `Path(2, points = 16)`, say, and give its points as the columns of one row";
    else if (!id)
        objection = "a path needs the column that tells which rows belong together",
        help = "add `id = \"column\"`; or `points = n`, if a row holds a whole path";
    else if (job->side->id_column && strcmp(id, job->side->id_column) != 0)
        objection = "the paths of one model must share their `id` column";
    if (objection) {
        evaluator_error(ev, field->space.origin.source ? field->space.origin : field->columns.span, "%s",
                        objection)
            ->help = help;
        evaluator_abandon(ev);
    }
    job->side->id_column = id;
    field->time_column = column_named_by(ev, field, "time_column");
}

/* A space may be measured in one way as a source and in another as a target. */
static Value in_role(Evaluator *ev, Value space, SideKind kind) {
    Value special =
        kind == SIDE_SOURCE && space.kind == VALUE_OBJECT && member_owner(space, "as_source") == space.object
            ? member_find(ev, space, "as_source")
            : space;
    special.origin = space.origin;
    return special;
}

static void evaluate_side(Evaluator *ev, void *argument) {
    const SideJob *job = argument;
    Side *side = job->side;
    Value record = evaluate(ev, NULL, job->expr);
    if (record.kind != VALUE_RECORD)
        record =
            value_record(ev->arena, (const char *[]){job->kind == SIDE_SOURCE ? "x" : "y"}, VALUES(record));
    Values spaces = values_new(ev->arena, record.list.items.count);
    *side = (Side){.fields = ARENA_ARRAY(ev->arena, Field, spaces.count), .count = spaces.count};
    for (int i = 0; i < side->count; i++) {
        const Item *item = &record.list.fields->items[i];
        Field *field = &side->fields[i];
        Value space = in_role(ev, record.list.items.items[i], job->kind);
        *field = (Field){
            .columns = {.name = item->name, .span = item->name_span.source ? item->name_span : space.origin},
            .offset = side->width,
            .space = space};
        if (space.kind != VALUE_OBJECT && space.origin.source)
            value_as_space(ev, space, space.origin);
        spaces.items[i] =
            describe_field(ev, field, item, record.list.scope,
                           i < job->binding->field_count ? job->binding->labels[i] : (Strings){0});
        if (field->is_optional && job->kind == SIDE_TARGET) {
            spaces.items[i] = member_get(ev, spaces.items[i], "as_target", field->columns.span);
            spaces.items[i].origin = space.origin;
        }
        if (field->is_path)
            describe_path(ev, job, field);
        side->width = checked_stack(ev, type_scalar(SCALAR_F64), (int64_t)side->width + field->columns.width,
                                    job->expr->span)
                          .sizes[0];
    }
    record.list.items = spaces;
    side->space = value_as_space(ev, record, job->expr->span);
    if (job->kind == SIDE_TARGET)
        member_get(ev, side->space, "valid_as_target", job->expr->span);
    side_move_grids(ev, side, record, job->binding->grids, job->expr->span);
}

static int choice_position(Evaluator *ev, Value owner, const char *name, const char *const *choices,
                           int count, Span span) {
    const char *choice = value_to_text(ev, member_get(ev, owner, name, span), name, span);
    int position = strings_find((Strings){(const char **)choices, count, 0}, choice);
    if (position < 0)
        FAIL(ev, span, "`%s` cannot be `%s`", name, choice);
    return position;
}

static void evaluate_settings(Evaluator *ev, void *argument) {
    static const char *const precisions[] = {"auto", "single", "double"}, *const methods[] = {"shuffled",
                                                                                              "by_group",
                                                                                              "by_time"};
    Signature *signature = argument;
    Span span = signature->declaration->span;
    Arguments written = arguments_written(ev, NULL, signature->declaration->model.settings, span);
    signature->settings = object_new(ev, library_find(ev, "Settings"), written, "setting");
    signature->precision = (Precision)choice_position(ev, signature->settings, "precision", precisions,
                                                      COUNT_OF(precisions), span);
    Value split = member_get(ev, signature->settings, "split", span);
    span = split.origin.source ? split.origin : span;
    signature->split.method =
        (SplitMethod)choice_position(ev, split, "method", methods, COUNT_OF(methods), span);
    if (signature->split.method != SPLIT_SHUFFLED)
        signature->split.column = value_to_text(ev, member_get(ev, split, "column", span), "`column`", span);
    if (signature->split.method == SPLIT_BY_TIME)
        signature->split.gap = value_to_int(ev, member_get(ev, split, "gap", span), 0, "`gap`", span);
}

static void evaluate_plans(Evaluator *ev, void *argument) {
    Signature *signature = argument;
    Span span = signature->declaration->span;
    Value plans =
        call_library(ev, "plans",
                     VALUES(signature->sides[SIDE_SOURCE].space, signature->sides[SIDE_TARGET].space,
                            value_bool(signature->is_random), signature->settings),
                     span);
    signature->plans = value_to_items(ev, plans, "the plans", span);
}

bool signature_evaluate(Signature *signature, Evaluator *ev, const Declaration *model,
                        const Binding bindings[SIDE_COUNT]) {
    *signature = (Signature){.declaration = model, .is_random = model->model.random.source != NULL};
    bool is_sound = true;
    for (SideKind kind = 0; kind < SIDE_COUNT; kind++) {
        SideJob job = {&signature->sides[kind], kind,
                       kind == SIDE_SOURCE ? model->model.source : model->model.target, &bindings[kind]};
        is_sound &= evaluator_try(ev, job.expr->span, evaluate_side, &job);
    }
    is_sound &= evaluator_try(ev, model->span, evaluate_settings, signature);
    return is_sound && evaluator_try(ev, model->span, evaluate_plans, signature);
}

int side_fixed_width(const Side *side) {
    int width = 0;
    for (int i = 0; i < side->count; i++)
        width += side->fields[i].is_path ? 0 : side->fields[i].columns.width;
    return width;
}

Strings field_choices(const Field *field) {
    return field->columns.width == 1 ? field->labels.names.strings : (Strings){0};
}

const char *field_column_text(Arena *arena, const Field *field, int position, const char *column) {
    const char *quoted = value_format(arena, value_text(column));
    DateReading date = field->dates ? field->dates[position] : (DateReading){0};
    if (!date.part)
        return quoted;
    return arena_format(arena, "%s(%s%s%s)", calendar_part_names[date.part], quoted,
                        *date.format ? ", format = " : "",
                        *date.format ? value_format(arena, value_text(date.format)) : "");
}

typedef struct ColumnsJob {
    const Field *field;
    Strings columns;
} ColumnsJob;

/* "q_w []" is "q_w", and "q[w]" is "q[w", so that each ends in its letter. */
static const char *without_unit(Arena *arena, const char *name) {
    size_t length = strlen(name), open = strcspn(name, "[(");
    if (open && open < length && strchr("])", name[length - 1]))
        length = name[open - 1] == ' ' ? open - 1 : length - 1;
    return arena_substring(arena, name, length);
}

static void check_columns(Evaluator *ev, void *argument) {
    const ColumnsJob *job = argument;
    Span span = job->field->columns.span;
    Strings bare = {0};
    for (int i = 0; i < job->columns.count; i++)
        VECTOR_PUSH(ev->arena, &bare, without_unit(ev->arena, job->columns.items[i]));
    Value objection =
        member_call(ev, job->field->space, "objection_to", VALUES(value_texts(ev->arena, bare)), span);
    if (*value_to_text(ev, objection, "an objection", span)) {
        evaluator_error(ev, span, "the field `%s` reads the columns %s, but %s", job->field->columns.name,
                        strings_list(ev->arena, job->columns, "and"), objection.text)
            ->help = "change the layout, or list the columns in its order after `from`";
        evaluator_abandon(ev);
    }
}

bool side_accepts_columns(const Side *side, Evaluator *ev, Strings columns) {
    bool accepts = true;
    for (int i = 0; i < side->count; i++) {
        ColumnsJob job = {&side->fields[i],
                          {columns.items + side->fields[i].offset, side->fields[i].columns.width, 0}};
        accepts &= evaluator_try(ev, job.field->columns.span, check_columns, &job);
    }
    return accepts;
}
