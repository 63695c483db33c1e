/* Values as bytes, for another rank. Packing and unpacking go through the same calls, so that they cannot
 * disagree. */
#ifndef QAS_SUPPORT_PARCEL_H
#define QAS_SUPPORT_PARCEL_H

#include "support/arena.h"

#include <stdio.h>

typedef struct Parcel {
    FILE *stream;     /* to pack into; or else: */
    const char *next; /* to unpack from */
} Parcel;

void carry(Parcel *parcel, void *data, size_t bytes);
/* It may be NULL. Unpacked, it lies among the parcel's bytes. */
void carry_text(Parcel *parcel, const char **text);
/* Unpacked, they are copied into the arena. */
void carry_strings(Parcel *parcel, Strings *strings, Arena *arena);

#endif
