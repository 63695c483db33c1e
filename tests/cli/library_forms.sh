#!/usr/bin/env bash
# Every form of a library gives the same bits, and `_check` notices damage.
# shellcheck disable=SC2016 # the backquotes are in messages
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

fit_line
cat >main.c <<'END'
#include "line.h"

#include <stdio.h>

int main(void) {
    static char work[LINE_WORK_BYTES];
    double x[] = {20, 1}, y, slopes[2];
    int status = line_predict(x, &y, work) || line_jacobian(x, slopes, work);
    printf("[%.17g, %.17g, %.17g, %d, %d]\n", y, slopes[0], slopes[1], line_check(LINE_MODEL_HASH), line_replay(work));
    return status;
}
END
answer() {
    clang-19 -w main.c -I "$(dirname "$1")" "$1" -o main
    LD_LIBRARY_PATH=shared ./main
}

qas build line.qfit -o shared
expected=$(answer shared/libline.so)
holds '.[0] | (.[1] - 1 | fabs) < 0.1 and .[2:] == [0, 0, 0]' <(echo "$expected")
for form in --static:libline.a --emit=obj:line.o --emit=asm:line.s --emit=llvm:line.ll; do
    rm -rf out
    qas build line.qfit "${form%:*}" -o out
    equal "$(cd out && echo *)" "$(printf '%s\n' "${form#*:}" line.h | sort | xargs)"
    equal "$(answer "out/${form#*:}")" "$expected"
done

# An archive is replaced, not added to, and is the same each time.
qas build line.qfit --static --cpu baseline -o again
cp again/libline.a first.a
qas build line.qfit --static --cpu baseline -o again 10</dev/null
cmp first.a again/libline.a

# damage BYTES: adds 1 to the first so many bytes of each block of fitted arrays.
damage() {
    while read -r address size _; do
        dd if=shared/libline.so bs=1 skip=$((16#$address)) count=$((16#$size < $1 ? 16#$size : $1)) status=none |
            tr '\000-\377' '\001-\377\000' | dd of=shared/libline.so bs=1 seek=$((16#$address)) conv=notrunc status=none
    done < <(nm --print-size shared/libline.so | awk '$4 ~ /^qas_parameters/')
}
# A last bit is too little for the stored row to show.
damage 1
holds '.[0][3:] == [-7, 0]' <(answer shared/libline.so)
damage 1000000
holds '.[0][3:] == [-7, -7]' <(answer shared/libline.so | sed -E 's/-?nan/null/g')

exits 2 qas build line.qfit -o out --emit elf
says '--emit must be `llvm`, `asm` or `obj`, not `elf`'
exits 2 qas build line.qfit -o out --emit obj --static
says 'only one of --static and --emit'
exits 2 qas build line.qfit -o out --target z80-cpm
says '--target must be' aarch64-linux-gnu 'not `z80-cpm`'
exits 2 qas build line.qfit -o out --target thumbv7em-none-eabihf --cpu native
says '--cpu must be `cortex-m4` or `cortex-m7`, not `native`'

# A loop with `until` has no derivative, which costs the library only its Jacobian.
cat >halved.qas <<'END'
feature halved {
  fn apply(S, p) = {
    var x = flatten(p);
    for step in 60 until abs(x[0]) < 1e9 {
      x = x / 2;
    }
    x
  };
}
model halved : { x: Real } -> { y: Real } { features = injective(halved); approximator = linear; }
END
awk 'BEGIN { print "x,y"; for (i = 1; i <= 40; i++) print 1000 + i + 0.8125 "," i }' >halved.csv
exits 0 qas build halved.qas halved.csv --steps 50 --cpu baseline -o halved
says 'the library has no `halved_jacobian`' 'a loop with `until`' 'halved.qas:4'
equal "$(grep -c jacobian halved/halved.h)" 0

# The row that `_check` replays is none of the training rows.
stored=$(od -An -v -tf8 -w8 halved/libhalved.so | awk '$1 > 1001 && $1 < 1041')
[[ $stored && $stored != *.8125* ]] || fail "the library holds: $stored"
