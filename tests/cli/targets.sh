#!/usr/bin/env bash
# Libraries for other systems, run under emulation.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

# It has a network, an eigenproblem, and a distance that calls the runtime's sort.
cat >model.qas <<'END'
model tested : { in_vector: Euclidean(2) } -> { out_wxyz: Rotation(layout = wxyz), out_points: Measure(Real, 2) } {
  approximator = mlp(16);
}
END
curves 300 1 >train.csv
qas fit model.qas train.csv --steps 100 -o model.qfit >/dev/null
curves 131 2 | awk -F, -v OFS=, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i } { print $at["in_vector_1"], $at["in_vector_2"] }' >inputs.csv
qas predict model.qfit inputs.csv -o predicted.csv

call() {
    tail -n +2 inputs.csv | qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH=arm ./caller "$@"
}

for form in --name=tested --static; do
    rm -rf arm
    qas build model.qfit --target aarch64-unknown-linux-gnu $form -o arm
    aarch64-linux-gnu-gcc -DHAS_JACOBIAN -I arm "$tests/run/caller.c" -L arm -ltested -lm -o caller
    for entry in single batch; do
        { head -1 predicted.csv && call $entry; } | paste -d, inputs.csv - | qas eval model.qfit - --json >gap.json
        holds '.[0].rows == 131 and .[0].max <= .[1].tolerance' gap.json <(qas show model.qfit --json)
    done
done
call contract 0
holds '.[0] > 0.9' <(call jacobian)

# With a unit for doubles, it links with nothing at all. The emulator runs Thumb code only on a larger core.
qas build model.qfit --target thumbv7em-none-eabihf --cpu cortex-m7 --emit obj --name board -o m7
clang-19 --target=thumbv7em-none-eabihf -mcpu=cortex-m7 -O2 -ffreestanding -I m7 -c "$tests/cli/targets/firmware.c"
ld.lld-19 --entry=reset --gc-sections firmware.o m7/board.o -o firmware
exits 0 qemu-arm -cpu max ./firmware
equal "$(nm firmware | grep -c 'board_describe\|qas_description')" 0

# Without one, it needs only the compiler's own arithmetic.
qas build model.qfit --target thumbv6m-none-eabi -o m0
needed=$(nm --undefined-only --just-symbols m0/libtested.a)
grep -qx __aeabi_dmul <<<"$needed"
equal "$(awk 'NF && !/:$/ && (!/^__aeabi_/ || /^__aeabi_(mem|unwind)/)' <<<"$needed")" ""
equal "$(nm --defined-only --extern-only m0/libtested.a | awk 'NF == 3 && $3 !~ /^tested_/')" ""
