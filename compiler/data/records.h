/* The layer under table.h: a text file as records of cells, given the separator. It reads a block at a time,
 * and can go back to the start while the table's layout is being worked out. */
#ifndef QAS_DATA_RECORDS_H
#define QAS_DATA_RECORDS_H

#include "data/input.h"

typedef struct RecordReader RecordReader;

typedef struct Record {
    char **cells; /* unquoted and unpadded; they last until the next record is read */
    int count;
    int filled_count; /* up to the last cell that is not empty */
    long line;        /* on which it starts */
    bool is_comment;  /* the line starts with "# ", which is not part of the first cell */
} Record;

typedef enum RecordStatus {
    RECORD_READ,
    RECORD_END,
    RECORD_STRAY_QUOTE,    /* on one line, so the next record is sound; not reported */
    RECORD_UNCLOSED_QUOTE, /* later lines went into it; not reported */
    RECORD_FAILED,         /* reported */
} RecordStatus;

/* NULL, having reported why, if the file cannot be read or is not text. "-" is standard input. */
RecordReader *records_open(const char *path, Diagnostics *diagnostics);
/* The same for a file that is open already, which the reader then closes. */
RecordReader *records_from_input(const Input *input, Diagnostics *diagnostics);
void records_close(RecordReader *reader);

/* Goes back to the first line. A `separator` of ' ' stands for any run of spaces and tabs. */
void records_restart(RecordReader *reader, char separator);
/* Gives up restarting, so that what has been read need not stay in memory. */
void records_stream(RecordReader *reader);
/* From now on, a record of empty cells and an empty line are returned too. */
void records_keep_empty(RecordReader *reader);
/* The bytes read since the first line. Meaningful only before `records_stream`. */
size_t records_offset(const RecordReader *reader);

/* The next record that has something in a cell. Only `line` is set on an error. */
RecordStatus records_next(RecordReader *reader, Record *record);

#endif
