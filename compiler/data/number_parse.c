#include "data/number.h"

#include "support/arena.h"

#include <locale.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <strings.h>

enum { EXPONENT_LIMIT = 100000000 };

/* A number as written: its digits, read as one integer, times ten to the power `exponent`. */
typedef struct Numeral {
    bool is_negative;
    const char *first, *end; /* the digits, with any point among them */
    long digit_count, exponent;
    uint64_t integer; /* wraps round beyond 19 digits */
} Numeral;

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static const char *skip_sign(const char *text) {
    return text + (*text == '-' || *text == '+');
}

static const char *scan_digits(const char *text, uint64_t *integer) {
    uint64_t sum = *integer;
    for (; is_digit(*text); text++)
        sum = 10 * sum + (uint64_t)(*text - '0');
    *integer = sum;
    return text;
}

static bool numeral_scan(const char *text, Numeral *numeral) {
    *numeral = (Numeral){.is_negative = *text == '-', .first = skip_sign(text)};
    text = scan_digits(numeral->first, &numeral->integer);
    numeral->digit_count = text - numeral->first;
    if (*text == '.') {
        const char *fraction = text + 1;
        text = scan_digits(fraction, &numeral->integer);
        numeral->digit_count += text - fraction;
        numeral->exponent = fraction - text;
    }
    numeral->end = text;
    if (*text == 'e' || *text == 'E') {
        bool is_negative = text[1] == '-';
        text = skip_sign(text + 1);
        if (!is_digit(*text))
            return false;
        long written = 0;
        for (; is_digit(*text); text++)
            written = MIN(10 * written + (*text - '0'), EXPONENT_LIMIT);
        numeral->exponent += is_negative ? -written : written;
    }
    return numeral->digit_count > 0 && !*text;
}

/* When the integer and the power of ten are both exact doubles, one operation rounds correctly (Clinger). */
static bool numeral_convert_quickly(const Numeral *numeral, double *value) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (numeral->digit_count > 19 || numeral->integer > UINT64_C(1) << 53 ||
        labs(numeral->exponent) >= COUNT_OF(powers))
        return false;
    double integer = (double)numeral->integer, power = powers[labs(numeral->exponent)];
    *value = (numeral->exponent < 0 ? integer / power : integer * power) * (numeral->is_negative ? -1 : 1);
    return true;
}

static bool spells_non_finite(const char *text) {
    const char *word = skip_sign(text);
    return strcasecmp(word, "nan") == 0 || strcasecmp(word, "inf") == 0 || strcasecmp(word, "infinity") == 0;
}

NumberStatus number_parse(const char *text, double *value) {
    if (!*text)
        return NUMBER_EMPTY;
    Numeral numeral;
    if (!numeral_scan(text, &numeral))
        return spells_non_finite(text) ? NUMBER_NOT_FINITE : NUMBER_MALFORMED;
    if (numeral_convert_quickly(&numeral, value))
        return NUMBER_OK;

    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL); /* built in, so this allocates nothing */
    double nearest = strtod_l(text, NULL, plain);
    freelocale(plain);
    if (isinf(nearest))
        return NUMBER_OUT_OF_RANGE;
    *value = nearest;
    return NUMBER_OK;
}

const char *number_status_reason(NumberStatus status) {
    static const char *const reasons[] = {
        [NUMBER_OK] = "is a number",
        [NUMBER_EMPTY] = "is empty",
        [NUMBER_MALFORMED] = "is not a number",
        [NUMBER_NOT_FINITE] = "is not a finite number",
        [NUMBER_OUT_OF_RANGE] = "is too large for double precision",
    };
    return reasons[status];
}

/* Ten to the power 37: the least integer of 38 digits. */
static const unsigned __int128 least_padded = (unsigned __int128)10000000000000000000U * 1000000000000000000U;

static Decimal decimal_create(bool is_negative, unsigned __int128 digits, long exponent) {
    if (!digits)
        return (Decimal){0};
    for (; digits < least_padded; exponent--)
        digits *= 10;
    return (Decimal){.digits = digits, .exponent = (int)exponent, .sign = is_negative ? -1 : 1};
}

bool decimal_parse(const char *text, Decimal *value) {
    Numeral numeral;
    if (!numeral_scan(text, &numeral) || labs(numeral.exponent) > EXPONENT_LIMIT / 2)
        return false;
    unsigned __int128 digits = 0;
    for (const char *digit = numeral.first; digit < numeral.end; digit++) {
        if (*digit == '.')
            continue;
        if (digits < least_padded)
            digits = 10 * digits + (unsigned)(*digit - '0');
        else if (*digit == '0')
            numeral.exponent++;
        else
            return false;
    }
    *value = decimal_create(numeral.is_negative, digits, numeral.exponent);
    return true;
}

Decimal decimal_from_integer(__int128 integer) {
    return decimal_create(integer < 0, (unsigned __int128)(integer < 0 ? -integer : integer), 0);
}

int decimal_compare(const Decimal *a, const Decimal *b) {
    if (a->sign != b->sign)
        return a->sign - b->sign;
    if (a->exponent != b->exponent)
        return a->exponent < b->exponent ? -a->sign : a->sign;
    return a->sign * ((a->digits > b->digits) - (a->digits < b->digits));
}

/* The digits at a coarser exponent. */
static unsigned __int128 digits_at(const Decimal *value, int exponent) {
    unsigned __int128 digits = value->digits;
    for (int at = value->exponent; at < exponent && digits; at++)
        digits /= 10;
    return digits;
}

double decimal_difference(const Decimal *a, const Decimal *b) {
    int exponent = !b->sign || (a->sign && a->exponent > b->exponent) ? a->exponent : b->exponent;
    unsigned __int128 x = digits_at(a, exponent), y = digits_at(b, exponent);
    long double size = (long double)(a->sign != b->sign ? x + y : x > y ? x - y : y - x);
    int order = decimal_compare(a, b);
    return order ? (double)copysignl(size * powl(10, exponent), order) : 0;
}
