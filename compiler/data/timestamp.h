/* Times in a table: plain numbers, or ISO 8601. No other way of writing a date is guessed at. */
#ifndef QAS_DATA_TIMESTAMP_H
#define QAS_DATA_TIMESTAMP_H

#include "data/number.h"

#include <stdint.h>

/* Only times of one kind can be compared. */
typedef enum TimeKind {
    TIME_NUMBER, /* 1700000000123456789, 33.5, 20240131 */
    TIME_LOCAL,  /* 2024-01, 2024-01-31, 2024-01-31T12:30, 2024-01-31 12:30:05.25, 20240131T123005 */
    TIME_ZONED,  /* a date and time, then Z, +01, +0100 or +01:00 */
    TIME_OF_DAY, /* 12:30, 12:30:05.25 */
} TimeKind;

typedef struct Timestamp {
    TimeKind kind;
    Decimal value; /* the number, or else nanoseconds since 1970 or since midnight */
} Timestamp;

/* False if the text is none of those, or names a day or an hour that does not exist. */
bool timestamp_parse(const char *text, Timestamp *timestamp);
/* Such as "a date with a time zone". */
const char *time_kind_describe(TimeKind kind);

/* What a calendar and a clock show, with no regard to any time zone. */
typedef struct Clock {
    bool has_day, has_time;
    int64_t days;   /* since 1970 */
    double seconds; /* since midnight */
} Clock;

/* ISO 8601 alone, so 20240131 is a date here. */
bool clock_parse(const char *text, Clock *clock);

#endif
