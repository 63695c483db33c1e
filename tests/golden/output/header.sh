#!/usr/bin/env bash
# The sizes of scratch, the hash and the errors change with every tuning, so they are masked.
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder" || exit
cat >wind.qas <<'END'
model wind : { place: Sphere(2, layout = latlon) from "lat", "lon", sky: Labels } -> { direction: Circle(period = 360) } {
  approximator = linear;
}
END
for i in {1..20}; do
    echo "$i,$((2 * i)),clear,$((3 * i))"
    echo "$i,$((2 * i)),rain */ or snow,$((4 * i))"
done | qas build wind.qas - --columns lat,lon,sky,direction --steps 1 --cpu baseline -o . >/dev/null
sed -E -e 's/(_BYTES|by qas|agree within|measured on) [0-9][-0-9.e]*/\1 N/; s/0x[0-9a-f]{16}/N/; s/ for [a-z0-9_]*-linux-gnu/ for HOST/' \
    -e '/^ \*   direction  /s/ +[0-9][-0-9.e]*/ N/g' wind.h
