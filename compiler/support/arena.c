#include "support/arena.h"

#include <assert.h>
#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 16, ALIGNMENT = 16, GUARD_BYTES = 8 };

struct ArenaBlock {
    _Alignas(ALIGNMENT) ArenaBlock *previous;
};

void out_of_memory(void) {
    (void)fputs("error: out of memory\n", stderr);
    _Exit(1);
}

static char *arena_add_block(Arena *arena, size_t bytes) {
    char *supplied = arena->supply ? arena->supply->take(arena->supply, bytes) : NULL;
    if (supplied)
        return supplied;
    ArenaBlock *block = calloc(1, sizeof(ArenaBlock) + bytes);
    if (!block)
        out_of_memory();
    block->previous = arena->blocks;
    arena->blocks = block;
    ASAN_POISON_MEMORY_REGION(block + 1, bytes);
    return (char *)(block + 1);
}

void *arena_allocate(Arena *arena, size_t bytes) {
    /* The guard stays poisoned, so AddressSanitizer sees overruns between neighbours. */
    size_t padded = (bytes + GUARD_BYTES + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    char *memory = NULL;
    if (padded > BLOCK_BYTES / 4) {
        memory = arena_add_block(arena, padded);
    } else {
        if (!arena->next || padded > (size_t)(arena->end - arena->next)) {
            arena->next = arena_add_block(arena, BLOCK_BYTES);
            arena->end = arena->next + BLOCK_BYTES;
        }
        memory = arena->next;
        arena->next += padded;
    }
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}

void *arena_copy(Arena *arena, const void *data, size_t bytes) {
    void *copy = arena_allocate(arena, bytes);
    return bytes ? memcpy(copy, data, bytes) : copy;
}

char *arena_substring(Arena *arena, const char *text, size_t length) {
    return memcpy(arena_allocate(arena, length + 1), text, length);
}

char *arena_string(Arena *arena, const char *text) {
    return arena_substring(arena, text, strlen(text));
}

char *arena_vformat(Arena *arena, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t bytes = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *text = arena_allocate(arena, bytes);
    (void)vsnprintf(text, bytes, format, arguments);
    return text;
}

char *arena_format(Arena *arena, const char *format, ...) {
    return ARENA_VARARGS(arena, format);
}

void *arena_grow(Arena *arena, void *items, int count, int *capacity, size_t item_bytes) {
    if (count < *capacity)
        return items;
    *capacity = count ? 2 * count : 4;
    void *larger = arena_allocate(arena, (size_t)*capacity * item_bytes);
    return count ? memcpy(larger, items, (size_t)count * item_bytes) : larger;
}

void arena_adopt(Arena *arena, Arena *other) {
    assert(!other->supply);
    ArenaBlock **end = &other->blocks;
    while (*end)
        end = &(*end)->previous;
    *end = arena->blocks;
    arena->blocks = other->blocks;
    *other = (Arena){0};
}

void arena_free(Arena *arena) {
    while (arena->blocks) {
        ArenaBlock *previous = arena->blocks->previous;
        free(arena->blocks);
        arena->blocks = previous;
    }
    if (arena->supply)
        arena->supply->release(arena->supply);
    *arena = (Arena){0};
}

int strings_find(Strings strings, const char *text) {
    for (int i = 0; i < strings.count; i++)
        if (strcmp(strings.items[i], text) == 0)
            return i;
    return -1;
}

const char *strings_list(Arena *arena, Strings strings, const char *conjunction) {
    enum { MOST_LISTED = 40 };
    const char *list = strings.count ? arena_format(arena, "`%s`", strings.items[0]) : "none";
    for (int i = 1; i < strings.count; i++) {
        if (i == strings.count - 1)
            return arena_format(arena, "%s %s `%s`", list, conjunction, strings.items[i]);
        if (i == MOST_LISTED)
            return arena_format(arena, "%s %s %d more", list, conjunction, strings.count - i);
        list = arena_format(arena, "%s, `%s`", list, strings.items[i]);
    }
    return list;
}
