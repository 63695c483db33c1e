#include "fit/batches.h"

#include <string.h>

/* Rows in a store may be on disk, and too many to list. So a pass takes the store's blocks in a random order,
 * and shuffles the rows within each window of this many blocks. A batch then mixes rows from all over a table
 * that may be sorted, and only one window need be in the system's cache. */
enum { WINDOW_BLOCKS = 1024 };

Batches batches_new(Arena *arena, const Candidate *candidate, const Setup *setup, const Fold *fold,
                    const Store *store, Random random) {
    size_t count = store ? store->rows.count : (size_t)fold->training_count;
    return (Batches){candidate,
                     setup,
                     store,
                     random,
                     store ? NULL : arena_copy(arena, fold->training, sizeof(int) * count),
                     count,
                     .size = (int)MIN(BATCH_ROWS, count)};
}

static size_t next_listed(Batches *batches) {
    size_t place = batches->taken % batches->count;
    if (place == 0)
        random_shuffle(&batches->random, batches->order, (int)batches->count);
    return (size_t)batches->order[place];
}

/* A last block that is not full stays last. */
static size_t block_at(const Pile *rows, Random pass, size_t place) {
    size_t full = rows->count >> rows->block_bits;
    return place < full ? random_permuted(pass, full, place) : place;
}

static size_t next_stored(const Batches *batches) {
    const Pile *rows = &batches->store->rows;
    size_t block_rows = (size_t)1 << rows->block_bits, place = batches->taken % rows->count;
    size_t window_rows = howmany(rows->count, howmany(rows->count, WINDOW_BLOCKS * block_rows));
    size_t start = place - place % window_rows, size = MIN(window_rows, rows->count - start);
    Random pass = random_keyed(batches->random, batches->taken / rows->count);
    for (size_t block = start / block_rows; place == start && block * block_rows < start + size; block++)
        store_prefetch(batches->store, block_at(rows, pass, block));
    place = start + random_permuted(random_keyed(pass, start), size, place - start);
    return block_at(rows, pass, place / block_rows) * block_rows + place % block_rows;
}

void batches_advance(Batches *batches) {
    for (int i = 0; i < batches->size; i++, batches->taken++)
        batches->rows[i] = batches->store ? next_stored(batches) : next_listed(batches);
}

/* A step pushes the rows out of the nearer caches, and the processor cannot guess which come next. */
void rows_gather(void *to, const void *from, size_t row_bytes, const size_t *rows, int count) {
    enum { LINE_BYTES = 64, AHEAD_BYTES = 2048 };
    int ahead = (int)(AHEAD_BYTES / MAX(row_bytes, LINE_BYTES));
    for (int i = 0; i < count; i++) {
        for (size_t at = 0; ahead && i + ahead < count && at < row_bytes; at += LINE_BYTES)
            __builtin_prefetch((const char *)from + rows[i + ahead] * row_bytes + at);
        memcpy((char *)to + (size_t)i * row_bytes, (const char *)from + rows[i] * row_bytes, row_bytes);
    }
}

/* A stored row's features are worked out each time, since they may be far wider than the row. */
void batches_read(const Batches *batches, int first, int count, char *features, char *labels) {
    const Trace *trace = batches->candidate->trace;
    if (batches->store) {
        Arena scratch = {0};
        Dataset rows = store_gather(batches->store, &scratch, batches->rows + first, count);
        setup_apply(batches->setup, batches->candidate, &rows, features, labels);
        arena_free(&scratch);
        return;
    }
    setup_copy_rows(batches->setup, trace, batches->rows + first, count, features, labels);
}

uint64_t batches_key(const Batches *batches, uint64_t key) {
    if (batches->store)
        return KEY_WITH(KEY_WITH(key, batches->store->hash), batches->count);
    const Trace *trace = batches->candidate->trace;
    size_t features = type_bytes(trace->features->type), label = type_bytes(trace->label->type);
    for (size_t i = 0; i < batches->count; i++) {
        size_t row = (size_t)batches->order[i];
        key = key_with(key_with(key, batches->setup->features + row * features, features),
                       batches->setup->labels + row * label, label);
    }
    return key;
}

void batches_list_state(Batches *batches, Arena *arena, Stretches *state) {
    VECTOR_PUSH(arena, state, (Stretch){&batches->taken, sizeof batches->taken});
    VECTOR_PUSH(arena, state, (Stretch){&batches->random, sizeof batches->random});
    if (batches->order)
        VECTOR_PUSH(arena, state, (Stretch){batches->order, sizeof(int) * batches->count});
}
