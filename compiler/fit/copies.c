#include "fit/copies.h"

#include "fit/journal.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static int compare_hashes(const void *first, const void *second) {
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

/* Sorts them. */
static int count_distinct(uint64_t *hashes, int count) {
    qsort(hashes, (size_t)count, sizeof *hashes, compare_hashes);
    int distinct = 0;
    for (int i = 0; i < count; i++)
        distinct += i == 0 || hashes[i] != hashes[i - 1];
    return distinct;
}

/* Of a row's first `sides` sides. */
static uint64_t hash_row(const Model *model, const Dataset *dataset, int row, int sides) {
    uint64_t hash = 0;
    for (SideKind kind = 0; (int)kind < sides; kind++) {
        size_t width = (size_t)model_side(model, kind)->width;
        hash = key_with(hash, dataset->values[kind] + (size_t)row * width, sizeof(double) * width);
    }
    return hash;
}

static int count_distinct_rows(const Model *model, const Dataset *dataset, int sides, uint64_t *hashes) {
    for (int row = 0; row < dataset->rows.count; row++)
        hashes[row] = hash_row(model, dataset, row, sides);
    return count_distinct(hashes, dataset->rows.count);
}

/* Whether some column of the source has that many different fractions. Labels and counts repeat by chance. */
static bool has_measurements(const Model *model, const Dataset *dataset, int fewest, uint64_t *hashes) {
    size_t width = (size_t)model_side(model, SIDE_SOURCE)->width;
    for (size_t column = 0; column < width; column++) {
        int count = 0;
        for (size_t row = 0; row < (size_t)dataset->rows.count; row++) {
            double value = dataset->values[SIDE_SOURCE][row * width + column];
            if (value > floor(value))
                hashes[count++] = KEY_WITH(0, value);
        }
        if (count_distinct(hashes, count) >= fewest)
            return true;
    }
    return false;
}

int copies_count(const Model *model, const Dataset *dataset) {
    enum { FEWEST_DISTINCT = 20 };
    const double most_distinct = 0.9;
    if (dataset->rows.keys)
        return 0;
    Arena scratch = {0};
    int count = dataset->rows.count;
    uint64_t *hashes = ARENA_ARRAY(&scratch, uint64_t, count);
    int distinct = count_distinct_rows(model, dataset, SIDE_COUNT, hashes);
    /* Inputs that come back with other labels were drawn again, not copied. */
    bool are_copies = distinct >= FEWEST_DISTINCT && distinct <= most_distinct * count &&
                      count_distinct_rows(model, dataset, 1, hashes) > most_distinct * distinct &&
                      has_measurements(model, dataset, distinct / 2, hashes);
    arena_free(&scratch);
    return are_copies ? count - distinct : 0;
}

void copies_group(Model *model, Dataset *dataset, int copies) {
    int count = dataset->rows.count;
    if (!copies)
        return;
    const char **keys = ARENA_ARRAY(&model->arena, const char *, count);
    for (int row = 0; row < count; row++)
        keys[row] = arena_format(&model->arena, "input %" PRIx64, hash_row(model, dataset, row, 1));
    dataset->rows.keys = keys;
    diagnostic_remark(
        model->diagnostics, SEVERITY_WARNING,
        "%d of the %d rows%s are copies of others, so each is held out together with its copies", copies,
        count, dataset->store ? " in a sample" : "")
        ->help = "every copy still counts in training; remove them if they are there by mistake";
}
