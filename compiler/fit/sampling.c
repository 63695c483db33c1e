/* Drawing a stand-in's inputs and calling its function. This is the only place where a user's library is
 * loaded. */
#include "fit/known.h"
#include "model/binding.h"
#include "model/bundles.h"
#include "model/json.h"
#include "support/writer.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef int ExternFunction(const double *x, double *y);
typedef int ExternDraw(uint64_t seed, double *x);

static bool extern_load(Extern *named, Diagnostics *diagnostics) {
    if (!named->library)
        return true;
    named->handle = dlopen(named->library, RTLD_NOW | RTLD_LOCAL);
    named->address = named->handle ? dlsym(named->handle, named->symbol) : NULL;
    if (!named->handle)
        diagnostic_error(diagnostics, named->span, "cannot load the library: %s", dlerror())->help =
            "its path is relative to this file; build it with `cc -shared -fPIC`";
    else if (!named->address)
        diagnostic_error(diagnostics, named->span, "%s has no function `%s`", named->library, named->symbol)
            ->help = "it must not be `static`, and in C++ it must be `extern \"C\"`";
    return named->address;
}

static Compiled compile(const Known *known, const IrFunction *function) {
    Arena *arena = &known->model->arena;
    if (!function)
        return (Compiled){0};
    Kernel kernel = kernel_compile(
        (KernelSource){ir_optimise(arena, function), SCHEDULE_SCALAR, &machines[cpu_detect()]});
    return (Compiled){kernel, block_with_given(arena, known->given, known->given.count),
                      arena_allocate(arena, kernel.work_bytes)};
}

bool known_open(Known *known, Model *model, RowOptions input) {
    if (!known_describe(known, model))
        return false;
    Dataset listed = {0};
    input.path = known->file;
    /* The file may give labels, on which the functions then depend. */
    if (known->file && !(dataset_load_inputs(&listed, model, input) && known_describe(known, model)))
        return false;
    known->listed = listed;
    for (SideKind kind = 0; kind < SIDE_COUNT; kind++)
        side_bind_without_table(model, kind);
    known->answer = compile(known, known->answering);
    known->uniform = compile(known, known->drawing);
    known->read = compile(known, known->reading);
    known->image = compile(known, known->imaging);
    return extern_load(&known->function, model->diagnostics) && extern_load(&known->draw, model->diagnostics);
}

void known_close(Known *known) {
    Compiled *all[] = {&known->answer, &known->uniform, &known->read, &known->image};
    for (int i = 0; i < COUNT_OF(all); i++)
        compiled_free(all[i]);
    if (known->function.handle)
        dlclose(known->function.handle);
    if (known->draw.handle)
        dlclose(known->draw.handle);
}

bool known_must_stop(const Known *known) {
    return ranks_find(known->ranks, known->must_stop(known->context)) >= 0;
}

static double *filled_with_nan(double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = NAN;
    return values;
}

static const char *row_text(Arena *arena, const double *row, size_t width) {
    enum { MOST_SHOWN = 12 };
    Writer writer;
    json_print_array(row, type_vector(SCALAR_F64, (int)MIN(width, MOST_SHOWN)), writer_begin(&writer));
    return arena_format(arena, "%s%s", writer_finish(&writer, arena), width > MOST_SHOWN ? " and more" : "");
}

static bool draw_uniformly(const Known *known, Random random, int count, double *inputs) {
    enum { MOST_DRAWS_FOR_ONE = 1000000 };
    Arena arena = {0};
    size_t width = known->widths[SIDE_SOURCE];
    void **columns = ARENA_ARRAY(&arena, void *, known->draws.count + 1);
    for (int i = 0; i < known->draws.count; i++)
        columns[i] = arena_allocate(&arena, type_bytes(known->draws.items[i]->type));
    const double *drawn = columns[known->draws.count] = ARENA_ARRAY(&arena, double, width + 1);
    int row = 0, refusals = 0;
    while (row < count && refusals < MOST_DRAWS_FOR_ONE && !known->must_stop(known->context)) {
        for (int i = 0; i < known->draws.count; i++)
            for (int64_t at = 0; at < type_elements(known->draws.items[i]->type); at++)
                ((double *)columns[i])[at] = random_normal(&random);
        bool is_kept = !compiled_run(&known->uniform, 1, columns, NULL) && drawn[width] == 1;
        refusals = is_kept ? 0 : refusals + 1;
        if (is_kept)
            memcpy(inputs + (size_t)row++ * width, drawn, sizeof(double) * width);
    }
    arena_free(&arena);
    if (refusals == MOST_DRAWS_FOR_ONE)
        diagnostic_error(known->model->diagnostics, known->model->declaration->span,
                         "%d uniform draws in a row fell outside the source", MOST_DRAWS_FOR_ONE)
            ->help = "it is too small a part of the space round it; give the model `inputs`";
    return ranks_find(known->ranks, row < count) < 0;
}

void known_read_inputs(const Known *known, int count, const double *inputs, int32_t *failures) {
    Arena arena = {0};
    void *points = arena_allocate(&arena, (size_t)count * type_bytes(known->trace->source->type));
    compiled_run(&known->read, (size_t)count, (void *[]){INPUT_COLUMNS(inputs, known->listed.pool), points},
                 failures);
    arena_free(&arena);
}

