#!/usr/bin/env bash
# Distributions, measures and changed distances on graphs, trees and meshes, and a mesh too fine for a gate.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

cp "$tests/graphs/cube.obj" .
awk -v around=40 -v across=20 -f "$tests/graphs/torus.awk" >torus.obj
printf 'a b 1\nb c 2\nc d 1\nd a 5\n' >loop.txt
echo '((a:1,b:1,twin:0)ab:1,c:2)hub;' >tree.nwk
cat >all.qas <<'END'
space Loop = Graph("loop.txt");
space Forks = Tree("tree.nwk");
space Cube = Mesh("cube.obj");
space Ring = Mesh("torus.obj");
model changed : { t: Real } -> { stop: Scaled(Loop, 3), fork: Snowflake(Forks, 0.5), ring: Scaled(Ring, 2) } { approximator = mlp(16); }
model back : { stop: Snowflake(Loop, 0.5), fork: Scaled(Forks, 3), ring: Snowflake(Ring, 0.5), herd: Measure(Forks, 2) } -> { t: Real } { approximator = linear; }
model spread : { t: Real } -> random { fork: Forks, place: Cube from "dust_1", "dust_2", "dust_3" } { approximator = mlp(16); atoms = 12; }
model measures : { t: Real } -> { herd: Measure(Forks, 2), dust: Measure(Cube, 2) } { approximator = mlp(16); atoms = { herd: 12 }; }
END
awk 'BEGIN {
    print "t,stop,fork_node,fork_height,ring_x,ring_y,ring_z,herd_0,herd_1,herd_2,herd_3,herd_4,herd_5,dust_0,dust_1,dust_2,dust_3,dust_4,dust_5,dust_6,dust_7"
    OFS = ","
    for (i = 0; i < 200; i++) {
        t = (i + 0.5) / 200
        print t, substr("abcd", 1 + int(4 * t), 1), t < 0.5 ? "a" : "b", t < 0.5 ? 2 * t : 2 - 2 * t, 3 * cos(3 * t), 3 * sin(3 * t), 0,
              0.3, "a", t, 0.7, "c", 2 * t, 0.3, t, 0.5, 0, 0.7, 1, 0.5, t
    }
}' >rows.csv

for name in changed back spread measures; do
    exits 0 qas fit all.qas rows.csv --model $name --steps 200 --threads 1 -o $name.qfit
    holds ".[1].trivial.fields as \$trivial | .[0].fields | to_entries | all(.value.mean < 0.35 * \$trivial[.key].mean)" \
        <(qas eval $name.qfit rows.csv --json) <(qas show $name.qfit --json)
done
equal "$(printf 't\n0.3\n' | qas predict measures.qfit - | tail -1 | cut -d, -f2,5 | tr , '\n' | sort | xargs)" 'a c'
sed '2 s/,0.7,c,/,0.7,z,/' rows.csv >bad.csv
exits 1 qas eval measures.qfit bad.csv
says 'bad.csv:2' "column \`herd_4\` has the label \`z\`"

printf 'hub a\nhub b\nhub c\nhub d\n' >star.txt
explained() {
    qas check - --explain <<<"model m : Graph(\"star.txt\") -> Real { features = landmarks($1); }" | grep '^  features'
}
equal "$(explained 2)" "  features     x: landmarks(2); truncated; 2 nodes share their features with another, such as \`c\` and \`d\`, and so get the same prediction"
equal "$(explained 3)" '  features     x: landmarks(3); bi-Lipschitz on compact sets'

for target in Group 'random Scaled(Group, 2)' 'Measure(Group, 2)'; do
    exits 1 qas check - <<<"space Group = Carnot(2, 2, metric = homogeneous); model m : Group -> $target;"
    says 'the homogeneous norm is for a source only' 'metric = log_euclidean'
done
seq 5000 | awk '{ print $1, $1 + 1 }' >long.txt
for target in 'random { node: Long, t: Real }' 'Scaled(Long, 2)' 'Measure(Snowflake(Long, 0.5))'; do
    exits 1 qas check - <<<"space Long = Graph(\"long.txt\"); model m : Real -> $target;"
    says 'this graph has 5001 nodes' 'only up to 4096'
done
