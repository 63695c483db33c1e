#!/usr/bin/env bash
# Fields that read a number from a date. tests/unit/calendar_test.c has the forms of dates.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

seq -f '2024-01-01 00:30 UTC + %g hours' 0 131 9000 | date -u -f - '+%d/%m/%Y %H:%M,%-j,%-H.5,%u' |
    awk -F, 'BEGIN { print "Date,day,hour,weekday,y" } { print $1 "," $2 "," $3 "," $4 - 1 "," cos($3 / 3.82) + sin($2 / 58) }' >train.csv

model() {
    echo "const european = \"%d/%m/%Y %H:%M\";
          model m : { season: Circle(period = 365.25) from $1, clock: Torus(2, period = 7) from $2, $3 } -> Real { approximator = linear; ${4:-} }"
}
# The rows are split by a date in the format that a field gives it.
awk '{ print $0 "," (NR > 1 ? NR : "order") }' train.csv >ordered.csv
model '"day"' '"hour"' '"weekday"' 'split = by_time("order");' | qas fit - ordered.csv --steps 20 -o numbers.qfit >/dev/null
model 'day_of_year("Date", format = european)' 'hour_of_day("Date", format = european)' 'weekday("Date", european)' 'split = by_time("Date");' |
    qas fit - train.csv --steps 20 -o dates.qfit >/dev/null
diff <(qas predict numbers.qfit train.csv) <(cut -d, -f1 train.csv | qas predict dates.qfit -)
holds '.[0].held_out == .[1].held_out' <(qas show numbers.qfit --json) <(qas show dates.qfit --json)
shown_model dates.qfit | tee shown.qas | qas check - >/dev/null
grep -qF 'day_of_year("Date", format = "%d/%m/%Y %H:%M")' shown.qas

printf 'Date\n01/02/2024 10:00\n02/13/2024 10:00\n' | exits 1 qas predict dates.qfit -
says "standard input:3" "\`02/13/2024 10:00\` in column \`Date\`" "%d/%m/%Y"
model 'day_of_year("Date")' '"hour"' '"weekday"' | exits 1 qas fit - train.csv -o guessed.qfit
says train.csv:2 "ISO 8601" "format = "
model 'day_of_year("Date", "%d/%m")' '"hour"' '"weekday"' | exits 1 qas check -
says "gives no day"
model '"day"' 'weekday("Date")' '"h*"' | exits 1 qas check -
says "no glob"

# A predicted hour is a number, so it goes under the field's name.
echo 'model m : { y: Real } -> { at: Circle(period = 24) from hour_of_day("Date", "%d/%m/%Y %R") } { approximator = linear; }' |
    qas fit - train.csv --steps 5 -o hours.qfit >/dev/null
exits 0 qas predict hours.qfit train.csv --keep Date
equal "$(output | sed -n 1p)" Date,at
