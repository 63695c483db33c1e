/* The sizes of the problem, and its rows as the programs read them back. */
#ifndef WAVE_INVERSE_PROBLEM_H
#define WAVE_INVERSE_PROBLEM_H

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 16, SIDE = CELLS + 1, NODES = SIDE * SIDE, PROBES = 28, ENTRIES = PROBES * PROBES };

typedef struct Row {
    double response[ENTRIES], q[NODES];
} Row;

/* Passes over the header. False at the end of the file. */
static inline __attribute__((unused)) bool row_read(Row *row, FILE *stream) {
    static char line[32 * (ENTRIES + NODES)];
    do {
        if (!fgets(line, sizeof line, stream))
            return false;
    } while (line[0] == 'r');
    char *next = line;
    for (int i = 0; i < ENTRIES + NODES; i++, next++)
        *(i < ENTRIES ? &row->response[i] : &row->q[i - ENTRIES]) = strtod(next, &next);
    return true;
}

static inline __attribute__((unused)) double relative_error(const double guess[NODES],
                                                            const double q[NODES]) {
    double miss = 0, size = 0;
    for (int i = 0; i < NODES; i++) {
        miss += (guess[i] - q[i]) * (guess[i] - q[i]);
        size += q[i] * q[i];
    }
    return sqrt(miss / size);
}

#endif
