/* The C header of a generated library, which is also the model's manual. */
#include "model/entries.h"
#include "model/errors.h"
#include "model/outcome.h"
#include "support/writer.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* Text from the user's files must neither end the comment, nor open another, nor splice lines or form a
 * trigraph. */
static const char *commented(Arena *arena, const char *text) {
    char *safe = arena_allocate(arena, 2 * strlen(text) + 1), *end = safe;
    for (; *text; text++) {
        *end++ = iscntrl((unsigned char)*text) ? ' ' : *text;
        if ((text[0] == '*' && text[1] == '/') || (text[0] == '/' && text[1] == '*') ||
            (text[0] == '?' && text[1] == '?'))
            *end++ = ' ';
    }
    return safe;
}

static const char *const calendar_notes[CALENDAR_PART_COUNT] = {
    [CALENDAR_NONE] = "",
    [CALENDAR_DAY_OF_YEAR] = ", as the day of the year, from 1",
    [CALENDAR_HOUR_OF_DAY] = ", as hours since midnight",
    [CALENDAR_WEEKDAY] = ", as the weekday, with 0 for Monday",
};

static void write_positions(Model *model, SideKind kind, char array, FILE *stream) {
    Arena *arena = &model->arena;
    const Side *side = model_side(model, kind);
    for (int f = 0; f < side->count; f++) {
        const Field *field = &side->fields[f];
        fprintf(stream, " *   %s\n",
                commented(arena, arena_format(arena, "%s: %s%s%s", field->columns.name,
                                              value_format(arena, field->space),
                                              *field->layout ? ", as " : "", field->layout)));
        if (field->is_path)
            fprintf(stream, " *     the time\n");
        for (int i = field->offset; i < field->offset + field->columns.width; i++) {
            const char *place =
                kind == SIDE_SOURCE && side->id_column ? "" : arena_format(arena, "%c[%d] ", array, i);
            CalendarPart part = field->dates ? field->dates[i - field->offset].part : CALENDAR_NONE;
            fprintf(stream, " *     %s\"%s\"%s\n", place,
                    commented(arena, model->bindings[kind].columns.items[i]), calendar_notes[part]);
        }
        for (int i = 0; i < field->labels.names.strings.count; i++)
            fprintf(stream, " *       %d = \"%s\"\n", i,
                    commented(arena, field->labels.names.strings.items[i]));
    }
}

/* A paragraph of the manual, whose later lines are indented by `hanging` more. */
static void write_wrapped(Model *model, int indent, int hanging, const char *text, FILE *stream) {
    enum { LINE_WIDTH = 107 };
    for (text = commented(&model->arena, text); *text; indent += hanging, hanging = 0) {
        size_t length = strcspn(text, " "), room = (size_t)(LINE_WIDTH - indent);
        for (size_t end = length; end <= room && end <= strlen(text); end++)
            length = text[end] == ' ' || !text[end] ? end : length;
        fprintf(stream, " * %*s%.*s\n", indent, "", (int)length, text);
        text += length + strspn(text + length, " ");
    }
}

static const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key)) ?: "";
}

static void write_guarantee(Model *model, const json_t *description, FILE *stream) {
    Arena *arena = &model->arena;
    const json_t *item = NULL;
    size_t i = 0;
    fputs(" *\n * The guarantee, which says that a good model of this kind exists, not that fitting found "
          "it:\n",
          stream);
    json_array_foreach(json_object_get(description, "guarantees"), i, item) {
        write_wrapped(model, 2, 2,
                      arena_format(arena, "%s: %s", text_at(item, "field"), text_at(item, "result")), stream);
        write_wrapped(model, 4, 2, text_at(item, "promise"), stream);
        write_wrapped(model, 4, 2, arena_format(arena, "rate: %s", text_at(item, "rate")), stream);
    }
    fputs(" *\n * It assumes:\n", stream);
    json_array_foreach(json_object_get(description, "assumptions"), i, item) {
        write_wrapped(model, 2, 2, arena_format(arena, "- %s", json_string_value(item) ?: ""), stream);
    }
}

