#include "data/text.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <uninorm.h>

static bool is_ascii(char byte) {
    return (unsigned char)byte < 0x80U;
}

static const char *skip_ascii(const char *text) {
    while (*text && is_ascii(*text))
        text++;
    return text;
}

const char *text_composed(Arena *arena, const char *text) {
    if (!*skip_ascii(text) || !text_is_utf8(text))
        return text;
    size_t length = 0;
    uint8_t *composed = u8_normalize(UNINORM_NFC, (const uint8_t *)text, strlen(text), NULL, &length);
    if (!composed)
        out_of_memory();
    if (length != strlen(text) || memcmp(composed, text, length) != 0)
        text = arena_substring(arena, (const char *)composed, length);
    free(composed);
    return text;
}

bool text_is_utf8(const char *text) {
    text = skip_ascii(text);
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
