#!/usr/bin/env bash
# A library for one processor predicts where that processor's instructions exist, and refuses elsewhere. The
# default library runs on any.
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
    double other, slopes[2], distance;
    if (line_check(LINE_MODEL_HASH) != status || line_predict_batch(1, x, &other, NULL, work) != status ||
        line_jacobian(x, slopes, work) != status || line_distance(&y, &other, &distance, work) != status)
        return 1;
    puts(status == LINE_BAD_CPU ? "refused" : status == LINE_OK && y > 18 && y < 22 && distance < 0.01 ? "right" : "wrong");
    return 0;
}
END
build() {
    qas build line.qfit "$@" -o .
    cc main.c -L. -lline -Wl,-rpath,"$PWD" -o main
}

build --cpu native
equal "$(./main)" right
[[ $(uname -m) == x86_64 ]] || exit 0

for pair in baseline:sse2 avx2:avx2 avx512:avx512vl; do
    build --cpu "${pair%:*}"
    equal "$(./main)" "$(grep -qw "${pair#*:}" /proc/cpuinfo && echo right || echo refused)"
    equal "$(qemu-x86_64 -cpu qemu64 ./main)" "$([[ $pair == baseline:* ]] && echo right || echo refused)"
done
build
for old in qemu64 Nehalem SandyBridge; do
    equal "$(qemu-x86_64 -cpu $old ./main 2>/dev/null)" right
done
