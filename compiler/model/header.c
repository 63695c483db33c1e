/* The C header of a generated library. */
#include "model/model.h"

#include <ctype.h>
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

static void write_manual(Model *model, const char *name, FILE *stream) {
    fprintf(stream,
            "/* %s: a model compiled by qas " QAS_VERSION ". Link with -l%s.\n *\n * An input row x:\n", name,
            name);
    write_positions(model, SIDE_SOURCE, 'x', stream);
    if (model_side(model, SIDE_SOURCE)->id_column)
        fputs(" *\n * The fields follow each other in that order, and the rows lie end to end. `lengths` has "
              "the number of points\n"
              " * for each row and path, from 1 to 4194303, and a path's times must not decrease. INPUT_SIZE "
              "leaves paths out.\n",
              stream);
    fputs(" *\n * An output row y:\n", stream);
    write_positions(model, SIDE_TARGET, 'y', stream);
    const json_t *errors = json_object_get(model->fitting, "held_out");
    if (json_is_number(json_object_get(errors, "mean")))
        fprintf(
            stream,
            " *\n * On held-out rows, the distance to the truth had mean %.4g and 99th percentile %.4g.\n",
            json_number_value(json_object_get(errors, "mean")),
            json_number_value(json_object_get(errors, "p99")));
    fputs(" *\n * With status 0, y lies in the target space; with any other, it is NaN. The functions "
          "allocate nothing,\n"
          " * and may be called from any number of threads, each with a work area of its own. */\n",
          stream);
}

/* In a template, @ stands for the name, $ for the name in capitals, and ~ for the paths' lengths, if any. */
static void write_template(const char *template, const LibrarySource *library, const char *capitals,
                           FILE *stream) {
    for (; *template; template ++) {
        if (*template == '@' || *template == '$')
            fputs(*template == '@' ? library->name : capitals, stream);
        else if (*template == '~')
            fputs(library->path_bytes ? "const size_t *lengths, " : "", stream);
        else
            fputc(*template, stream);
    }
}

static const char declarations[] =
    "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n"
    "/* The scratch that this library needs; compare it with $_WORK_BYTES if the library may have been "
    "replaced. */\n"
    "size_t @_work_bytes(void);\n\n"
    "/* One row. Returns a status. x, y and work must not overlap. */\n"
    "int @_predict(const double *x, ~double *y, void *work);\n\n"
    "/* Contiguous rows. Each gets a status in row_status, unless that is NULL, and a row that fails does "
    "not affect\n"
    " * the others. Returns the first failure. */\n"
    "int @_predict_batch(size_t rows, const double *x, ~double *y, int *row_status, void *work);\n\n"
    "/* Both return static text. The description is JSON: sizes, layouts, names, and measured errors. */\n"
    "const char *@_status_message(int status);\n"
    "const char *@_describe(void);\n\n";

static const char measure_declarations[] =
    "/* The predicted distribution: $_ATOMS weights that sum to 1, and as many output rows. */\n"
    "int @_measure(const double *x, ~double *weights, double *atoms, void *work);\n\n"
    "/* One draw from it, for a uniform random number in [0, 1]. */\n"
    "int @_sample(const double *x, ~double uniform, double *y, void *work);\n\n";

static const char label_declarations[] =
    "/* The index of a label in a field, or $_OFF_SPACE if the field has no such label. */\n"
    "int @_index(const char *field, const char *label);\n\n";

void model_write_header(Model *model, const LibrarySource *library, size_t work_bytes, FILE *stream) {
    const char *name = library->name;
    char *capitals = arena_string(&model->arena, name);
    for (char *letter = capitals; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    write_manual(model, name, stream);
    write_template("#ifndef QAS_MODEL_$_H\n#define QAS_MODEL_$_H\n\n#include <stddef.h>\n\n", library,
                   capitals, stream);
    fprintf(stream, "#define %s_INPUT_SIZE %d\n", capitals, side_fixed_width(model_side(model, SIDE_SOURCE)));
    fprintf(stream, "#define %s_OUTPUT_SIZE %d\n", capitals, model_side(model, SIDE_TARGET)->width);
    if (library->atom_count)
        fprintf(stream, "#define %s_ATOMS %zu\n", capitals, library->atom_count);
    fprintf(stream,
            "/* Scratch for any call and any number of rows, at any alignment. */\n#define %s_WORK_BYTES "
            "%zu\n\nenum {\n",
            capitals, work_bytes);
#define X(tag, number, message)                                                                              \
    fprintf(stream, "    %s_%s = %d%s /* %s */\n", capitals, #tag, number,                                   \
            (number) == STATUS_MISMATCH ? "" : ",", message);
    STATUSES(X)
#undef X
    fputs("};\n", stream);
    write_template(declarations, library, capitals, stream);
    write_template(library->atom_count ? measure_declarations : "", library, capitals, stream);
    write_template(library->label_count ? label_declarations : "", library, capitals, stream);
    fputs("#ifdef __cplusplus\n}\n#endif\n\n#endif\n", stream);
}
