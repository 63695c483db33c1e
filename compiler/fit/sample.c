#include "fit/sample.h"

#include "fit/calibration.h"
#include "fit/copies.h"
#include "fit/journal.h"
#include "support/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLE_KEY = 0x5A3B1E, FEWEST_ASKED = 100 };

typedef struct Draw {
    Model *model;
    Store *store;
    Random random;
    int size;
    Arena scratch;
    VECTOR(size_t) rows;
} Draw;

static int usual_size(const Store *store) {
    enum { FEWEST_ROWS = 2000, MOST_ROWS = 100000, MOST_NUMBERS = 1 << 27 };
    size_t width = store->widths[SIDE_SOURCE] + store->widths[SIDE_TARGET] +
                   (size_t)store->pool.size / store->rows.count;
    return (int)MAX(FEWEST_ROWS, MIN(MOST_ROWS, MOST_NUMBERS / width));
}

static int compare_rows(const void *first, const void *second) {
    size_t a = *(const size_t *)first, b = *(const size_t *)second;
    return (a > b) - (a < b);
}

static void sort_rows(Draw *draw) {
    if (draw->rows.count)
        qsort(draw->rows.items, (size_t)draw->rows.count, sizeof(size_t), compare_rows);
}

/* Each set of that size is as likely (Knuth's algorithm S). */
static void draw_evenly(Draw *draw, int size) {
    size_t all = draw->store->rows.count;
    draw->rows.count = 0;
    for (size_t row = 0; row < all && draw->rows.count < size; row++)
        if (random_uniform(&draw->random) * (double)(all - row) < size - draw->rows.count)
            VECTOR_PUSH(&draw->scratch, &draw->rows, row);
}

/* Rows with equal inputs come together or not at all. Where a few inputs fill the table, it gives up and
 * takes none. */
static void draw_by_input(Draw *draw) {
    const Store *store = draw->store;
    double share = (double)draw->size / (double)store->rows.count;
    for (size_t row = 0; row < store->rows.count && draw->rows.count / 2 <= draw->size; row++) {
        Random lot = random_keyed(draw->random, key_with(0, store_row(store, row)->values,
                                                         sizeof(double) * store->widths[SIDE_SOURCE]));
        if (random_uniform(&lot) < share)
            VECTOR_PUSH(&draw->scratch, &draw->rows, row);
    }
    if (draw->rows.count / 2 > draw->size)
        draw->rows.count = 0;
}

/* A position in a row whose values fall into kinds, each of which the sample must show: its labels, or just
 * being given; and last, being blank. */
typedef struct Census {
    size_t position;
    int label_count, quota;
    int *counts;  /* in the sample */
    size_t *left; /* in the rest of the table, from the row in hand on */
} Census;

typedef VECTOR(Census) Censuses;

static Censuses censuses_new(Draw *draw) {
    enum { MOST_OF_A_KIND = 100, ONE_IN = 20 };
    Censuses censuses = {0};
    for (SideKind kind = 0; kind < SIDE_COUNT; kind++) {
        const Side *side = model_side(draw->model, kind);
        for (int f = 0; f < side->count; f++) {
            const Field *field = &side->fields[f];
            int labels = field->has_open_labels ? draw->model->bindings[kind].labels[f].count
                                                : field_choices(field).count;
            if (!labels && !field->is_optional)
                continue;
            VECTOR_PUSH(&draw->scratch, &censuses,
                        (Census){store_position(draw->store, kind, field), labels,
                                 MAX(1, MIN(MOST_OF_A_KIND, draw->size / ONE_IN / MAX(labels, 1))),
                                 ARENA_ARRAY(&draw->scratch, int, labels + 2),
                                 ARENA_ARRAY(&draw->scratch, size_t, labels + 2)});
        }
    }
    return censuses;
}

static int kind_of(const Census *census, const StoredRow *row) {
    double value = row->values[census->position];
    return isnan(value) ? census->label_count + 1 : census->label_count ? (int)value : 0;
}

static void count_all(Censuses censuses, const Store *store) {
    for (size_t row = 0; row < store->rows.count && censuses.count; row++)
        for (const Census *census = censuses.items; census < censuses.items + censuses.count; census++)
            census->left[kind_of(census, store_row(store, row))]++;
}

