#include "fit/memo.h"

#include <string.h>

enum { MOST_BYTES = 64 << 20 };

struct Memo {
    const Batches *batches;
    size_t row_bytes;
    char *column;
    char *kept; /* by row; NULL if there is no room */
    bool *is_kept;
};

Memo *memo_new(Arena *arena, const Batches *batches) {
    const IrFunction *hoisted = batches->candidate->functions[PART_HOISTED];
    if (!hoisted)
        return NULL;
    size_t row_bytes = type_bytes(hoisted->body->yields.items[0]->type), rows = batches->count;
    Memo *memo = ARENA_NEW(arena, Memo);
    *memo = (Memo){batches, row_bytes, .column = arena_allocate(arena, (size_t)batches->size * row_bytes)};
    for (size_t i = 0; batches->order && i < batches->count; i++)
        rows = MAX(rows, (size_t)batches->order[i] + 1);
    if (rows <= MOST_BYTES / row_bytes) {
        memo->kept = arena_allocate(arena, rows * row_bytes);
        memo->is_kept = ARENA_ARRAY(arena, bool, rows);
    }
    return memo;
}

void *memo_column(const Memo *memo, int first) {
    return memo->column + (size_t)first * memo->row_bytes;
}

bool memo_recall(const Memo *memo, int first, int count) {
    const size_t *rows = memo->batches->rows + first;
    for (int i = 0; i < count; i++)
        if (!memo->kept || !memo->is_kept[rows[i]])
            return false;
    rows_gather(memo_column(memo, first), memo->kept, memo->row_bytes, rows, count);
    return true;
}

void memo_keep(Memo *memo, int first, int count) {
    for (int i = first; memo->kept && i < first + count; i++) {
        size_t row = memo->batches->rows[i];
        if (!memo->is_kept[row])
            memcpy(memo->kept + row * memo->row_bytes, memo_column(memo, i), memo->row_bytes);
        memo->is_kept[row] = true;
    }
}
