#include "data/number.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* `digits` times ten to the power `exponent`. */
typedef struct Shortest {
    uint64_t digits;
    int exponent;
} Shortest;

static uint64_t power_of_five(int exponent) {
    uint64_t power = 1;
    for (uint64_t square = 5; exponent; exponent /= 2, square *= square)
        power *= exponent % 2 ? square : 1;
    return power;
}

/* Scales the interval that rounds to `magnitude` until it holds integers of 17 digits, then drops digits
 * while it still holds one. From about 1e-11 to 1e15 that is exact in 128 bits, and ten times as fast as
 * printf; elsewhere this returns false. */
static bool shortest_find(double magnitude, Shortest *shortest) {
    enum { LARGEST_SCALE = 27 }; /* 5^27 is under 2^63 */
    int binary_exponent = 0;
    uint64_t significand = (uint64_t)(frexp(magnitude, &binary_exponent) * 0x1p53);
    int scale = DBL_DECIMAL_DIG - 1 - (int)floor((binary_exponent - 1) * (M_LN2 / M_LN10));
    int shift = DBL_MANT_DIG + 2 - binary_exponent - scale;
    if (scale < 0 || scale > LARGEST_SCALE || shift < 1)
        return false;

    /* In quarters of the gap between doubles, since the gap below a power of two is half the usual. */
    unsigned __int128 quarter = power_of_five(scale), middle = 4 * significand * quarter;
    bool is_power_of_two = significand == UINT64_C(1) << 52;
    uint64_t low = (uint64_t)((middle - (is_power_of_two ? 1 : 2) * quarter) >> shift) + 1;
    uint64_t high = (uint64_t)((middle + 2 * quarter - 1) >> shift);
    uint64_t unit = 1;
    for (; (low + 9) / 10 <= high / 10; scale--) {
        low = (low + 9) / 10;
        high /= 10;
        unit *= 10;
    }
    uint64_t nearest = ((uint64_t)(middle >> (shift - 1)) + unit) / (2 * unit);
    *shortest = (Shortest){.digits = nearest < low    ? low
                                     : nearest > high ? high
                                                      : nearest,
                           .exponent = -scale};
    return true;
}

/* Fills the bytes before `end` from the right, as "%g" would lay them out, and returns the first. */
static char *shortest_write(Shortest number, char *end) {
    int count = 1;
    for (uint64_t power = 10; power <= number.digits; power *= 10)
        count++;
    int leading_exponent = number.exponent + count - 1, fraction_digits = -number.exponent;
    if (leading_exponent < -4) {
        *--end = (char)('0' + -leading_exponent % 10);
        *--end = (char)('0' + -leading_exponent / 10);
        *--end = '-';
        *--end = 'e';
        fraction_digits = count - 1;
    }
    for (int i = 0; i < number.exponent; i++)
        *--end = '0';
    for (int i = 0; i < fraction_digits; i++, number.digits /= 10)
        *--end = (char)('0' + number.digits % 10);
    if (fraction_digits > 0)
        *--end = '.';
    do {
        *--end = (char)('0' + number.digits % 10);
        number.digits /= 10;
    } while (number.digits);
    return end;
}

static int format_with_printf(double value, char text[NUMBER_TEXT_BYTES]) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), previous = uselocale(plain);
    int length = 0;
    for (int precision = DBL_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
        length = snprintf(text, NUMBER_TEXT_BYTES, "%.*g", precision, value);
        if (strtod(text, NULL) == value)
            break;
    }
    uselocale(previous);
    freelocale(plain);
    return length;
}

int number_format(double value, char text[NUMBER_TEXT_BYTES]) {
    if (isnan(value))
        return snprintf(text, NUMBER_TEXT_BYTES, "nan");
    Shortest shortest = {0};
    if (isinf(value) || (value != 0 && !shortest_find(fabs(value), &shortest)))
        return format_with_printf(value, text);

    char *end = text + NUMBER_TEXT_BYTES, *first = shortest_write(shortest, end);
    if (signbit(value))
        *--first = '-';
    int length = (int)(end - first);
    memmove(text, first, (size_t)length);
    text[length] = '\0';
    return length;
}
