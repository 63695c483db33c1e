#!/usr/bin/env bash
# `qas init` finds each kind of space, and writes a file that fits its table.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

# guesses TEXT...: the last command's file has each.
guesses() {
    local text
    for text; do
        grep -qF -- "$text" <(output) || fail "\`$text\` is not in:"$'\n'"$(output)"
    done
}
fits() {
    output | sed -E 's/^(model .*Target)(;| \{)$/\1 { approximator = linear;\2/; s/;;$/; }/; s/; \{$/;/' >guessed.qas
    qas fit guessed.qas "$1" --steps 5 --threads 1 -o guessed.qfit >/dev/null
}

curves 200 1 >curves.csv
exits 0 qas init curves.csv --target out_sphere
guesses 'out_sphere: Sphere(2), // guess' 'in_matrix: Rotation(layout = matrix),' 'in_simplex: Simplex(3),' \
    'in_frame: Pose(layout = matrix),' 'in_diagonal: SPD(3, layout = diagonal_first),' 'in_vector: Euclidean(2),' \
    'by_time("time")'
equal "$(output | grep '^  ' | grep -v '",$' | sed '\|// guess: |d')" ""

awk 'BEGIN {
    print "id,Date,start_lon,start_lat,heading,tilt_deg,ox,oy,oz,ow,cov_xx,cov_xy,cov_yy,\"a \"\"b\"\" [°C]\",kind,same,gap,grade,flag,paid"
    for (i = 1; i <= 120; i++) {
        t = i * 0.7
        printf "%d,%d-%02d-%02d,%f,%f,%d,%d,0,0,%f,%f,%f,%f,2,%f,%s,1,%s,%d,%s,%d/3/2020\n", i, 2020 + i % 3, 1 + i % 12, 1 + i % 28,
            170 * sin(t), 80 * cos(2 * t), i * 37 % 360, i % 40, sin(t), cos(t), 2 + sin(t), cos(t), t,
            i % 2 ? "NA" : "EU", i % 5 ? i / 7 : "NA", i % 3, i % 4 ? "" : "yes", 1 + i % 9
    }
}' >mixed.csv
exits 0 qas init mixed.csv --target grade HEADING
guesses 'start: Sphere(2, layout = latlon) from "start_lat", "start_lon",' 'heading: Circle(period = 360),' \
    'tilt_deg: Real,' 'o: Rotation(layout = xyzw) from "o*",' 'cov: SPD(2, layout = upper),' 'grade: Labels,' \
    '"a \"b\" [°C]": Real,' 'kind: Labels,' 'gap: Optional(Real),' 'from day_of_year("Date")' 'by_time("Date")' \
    'flag: Optional(Labels),' 'not ISO 8601' 'since it names the rows' 'since it has only one value'
fits mixed.csv
output >first.qas
exits 0 qas init - --target heading,grade <mixed.csv
diff <(output | sed 1d) <(sed 1d first.qas)

awk 'BEGIN {
    print "trial,t,u,v,mass,side"
    for (i = 0; i < 120; i++) print int(i / 4) "," i % 4 "," sin(i) "," i * i % 7 / 3 "," int(i / 4) / 7 "," (i % 8 < 4 ? "l" : "r")
}' >paths.csv
exits 0 qas init paths.csv --target side
guesses 'Path(2, id = "trial", time = "t") from "u", "v",' 'mass: Real,'
exits 0 qas init paths.csv --target v
guesses 'by_group("trial")'

# Smooth columns are a function, and rough ones a vector.
awk 'BEGIN {
    for (i = 0; i <= 50; i++) {
        for (k = 0; k < 20; k++) printf "%s,", i ? i * sin(k / 9) : "f" k
        for (k = 0; k < 20; k++) printf "%s,", i ? sin(i * (k * k + 1)) : "n_" k
        print i == 7 ? "?" : i ? i / 3 : "y"
    }
}' >wide.csv
exits 0 qas init wide.csv --target y
guesses 'f: Function(20) from "f*",' 'n: Euclidean(20),' 'y: Real,'
says 'holds numbers, but for 1 of its cells' 'wide.csv:8'

exits 0 qas init "$tests/arrays/plain.npz" --target y
fits "$tests/arrays/plain.npz"

exits 1 qas init mixed.csv --target headng
says headng heading
exits 1 qas init mixed.csv --target '*'
says 'no column is left to predict from'
exits 2 qas init mixed.csv
exits 2 qas init mixed.csv --target grade -o first.qas
says 'may hold your edits'
exits 1 qas init <(head -1 mixed.csv) --target grade
says 'no rows'
