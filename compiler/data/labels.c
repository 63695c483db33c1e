#include "data/labels.h"

#include "data/number.h"
#include "data/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { VALUE_KEY_BYTES = 64 };

/* Text that is the same for every spelling of a number. False if `text` is not one. */
static bool value_key(const char *text, char key[VALUE_KEY_BYTES]) {
    Decimal value;
    if (!decimal_parse(text, &value))
        return false;
    (void)snprintf(key, VALUE_KEY_BYTES, "%d %" PRIx64 " %" PRIx64 " %d", value.sign,
                   (uint64_t)(value.digits >> 64), (uint64_t)value.digits, value.exponent);
    return true;
}

static StringSet values_of(Arena *arena, Strings names) {
    StringSet values = {0};
    char key[VALUE_KEY_BYTES];
    for (int i = 0; i < names.count; i++)
        if (!value_key(names.items[i], key) || string_set_add(&values, arena, key) != i)
            return (StringSet){0};
    return values;
}

static StringSet composed_forms(Arena *arena, Strings names) {
    StringSet composed = {0};
    int first = 0;
    while (first < names.count && text_composed(arena, names.items[first]) == names.items[first])
        first++;
    for (int i = 0; i < names.count && first < names.count; i++)
        if (string_set_add(&composed, arena, text_composed(arena, names.items[i])) != i)
            return (StringSet){0};
    return composed;
}

bool labels_from_list(Labels *labels, Arena *arena, Strings names, Span span, Diagnostics *diagnostics) {
    *labels = (Labels){0};
    for (int i = 0; i < names.count; i++) {
        if (!names.items[i][0]) {
            diagnostic_error(diagnostics, span, "a label cannot be empty");
            return false;
        }
        if (string_set_add(&labels->names, arena, names.items[i]) != i) {
            diagnostic_error(diagnostics, span, "the label `%s` is listed twice", names.items[i]);
            return false;
        }
    }
    labels->values = values_of(arena, names);
    labels->composed = composed_forms(arena, names);
    return true;
}

typedef struct Spelling {
    const char *text;
    Decimal value;
} Spelling;

static int compare_texts(const void *a, const void *b) {
    return strcmp(((const Spelling *)a)->text, ((const Spelling *)b)->text);
}

static int compare_values(const void *a, const void *b) {
    const Spelling *left = a, *right = b;
    int order = decimal_compare(&left->value, &right->value);
    if (!order)
        order = (int)strlen(left->text) - (int)strlen(right->text);
    return order ? order : compare_texts(a, b);
}

Labels labels_from_data(Arena *arena, const char *const *cells, int count) {
    Arena scratch = {0};
    StringSet distinct = {0};
    for (int i = 0; i < count; i++)
        string_set_add(&distinct, &scratch, text_composed(&scratch, cells[i]));

    int spelling_count = distinct.strings.count;
    Spelling *spellings = ARENA_ARRAY(&scratch, Spelling, spelling_count);
    bool are_numbers = true;
    for (int i = 0; i < spelling_count; i++) {
        spellings[i].text = distinct.strings.items[i];
        are_numbers = are_numbers && decimal_parse(spellings[i].text, &spellings[i].value);
    }
    qsort(spellings, (size_t)spelling_count, sizeof(Spelling), are_numbers ? compare_values : compare_texts);

    Labels labels = {0};
    for (int i = 0; i < spelling_count; i++)
        if (!are_numbers || i == 0 || decimal_compare(&spellings[i - 1].value, &spellings[i].value) != 0)
            string_set_add(&labels.names, arena, spellings[i].text);
    labels.values = values_of(arena, labels.names.strings);
    arena_free(&scratch);
    return labels;
}

int labels_find(const Labels *labels, const char *text) {
    int index = string_set_find(&labels->names, text);
    if (index >= 0)
        return index;
    if (text[0] == '\'' && text[1] && strchr("=+-@", text[1 + strspn(text + 1, " \t\r\n")]) &&
        (index = string_set_find(&labels->names, text + 1)) >= 0) /* as the table writer guards a formula */
        return index;
    char key[VALUE_KEY_BYTES];
    if (value_key(text, key))
        return string_set_find(&labels->values, key);
    Arena scratch = {0};
    index = string_set_find(labels->composed.strings.count ? &labels->composed : &labels->names,
                            text_composed(&scratch, text));
    arena_free(&scratch);
    return index;
}
