#include "support/pile.h"

enum { MOST_BLOCK_BYTES = 1 << 16 };

Pile pile_new(size_t record_bytes) {
    Pile pile = {.record_bytes = record_bytes};
    while (MAX(record_bytes, 1) << (pile.block_bits + 1) <= MOST_BLOCK_BYTES)
        pile.block_bits++;
    return pile;
}

Pile pile_over(Arena *arena, const void *records, size_t count, size_t record_bytes) {
    Pile pile = pile_new(record_bytes);
    pile.count = count;
    for (size_t first = 0; first < count; first += (size_t)1 << pile.block_bits)
        VECTOR_PUSH(arena, &pile.blocks, (char *)records + first * record_bytes);
    return pile;
}

void *pile_add(Pile *pile, Arena *arena) {
    if (pile->count >> pile->block_bits == (size_t)pile->blocks.count)
        VECTOR_PUSH(arena, &pile->blocks,
                    (char *)arena_allocate(arena, pile->record_bytes << pile->block_bits));
    return pile_at(pile, pile->count++);
}
