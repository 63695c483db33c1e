#include "data/text.h"

#include <jansson.h>
#include <string.h>

static bool is_ascii(char byte) {
    return (unsigned char)byte < 0x80U;
}

bool text_is_utf8(const char *text) {
    while (*text && is_ascii(*text))
        text++;
    if (!*text)
        return true;
    /* Names and labels end up in JSON, so its library is the judge that matters. */
    json_t *string = json_string(text);
    bool is_valid = string != NULL;
    json_decref(string);
    return is_valid;
}

const char *text_excerpt(Arena *arena, const char *text) {
    enum { LONGEST = 60 };
    size_t length = strnlen(text, LONGEST);
    while (length > 0 && ((unsigned char)text[length] & 0xC0U) == 0x80U)
        length--;
    char *excerpt = arena_format(arena, "%.*s%s", (int)length, text, text[length] ? "..." : "");
    bool is_utf8 = text_is_utf8(excerpt);
    for (char *byte = excerpt; *byte; byte++)
        if ((unsigned char)*byte < ' ' || (!is_utf8 && !is_ascii(*byte)))
            *byte = '?';
    return excerpt;
}
