#!/usr/bin/env bash
# Distances, means and transport on graphs, trees and meshes, against SciPy and against values worked out on paper.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

# near EXPRESSION JSON: the numbers agree, and so does any text.
near() {
    holds '[.[] | [.] | flatten] | (.[0] | length) == (.[1] | length) and
           (transpose | all(.[0] == .[1] or (.[0] - .[1] | fabs) < 1e-9))' <(qas calc spaces.qas "$1") <(echo "$2")
}

cp "$tests/graphs/cube.obj" .
printf 'a b 1\nb c 2\nc d 1\nd a 5\n' >loop.txt
echo "((A:1,'B c':2)95:3,D:4);" >small.nwk
echo '(a:1,b:1,c:1)hub;' >tripod.nwk
echo '(((a:1,b:2)ab:1,(c:1,(d:1,e:3)de:1)cde:2)left:1,((f:1,g:1)fg:2,h:1)right:2,i:5)root;' >bushy.nwk
cat >spaces.qas <<'END'
space Loop = Graph("loop.txt");
space Small = Tree("small.nwk");
space Tripod = Tree("tripod.nwk");
space Bushy = Tree("bushy.nwk");
space Cube = Mesh("cube.obj");
fn distances(S, pairs) = [pair in double(pairs): S.distance(pair[0], pair[1])];
fn eigenvalues(G, count) = derive("spectrum", count, G.network.found.packed).values;
// How far the distances within pieces are from the differences of their one feature, and whether the pieces are
// mostly longer than an edge.
fn piece_defect(G) = {
  let cut = shortest_paths_of(G);
  [largest([a in G.count, b in G.count: select(cut.path[a] == cut.path[b], abs(G.table[a, b] - abs(cut.place[a] - cut.place[b])), 0)]), cut.count < G.count / 2]
};
fn kuratowski_defect(G) = {
  let features = [p in G.count: kuratowski.apply(G, double(p))];
  largest([a in G.count, b in G.count: abs(largest(abs(features[a] - features[b])) - G.table[a, b])])
};
// By how much any of many points on the branches beats the mean.
fn mean_defect(T, w, points) = mean_cost(T, w, points, T.mean(w, points))
  - least([node in T.node_count, step in 101: mean_cost(T, w, points, [double(node), T.branch_length(node) * step / 100])]);
fn worst_mean_defect(T) = max(0, largest([trial in 200: mean_defect(T, softmax(3 * sin(double(trial) * (1 + positions(5)))),
  [k in 5: T.point_from(fn(sizes) = sin(double([trial + 7 * k, 3 * trial + k])))])]));
// How far the closed form is from the network simplex method. Every other trial has its points at nodes, which ties them.
fn worst_transport_gap(T) = largest([trial in 200: {
  let points = [k in 12: T.point_from(fn(sizes) = sin(double([trial + 7 * k, 3 * trial + k]))) * [1, trial % 2]];
  let (v, w) = (softmax(3 * sin(double(trial) * (1 + positions(5)))), softmax(3 * cos(double(trial) * (1 + positions(7)))));
  abs(T.transport(v, points[0..5], w, points[5..12]) - general_transport(T, v, points[0..5], w, points[5..12]))
}]);
END

# The smaller lattice has a table of all pairs, and the larger is searched.
for side in 20 70; do
    awk -v side=$side -f "$tests/graphs/lattice.awk" >"$side.txt"
    near "distances(Graph(\"$side.txt\"), $(jq -c ".\"$side\".pairs" "$tests/graphs/scipy.json"))" \
        "$(jq ".\"$side\".distances" "$tests/graphs/scipy.json")"
done
near 'eigenvalues(Graph("20.txt"), 8)' "$(jq '."20".eigenvalues' "$tests/graphs/scipy.json")"
# A ring's eigenvalues are 1 - cos(2 pi k / n), each twice.
seq 0 599 | awk '{ print $1, ($1 + 1) % 600 }' >ring.txt
near 'eigenvalues(Graph("ring.txt"), 4) - (1 - cos(double([1, 1, 2, 2]) * pi / 300))' '[0, 0, 0, 0]'
near '[piece_defect(Graph("20.txt")), kuratowski_defect(Graph("20.txt"))]' '[0, true, 0]'
near '[Loop.distance("a", "d"), Loop.mean([0.4, 0.2, 0.4], ["a", "c", "d"]), Scaled(Loop, 2).distance("a", "c")]' '[4, "c", 6]'
near 'Measure(Loop).distance([0.5, 0.5, 0, 0], [0, 0, 0.5, 0.5])' 3

near '[Small.distance("A", "D"), Small.distance(["A", 0.5], ["B c", 1]), Small.distance(["D", 1], ["D", 3])]' '[8, 1.5, 2]'
near '[Tripod.mean([1, 1, 1] / 3, ["a", "b", "c"]), Tripod.mean([0.45, 0.3, 0.25], ["a", "b", "c"])]' '["hub", 0, "hub", 0]'
near '[Tripod.mean([0.7, 0.2, 0.1], ["a", "b", "c"]), Small.geodesic("A", "D", 0.75)]' '["a", 0.6, "D", 2]'
near 'worst_mean_defect(Bushy)' 0
# Half the mass goes from A to D, and half from "B c" to A.
near 'Measure(Small, 2).distance([0.5, "A", 0, 0.5, "B c", 0], [0.5, "D", 0, 0.5, "A", 0])' 4.5
near '[Measure(Small, 2).point([0.5, "A", 1, 0.5, "D", 0]), Measure(Loop, 1).distance([1, "a"], [1, "d"])]' '[0.5, "A", 1, 0.5, "D", 0, 4]'
near 'worst_transport_gap(Bushy)' 0
near 'Measure(Tripod, 2).mix(thinned, [0.5, 0.5], [[0.5, "a", 0, 0.5, "b", 0], [0.5, "a", 0.5, 0.5, "b", 0]])' '[0.5, "b", 0, 0.5, "a", 0.25]'

# Within a face, over one side, and between opposite corners, where the path crosses the middle of a side.
near '[Cube.distance([0.5, 0.1, 0], [0.9, 0.4, 0]), Cube.distance([0.5, 0.1, 0], [0.9, 0, 0.2]), Cube.distance([0, 0, 0], [1, 1, 1]) ^ 2]' \
    '[0.5, 0.5, 5]'
near 'Cube.project([0.25, 0.5, 3])' '[0.25, 0.5, 1]'
# Unfolded, this path is straight, and crosses three sides.
near 'Cube.distance([0, 0, 0.1], [1, 0.9, 1]) ^ 2' 4.24

grep '^space \(Loop\|Bushy\|Cube\)' spaces.qas >verified.qas
exits 0 qas check verified.qas --verify
