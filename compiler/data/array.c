#include "data/array.h"

#include "data/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistr.h>

enum { LONGEST_ELEMENT = 1 << 20, NUMBER_OR_DATE_BYTES = 96, DAY = 24 * 60 * 60 };

bool array_set_strides(Array *array, size_t element_bytes, bool is_by_rows, size_t *bytes) {
    ptrdiff_t stride = (ptrdiff_t)element_bytes;
    for (int i = 0; i < array->rank; i++) {
        int axis = is_by_rows ? array->rank - 1 - i : i;
        array->strides[axis] = stride;
        if (__builtin_mul_overflow(stride, array->shape[axis], &stride))
            return false;
    }
    *bytes = (size_t)stride;
    return true;
}

const char *array_shape_text(Arena *arena, const Array *array) {
    const char *text = "";
    for (int axis = 0; axis < array->rank; axis++)
        text = arena_format(arena, "%s%s%zu", text, axis ? ", " : "", array->shape[axis]);
    return arena_format(arena, "(%s%s)", text, array->rank == 1 ? "," : "");
}

/* A tick is `seconds` / 10^`decimals` seconds. */
static const struct {
    const char *name;
    int seconds, decimals;
} units[] = {{"[D]", DAY, 0}, {"[h]", 3600, 0}, {"[m]", 60, 0}, {"[s]", 1, 0},
             {"[ms]", 1, 3},  {"[us]", 1, 6},   {"[ns]", 1, 9}};

static ElementKind kind_of(char letter, size_t bytes) {
    bool is_word = bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8;
    switch (letter) {
    case 'f': return is_word && bytes > 1 ? ELEMENT_FLOAT : ELEMENT_UNKNOWN;
    case 'i': return is_word ? ELEMENT_SIGNED : ELEMENT_UNKNOWN;
    case 'u': return is_word ? ELEMENT_UNSIGNED : ELEMENT_UNKNOWN;
    case 'b': return bytes == 1 ? ELEMENT_BOOLEAN : ELEMENT_UNKNOWN;
    case 'S': return bytes ? ELEMENT_BYTES : ELEMENT_UNKNOWN;
    case 'U': return bytes ? ELEMENT_UNICODE : ELEMENT_UNKNOWN;
    case 'M': return bytes == 8 ? ELEMENT_DATE : ELEMENT_UNKNOWN;
    case 'm': return bytes == 8 ? ELEMENT_DURATION : ELEMENT_UNKNOWN;
    case 'O': return ELEMENT_OBJECT;
    default: return ELEMENT_UNKNOWN;
    }
}

Element element_from_type(const char *type) {
    if (!type[0] || !strchr("<>|=", type[0]) || !type[1])
        return (Element){0};
    char *rest = NULL;
    size_t count = strtoul(type + 2, &rest, 10), bytes = type[1] == 'U' ? 4 * count : count;
    if (count > LONGEST_ELEMENT)
        return (Element){0};
    Element element = {kind_of(type[1], bytes), bytes, type[0] == '>', 0};
    bool has_unit = element.kind == ELEMENT_DATE || element.kind == ELEMENT_DURATION;
    while (has_unit && element.unit < COUNT_OF(units) && strcmp(rest, units[element.unit].name) != 0)
        element.unit++;
    if (has_unit ? element.unit == COUNT_OF(units) : *rest)
        element.kind = ELEMENT_UNKNOWN;
    return element;
}

static uint64_t load_bits(const char *at, size_t bytes, bool is_big_endian) {
    uint64_t bits = 0;
    if (bytes == sizeof(uint64_t)) /* a size that is known here makes the copy one instruction */
        memcpy(&bits, at, sizeof(uint64_t));
    else if (bytes == sizeof(uint32_t))
        memcpy(&bits, at, sizeof(uint32_t));
    else
        memcpy(&bits, at, bytes);
    return is_big_endian ? __builtin_bswap64(bits) >> (64 - 8 * bytes) : bits;
}

static int64_t sign_extended(uint64_t bits, size_t bytes) {
    return (int64_t)(bits << (64 - 8 * bytes)) >> (64 - 8 * bytes);
}

static double half_value(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double special = fraction ? NAN : INFINITY;
    double size = exponent == 31 ? special : ldexp(fraction + (exponent ? 1024 : 0), MAX(exponent, 1) - 25);
    return bits >> 15 ? -size : size;
}

