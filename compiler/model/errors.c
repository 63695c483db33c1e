#include "model/errors.h"

#include "model/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const statistics[] = {"mean", "median", "p99", "max"};

static int compare_numbers(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double *sorted_copy(Arena *arena, const double *values, size_t count, size_t stride) {
    double *sorted = ARENA_ARRAY(arena, double, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = isnan(values[i * stride]) ? INFINITY : values[i * stride];
    qsort(sorted, count, sizeof(double), compare_numbers);
    return sorted;
}

static double interpolate(const double *sorted, size_t count, double level) {
    double position = level * (double)(count - 1), share = position - floor(position);
    size_t below = (size_t)position;
    return share > 0 ? (1 - share) * sorted[below] + share * sorted[below + 1] : sorted[below];
}

double quantile_of(const double *values, size_t count, size_t stride, double level) {
    Arena arena = {0};
    double quantile = interpolate(sorted_copy(&arena, values, count, stride), count, level);
    arena_free(&arena);
    return quantile;
}

double mean_of(const double *values, size_t count, size_t stride) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i * stride];
    return sum / (double)count;
}

static json_t *summarise_column(const double *values, size_t count, size_t stride) {
    Arena arena = {0};
    const double *sorted = sorted_copy(&arena, values, count, stride);
    double figures[] = {mean_of(sorted, count, 1), interpolate(sorted, count, 0.5),
                        interpolate(sorted, count, 0.99), sorted[count - 1]};

    arena_free(&arena);
    json_t *summary = json_object();
    for (int i = 0; i < COUNT_OF(statistics); i++)
        json_object_set_new(summary, statistics[i], json_from_number(figures[i]));
    return summary;
}

/* The error of a blank field is NaN. */
static json_t *summarise_given(const double *values, size_t count, size_t stride) {
    Arena arena = {0};
    double *given = ARENA_ARRAY(&arena, double, count);
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i * stride]))
            given[found++] = values[i * stride];
    json_t *summary = found ? summarise_column(given, found, 1) : json_object();
    json_object_set_new(summary, "rows", json_integer((json_int_t)found));
    arena_free(&arena);
    return summary;
}

json_t *errors_summarise(const Side *target, Strings scores, const double *errors, size_t count) {
    size_t stride = 1 + (size_t)target->count + (size_t)scores.count;
    json_t *summary = json_pack("{s:I}", "rows", (json_int_t)count), *fields = json_object();
    json_object_update_new(summary, summarise_column(errors, count, stride));
    for (int i = 0; i < target->count; i++)
        json_object_set_new(fields, target->fields[i].columns.name,
                            (target->fields[i].is_optional ? summarise_given : summarise_column)(
                                errors + 1 + i, count, stride));
    json_object_set_new(summary, "fields", fields);
    json_t *means = json_object();
    for (int i = 0; i < scores.count; i++)
        json_object_set_new(means, scores.items[i],
                            json_from_number(mean_of(errors + 1 + target->count + i, count, stride)));
    if (json_object_get(means, "energy_score"))
        json_object_set(summary, "score", json_object_get(means, "energy_score"));
    json_object_set_new(summary, "scores", means);
    return summary;
}

static void print_figure(const json_t *figure, FILE *stream) {
    if (figure)
        fprintf(stream, " %11.5g", json_is_number(figure) ? json_number_value(figure) : INFINITY);
    else
        fprintf(stream, " %11s", "-");
}

static void print_line(const char *name, int name_width, const json_t *summary, const json_t *trivial,
                       FILE *stream) {
    fprintf(stream, "%-*s", name_width, name);
    for (int i = 0; i < COUNT_OF(statistics); i++)
        print_figure(json_object_get(summary, statistics[i]), stream);
    if (trivial)
        print_figure(json_object_get(trivial, "mean"), stream);
    fputc('\n', stream);
}

void errors_print(const json_t *summary, const json_t *trivial, FILE *stream) {
    json_t *fields = json_object_get(summary, "fields"), *field = NULL;
    const char *name = NULL;
    int width = (int)strlen("all fields");
    json_object_foreach(fields, name, field) {
        width = MAX(width, (int)strlen(name));
    }
    fprintf(stream, "%-*s", width, "");
    for (int i = 0; i < COUNT_OF(statistics); i++)
        fprintf(stream, " %11s", statistics[i]);
    fputs(trivial ? "     trivial\n" : "\n", stream);
    json_object_foreach(fields, name, field) {
        print_line(name, width, field, json_object_get(json_object_get(trivial, "fields"), name), stream);
    }
    if (json_object_size(fields) > 1)
        print_line("all fields", width, summary, trivial, stream);
    json_object_foreach(json_object_get(summary, "scores"), name, field) {
        for (const char *letter = name; *letter; letter++)
            fputc(*letter == '_' ? ' ' : *letter, stream);
        fprintf(stream, ": %.5g\n", json_is_number(field) ? json_number_value(field) : INFINITY);
    }
}
