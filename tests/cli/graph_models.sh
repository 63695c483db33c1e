#!/usr/bin/env bash
# Graphs, trees and meshes as sources and targets, fitted and then used with their files gone.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

mkdir -p models/parts
awk -v side=70 -f "$tests/graphs/lattice.awk" >models/parts/lattice.txt
printf 'a b 1\nb c 2\nc d 1\nd a 5\n' >models/parts/loop.txt
echo '(a:1,b:1,c:1)hub;' >models/parts/tripod.nwk
cp "$tests/graphs/cube.obj" models/parts
cat >models/parts/spaces.qas <<'END'
space Lattice = Graph("lattice.txt");
space Loop = Graph("loop.txt");
space Tripod = Tree("tripod.nwk");
space Cube = Mesh("cube.obj");
END
cat >models/all.qas <<'END'
import "parts/spaces.qas";
model sources : { node: Lattice, fork: Tripod, place: Cube } -> { east: Real, t: Real, up: Real } {
  features = { node: spectral(8) ++ landmarks(4) };
  approximator = linear;
}
model targets : { t: Real } -> { stop: Loop, fork: Tripod, mass: Measure(Loop) } { approximator = mlp(16); }
model spread : { t: Real } -> random { stop: Loop } { approximator = mlp(16); }
END
awk 'BEGIN {
    print "t,up,node,east,stop,fork_node,fork_height,place_x,place_y,place_z,mass_a,mass_b,mass_c,mass_d"
    OFS = ","
    for (i = 0; i < 300; i++) {
        t = (i + 0.5) / 300; up = i * 0.618 % 1; node = i * 1237 % 4900
        print t, up, node, node % 70, substr("abcd", 1 + int(4 * t), 1), t < 0.5 ? "a" : "b", t < 0.5 ? 2 * t : 2 - 2 * t,
              i % 2, i * 0.414 % 1, up, t / 2, 0.25, 0.25, (1 - t) / 2
    }
}' >rows.csv

for name in sources targets spread; do
    exits 0 qas fit models/all.qas rows.csv --model $name --steps 200 -o $name.qfit
done
exits 0 qas check models/all.qas --model targets --explain
grep -q 'Theorem 3.3' <(output) || fail "no theorem is named"
rm -r models

for name in sources targets spread; do
    holds ".[1].trivial.fields as \$trivial | .[0].fields | to_entries | all(.value.mean < 0.25 * \$trivial[.key].mean)" \
        <(qas eval $name.qfit rows.csv --json) <(qas show $name.qfit --json)
done
printf 't\n0.1\n0.9\n' | qas predict targets.qfit - --probabilities >predicted.csv
equal "$(cut -d, -f1,2 predicted.csv)" $'stop,fork_node\na,a\nd,b'
equal "$(head -1 predicted.csv | cut -d, -f8-)" stop_p_a,stop_p_b,stop_p_c,stop_p_d
jq --raw-input --slurp --exit-status >/dev/null 'split("\n")[1:-1] | map(split(",")) | max_by(.[1] | tonumber)[2] == "c"' \
    <(printf 't\n0.6\n' | qas predict spread.qfit - --atoms)

exits 0 qas build sources.qfit -o . --cpu baseline
cat >caller.c <<'END'
#include "sources.h"
#include <stdio.h>
int main(void) {
    static char work[SOURCES_WORK_BYTES];
    double x[] = {sources_index("node", "1237"), sources_index("fork", "b"), 0.5, 1, 0.5, 0.25}, y[3];
    int status = sources_predict(x, y, work);
    printf("[%d, %f, %f, %f", status, y[0], y[1], y[2]);
    x[0] = 4900;
    printf(", %d]\n", sources_predict(x, y, work));
}
END
cc caller.c -L. -lsources -o caller
holds '.[0] | .[0] == 0 and (.[1] - 47 | fabs) < 5 and (.[2] - 0.75 | fabs) < 0.05 and (.[3] - 0.25 | fabs) < 0.05 and .[4] == -3' \
    <(LD_LIBRARY_PATH=. ./caller)

sed '2 s/,a,a,[^,]*,/,a,a,7,/; 3 s/,a,a,/,z,a,/' rows.csv >bad.csv
exits 1 qas eval targets.qfit bad.csv
says 'bad.csv:3' "the label \`z\`"
sed -i 3d bad.csv
exits 1 qas eval targets.qfit bad.csv
says 'bad.csv:2' 'the height must be'
