/* What a fitted model says about itself. */
#include "model/evidence.h"
#include "model/json.h"
#include "support/writer.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

enum { ABI_VERSION = 1 };

static uint64_t fitted_hash(const Model *model) {
    uint64_t hash = XXH3_64bits(model->tensors, tensor_offset(model->trace, model->trace->tensors.count));
    for (const StoredTensor *table = model->calibration; table < model->calibration + CALIBRATION_TABLE_COUNT;
         table++)
        hash = XXH3_64bits_withSeed(table->values, sizeof(double) * stored_tensor_count(table), hash);
    return hash;
}

uint64_t model_hash(const Model *model) {
    uint64_t hash = model->tensors ? fitted_hash(model) : 0;
    for (int i = 0; i < model->program.sources.count; i++)
        hash = XXH3_64bits_withSeed(model->program.sources.items[i]->text,
                                    (size_t)model->program.sources.items[i]->length, hash);
    for (int i = 0; i < model->bindings[SIDE_SOURCE].grids.count; i++) {
        const Grid *grid = &model->bindings[SIDE_SOURCE].grids.items[i];
        hash = XXH3_64bits_withSeed(grid->field, strlen(grid->field), hash);
        hash = XXH3_64bits_withSeed(grid->sizes, sizeof grid->sizes, hash);
    }
    return hash;
}

/* Choices are words, and are written without quotes. */
static const char *setting_text(Arena *arena, Value setting) {
    return setting.kind == VALUE_TEXT ? setting.text : value_format_fully(arena, setting);
}

static json_t *describe_settings(Model *model) {
    const Trace *trace = model->trace;
    json_t *settings = json_object();
    Value shown = trace_ask(trace, "settings_shown", trace->plans);
    for (int i = 0; shown.kind == VALUE_LIST && i < shown.list.items.count; i++) {
        Value pair = shown.list.items.items[i];
        if (pair.kind != VALUE_TUPLE)
            continue;
        const char *name = setting_text(&model->arena, pair.list.items.items[0]);
        json_object_set_new(settings, name,
                            json_string(setting_text(&model->arena, pair.list.items.items[1])));
    }
    json_object_set_new(settings, "precision", json_string(trace->is_single ? "single" : "double"));
    return settings;
}

static Strings field_column_names(const Model *model, SideKind kind, const Field *field) {
    return (Strings){model->bindings[kind].columns.items + field->offset, field->columns.width, 0};
}

static json_t *describe_from(Model *model, SideKind kind, const Field *field) {
    Strings columns = field_column_names(model, kind, field), texts = {0};
    for (int i = 0; i < columns.count; i++)
        VECTOR_PUSH(&model->arena, &texts, field_column_text(&model->arena, field, i, columns.items[i]));
    return json_from_strings(texts);
}

static json_t *describe_side(Model *model, SideKind kind) {
    const Side *side = model_side(model, kind);
    json_t *fields = json_array();
    bool follows_path = false;
    for (int i = 0; i < side->count; i++) {
        const Field *field = &side->fields[i];
        json_array_append_new(
            fields, json_pack("{s:s, s:s, s:s, s:i, s:i, s:o, s:o*}", "name", field->columns.name, "space",
                              value_format_fully(&model->arena, field->space), "layout", field->layout,
                              "offset", field->offset, "width", field->columns.width, "columns",
                              json_from_strings(field_column_names(model, kind, field)), "labels",
                              field->is_symbol ? json_from_strings(field->labels.names.strings) : NULL));
        json_t *described = json_array_get(fields, (size_t)i);
        json_t *shape = json_array();
        for (int axis = 0; axis < field->written_shape.rank; axis++)
            json_array_append_new(shape, json_integer(field->written_shape.sizes[axis]));
        json_object_set_new(described, "shape", shape);
        if (field->is_optional)
            json_object_set_new(described, "optional", json_true());
        if (field->dates)
            json_object_set_new(described, "from", describe_from(model, kind, field));
        if (field->is_path)
            json_object_set_new(described, "path",
                                json_pack("{s:s, s:s?}", "id", side->id_column, "time", field->time_column));
        /* What follows a path has no fixed place. */
        if (follows_path)
            json_object_del(described, "offset");
        follows_path |= field->is_path;
    }
    return fields;
}

