#!/usr/bin/env bash
# A command that fails leaves every file as it was, and adds none.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

fit_line
qas predict line.qfit line.csv -o out.csv
qas build line.qfit -o lib --cpu baseline
equal "$(ls -A lib)" $'libline.so\nline.h'
# The bad row comes after whole blocks have been predicted.
awk 'BEGIN { print "x,side,y"; for (i = 0; i < 10000; i++) print "1,left,2"; print "oops,left,2" }' >late.csv
mkdir -p blocked/line.h "$scratch/tools"
ln -s "$(command -v qas)" "$scratch/tools"

snapshot() {
    find . | sort
    find . -type f -exec cksum {} + | sort
}
before=$(snapshot)

changes_nothing() {
    exits "$1" "${@:3}"
    says "$2"
    equal "$(snapshot)" "$before"
}

# Writes beyond the first kilobyte fail, as on a full disk.
with_little_room() (
    trap '' XFSZ
    ulimit -f 1
    "$@"
)

changes_nothing 1 late.csv:10002 qas predict line.qfit late.csv -o out.csv
changes_nothing 1 late.csv:10002 qas predict line.qfit late.csv -o new.csv
changes_nothing 1 late.csv:10002 qas fit line.qas late.csv -o line.qfit
changes_nothing 1 late.csv:10002 qas build line.qas late.csv -o lib
changes_nothing 1 late.csv:10002 qas build line.qas late.csv -o new
changes_nothing 1 "absent/line.qfit" qas fit line.qas line.csv -o absent/line.qfit
changes_nothing 1 "File too large" with_little_room qas fit line.qas line.csv --steps 1 -o line.qfit
changes_nothing 1 "File too large" with_little_room qas predict line.qfit late.csv -o out.csv
changes_nothing 1 "line.h" qas build line.qfit -o blocked
changes_nothing 1 "cannot run the linker" env PATH="$scratch/tools" qas build line.qfit -o lib
changes_nothing 1 "would hide a standard C library" qas build line.qfit -o lib --name m
changes_nothing 1 "ASCII letters" qas build line.qfit -o lib --name my-model
changes_nothing 2 "would replace the input" qas predict line.qfit line.csv -o ./line.csv
changes_nothing 2 "would replace the input" qas fit line.qas line.csv -o line.qas
changes_nothing 1 "File too large" with_little_room qas predict line.qfit <(sed '$d' late.csv) -o out.npz
changes_nothing 1 "No space left" qas predict line.qfit line.csv -o /dev/full

# The rows outgrow the pipe, so once they are all sent qas has written some of its output, and waits for more.
mkfifo "$scratch/rows"
qas predict line.qfit "$scratch/rows" -o out.csv &
exec 3>"$scratch/rows"
awk 'BEGIN { print "x,side"; for (i = 0; i < 100000; i++) print "1,left" }' >&3
kill -KILL $!
exits 137 wait $!
exec 3>&-
# Where the file system has no unnamed files, the temporary one stays.
find . -name '.qas-*.tmp' -delete
equal "$(snapshot)" "$before"

# A reader that leaves ends the command, even if its input never ends and the signal is ignored.
endless() (
    trap '' PIPE
    { echo x,side && yes 1,left; } 2>/dev/null | qas predict line.qfit - | head -1 # closes the pipe
)
exits 1 endless
says "Broken pipe"
