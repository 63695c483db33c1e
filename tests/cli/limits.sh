#!/usr/bin/env bash
# Input past a stated limit is refused, under a cap on memory and on processor time.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

capped() (
    ulimit -t 60
    # AddressSanitizer reserves terabytes of addresses.
    grep -q __asan_init "$(command -v qas)" || ulimit -v $((2 << 20))
    OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 "$@"
)

# refused TEXT: the source on standard input.
refused() {
    cat >source.qas
    exits 1 capped qas check source.qas
    says "$@"
}

repeated() {
    awk -v text="$1" -v count="$2" 'BEGIN { for (i = 0; i < count; i++) printf text, i }'
}

repeated '// comment\n' 100000 | refused 1048576
refused 1048576 <<<'import "/dev/zero";'
repeated 'const a%d = 1;\n' 20000 | refused "at most 32768 names"
refused "nested too deeply" <<<"const a = $(repeated '(' 100000)1$(repeated ')' 100000);"
refused "limit is 400" <<<"const a = 1$(repeated ' + 1' 100000);"
for i in {1..300}; do
    echo "import \"$((i + 1)).qas\";" >"$i.qas"
done
refused "at most 256 files" <<<'import "1.qas";'

refused 134217728 <<<'model m : Euclidean(2000000000) -> Real;'
refused 134217728 <<<'model m : Real -> Real { approximator = mlp(100000, 100000); }'
refused "8 axes" <<<'const a = zeros([2, 2, 2, 2, 2, 2, 2, 2, 2]);'
refused 15,943,877,550 <<<'model m : Path(50, id = "id") -> Real { features = signature(6); }'
refused "nested too deeply" <<<'fn f(n) = f(n + 1); const a = f(0);'
refused "too much code" <<<'fn f(n) = if n == 0 then 1 else f(n - 1) + f(n - 1); const a = f(60);'
doubled='fn f(v, n) = if n == 0 then v else f'
refused "65536 items" <<<"$doubled(v ++ v, n - 1); const a = f([\"a\"], 60);"
refused "4194304 parts" <<<"$doubled((v, v), n - 1); const a = text(f(1, 60));"
refused "4194304 parts" <<<"$doubled({ a: v, b: v }, n - 1); model m : f(Real, 60) -> Real;"

# A wide table is real use.
echo "model m : { $(repeated 'a%d: Real, ' 300) } -> Real { approximator = linear; }" >wide.qas
exits 0 capped qas check wide.qas

echo 'model m : Real -> Labels { approximator = linear; }' >m.qas
exits 1 capped qas fit m.qas <(tr '\0' 7 </dev/zero || true) -o m.qfit
says "64 MiB"
exits 1 capped qas fit m.qas <(echo x,y && repeated '1,a%d\n' 10001) -o m.qfit
says "limit is 10000"
exits 1 capped qas show /dev/zero
says "not a file that qas fitted"
header="{'descr': '<f8', 'fortran_order': False, 'shape': (1000000000000, 2), }"
exits 1 capped qas fit m.qas <(printf '\x93NUMPY\x01\0\x76\0%-117s\n' "$header") --columns x,y -o m.qfit
says "cut short"