static void count_row(Censuses censuses, const StoredRow *row, bool is_drawn) {
    for (const Census *census = censuses.items; census < censuses.items + censuses.count; census++) {
        census->left[kind_of(census, row)]--;
        census->counts[kind_of(census, row)] += is_drawn;
    }
}

/* Algorithm S for each kind. Its first rows would not do: in a sorted table they are all alike. */
static bool is_wanted(Censuses censuses, const StoredRow *row, Random *random) {
    for (const Census *census = censuses.items; census < censuses.items + censuses.count; census++) {
        int kind = kind_of(census, row), lacking = census->quota - census->counts[kind];
        if (lacking > 0 && random_uniform(random) * (double)census->left[kind] < lacking)
            return true;
    }
    return false;
}

/* Adds rows of the kinds that chance has left short. A split also needs a second group, or time. */
static void add_scarce(Draw *draw) {
    const Store *store = draw->store;
    Censuses censuses = censuses_new(draw);
    count_all(censuses, store);
    int drawn = draw->rows.count;
    const char *only_key = store_row(store, draw->rows.items[0])->key;
    for (int i = 0; i < drawn; i++) {
        const StoredRow *row = store_row(store, draw->rows.items[i]);
        count_row(censuses, row, true);
        only_key = only_key && strcmp(only_key, row->key) == 0 ? only_key : NULL;
    }
    int next = 0;
    for (size_t position = 0; position < store->rows.count && (censuses.count || only_key); position++) {
        if (next < drawn && draw->rows.items[next] == position) {
            next++;
            continue;
        }
        const StoredRow *row = store_row(store, position);
        bool has_new_key = only_key && strcmp(only_key, row->key) != 0,
             is_drawn = has_new_key || is_wanted(censuses, row, &draw->random);
        count_row(censuses, row, is_drawn);
        only_key = has_new_key ? NULL : only_key;
        if (is_drawn)
            VECTOR_PUSH(&draw->scratch, &draw->rows, position);
    }
    sort_rows(draw);
}

static Dataset drawn_rows(Draw *draw) {
    return store_copy_out(draw->store, draw->model, draw->rows.items, draw->rows.count);
}

/* An even sample seldom holds a row together with its copy, so copies are counted in one drawn by input. */
static int draw_copies(Draw *draw) {
    draw_by_input(draw);
    Arena arena = {0};
    Dataset rows = store_gather(draw->store, &arena, draw->rows.items, draw->rows.count);
    int copies = copies_count(draw->model, &rows);
    arena_free(&arena);
    return copies;
}

/* The guarantee rests on these being drawn evenly from the whole table, before any row is favoured. */
static void take_aside(Draw *draw) {
    draw_evenly(draw, calibration_aside_count(draw->store->rows.count));
    draw->store->aside = drawn_rows(draw);
    store_remove(draw->store, draw->rows.items, draw->rows.count);
}

/* The sample is split by its keys as a whole table would be, so it need not take groups whole, and sees more
 * of them if it does not. */
static Dataset draw_some(Draw *draw) {
    bool has_keys = store_row(draw->store, 0)->key;
    int copies = has_keys ? 0 : draw_copies(draw);
    if (!has_keys && !copies)
        take_aside(draw);
    if (!copies)
        draw_evenly(draw, draw->size);
    add_scarce(draw);
    Dataset sample = drawn_rows(draw);
    sample.store = draw->store;
    copies_group(draw->model, &sample, copies);
    return sample;
}

bool sample_draw(Dataset *sample, Model *model, Store *store, int most_rows, uint64_t seed) {
    Draw draw = {model, store, random_keyed(random_from_seed(seed), SAMPLE_KEY),
                 .size = most_rows ? MAX(most_rows, FEWEST_ASKED) : usual_size(store)};
    if (!store_fits_memory(store, MIN(store->rows.count, (size_t)draw.size), model->diagnostics))
        return false;
    *sample = store->rows.count > (size_t)draw.size
                  ? draw_some(&draw)
                  : store_copy_out(store, model, NULL, (int)store->rows.count);
    arena_free(&draw.scratch);
    return true;
}

/* The sample's rows within a gap are about a binomial count, which seldom exceeds this. */
int sample_gap(const Dataset *sample, int gap) {
    if (!sample->store)
        return gap;
    double expected = (double)gap * sample->rows.count / (double)sample->store->rows.count;
    return (int)fmin(gap, expected + 5 * sqrt(expected) + 5);
}