static void write_errors(Model *model, const json_t *description, FILE *stream) {
    const json_t *errors = json_object_get(description, "held_out");
    Writer writer;
    FILE *text = writer_begin(&writer);
    errors_print(errors, json_object_get(description, "trivial"), text);
    outcome_print(model, text);
    fprintf(stream,
            " *\n * The distance to the truth, measured on %" JSON_INTEGER_FORMAT
            " held-out rows. \"trivial\" is the mean for a constant prediction.\n",
            json_integer_value(json_object_get(errors, "rows")));
    char *lines = writer_finish(&writer, &model->arena);
    for (const char *line = strsep(&lines, "\n"); lines; line = strsep(&lines, "\n"))
        fprintf(stream, " *   %s\n", commented(&model->arena, line));
    fprintf(
        stream,
        " * Between functions and between processors, predictions should agree within %.2g, ties aside.\n",
        json_number_value(json_object_get(description, "tolerance")));
}

static void write_manual(Model *model, const LibrarySource *library, FILE *stream) {
    Strings processors = {0};
    for (Cpu cpu = 0; cpu < CPU_COUNT; cpu++)
        if (library->variants.by_level[cpu])
            VECTOR_PUSH(&model->arena, &processors, library->variants.by_level[cpu]->name);
    fprintf(stream, "/* %s: a model compiled by qas " QAS_VERSION " for %s, with code for %s.\n",
            library->name, library->variants.oldest->system->triple,
            strings_list(&model->arena, processors, "and"));
    if (library->form <= FORM_STATIC)
        fprintf(stream, " * Link with -l%s.\n", library->name);
    fputs(" *\n * An input row x:\n", stream);
    write_positions(model, SIDE_SOURCE, 'x', stream);
    if (library->has_paths)
        fputs(" *\n * The fields follow each other in that order, and the rows lie end to end. `lengths` has "
              "the number of points\n"
              " * for each row and path, from 1 to 4194303, and a path's times must not decrease. INPUT_SIZE "
              "leaves paths out.\n",
              stream);
    fputs(" *\n * An output row y:\n", stream);
    write_positions(model, SIDE_TARGET, 'y', stream);
    json_t *description = model_describe(model);
    write_errors(model, description, stream);
    fputs(" *\n", stream);
    write_wrapped(model, 0, 0, text_at(json_object_get(description, "calibration"), "promise"), stream);
    write_guarantee(model, description, stream);
    json_decref(description);
    fputs(" *\n * With status 0, y lies in the target space; with any other, it is NaN. The functions "
          "allocate nothing,\n"
          " * and may be called from any number of threads, each with a work area of its own. What a call "
          "writes "
          "must\n * not overlap its other arguments. */\n",
          stream);
}

/* In a template, @ stands for the name, $ for the name in capitals, and ~ for the paths' lengths, if any. */
static void write_template(const char *template, const LibrarySource *library, const char *capitals,
                           FILE *stream) {
    for (; *template; template ++) {
        if (*template == '@' || *template == '$')
            fputs(*template == '@' ? library->name : capitals, stream);
        else if (*template == '~')
            fputs(library->has_paths ? "const size_t *lengths, " : "", stream);
        else
            fputc(*template, stream);
    }
}

