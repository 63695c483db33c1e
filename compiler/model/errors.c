#include "model/errors.h"

#include "data/spill.h"
#include "model/json.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

static const char *const statistics[] = {"mean", "median", "p99", "max"};

/* A whole number that rises with the value. */
static uint64_t rank_bits(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
}

/* By radix, which takes linear time and goes through both arrays in order, so that they may be on disk. */
static void sort_numbers(double *values, double *spare, size_t count) {
    enum { DIGIT_BITS = 8, DIGITS = 64 / DIGIT_BITS, RADIX = 1 << DIGIT_BITS };
    size_t places[DIGITS][RADIX] = {0};
    for (size_t i = 0; i < count; i++)
        for (int digit = 0; digit < DIGITS; digit++)
            places[digit][(rank_bits(values[i]) >> digit * DIGIT_BITS) % RADIX]++;
    for (int digit = 0; digit < DIGITS; digit++) {
        const double *from = digit % 2 ? spare : values;
        double *to = digit % 2 ? values : spare;
        for (size_t bucket = 0, end = 0; bucket < RADIX; bucket++) {
            end += places[digit][bucket];
            places[digit][bucket] = end - places[digit][bucket];
        }
        for (size_t i = 0; i < count; i++)
            to[places[digit][(rank_bits(from[i]) >> digit * DIGIT_BITS) % RADIX]++] = from[i];
    }
}

double *sorted_copy(Arena *arena, const double *values, size_t count, size_t stride) {
    Arena scratch = {0};
    double *sorted = ARENA_ARRAY(arena, double, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = isnan(values[i * stride]) ? INFINITY : values[i * stride];
    sort_numbers(sorted, ARENA_ARRAY(&scratch, double, count), count);
    arena_free(&scratch);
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

/* `room` holds two numbers for each row. Where a field may be blank, its error is then NaN. */
static json_t *summarise_column(const Pile *errors, int column, bool may_be_blank, double *room) {
    size_t count = 0;
    for (size_t row = 0; row < errors->count; row++) {
        double error = ((const double *)pile_at(errors, row))[column];
        if (!isnan(error) || !may_be_blank)
            room[count++] = isnan(error) ? INFINITY : error;
    }
    json_t *summary = json_object();
    if (count) {
        sort_numbers(room, room + count, count);
        double figures[] = {mean_of(room, count, 1), interpolate(room, count, 0.5),
                            interpolate(room, count, 0.99), room[count - 1]};
        for (int i = 0; i < COUNT_OF(statistics); i++)
            json_object_set_new(summary, statistics[i], json_from_number(figures[i]));
    }
    if (may_be_blank)
        json_object_set_new(summary, "rows", json_integer((json_int_t)count));
    return summary;
}

static double column_mean(const Pile *errors, int column) {
    double sum = 0;
    for (size_t row = 0; row < errors->count; row++)
        sum += ((const double *)pile_at(errors, row))[column];
    return sum / (double)errors->count;
}

json_t *errors_summarise_pile(const Side *target, Strings scores, const Pile *errors, Arena *scratch) {
    double *room = spill_allocate(scratch, 2 * sizeof(double) * errors->count);
    if (!room)
        return NULL;
    json_t *summary = json_pack("{s:I}", "rows", (json_int_t)errors->count), *fields = json_object();
    json_object_update_new(summary, summarise_column(errors, 0, false, room));
    for (int i = 0; i < target->count; i++)
        json_object_set_new(fields, target->fields[i].columns.name,
                            summarise_column(errors, 1 + i, target->fields[i].is_optional, room));
    json_object_set_new(summary, "fields", fields);
    json_t *means = json_object();
    for (int i = 0; i < scores.count; i++)
        json_object_set_new(means, scores.items[i],
                            json_from_number(column_mean(errors, 1 + target->count + i)));
    if (json_object_get(means, "energy_score"))
        json_object_set(summary, "score", json_object_get(means, "energy_score"));
    json_object_set_new(summary, "scores", means);
    return summary;
}

json_t *errors_summarise(const Side *target, Strings scores, const double *errors, size_t count) {
    Arena scratch = {0};
    Pile rows =
        pile_over(&scratch, errors, count, sizeof(double) * (size_t)(1 + target->count + scores.count));
    json_t *summary = errors_summarise_pile(target, scores, &rows, &scratch);
    arena_free(&scratch);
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
