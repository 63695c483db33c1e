#!/usr/bin/env bash
# Files as each field saves them give the same points as a clean table. tests/unit/table_test.c has the forms of
# text, and graph_files.sh those of graphs, trees and meshes.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

# fit SOURCE FILE SETTING OPTION...
fit() {
    echo "model m : $1 -> Real { approximator = linear; ${3:-} }" | qas fit - "$2" "${@:4}" --steps 10 -o m.qfit >/dev/null
}

# Poses turning about (1, 2, 2) / 3, at times that differ only in their last digits.
awk 'BEGIN {
    print "#timestamp, p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], q_RS_y [], q_RS_z [], y\r" >"euroc.csv"
    print "# ground truth trajectory" >"tum.txt"
    for (i = 10; i < 40; i++) {
        w = cos(i / 9); x = sin(i / 9) / 3; y = z = 2 * x
        printf "14036365808385556%d,%d,2,%g,%.9f,%.9f,%.9f,%.9f,%g\r\n", i, i, i * i / 50, w, x, y, z, sin(i) >"euroc.csv"
        printf "1403636580.8385556%d %d 2 %g %.9f %.9f %.9f %.9f\n", i, i, i * i / 50, -x, -y, -z, -w >"tum.txt"
        printf "%e %e %e %e %e %e %e %e %e %e %e %e\n",
            1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), i,
            2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), 2,
            2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), i * i / 50 >"kitti.txt"
    }
}'
# As doubles these times would all be equal, and no row could be held out.
euroc='{ pose: Pose(layout = wxyz) from "p_RS_R_* [m]", "q_RS_*" }'
fit "$euroc" euroc.csv 'split = by_time("timestamp");'
qas predict m.qfit euroc.csv >expected.csv
qas predict m.qfit tum.txt --columns "t$(printf ',p_RS_R_%s [m]' x y z)$(printf ',q_RS_%s []' x y z w)" | diff expected.csv -
awk -F, -v OFS=, 'NR > 1 { $1 = sprintf("2024-01-%02dT08:00:00+01:00", NR) } 1' euroc.csv >dated.csv
mv m.qfit counted.qfit
fit "$euroc" dated.csv 'split = by_time("timestamp");'
cmp m.qfit counted.qfit
exits 1 fit "${euroc/wxyz/xyzw}" euroc.csv
says "layout = wxyz"

names=$(seq -s, -f 'pose_%g' 12)
awk -v names="$names" -v OFS=, 'BEGIN { print names ",y" } { $13 = sin(NR) } 1' kitti.txt >clean.csv
fit '{ pose: Pose(layout = matrix) }' clean.csv
diff <(qas predict m.qfit clean.csv) <(qas predict m.qfit kitti.txt --columns "$names")
exits 1 qas predict m.qfit kitti.txt
says kitti.txt:1 --columns

places() {
    awk "BEGIN { print \"lat,lon,y\"; for (i = 0; i < 30; i++) print 5 * i - 70 \",\" $1 \",\" cos(i) }"
}
places '12 * i - 174' >west.csv
fit '{ at: Sphere(2, layout = latlon) from "lat", "lon" }' west.csv
places '(12 * i + 186) % 360' | cut -d, -f1,2 | paste -d, - <(qas predict m.qfit west.csv) >east.csv
holds '.[0].rows == 30 and .[0].max < 1e-6' <(qas eval m.qfit east.csv --json)
exits 1 qas predict m.qfit <(sed '1s/lat,lon/lon,lat/' west.csv)
says swapped

# One tensor as FSL, DIPY and MRtrix write it.
holds '.[0] | unique | length == 1' <(qas calc '[SPD(3, layout = upper).parse([4, 1, 0.5, 3, 0.25, 2]),
    SPD(3, layout = lower).parse([4, 1, 3, 0.5, 0.25, 2]), SPD(3, layout = diagonal_first).parse([4, 3, 2, 1, 0.5, 0.25])]')

# Accents match however they are stored, a true minus sign is a minus, and no label runs as a formula.
echo 'model m : { année: Real } -> Labels { approximator = linear; }' >m.qas
{ echo année,y && seq -f '%g,=1+1' -9 -1 && seq -f '%g,café' 9; } >labels.csv
qas fit m.qas labels.csv --steps 100 -o m.qfit >/dev/null
printf 'anne\xCC\x81e;y;@note\n\xE2\x88\x927,5;=1+1;-cmd\n7,5;cafe\xCC\x81;-3\n' >typed.csv
equal "$(qas predict m.qfit typed.csv --keep @note)" $'\'@note,y\n\'-cmd,\'=1+1\n-3,café'
holds 'all(.rows == 2 and .max == 0)' <(qas eval m.qfit typed.csv --json) <(qas predict m.qfit typed.csv --keep année | qas eval m.qfit - --json)