/* Each is written if the library exports that function. */
static const struct {
    const char *function, *template;
} declarations[] = {
    {"check",
     "/* Call it once, with $_MODEL_HASH. Gives $_MISMATCH if the library holds another model than this\n"
     " * header describes or its predictions' arrays are damaged, and $_BAD_CPU if it cannot run here.\n"
     " * Unless $_CHECK_STACK_BYTES is 0, it also calls @_replay, with that much of the stack. */\n"
     "int @_check(uint64_t model_hash);"},
    {"replay",
     "/* Predicts a stored row, and gives $_MISMATCH unless the result is the one that qas got. */\n"
     "int @_replay(void *work);"},
    {"work_bytes",
     "/* The scratch that this library needs. If it may be replaced without recompiling its caller, "
     "allocate this. */\n"
     "size_t @_work_bytes(void);"},
    {"predict", "/* One row. Returns a status. */\n"
                "int @_predict(const double *x, ~double *y, void *work);"},
    {"predict_batch",
     "/* Contiguous rows. Each gets a status in row_status, unless that is NULL, and a row that fails does "
     "not affect\n"
     " * the others. Returns the first failure. */\n"
     "int @_predict_batch(size_t rows, const double *x, ~double *y, int *row_status, void *work);"},
    {"jacobian",
     "/* dy_dx[i * $_INPUT_SIZE + j] is the derivative of y[i] in x[j], for the $_OUTPUT_SIZE outputs.\n"
     " * It is 0 where either is a label, and $_OVERFLOW means that it is not finite. */\n"
     "int @_jacobian(const double *x, double *dy_dx, void *work);"},
    {"distance", "/* The distance between two output rows, in which the errors above are measured. */\n"
                 "int @_distance(const double *y1, const double *y2, double *distance, void *work);"},
    {"radius",
     "/* The distance from the prediction within which the truth lies that often, for a coverage between 0\n"
     " * and 1. It is infinite if too few rows were held out to tell. See above for what is promised. */\n"
     "int @_radius(const double *x, ~double coverage, double *radius, void *work);"},
    {"field_radii", "/* The same for each of the $_FIELDS output fields, in its own distance. */\n"
                    "int @_field_radii(const double *x, ~double coverage, double *radii, void *work);"},
    {"candidates",
     "/* $_LABELS marks, field after field: 1 for the labels among which the truth lies that often. */\n"
     "int @_candidates(const double *x, ~double coverage, unsigned char *marks, void *work);"},
    {"quantile",
     "/* An output row with that quantile in each real column, and the prediction in the others. Gives\n"
     " * $_OVERFLOW if too few rows were held out to bound it. */\n"
     "int @_quantile(const double *x, ~double level, double *y, void *work);"},
    {"novelty",
     "/* How far x is from the training inputs. About 99% of inputs like those score at most 1. */\n"
     "int @_novelty(const double *x, ~double *novelty, void *work);"},
    {"measure", "/* The predicted distribution: $_ATOMS weights that sum to 1, and as many output rows. */\n"
                "int @_measure(const double *x, ~double *weights, double *atoms, void *work);"},
    {"sample", "/* One draw from it, for a uniform random number in [0, 1]. */\n"
               "int @_sample(const double *x, ~double uniform, double *y, void *work);"},
    {"index", "/* The index of a label in a field, or $_OFF_SPACE if the field has no such label. */\n"
              "int @_index(const char *field, const char *label);"},
    {"status_message", "/* A status in words, as static text. */\n"
                       "const char *@_status_message(int status);"},
    {"describe", "/* Static JSON: sizes, layouts, names, and measured errors. */\n"
                 "const char *@_describe(void);"},
};

static void write_constants(Model *model, const char *capitals, LibraryNeeds needs, FILE *stream) {
    fprintf(stream, "#define %s_INPUT_SIZE %d\n", capitals, side_fixed_width(model_side(model, SIDE_SOURCE)));
    fprintf(stream, "#define %s_OUTPUT_SIZE %d\n", capitals, model_side(model, SIDE_TARGET)->width);
    if (model_side(model, SIDE_TARGET)->count > 1)
        fprintf(stream, "#define %s_FIELDS %d\n", capitals, model_side(model, SIDE_TARGET)->count);
    if (model->trace->shares)
        fprintf(stream, "#define %s_LABELS %d\n", capitals, model->trace->shares->type.sizes[0]);
    if (model->trace->weights)
        fprintf(stream, "#define %s_ATOMS %d\n", capitals, model->trace->weights->type.sizes[0]);
    fprintf(stream, "#define %s_MODEL_HASH UINT64_C(0x%016" PRIx64 ")\n", capitals, model_hash(model));
    fprintf(stream, "#define %s_CHECK_STACK_BYTES %zu\n", capitals, needs.check_bytes);
    fprintf(stream,
            "/* Scratch for any call and any number of rows, at any alignment. */\n#define %s_WORK_BYTES "
            "%zu\n\nenum {\n",
            capitals, needs.work_bytes);
#define X(tag, number, message)                                                                              \
    fprintf(stream, "    %s_%s = %d%s /* %s */\n", capitals, #tag, number,                                   \
            (number) == STATUS_MISMATCH ? "" : ",", message);
    STATUSES(X)
#undef X
    fputs("};\n", stream);
}

void library_write_header(Model *model, const LibrarySource *library, LibraryNeeds needs, FILE *stream) {
    char *capitals = arena_string(&model->arena, library->name);
    for (char *letter = capitals; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    write_manual(model, library, stream);
    write_template(
        "#ifndef QAS_MODEL_$_H\n#define QAS_MODEL_$_H\n\n#include <stddef.h>\n#include <stdint.h>\n\n",
        library, capitals, stream);
    write_constants(model, capitals, needs, stream);
    fputs("\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n", stream);
    for (int i = 0; i < COUNT_OF(declarations); i++) {
        if (strings_find(library->exports, declarations[i].function) >= 0) {
            write_template(declarations[i].template, library, capitals, stream);
            fputs("\n\n", stream);
        }
    }
    fputs("#ifdef __cplusplus\n}\n#endif\n\n#endif\n", stream);
}
