#!/usr/bin/env bash
# The size of the work area and the errors change with every tuning, so they are masked.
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
sed -E 's/(WORK_BYTES|mean|percentile|by qas) [0-9][0-9.]*[0-9]/\1 N/g' wind.h
