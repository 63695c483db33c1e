#!/usr/bin/env bash
# Help, wrong calls, and their exit statuses.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

exits 0 qas --version
[[ $(output) =~ ^qas\ [0-9]+\.[0-9]+\.[0-9]+$ ]] || fail "no version in \`$(output)\`"
for command in check fit predict eval build show calc; do
    exits 0 qas --help
    grep -q "^  $command " <(output)
    exits 0 qas "$command" --help
    grep -q "^usage: qas $command " <(output)
    exits 2 qas "$command"
    says "an argument is missing" "usage: qas $command"
    equal "$(output)" ""
done

exits 2 qas
says "usage: qas COMMAND"
exits 2 qas train
says "unknown command \`train\`"
exits 2 qas check a.qas b.qas
says "\`b.qas\` is one argument too many"
exits 2 qas check a.qas --verbose
says "unknown option \`--verbose\`"
exits 2 qas check a.qas -vx
says "unknown option \`-v\`"
exits 2 qas show a.qfit --json=yes
says "--json takes no value"
exits 2 qas show a.qfit --seed 1
says "\`qas show\` has no option --seed"
exits 2 qas fit a.qas a.csv
says "--output is missing"
exits 2 qas fit a.qas a.csv -o
says "\`-o\` needs a value"
for option in --steps=0 --steps=1.5 --seed=-1 --seed=99999999999999999999 --threads=many --time=0 --time=nan; do
    exits 2 qas fit a.qas a.csv -o a.qfit "$option"
    says "${option%=*} must be" "not \`${option#*=}\`"
done
exits 2 qas fit - - -o a.qfit </dev/null
says "only one argument can be standard input"
exits 2 qas build a.qfit -o out --steps 5
says "options for fitting need"
echo 'model plain : Real -> Real;' >plain.qas
exits 2 qas fit plain.qas -o a.qfit
says "a table to fit it to"
exits 2 qas build plain.qas -o out
says "a table to fit it to"
rm plain.qas
exits 2 qas build a.qfit -o out --cpu pentium
says "--cpu must be" "pentium"

exits 1 qas check absent.qas
says "absent.qas" "No such file"
exits 0 qas calc '-1 + 3'
equal "$(output)" 2
echo 'fn twice(x) = 2 * x;' >twice.qas
exits 0 qas calc twice.qas 'twice(-4)'
equal "$(output)" -8

printf 'model a : Real -> Real;\nmodel b : Real -> Circle;\n' >two.qas
exits 1 qas fit two.qas a.csv -o a.qfit
says "several models" "choose \`a\` or \`b\` with --model"
exits 1 qas check two.qas --model c
says "there is no model \`c\`"
exits 0 qas check two.qas --model b
equal "$(output)" "b : Real -> Circle"
equal "$(ls)" $'twice.qas\ntwo.qas'
