#include "init/hints.h"

#include "model/compiled.h"

#include <ctype.h>
#include <math.h>

/* "windDir10m" has the words wind, dir, 10 and m. */
static Strings words_of(Arena *arena, const char *name) {
    Strings words = {0};
    for (const unsigned char *at = (const unsigned char *)name; *at;) {
        size_t length = isalnum(*at) != 0;
        while (length && isalnum(at[length]) && !isdigit(at[length]) == !isdigit(*at) &&
               !(isupper(at[length]) && islower(at[length - 1])))
            length++;
        char *word = arena_substring(arena, (const char *)at, length);
        for (size_t i = 0; i < length; i++)
            word[i] = (char)tolower(at[i]);
        if (length)
            VECTOR_PUSH(arena, &words, (const char *)word);
        at += MAX(length, 1);
    }
    return words;
}

static Value real(double number) {
    return value_number(number, SCALAR_F64);
}

static Value record_of(Arena *arena, const char *const *names, Values values) {
    values.items = arena_copy(arena, values.items, sizeof(Value) * (size_t)values.count);
    return value_record(arena, names, values);
}

static Value column_value(Arena *arena, const Survey *survey, const ColumnSurvey *column) {
    static const char *const kinds[CELL_KIND_COUNT] = {"number", "text", "date", "clock"};
    static const char *const names[] = {
        "name",     "words", "kind", "rows", "distinct", "blocks",        "is_sorted",  "is_whole",
        "has_time", "low",   "high", "mean", "variance", "step_variance", "has_blanks", "example"};
    return record_of(
        arena, names,
        VALUES(value_text(column->name), value_texts(arena, words_of(arena, column->name)),
               value_text(kinds[column->kind]), value_int(survey->row_count - column->blank_count),
               value_int(column->distinct_count), value_int(column->block_count),
               value_bool(!column->is_unsorted), value_bool(!column->has_fractions),
               value_bool(column->has_time), real(column->low), real(column->high), real(column->values.mean),
               real(column->values.squares / fmax(1, column->values.count)),
               real(column->steps.squares / fmax(1, column->steps.count)),
               value_bool(column->blank_count > 0), value_text(column->first_text ?: "")));
}

Hints hints_new(Program *program, const Survey *survey) {
    Hints hints = {program, survey, ARENA_ARRAY(program->arena, Value, survey->count)};
    for (int i = 0; i < survey->count; i++)
        hints.columns[i] = column_value(program->arena, survey, &survey->columns[i]);
    return hints;
}

static Value run_value(Arena *arena, const Hints *hints, Run run) {
    static const char *const names[] = {"columns", "stem", "is_family", "is_numbered", "shape", "is_target"};
    const ColumnSurvey *first = &hints->survey->columns[run.columns.items[0]];
    Values columns = values_new(arena, run.columns.count);
    for (int i = 0; i < columns.count; i++)
        columns.items[i] = hints->columns[run.columns.items[i]];
    Values shape =
        values_new(arena, first->array && first->array->count == columns.count ? first->shape.rank : 0);
    for (int axis = 0; axis < shape.count; axis++)
        shape.items[axis] = value_int(first->shape.sizes[axis]);
    return record_of(arena, names,
                     VALUES(value_list(columns), value_text(run.stem ?: ""), value_bool(run.is_family),
                            value_bool(run.is_numbered), value_list(shape), value_bool(run.is_target)));
}

const char *hints_use(const Hints *hints, int column) {
    Arena scratch = {0};
    Value use = ask_library(evaluator_new(&scratch, hints->program, "hints"), "column_use",
                            VALUES(hints->columns[column]), (Span){0});
    const char *text = arena_string(hints->program->arena, use.kind == VALUE_TEXT ? use.text : "");
    arena_free(&scratch);
    return text;
}

/* `read_finite` for that space, as a function of a row. NULL after an error. */
static const IrFunction *reader_of(Evaluator *ev, Value space, int width) {
    Node *row = builder_argument(&ev->trace, type_vector(SCALAR_F64, width), ROLE_ROW);
    Value point =
        ask_library(ev, "read_finite", VALUES(space, value_of_node(ev, row, CLASS_DOUBLE)), (Span){0});
    return point.kind != VALUE_NODE
               ? NULL
               : ir_optimise(ev->arena, pass_finished(ev->arena, "specialise",
                                                      builder_finish(&ev->trace, NODES(point.node.node))));
}

