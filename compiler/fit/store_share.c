/* Giving every rank the store that the leader has. */
#include "fit/store.h"

#include "data/spill.h"
#include "support/parcel.h"
#include "support/writer.h"

#include <string.h>

typedef struct Sharing {
    Store *store;
    Model *model;
    Strings files;
    size_t row_count, next_row;
    int file; /* of the last row; the rows are in the files' order */
} Sharing;

static void carry_head(Parcel *parcel, Sharing *sharing) {
    Model *model = sharing->model;
    carry(parcel, &sharing->row_count, sizeof sharing->row_count);
    carry(parcel, &sharing->store->hash, sizeof sharing->store->hash);
    for (const Binding *binding = model->bindings; binding < model->bindings + SIDE_COUNT; binding++)
        for (int f = 0; f < binding->field_count; f++)
            carry_strings(parcel, &binding->labels[f], &model->arena);
}

static void carry_next_rows(Parcel *parcel, Sharing *sharing) {
    enum { BLOCKS_AT_ONCE = 8 };
    Store *store = sharing->store;
    size_t end =
        MIN(sharing->row_count, sharing->next_row + ((size_t)BLOCKS_AT_ONCE << store->rows.block_bits));
    for (; sharing->next_row < end; sharing->next_row++) {
        StoredRow *row =
            parcel->next ? pile_add(&store->rows, &store->arena) : store_row(store, sharing->next_row);
        while (!parcel->next && row->file != sharing->files.items[sharing->file])
            sharing->file++;
        carry(parcel, &sharing->file, sizeof sharing->file);
        carry(parcel, &row->line, sizeof row->line);
        carry_text(parcel, &row->key);
        carry(parcel, row->values, store->rows.record_bytes - sizeof *row);
        if (parcel->next) {
            row->file = sharing->files.items[sharing->file];
            row->key = row->key ? arena_string(&store->arena, row->key) : NULL;
        }
    }
}

static void share(Sharing *sharing, Ranks ranks, void (*carry_part)(Parcel *, Sharing *)) {
    Arena arena = {0};
    Writer writer = {0};
    char *bytes = NULL;
    if (ranks_is_leader(ranks)) {
        carry_part(&(Parcel){.stream = writer_begin(&writer)}, sharing);
        bytes = writer_finish(&writer, &arena);
    }
    RANKS_AGREE(ranks, writer.length);
    bytes = bytes ? bytes : arena_allocate(&arena, writer.length);
    ranks_share(ranks, ranks.first, bytes, writer.length);
    if (!ranks_is_leader(ranks))
        carry_part(&(Parcel){.next = bytes}, sharing);
    arena_free(&arena);
}

bool store_share(Store *store, Model *model, Strings files, Ranks ranks) {
    Sharing sharing = {store, model, files, .row_count = store->rows.count};
    share(&sharing, ranks, carry_head);
    while (sharing.next_row < sharing.row_count && !spill_has_failed(&store->arena))
        share(&sharing, ranks, carry_next_rows);
    return !spill_has_failed(&store->arena);
}
