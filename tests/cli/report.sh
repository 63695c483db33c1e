#!/usr/bin/env bash
# `qas report` draws every section and kind of picture in a browser, and names stay text.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

# See scripts/install-packages.
command -v chromium-headless-shell >/dev/null || grep -qsx ID=debian /etc/os-release || exit 77

# Leaves the page as its scripts made it, without them, in `drawn`. Chromium's sandbox will not run as root.
draw() {
    HOME=$PWD chromium-headless-shell --no-sandbox --disable-gpu --user-data-dir=profile --enable-logging=stderr \
        --dump-dom "file://$PWD/$1" 2>browser.log | sed -n '/<h1>/,$p' >drawn
    ! grep CONSOLE browser.log || fail "the page logged an error"
    shows '<h2>Errors' '<h2>Predictions' '<h2>Error distribution' '<h2>Calibration' '<h2>Worst rows' '<h2>Pipeline' \
        '<h2>Guarantee' '<h2>Learning curves' '<h2>Candidates'
    ! grep -oE '.{40}(NaN|undefined|Infinity)' drawn || fail "a figure is missing"
    sed -n 's/.*<script id="figures"[^>]*>\(.*\)<\/script>$/\1/p' "$1" >figures.json
}
shows() {
    local text
    for text; do
        grep -qF -- "$text" drawn || fail "the page lacks \`$text\`"
    done
}

printf 'a,b\nb,c\nc,d\nd,a\n' >edges.csv
echo '((a:1,b:1)ab:1,(c:1,d:2)cd:1)root;' >tree.nwk
awk 'BEGIN {
    print "x,y,angle,lat,lon,s_1,s_2,s_3,f_1,f_2,f_3,g_1,g_2,g_3,g_4,node,t_node,t_height,side,q_w,q_x,q_y,q_z"
    for (i = 1; i <= 150; i++) {
        x = sin(i); e = cos(i * i) / 10; node = substr("abcd", int(2 * x + 3), 1)
        print x "," (i == 77 ? 50 : i % 9 ? x + e : "") "," 100 * (x + e) "," 40 * x "," 90 * (x + e) "," 2 + x "," x / 2 + e ",1," \
            x "," e "," x * x "," x "," e "," 1 - x ",0," node "," node "," 0.5 + e "," (x + e > 0 ? "up" : "down") "," cos(x) ",0," sin(x) ",0"
    }
}' >all.csv
cat >all.qas <<'END'
model all : Real -> {
  y: Optional(Real), angle: Scaled(Circle(period = 360), 0.01), place: Scaled(Sphere(2, layout = latlon), 1) from "lat", "lon",
  s: SPD(2, layout = upper, metric = log_euclidean), f: Function(3), g: Function([2, 2]), node: Graph("edges.csv"),
  t: Tree("tree.nwk"), q: Rotation(layout = wxyz), side: Labels,
} { approximator = linear; }
END
qas fit all.qas all.csv --steps 100 --threads 1 -o all.qfit >/dev/null
exits 0 qas report all.qfit all.csv -o all.html
draw all.html
for kind in scatter circle sphere ellipses curves images graph tree confusion; do
    shows "data-kind=\"$kind\""
done
shows '<td class="number">line 78</td>'
# shellcheck disable=SC2016 # jq's variables
holds '.[0] as $page | .[1] as $eval | ($page.evaluation.mean / $eval.mean - 1 | fabs) < 1e-9
    and $page.worst[0].line == 78 and ($page.worst[0].error / $eval.max - 1 | fabs) < 1e-9
    and ($page.worst | map(.error) | length == 10 and . == (sort | reverse))
    and ($page.histograms | map((.bins | add) + .beyond) | .[0] == 134 and .[1] == 150)
    and ($page.pictures | (.[-1].counts | add) == 150 and (.[0].rows | length) == 134)
    and ($page.pictures[1].rows[0].truth[0] * 360 - 100 * ((1 | sin) + (1 | cos) / 10) | fabs) < 0.01
    and ($page.pictures[-2].rows[0].truth[0] - (2 * (1 | sin) | sin) | fabs) < 1e-4
    and ($page.pictures | map(select(.kind == "graph"))[0].backdrop | length) == 12
    and ($page.model.candidates[0].curve | .axis == "steps" and .points[0].at == 100 and .points[0].loss > 0)' \
    figures.json <(qas eval all.qfit all.csv --json)

# Markup as a field, a column, a label and a file's name; and more rows than a picture keeps.
markup='</script><img src=x onerror=console.log(1)><!--'
awk -v name="$markup" 'BEGIN {
    print name ",__proto__,<b>y"
    for (i = 1; i <= 2500; i++) print sin(i) "," (sin(i) > 0 ? name : "&amp;") "," sin(i) + cos(i * i) / 5
}' >'<i>.csv'
echo "model named : { \"$markup\": Real } -> { __proto__: Labels, \"<b>y\": Real } { approximator = trees; }" >named.qas
head -100 '<i>.csv' | qas fit named.qas - --threads 1 -o named.qfit >/dev/null
exits 0 qas report named.qfit "$PWD/<i>.csv" -o named.html
draw named.html
shows '&lt;/script&gt;&lt;img src=x' '&amp;amp;' '&lt;b&gt;y' 'rows of &lt;i&gt;.csv'
! grep -E '<img|<i>|<b>y' drawn || fail "a name became markup"
! grep -F "$PWD" named.html || fail "the page names a folder"
holds '.[0] | (.pictures[0].counts | add) == 2500 and (.pictures[1].rows | map(.line)) == [range(2; 2502; 4)]
    and all(.model.candidates[]; .curve.points | length > 1)' figures.json

cp named.html before.html
exits 1 qas report named.qfit all.csv -o named.html
cmp before.html named.html
exits 2 qas report named.qfit '<i>.csv'
