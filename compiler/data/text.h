/* Checking and quoting text that came from a file. */
#ifndef QAS_DATA_TEXT_H
#define QAS_DATA_TEXT_H

#include "support/arena.h"

#include <stdbool.h>

bool text_is_utf8(const char *text);
/* The start of `text`, fit to be quoted on one line of a message. */
const char *text_excerpt(Arena *arena, const char *text);

#endif
