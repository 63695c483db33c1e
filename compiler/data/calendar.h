/* A number read from a date: the day of the year, say. Dates are ISO 8601 or in a given format, never
 * guessed. */
#ifndef QAS_DATA_CALENDAR_H
#define QAS_DATA_CALENDAR_H

#include "data/timestamp.h"

typedef enum CalendarPart {
    CALENDAR_NONE,
    CALENDAR_DAY_OF_YEAR, /* 1 to 366 */
    CALENDAR_HOUR_OF_DAY, /* from 0 to 24, with its fraction */
    CALENDAR_WEEKDAY,     /* 0 for Monday, to 6 */
    CALENDAR_PART_COUNT,
} CalendarPart;

/* As the language spells them. */
extern const char *const calendar_part_names[CALENDAR_PART_COUNT];

typedef struct DateReading {
    CalendarPart part;
    const char *format; /* as for strptime, or "" for ISO 8601 */
} DateReading;

/* Why no date in that format could give that part, or NULL. */
const char *date_reading_objection(DateReading reading);
/* By the clock as it is written, whatever its time zone. Returns words that follow the text in a message, or
 * NULL if all is well. */
const char *date_read(DateReading reading, const char *text, double *value);
/* The whole date and time as seconds since 1970. False unless the text is in that format, and gives a day. */
bool date_seconds(const char *format, const char *text, double *seconds);

#endif
