#include "fit/store.h"

#include "model/paths.h"

#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void store_free(Store *store) {
    arena_free(&store->arena);
    arena_free(&store->pool_arena);
}

size_t store_position(const Store *store, SideKind kind, const Field *field) {
    return (kind == SIDE_SOURCE ? 0 : store->widths[SIDE_SOURCE]) + (size_t)field->offset;
}

Dataset store_gather(const Store *store, Arena *arena, const size_t *rows, int count) {
    Dataset dataset = {.rows.count = count, .pool = store->pool};
    for (SideKind kind = 0; kind < SIDE_COUNT && store->widths[kind]; kind++) {
        size_t width = store->widths[kind], offset = kind == SIDE_SOURCE ? 0 : store->widths[SIDE_SOURCE];
        dataset.values[kind] = ARENA_ARRAY(arena, double, (size_t)count *width);
        for (size_t i = 0; i < (size_t)count; i++)
            memcpy(dataset.values[kind] + i * width, store_row(store, rows ? rows[i] : i)->values + offset,
                   sizeof(double) * width);
    }
    return dataset;
}

Dataset store_copy_out(const Store *store, Model *model, const size_t *rows, int count) {
    Arena *arena = &model->arena;
    Dataset dataset = store_gather(store, arena, rows, count);
    dataset.pool = paths_copy(arena, model_side(model, SIDE_SOURCE), dataset.values[SIDE_SOURCE],
                              (size_t)count, store->pool);
    const char *column = model->trace->signature.split.column;
    const char **keys = column ? ARENA_ARRAY(arena, const char *, count) : NULL,
               **files = ARENA_ARRAY(arena, const char *, count);
    long *lines = ARENA_ARRAY(arena, long, count);
    for (size_t i = 0; i < (size_t)count; i++) {
        const StoredRow *row = store_row(store, rows ? rows[i] : i);
        files[i] = row->file, lines[i] = row->line;
        if (keys)
            keys[i] = arena_string(arena, row->key);
    }
    dataset.rows = (SplitRows){count, keys, column, store->name, lines, files};
    return dataset;
}

bool store_fits_memory(const Store *store, size_t count, Diagnostics *diagnostics) {
    bool fits = count <= INT_MAX / 2 / MAX(store->widths[SIDE_SOURCE], store->widths[SIDE_TARGET]);
    if (!fits)
        diagnostic_file_error(diagnostics, store->name, 0,
                              "the rows that a fit holds in memory can have at most %d numbers on each side",
                              INT_MAX / 2);
    return fits;
}

bool dataset_load_inputs(Dataset *dataset, Model *model, RowOptions input) {
    Store store;
    input.reads_target = false;
    bool is_loaded =
        store_load(&store, model, input) && store_fits_memory(&store, store.rows.count, model->diagnostics);
    if (is_loaded)
        *dataset = store_copy_out(&store, model, NULL, (int)store.rows.count);
    store_free(&store);
    return is_loaded;
}

void store_remove(Store *store, const size_t *rows, int count) {
    for (int i = count - 1; i >= 0; i--)
        memmove(store_row(store, rows[i]), store_row(store, --store->rows.count), store->rows.record_bytes);
}

void store_prefetch(const Store *store, size_t block) {
    char *start = store->rows.blocks.items[block];
    size_t into_page = (uintptr_t)start % (size_t)getpagesize();
    (void)madvise(start - into_page, into_page + (store->rows.record_bytes << store->rows.block_bits),
                  MADV_WILLNEED);
}
