#include "support/parcel.h"

#include <assert.h>
#include <string.h>

void carry(Parcel *parcel, void *data, size_t bytes) {
    if (parcel->next) {
        memcpy(data, parcel->next, bytes);
        parcel->next += bytes;
    } else {
        assert(parcel->stream);
        (void)fwrite(data, 1, bytes, parcel->stream);
    }
}

void carry_text(Parcel *parcel, const char **text) {
    size_t bytes = !parcel->next && *text ? strlen(*text) + 1 : 0;
    carry(parcel, &bytes, sizeof bytes);
    if (parcel->next)
        *text = bytes ? parcel->next : NULL, parcel->next += bytes;
    else if (bytes)
        carry(parcel, (void *)*text, bytes);
}

void carry_strings(Parcel *parcel, Strings *strings, Arena *arena) {
    carry(parcel, &strings->count, sizeof strings->count);
    if (parcel->next)
        *strings = (Strings){ARENA_ARRAY(arena, const char *, strings->count), strings->count, 0};
    for (int i = 0; i < strings->count; i++) {
        carry_text(parcel, &strings->items[i]);
        if (parcel->next)
            strings->items[i] = arena_string(arena, strings->items[i]);
    }
}
