#!/usr/bin/env bash
# Two models share a process, each under its own name.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

fit_line
awk -F, 'NR > 1 { $4 = 100 - $4 } 1' OFS=, line.csv >mirrored.csv
qas build line.qfit -o lib --cpu native
exits 0 qas build line.qas mirrored.csv --steps 200 --name mirrored -o lib --cpu native
cat >main.c <<'END'
#include "line.h"
#include "mirrored.h"

#include <stdio.h>

int main(void) {
    static char work[LINE_WORK_BYTES + MIRRORED_WORK_BYTES];
    double x[] = {20, 1}, y[2];
    int status = line_predict(x, y, work) || mirrored_predict(x, y + 1, work);
    printf("[%g, %g]\n", y[0], y[1]);
    return status;
}
END
cc -Wall -Werror main.c -I lib -L lib -lline -lmirrored -o main
LD_LIBRARY_PATH=lib ./main >both.json
holds '.[0] | (.[0] - 20 | fabs) < 2 and (.[1] - 80 | fabs) < 2' both.json
