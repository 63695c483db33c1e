#!/usr/bin/env bash
# Exact distances on meshes, against pygeodesic and against values worked out on paper.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

# near EXPRESSION JSON [TOLERANCE]
near() {
    holds "[.[] | [.] | flatten] | (.[0] | length) == (.[1] | length) and (transpose | all(.[0] - .[1] | fabs < ${3:-1e-9}))" \
        <(qas calc spaces.qas "$1") <(echo "$2")
}

# sheet COLUMNS ROWS WIDTH HEIGHT: a flat grid of quadrilaterals, each of that size.
sheet() {
    awk -v n="$1" -v m="$2" -v width="$3" -v height="$4" 'BEGIN {
        for (i = 0; i <= n; i++) for (j = 0; j <= m; j++) print "v", i * width, j * height, 0
        for (i = 0; i < n; i++) for (j = 1; j <= m; j++) { k = i * (m + 1) + j; print "f", k, k + m + 1, k + m + 2, k + 1 }
    }'
}

cp "$tests/graphs/cube.obj" .
cat >spaces.qas <<'END'
space Cube = Mesh("cube.obj");
fn distances(M, pairs) = [pair in double(pairs): M.distance(M.read(pair[0]), M.read(pair[1]))];
fn scattered(M, k) = M.point_from(fn(sizes) = sin(double([k, 3 * k + 1, 7 * k + 2])));
// On a convex flat mesh the distance is the chord. The points are anywhere, on sides and at vertices.
fn chord_defect(M) = largest([a in 40, b in 40: {
  let snapped = fn(k) = M.project(select(positions(3) < k % 3, round(M.embed(scattered(M, k))), M.embed(scattered(M, k))));
  abs(M.distance(snapped(a), snapped(b)) - M.training_distance(snapped(a), snapped(b)))
}]);
// How much further the projection is than the nearest of all the faces.
fn projection_defect(M) = largest([k in 50: {
  let v = 3 * sin(double([k, 3 * k + 1, 7 * k + 2]));
  norm(M.embed(M.project(v)) - v) - least([face in M.face_count: norm(nearest_in_triangle(M.corners(face), v) - v)])
}]);
fn slopes(M, ends) = gradient(fn(x) = M.distance(M.project(x[0..3]), M.project(x[3..6])))(double(ends));
END

sheet 10 1 0.1 10 >strip.obj
sheet 12 12 1 1 >grid.obj
near '[Mesh("strip.obj").distance([0.01, 3.7, 0], [0.19, 3.7, 0]), chord_defect(Mesh("strip.obj")), chord_defect(Mesh("grid.obj"))]' '[0.18, 0, 0]'

# Tori have saddles, and the second has triangles that are about 20 times as long as they are wide.
for size in 30x16 200x4 100x40; do
    awk -v around=${size%x*} -v across=${size#*x} -f "$tests/graphs/torus.awk" >$size.obj
    near "distances(Mesh(\"$size.obj\"), $(jq -c ".\"$size\".pairs" "$tests/graphs/geodesics.json"))" \
        "$(jq ".\"$size\".distances" "$tests/graphs/geodesics.json")"
done
near 'projection_defect(Mesh("30x16.obj"))' 0

# Three pages on one spine, wound both ways, and a fourth that touches the first only at a corner.
printf 'v 0 0 0\nv 0 0 8\nv 8 0 4\nv 0 8 4\nv -8 0 4\nv 16 0 0\nv 16 0 8\nf 1 2 3\nf 2 1 4\nf 1 2 5\nf 3 6 7\n' >book.obj
near 'distances(Mesh("book.obj"), [[[2, 0, 2], [0, 1, 6]], [[0, 1, 6], [-2, 0, 2]], [[0, 0, 2], [0, 3, 6]], [[0, 2, 4], [12, 0, 5.5]]]) ^ 2 - [0, 0, 0, (10 + sqrt(18.25)) ^ 2]' \
    '[25, 25, 25, 0]'

near 'slopes(Cube, [0.5, 0.1, 1, 0.8, 0, 0.7])' '[-0.6, 0.8, 0, 0.6, 0, -0.8]'
# On the unfolded cube these are plain averages.
near '[Cube.mean([0.75, 0.25], [[0.5, 0.1, 1], [0.9, 0, 0.3]]), Cube.mean([0.25, 0.25, 0.5], [[0.2, 0.2, 0], [0.6, 0.2, 0], [0.4, 0.8, 0]])]' \
    '[0.6, 0, 0.9, 0.4, 0.5, 0]' 1e-6

echo 'space Fine = Mesh("100x40.obj");' >verified.qas
exits 0 qas check verified.qas --verify
exits 1 qas check - <<<'model m : Real -> Mesh("100x40.obj") { target_partition = faces; }'
says 'this mesh has 8000 faces, and a gate can pick among 4096'
