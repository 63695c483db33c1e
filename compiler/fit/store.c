#include "fit/store.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

Dataset store_gather(const Store *store, Arena *arena, const size_t *rows, int count) {
    Dataset dataset = {.rows.count = count, .pool = store->pool};
    for (SideKind kind = 0; kind < SIDE_COUNT && store->widths[kind]; kind++) {
        size_t width = store->widths[kind], offset = kind == SIDE_SOURCE ? 0 : store->widths[SIDE_SOURCE];
        dataset.values[kind] = ARENA_ARRAY(arena, double, (size_t)count *width);
        for (size_t i = 0; i < (size_t)count; i++)
            memcpy(dataset.values[kind] + i * width, store_row(store, rows[i])->values + offset,
                   sizeof(double) * width);
    }
    return dataset;
}

void store_prefetch(const Store *store, size_t block) {
    char *start = store->rows.blocks.items[block];
    size_t into_page = (uintptr_t)start % (size_t)getpagesize();
    (void)madvise(start - into_page, into_page + (store->rows.record_bytes << store->rows.block_bits),
                  MADV_WILLNEED);
}
