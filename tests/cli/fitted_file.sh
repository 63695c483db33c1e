#!/usr/bin/env bash
# A fitted file is reproducible, stands alone, and is refused when damaged.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

mkdir sources
curves 200 1 >train.csv
echo 'fn squash(x) = x / (1 + abs(x)); space Heading = Circle(period = 360);' >sources/parts.qas
cat >sources/main.qas <<'END'
import "parts.qas";
model heading : { in_circle: Heading } -> { out_circle: Heading } { approximator = mlp(8, activation = squash); }
END
fit() {
    exits 0 qas fit sources/main.qas train.csv "$@"
}
fit --seed 5 --threads 1 -o one.qfit
fit --seed 5 --threads 4 -o many.qfit
cmp one.qfit many.qfit
fit --seed 5 --steps 30 -o short.qfit
fit --seed 5 --steps 30 -o -
cmp short.qfit <(output)
fit --seed 6 --steps 30 -o other.qfit
holds '.[0].model_hash != .[1].model_hash and (.[0].candidates | all(.steps == 30))' \
    <(qas show short.qfit --json) <(qas show other.qfit --json)

qas predict short.qfit train.csv >before.csv
exits 0 qas build sources/main.qas train.csv --seed 5 --steps 30 --cpu native -o direct
rm -r sources
qas predict - train.csv <short.qfit | cmp - before.csv
qas build short.qfit --cpu native -o later
diff -r direct later

refused() {
    exits 1 qas show damaged.qfit
    says damaged.qfit "$1"
    exits 1 qas predict damaged.qfit train.csv
    says damaged.qfit "$1"
}
size=$(wc -c <one.qfit)
for length in 7 100 $((size - 1)); do
    head -c "$length" one.qfit >damaged.qfit
    refused damaged
done
for position in 0 12 50 $((size / 2)) $((size - 3)); do
    head -c "$position" one.qfit >damaged.qfit
    head -c $((position + 1)) one.qfit | tail -c 1 | tr '\0-\377' '\1-\377\0' >>damaged.qfit
    tail -c +$((position + 2)) one.qfit >>damaged.qfit
    refused damaged
done
: >damaged.qfit
refused empty
cp train.csv damaged.qfit
refused "not a file that qas fitted"