static uint64_t seed_of_row(Random random, int row) {
    Random own = random_keyed(random, (uint64_t)row);
    return random_bits(&own);
}

static bool draw_from_library(const Known *known, Random random, int count, double *inputs) {
    Arena arena = {0};
    size_t width = known->widths[SIDE_SOURCE];
    int *statuses = ARENA_ARRAY(&arena, int, count);
    int32_t *failures = ARENA_ARRAY(&arena, int32_t, count);
    ExternDraw *draw = (ExternDraw *)known->draw.address;
    Ranks ranks = known->ranks;
#pragma omp parallel for schedule(dynamic, 8) if (known->draw.is_threadsafe)
    for (int row = ranks_first_row(ranks, ranks.own, count);
         row < ranks_first_row(ranks, ranks.own + 1, count); row++)
        if (!known->must_stop(known->context))
            statuses[row] =
                draw(seed_of_row(random, row), filled_with_nan(inputs + (size_t)row * width, width));
    ranks_share_rows(ranks, inputs, count, sizeof(double) * width);
    ranks_share_rows(ranks, statuses, count, sizeof *statuses);
    bool is_whole = !known_must_stop(known);
    known_read_inputs(known, count, inputs, failures);
    for (int row = 0; row < count && is_whole; row++) {
        is_whole = !statuses[row] && !failures[row];
        if (!is_whole)
            diagnostic_error(
                known->model->diagnostics, known->draw.span, "for the seed %" PRIu64 ", `%s` %s",
                seed_of_row(random, row), known->draw.symbol,
                statuses[row] ? arena_format(&arena, "returned %d", statuses[row])
                              : arena_format(&arena, "gave %s: %s",
                                             row_text(&arena, inputs + (size_t)row * width, width),
                                             failure_message(&arena, known->trace->evaluator, failures[row])))
                ->help = "it must write a point of the source, and return 0";
    }
    arena_free(&arena);
    return is_whole;
}

bool known_draw(Known *known, Random random, int count, double *inputs) {
    return (known->draw.library ? draw_from_library : draw_uniformly)(known, random, count, inputs);
}

double *known_images(const Known *known, Arena *arena, int count, const double *points, int32_t *failures) {
    double *images = ARENA_ARRAY(arena, double, (size_t)count * known->image_width);
    compiled_run(&known->image, (size_t)count, (void *[]){(void *)points, images}, failures);
    return images;
}

static void call_function(const Known *known, int count, const double *inputs, double *answers,
                          int32_t *statuses) {
    ExternFunction *function = (ExternFunction *)known->function.address;
    const size_t *widths = known->widths;
    Ranks ranks = known->ranks;
#pragma omp parallel for schedule(dynamic) if (known->function.is_threadsafe && function)
    for (int row = ranks_first_row(ranks, ranks.own, count);
         row < ranks_first_row(ranks, ranks.own + 1, count); row++) {
        const double *x = inputs + (size_t)row * widths[SIDE_SOURCE];
        double *y = filled_with_nan(answers + (size_t)row * widths[SIDE_TARGET], widths[SIDE_TARGET]);
        if (!known->must_stop(known->context))
            statuses[row] = function
                                ? function(x, y)
                                : compiled_run(&known->answer, 1,
                                               (void *[]){INPUT_COLUMNS(x, known->listed.pool), y}, NULL);
    }
    ranks_share_rows(ranks, answers, count, sizeof(double) * widths[SIDE_TARGET]);
    ranks_share_rows(ranks, statuses, count, sizeof *statuses);
}

static const char *failure_text(const Known *known, const double *input, int32_t status, int32_t failure) {
    Arena *arena = &known->model->arena;
    const char *x = row_text(arena, input, known->widths[SIDE_SOURCE]);
    if (status && known->function.library)
        return arena_format(arena, "for %s it returned %d", x, status);
    return arena_format(arena, "for %s %s: %s", x, status ? "it failed" : "it gave no point of the target",
                        failure_message(arena, known->trace->evaluator, status ? status : failure));
}

bool known_answer(Known *known, int count, const double *inputs, double *answers) {
    Arena arena = {0};
    size_t width = known->widths[SIDE_TARGET];
    int32_t *statuses = ARENA_ARRAY(&arena, int32_t, count), *failures = ARENA_ARRAY(&arena, int32_t, count);
    call_function(known, count, inputs, answers, statuses);
    bool is_whole = !known_must_stop(known);
    known_images(known, &arena, count, answers, failures);
    for (int row = 0; row < count && is_whole; row++) {
        if (!statuses[row] && !failures[row])
            continue;
        filled_with_nan(answers + (size_t)row * width, width);
        if (!known->first_failure)
            known->first_failure = failure_text(known, inputs + (size_t)row * known->widths[SIDE_SOURCE],
                                                statuses[row], failures[row]);
    }
    known->call_count += is_whole ? count : 0;
    arena_free(&arena);
    return is_whole;
}
