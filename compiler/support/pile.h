/* Records of one size, in blocks of an arena. Unlike a vector's items they never move, waste no room, and may
 * be as many as the arena can hold. */
#ifndef QAS_SUPPORT_PILE_H
#define QAS_SUPPORT_PILE_H

#include "support/arena.h"

typedef struct Pile {
    size_t record_bytes, count;
    int block_bits; /* a block holds two to this power of records, which are some tens of kilobytes */
    VECTOR(char *) blocks;
} Pile;

Pile pile_new(size_t record_bytes);
/* Records that lie side by side already. They are not copied, and none can be added. */
Pile pile_over(Arena *arena, const void *records, size_t count, size_t record_bytes);
/* A new record, zeroed. */
void *pile_add(Pile *pile, Arena *arena);

static inline __attribute__((unused)) void *pile_at(const Pile *pile, size_t position) {
    size_t block = position >> pile->block_bits;
    return pile->blocks.items[block] + (position - (block << pile->block_bits)) * pile->record_bytes;
}

#endif
