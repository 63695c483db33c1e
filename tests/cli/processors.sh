#!/usr/bin/env bash
# A library for one processor predicts where that processor's instructions exist, and refuses elsewhere.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

fit_line
cat >main.c <<'END'
#include "line.h"

#include <stdio.h>

int main(void) {
    static char work[LINE_WORK_BYTES];
    double x[] = {20, 1}, y;
    int status = line_predict(x, &y, work);
    puts(status == LINE_BAD_CPU ? "refused" : status == LINE_OK && y > 18 && y < 22 ? "right" : "wrong");
    return 0;
}
END
for pair in baseline:sse2 native:sse2 avx2:avx2 avx512:avx512vl; do
    qas build line.qfit --cpu "${pair%:*}" -o .
    cc main.c -L. -lline -o main
    equal "$(LD_LIBRARY_PATH=. ./main)" "$(grep -qw "${pair#*:}" /proc/cpuinfo && echo right || echo refused)"
done
