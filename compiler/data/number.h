/* Numbers as text, the same in every locale. A number is written [sign] digits [. digits] [e [sign] digits],
 * where the digits on one side of the point may be left out. Nothing may surround it. */
#ifndef QAS_DATA_NUMBER_H
#define QAS_DATA_NUMBER_H

#include <stdbool.h>

typedef enum NumberStatus {
    NUMBER_OK,
    NUMBER_EMPTY,
    NUMBER_MALFORMED,
    NUMBER_NOT_FINITE,   /* NaN or an infinity, spelled out */
    NUMBER_OUT_OF_RANGE, /* too large for a double; one too small is read as zero */
} NumberStatus;

/* Sets `value` to the nearest double, only if the status is NUMBER_OK. */
NumberStatus number_parse(const char *text, double *value);
/* Words that follow the text in a message, such as "is not a number". */
const char *number_status_reason(NumberStatus status);

enum { NUMBER_TEXT_BYTES = 32 };

/* Writes short text that reads back as exactly `value` (or "nan", "inf", "-inf"), and returns its length. */
int number_format(double value, char text[NUMBER_TEXT_BYTES]);

/* A number of up to 38 digits held exactly, to order what doubles would confuse: identifiers, nanoseconds. */
typedef struct Decimal {
    unsigned __int128 digits; /* zero, or padded on the right to 38 digits */
    int exponent;             /* the power of ten of the last of those */
    int sign;                 /* -1, 0 or 1 */
} Decimal;

/* False if the text is not a number, or has too many digits. */
bool decimal_parse(const char *text, Decimal *value);
Decimal decimal_from_integer(__int128 integer);
/* Negative, zero or positive as `a` is less than, equal to or greater than `b`. */
int decimal_compare(const Decimal *a, const Decimal *b);
/* a - b, rounded only after the subtraction. */
double decimal_difference(const Decimal *a, const Decimal *b);

#endif
