/* Checking and quoting text that came from a file. */
#ifndef QAS_DATA_TEXT_H
#define QAS_DATA_TEXT_H

#include "support/arena.h"

#include <stdbool.h>

bool text_is_utf8(const char *text);
/* With each accent joined to its letter (Unicode's NFC), since macOS keeps them apart and they look the same.
 * It may be `text` itself. */
const char *text_composed(Arena *arena, const char *text);
/* The start of `text`, fit to be quoted on one line of a message. */
const char *text_excerpt(Arena *arena, const char *text);

#endif
