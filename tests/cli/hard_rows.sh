#!/usr/bin/env bash
# Tables whose points are nearly right, or right in another convention.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

# refuses SPACE TABLE TEXT...
refuses() {
    echo "model m : { p: $1 from \"p*\" } -> Real;" >model.qas
    echo "$2" >table.csv
    exits 1 qas fit model.qas table.csv --steps 1 -o model.qfit
    says "${@:3}"
}

tensors=$'p1,p2,p3,p4,p5,p6,y\n'$(seq -f '2,0.1,2,0.1,0.1,%g,0' 2 21)
refuses "SPD(3, layout = lower)" "$tensors"$'\n2,-1,2,-1,-1,2,0' "table.csv:22" "shrinkage"
refuses "SPD(3, layout = lower)" "$tensors"$'\n4,1,0.5,3,0.25,2,0' "table.csv:22" "but it is as \`upper\`"
refuses "Pose(layout = wxyz)" $'ptx,pty,ptz,pqx,pqy,pqz,pqw,y\n0,0,0,0,0,0,1,0' "layout = xyzw"
refuses "Measure(Real, 2)" $'p1,p2,p3,p4,y\n'"$(seq -f '0.5,0,0.5,%g,0' 20)"$'\n1.2,0,-0.2,1,0' "table.csv:22" "a weight is negative"

# Single precision cannot tell these inputs apart until they are centred.
awk 'BEGIN { print "x,y"; for (i = 0; i <= 60; i++) printf "%d,%d\n", 1700000000 + i, i }' >times.csv
for features in identity "landmarks(2)" "pca(1)"; do
    echo "model m : Real -> Real { features = $features; approximator = mlp(8); precision = single; }" >model.qas
    qas fit model.qas times.csv --steps 300 -o model.qfit >/dev/null
    holds '.[0].max < 3' <(qas eval model.qfit times.csv --json)
done

# Rounding is repaired, and counted when the labels are read too.
echo 'model m : { p: Rotation(layout = matrix) } -> Real { approximator = linear; }' >model.qas
{ echo "$(printf 'p_%d,' {1..9})y" && seq -f '1,0,0,0,1,0,0,0,1,%g' 18 && seq -f '0.707,-0.707,0,0.707,0.707,0,0,0,1,%g' 2; } >rounded.csv
exits 0 qas fit model.qas rounded.csv --steps 1 -o model.qfit
says "repaired rounding in 2 of the 20 rows" "line 20" "\`p\`"
exits 0 qas eval model.qfit rounded.csv
says "2 of the 20 rows"