json_t *model_explain(Model *model, Value plans) {
    return json_from_value(&model->arena, trace_ask(model->trace, "explanation", plans));
}

json_t *model_describe(Model *model) {
    json_int_t parameters = 0;
    for (int i = model->trace->given_count; i < model->trace->tensors.count; i++)
        parameters += type_elements(model->trace->tensor_nodes.items[i]->type);
    json_t *description = json_pack(
        "{s:i, s:s, s:s, s:i, s:i, s:o, s:o, s:o, s:I}", "abi_version", ABI_VERSION, "name",
        model->declaration->name, "model_hash", arena_format(&model->arena, "%016" PRIx64, model_hash(model)),
        "input_size", side_fixed_width(model_side(model, SIDE_SOURCE)), "output_size",
        model_side(model, SIDE_TARGET)->width, "source", describe_side(model, SIDE_SOURCE), "target",
        describe_side(model, SIDE_TARGET), "settings", describe_settings(model), "parameters", parameters);
    json_object_set_new(description, "random", json_boolean(model->trace->signature.is_random));
    if (model->trace->weights)
        json_object_set_new(description, "atoms", json_integer(model->trace->weights->type.sizes[0]));
    json_object_update_new(description, model_explain(model, model->trace->plans));
    json_object_del(description, "stages");
    json_object_update(description, model->fitting);
    json_object_set_new(description, "calibration", calibration_describe(model));
    return description;
}

static void print_side(Model *model, SideKind kind, const char *name, FILE *stream) {
    Arena *arena = &model->arena;
    const Side *side = model_side(model, kind);
    fprintf(stream, "space %s = {\n", name);
    for (int f = 0; f < side->count; f++) {
        const Field *field = &side->fields[f];
        const char *space = value_format_fully(arena, field->space);
        fprintf(stream, "  %s: %s", field_name_format(arena, field->columns.name), space);
        Strings labels = field->has_open_labels ? field->labels.names.strings : (Strings){0};
        /* A space that has arguments already cannot take its labels as more. */
        bool is_called = labels.count && strchr(space, '(');
        fputs(is_called ? ".with_labels([" : labels.count ? "(" : "", stream);
        for (int i = 0; i < labels.count; i++)
            fprintf(stream, "%s%s", i ? ", " : "", value_format(arena, value_text(labels.items[i])));
        fputs(is_called ? "]) from" : labels.count ? ") from" : " from", stream);
        Strings columns = field_column_names(model, kind, field);
        for (int i = 0; i < columns.count; i++)
            fprintf(stream, " %s,", field_column_text(arena, field, i, columns.items[i]));
        fputc('\n', stream);
    }
    fputs("};\n", stream);
}

/* Each member of an average gets a line. */
static void print_setting(const char *text, FILE *stream) {
    bool is_average = strstr(text, "average_of(") == text;
    for (const char *next; is_average && (next = strstr(text + 1, "share(")); text = next)
        fprintf(stream, "%.*s\n    ", (int)(next - text) - (next[-1] == ' '), text);
    fprintf(stream, "%s;\n", text);
}

const char *model_declaration_text(Model *model) {
    Writer writer;
    FILE *stream = writer_begin(&writer);
    print_side(model, SIDE_SOURCE, "Source", stream);
    print_side(model, SIDE_TARGET, "Target", stream);
    fprintf(stream, "\nmodel %s : Source -> %sTarget {\n", model->declaration->name,
            model->trace->signature.is_random ? "random " : "");
    json_t *settings = describe_settings(model), *value = NULL;
    const char *name = NULL;
    json_object_foreach(settings, name, value) {
        /* Only the default gives fields different losses, so that line could not be read back. */
        bool is_remark = strcmp(name, "loss") == 0 && *json_string_value(value) == '{';
        fprintf(stream, "  %-12s = ", is_remark ? "// loss" : name);
        print_setting(json_string_value(value), stream);
    }
    json_decref(settings);
    fputs("}\n", stream);
    return writer_finish(&writer, &model->arena);
}
