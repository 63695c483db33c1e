#!/usr/bin/env bash
# `conv` on a function of one axis and of two: the height of a bump, wherever it lies.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

# bumps ROWS SEED COLUMNS: on a grid of 36 points with that many columns.
bumps() {
    awk -v rows="$1" -v seed="$2" -v columns="$3" 'BEGIN {
        srand(seed)
        for (i = 0; i < 36; i++) printf "x_%d,", i
        print "y"
        while (rows--) {
            y = rand(); down = rand() * (36 / columns - 1); across = rand() * (columns - 1)
            for (i = 0; i < 36; i++) printf "%g,", y * exp(-((int(i / columns) - down) ^ 2 + (i % columns - across) ^ 2) / 4)
            print y
        }
    }'
}

while read -r columns grid target; do
    echo "model bump : Function($grid) -> $target { approximator = conv(8, 8, window = 3); }" >model.qas
    bumps 400 1 "$columns" >train.csv
    bumps 100 2 "$columns" >test.csv
    qas fit model.qas train.csv --steps 150 -o model.qfit >/dev/null
    qas eval model.qfit test.csv --json >errors.json
    qas show model.qfit --json >shown.json
    holds '.[0].mean < 0.2 * .[1].trivial.mean and .[1].settings.features == "identity"' errors.json shown.json
    holds '.[0].settings.approximator | startswith("conv(8, 8, window = 3")' shown.json
done <<'END'
1 36 Real
6 [6,6] random Real
END

echo 'model bump : Euclidean(7) -> Real { approximator = conv(4, grid = [2, 3]); }' >model.qas
exits 1 qas check model.qas
says 'there are 7 features, which do not fill a grid of 2 by 3'
