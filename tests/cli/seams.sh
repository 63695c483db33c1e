#!/usr/bin/env bash
# Partitions of the source and the target, alone and together, on inputs that lie exactly on their seams.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

# y is x turned by a right angle, so the seams of four arcs meet on both sides.
awk 'BEGIN { print "x,y"; for (i = 0; i < 720; i++) print i / 2 + 0.25 "," (i / 2 + 90.25) % 360 }' >train.csv
awk 'BEGIN { print "x,y"; for (x = -360; x <= 720; x += 15) for (d = -1; d <= 1; d++) printf "%.17g,%d\n", x + d * 1e-12, x + 90 }' >seams.csv

# try SHARE SETTINGS [APPROXIMATOR]: that share of the circle is near a seam.
try() {
    echo "space Angle = Circle(period = 360); model turn : Angle -> Angle { approximator = ${3:-mlp(16)}; $2 }" >turn.qas
    qas fit turn.qas train.csv --steps 400 -o turn.qfit >/dev/null
    holds '.[0].rows == 219 and .[0].max < 3' <(qas eval turn.qfit seams.csv --json)
    holds ".[0].scores.near_seam - $1 | fabs < 0.005" <(qas eval turn.qfit train.csv --json)
    qas show turn.qfit >shown.txt
    grep -q "^near seam: 0\." shown.txt
    sed '/^}$/q' shown.txt | qas check - >/dev/null
}

# Near is within a tenth of a region's reach, on either side of each seam.
try 0.1 "source_partition = arcs(4);"
try 0.1 "target_partition = arcs(4);"
try 0.1 "source_partition = arcs(4); target_partition = arcs(4); atoms = learned(4);"
# The balls have four edges, each with 6 degrees on either side.
try 0.1333 "source_partition = [ball(0, 60, features = tangent), ball(180, 60, features = landmarks(3)), rest];"
try 0.1 "target_partition = [ball(0, 60), ball(120, 60, mix = chart), ball(240, 60, mix = geodesic)];"

# The target's seams are found from the label, so neither an average nor an error bound may read them.
try 0.1 "target_partition = arcs(4);" 'average_of(share(1, mlp(16)), share(1, mlp(12)))'
qas predict turn.qfit train.csv --coverage 0.9 >bounded.csv
equal "$(head -1 bounded.csv)" y,radius

# A jump is fitted exactly if it lies on a seam, whose points belong to the first piece.
awk 'BEGIN { print "x,y"; for (i = -100; i <= 100; i++) print i / 100 "," (i <= 0 ? 0 : 1) }' >step.csv
echo 'model step : Real -> Real { approximator = linear; source_partition = [piece(fn(x) = x <= 0), rest]; }' >step.qas
qas fit step.qas step.csv --steps 300 -o step.qfit >/dev/null
holds '.[0].max < 0.02' <(qas eval step.qfit - --json <<<$'x,y\n-1e-300,0\n0,0\n1e-300,1')

# Cells come from the labels, so only fitting can find that one is too large.
awk 'BEGIN { print "x,y_1,y_2,y_3"; for (i = 0; i < 400; i++) {
    z = (i + 0.5) / 200 - 1; r = sqrt(1 - z * z); print i "," 3 * atan2(z, r) "," 2.4 * i "," 1.7 * i } }' >spread.csv
echo 'model spread : Real -> Torus(3) { target_partition = cells(15); }' >spread.qas
exits 0 qas check spread.qas
exits 1 qas fit spread.qas spread.csv --steps 1 -o spread.qfit
says "error[part-too-large]" "of spread.csv" "use more parts"
