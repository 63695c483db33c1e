#include "data/string_set.h"

#include <string.h>
#include <xxhash.h>

/* The slot that holds `text`, or the empty one where it belongs. */
static int *string_set_slot(const StringSet *set, const char *text) {
    size_t mask = set->slot_count - 1, position = XXH3_64bits(text, strlen(text)) & mask;
    while (set->slots[position] && strcmp(set->strings.items[set->slots[position] - 1], text) != 0)
        position = (position + 1) & mask;
    return &set->slots[position];
}

static void string_set_grow(StringSet *set, Arena *arena) {
    set->slot_count = set->slot_count ? 2 * set->slot_count : 16;
    set->slots = ARENA_ARRAY(arena, int, set->slot_count);
    for (int i = 0; i < set->strings.count; i++)
        *string_set_slot(set, set->strings.items[i]) = i + 1;
}

int string_set_add(StringSet *set, Arena *arena, const char *text) {
    if (2 * (size_t)set->strings.count >= set->slot_count)
        string_set_grow(set, arena);
    int *slot = string_set_slot(set, text);
    if (!*slot) {
        VECTOR_PUSH(arena, &set->strings, arena_string(arena, text));
        *slot = set->strings.count;
    }
    return *slot - 1;
}

int string_set_find(const StringSet *set, const char *text) {
    return set->slot_count ? *string_set_slot(set, text) - 1 : -1;
}
