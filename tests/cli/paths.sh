#!/usr/bin/env bash
# Paths of uneven length and timing: in files, at the C interface, and through each feature map.
# shellcheck disable=SC2016 # the backquotes are in messages
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

# The label is the area that the path sweeps, plus its duration times the other field.
strokes() {
    awk -v paths="$1" -v seed="$2" 'BEGIN {
        srand(seed); OFS = ","; OFMT = CONVFMT = "%.17g"
        print "id,t,p_x,p_y,pace,area,last"
        for (id = 0; id < paths; id++) {
            n = 2 + int(12 * rand()); pace = rand(); area = t[0] = x[0] = y[0] = 0
            for (i = 1; i < n; i++) {
                t[i] = t[i - 1] + 1 + int(3 * rand()); x[i] = x[i - 1] + rand() - 0.5; y[i] = y[i - 1] + rand() - 0.5
                area += (x[i - 1] * y[i] - y[i - 1] * x[i]) / 2
            }
            for (i = 0; i < n; i++) print "s" id, t[i], x[i], y[i], pace, area + pace * t[n - 1] / 20, x[n - 1] - y[n - 2]
        }
    }'
}
strokes 600 1 >train.csv
strokes 300 2 >test.csv

fit() {
    echo "model strokes : { p: Path(2, id = \"id\", time = \"t\"), pace: Real } -> $1" >strokes.qas
    qas fit strokes.qas train.csv --steps 400 -o strokes.qfit >/dev/null
    holds ".[0].rows == 300 and .[0].mean < $2 * .[1].trivial.mean" \
        <(qas eval strokes.qfit test.csv --json) <(qas show strokes.qfit --json)
    shown_model strokes.qfit | qas check - >/dev/null
}

fit '{ last: Real } { features = { p: delays(2) }; approximator = linear; }' 0.02
fit '{ last: Real } { features = { p: reservoir(32) }; approximator = mlp(16); }' 0.4
fit 'random { area: Real } { features = { p: with_time |> with_start |> log_signature(2) }; approximator = mlp(16); }' 0.1
fit '{ area: Real } { features = { p: with_time |> with_start |> signature(2) }; approximator = mlp(16); }' 0.1
fit '{ area: Real } { approximator = mlp(16); }' 0.3
qas predict strokes.qfit test.csv --keep id -o predicted.csv
equal "$(cut -d, -f1 predicted.csv)" "$(cut -d, -f1 test.csv | uniq)"

# Neither the order of the rows nor where the clock starts matters, even beyond what a double can tell apart.
same_predictions() {
    { head -1 test.csv && cat; } | qas predict strokes.qfit - --keep id | sort | diff - <(sort predicted.csv)
}
tail -n +2 test.csv | sort -t, -k3 | same_predictions
tail -n +2 test.csv | awk -F, -v OFS=, '{ $2 = sprintf("17000000001234560%02d", $2) } 1' | same_predictions
tail -n +2 test.csv | awk -F, -v OFS=, '{ $2 = sprintf("2024-02-29T23:59:%02dZ", $2) } 1' | same_predictions

qas build strokes.qfit -o .
cc -std=c99 -D_DEFAULT_SOURCE -Wall -Wextra -Werror -I. "$tests/cli/paths_caller.c" -L. -lstrokes -lm -o caller
awk -F, 'function flush() { if (count) print count, points, pace; count = 0; points = "" }
         NR > 1 { if ($1 != id) flush(); id = $1; pace = $5; count++; points = points " " $2 " " $3 " " $4 }
         END { flush() }' test.csv | LD_LIBRARY_PATH=. ./caller >from_c.txt
awk -F, 'NR > 1 { printf "%.17g\n", $2 }' predicted.csv | diff - from_c.txt

printf '%s\n' id,t,p_x,p_y,pace a,0,0,0,1 b,0,0,0,1 a,1,1,1,2 b,soon,1,1,1 c,0,0,0,1 >bad.csv
exits 1 qas predict strokes.qfit bad.csv
says 'bad.csv:4' 'column `pace` differs from line 2' 'bad.csv:5' '`soon`, which is not a time'
exits 0 qas predict strokes.qfit bad.csv --skip-bad-rows --keep id
says 'skipped 2 of the 3 paths'
equal "$(output | sed 's/,..*/,value/' | xargs)" 'id,value a, b, c,value'

# As a target, a path is one row of a fixed number of points.
awk 'BEGIN { print "x,y_0,y_1,y_2,y_3,y_4,y_5"; for (x = 0; x < 1; x += 0.005) print x ",0,0," x "," x * x "," sin(x) ",1" }' >even.csv
echo 'model even : Real -> Path(2, points = 3) { approximator = mlp(16); }' >even.qas
qas fit even.qas even.csv --steps 400 -o even.qfit >/dev/null
holds '.[0].mean < 0.01' <(qas eval even.qfit even.csv --json)
