/* Distinct strings, numbered in the order added, with hashed lookup. */
#ifndef QAS_DATA_STRING_SET_H
#define QAS_DATA_STRING_SET_H

#include "support/arena.h"

/* Zeroed means empty. */
typedef struct StringSet {
    Strings strings;
    int *slots; /* a string's number plus one, or 0 */
    size_t slot_count;
} StringSet;

/* The number of `text`, which is copied into the arena if it is new. */
int string_set_add(StringSet *set, Arena *arena, const char *text);
/* The number of `text`, or -1. */
int string_set_find(const StringSet *set, const char *text);

#endif