static double float_value(uint64_t bits, size_t bytes) {
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } number = {bits};
    return bytes == sizeof(double) ? number.wide : bytes == sizeof(float) ? number.narrow : half_value(bits);
}

bool element_number(const Element *element, const char *at, double *value) {
    if (element->kind < ELEMENT_FLOAT || element->kind > ELEMENT_BOOLEAN)
        return false;
    uint64_t bits = load_bits(at, element->bytes, element->is_big_endian);
    if (element->kind == ELEMENT_FLOAT)
        *value = float_value(bits, element->bytes);
    else if (element->kind == ELEMENT_SIGNED)
        *value = (double)sign_extended(bits, element->bytes);
    else
        *value = element->kind == ELEMENT_BOOLEAN ? bits != 0 : (double)bits;
    return true;
}

size_t element_text_bytes(const Element *element) {
    return MAX(element->bytes + 1, NUMBER_OR_DATE_BYTES);
}

/* A code that is no character gives a byte that UTF-8 never has, so the text is refused as a label. */
static void unicode_text(const Element *element, const char *at, char *text) {
    for (size_t i = 0; i < element->bytes; i += sizeof(ucs4_t)) {
        ucs4_t code = (ucs4_t)load_bits(at + i, sizeof(ucs4_t), element->is_big_endian);
        *text = '\xFF';
        int length = u8_uctomb((uint8_t *)text, code, sizeof(ucs4_t));
        text += MAX(length, 1);
    }
    *text = '\0';
}

static void date_text(int64_t ticks, int unit, char *text) {
    int decimals = units[unit].decimals;
    int64_t per_second = 1, fraction = 0;
    for (int i = 0; i < decimals; i++)
        per_second *= 10;
    fraction = (ticks % per_second + per_second) % per_second;
    time_t seconds = 0;
    struct tm date;
    if (__builtin_mul_overflow(ticks / per_second - (ticks % per_second < 0), units[unit].seconds,
                               &seconds) ||
        !gmtime_r(&seconds, &date)) {
        (void)snprintf(text, NUMBER_OR_DATE_BYTES, "%" PRId64 "%s", ticks, units[unit].name);
        return;
    }
    size_t length = strftime(text, NUMBER_OR_DATE_BYTES, units[unit].seconds == DAY ? "%F" : "%FT%T", &date);
    if (fraction)
        (void)snprintf(text + length, NUMBER_OR_DATE_BYTES - length, ".%0*" PRId64, decimals, fraction);
}

static void duration_text(int64_t ticks, int unit, char *text) {
    if (units[unit].decimals)
        (void)snprintf(text, NUMBER_OR_DATE_BYTES, "%" PRId64 "e-%d", ticks, units[unit].decimals);
    else
        number_format((double)ticks * units[unit].seconds, text);
}

void element_text(const Element *element, const char *at, char *text) {
    uint64_t bits = element->bytes <= sizeof bits ? load_bits(at, element->bytes, element->is_big_endian) : 0;
    *text = '\0';
    switch (element->kind) {
    case ELEMENT_FLOAT: number_format(float_value(bits, element->bytes), text); break;
    case ELEMENT_SIGNED:
        (void)snprintf(text, NUMBER_OR_DATE_BYTES, "%" PRId64, sign_extended(bits, element->bytes));
        break;
    case ELEMENT_UNSIGNED: (void)snprintf(text, NUMBER_OR_DATE_BYTES, "%" PRIu64, bits); break;
    case ELEMENT_BOOLEAN: (void)snprintf(text, NUMBER_OR_DATE_BYTES, "%s", bits ? "True" : "False"); break;
    case ELEMENT_BYTES: *(char *)mempcpy(text, at, element->bytes) = '\0'; break;
    case ELEMENT_UNICODE: unicode_text(element, at, text); break;
    case ELEMENT_DATE:
    case ELEMENT_DURATION:
        if ((int64_t)bits != INT64_MIN)
            (element->kind == ELEMENT_DATE ? date_text : duration_text)((int64_t)bits, element->unit, text);
        break;
    case ELEMENT_OBJECT:
    case ELEMENT_UNKNOWN: break;
    }
}