/* Whether the space can read the sampled rows, but for a few that may be mistakes. */
static bool reads_sample(Evaluator *ev, const Survey *survey, Value space, Positions columns) {
    const double most_refused = 0.02;
    const IrFunction *reader = reader_of(ev, space, columns.count);
    if (!reader)
        return false;
    Kernel kernel = kernel_compile((KernelSource){reader, SCHEDULE_SCALAR, &machines[CPU_BASELINE]});
    double *row = ARENA_ARRAY(ev->arena, double, columns.count);
    void *point = block_allocate(ev->arena, block_size(reader->body->yields));
    void *work = arena_allocate(ev->arena, kernel.work_bytes);
    int tried = 0, refused = 0;
    for (int r = 0; r < survey->sample_count; r++) {
        int blanks = 0;
        for (int i = 0; i < columns.count; i++)
            blanks += isnan(row[i] = survey_cell(survey, r, columns.items[i])) != 0;
        tried += blanks < columns.count;
        refused += blanks < columns.count && kernel.run(1, (void *[]){row, point}, NULL, NULL, NULL, work);
    }
    kernel_free(&kernel);
    return refused <= most_refused * tried;
}

static Guess guess_from(const Hints *hints, Evaluator *ev, Run run, Value offered) {
    Arena *arena = hints->program->arena;
    Values order = record_field(offered, "order").list.items;
    Guess guess = {.stem = run.stem,
                   .reason = arena_string(arena, record_field(offered, "reason").text),
                   .name = arena_string(arena, record_field(offered, "name").text),
                   .reader = arena_string(arena, record_field(offered, "reader").text)};
    for (int i = 0; i < run.columns.count; i++)
        VECTOR_PUSH(arena, &guess.columns,
                    run.columns.items[order.count ? (int)order.items[i].number.value : i]);
    Value space = record_field(offered, "space");
    if (hints->survey->columns[run.columns.items[0]].blank_count) {
        space = ask_library(ev, "guess_with_blanks", VALUES(space), (Span){0});
        guess.reason = arena_format(arena, "%s, and some blanks", guess.reason);
    }
    guess.space = arena_string(arena, value_format(ev->arena, space));
    return guess;
}

static Guesses guesses_from(const Hints *hints, const char *hook, Run run, Values more, bool is_tested) {
    Arena scratch = {0};
    Evaluator *ev = evaluator_new(&scratch, hints->program, "hints");
    Values arguments = values_new(&scratch, 1 + more.count);
    for (int i = 0; i < arguments.count; i++)
        arguments.items[i] = i ? more.items[i - 1] : run_value(&scratch, hints, run);
    Value offers = ask_library(ev, hook, arguments, (Span){0});
    Guesses guesses = {0};
    for (int i = 0; offers.kind == VALUE_LIST && i < offers.list.items.count; i++) {
        Guess guess = guess_from(hints, ev, run, offers.list.items.items[i]);
        if (guesses.count && !*guess.reader)
            break;
        if (!is_tested || reads_sample(evaluator_new(&scratch, hints->program, "read"), hints->survey,
                                       record_field(offers.list.items.items[i], "space"), guess.columns))
            VECTOR_PUSH(hints->program->arena, &guesses, guess);
    }
    arena_free(&scratch);
    return guesses;
}

Guesses hints_fields(const Hints *hints, Run run) {
    return guesses_from(hints, "field_guesses", run, (Values){0}, run.columns.count > 1);
}

Guesses hints_plain(const Hints *hints, Run run) {
    return guesses_from(hints, "plain_guess", run, (Values){0}, false);
}

Guesses hints_path(const Hints *hints, Run run, int id_column, int time_column) {
    const ColumnSurvey *columns = hints->survey->columns;
    return guesses_from(hints, "path_guess", run,
                        VALUES(value_text(columns[id_column].name), value_text(columns[time_column].name)),
                        false);
}
