#!/usr/bin/env bash
# Diagnostics as JSON, and the editors' files.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"
editors=$tests/../editors

diagnostics() {
    exits 1 qas "$@" --diagnostics=json
    cp "$scratch/stderr" found.json
}
echo 'model m : Rael -> Real;' >m.qas
diagnostics check m.qas
equal "$(cat found.json)" "$(grep '^{"severity' "$tests/../docs/editors.md")"
printf 'space É = Real;\nspace É = Real;\n' >twice.qas
diagnostics check twice.qas
holds 'length == 1 and (.[0] | [.line, .column, .end_column, .related.line] == [2, 7, 8, 1])' found.json
echo 'model m : Real -> Sphere(2) { mix = barycenter; }' >mean.qas
diagnostics check mean.qas
holds '.[0].code == "no-global-mean" and .[0].label != null' found.json
echo 'model m : Real -> Real { approximator = linear; }' >line.qas
printf 'x,y\n1,2\n3,four\n' >$'caf\xe9.csv'
diagnostics fit line.qas $'caf\xe9.csv' -o line.qfit
holds '.[0] | .file == "caf?.csv" and .line == 3' found.json
exits 2 qas check m.qas --diagnostics=xml

# Each grammar has the lexer's words, in its order.
for declares in true false; do
    words=$(sed -nE "s/^ *\{\"([a-z]+)\", TOKEN_[A-Z]+, $declares,.*/\1/p" "$tests/../grammar/lexer.l" | paste -sd'|')
    [[ $words == *'|'* ]] || fail "the lexer's words were not found"
    grep -qF "($words)" "$editors/textmate/qas.tmLanguage.json" || fail "the TextMate grammar lacks some of $words"
    grep -qF "(${words//|/\\|}\\)" "$editors/vim/syntax/qas.vim" || fail "the Vim syntax lacks some of $words"
done

# Each line: a word of the sample, its group in Vim, and its scope in TextMate.
echo 'model m : { from: Box(0, 1e-3) from "a_*?" } -> random Rael { approximator = mlp(8); } // if' >sample.qas
expected='model qasDeclaration storage.type
from: qasField variable.other.property
Box qasType support.class
1e-3 qasNumber constant.numeric
random qasKeyword keyword.control
approximator - -
mlp qasFunction entity.name.function
if qasComment comment.line.double-slash'
in_vim() {
    vim -Nesu NONE -i NONE --cmd "set runtimepath^=$editors/vim" --cmd 'filetype plugin on | syntax on' "$@" -c 'qall!' sample.qas </dev/null
}
while read -r word group scope; do
    column=$(awk -v word="$word" '{ print index($0, word) }' sample.qas)
    in_vim -c "call writefile([synIDattr(synID(1, $column, 1), 'name')], 'group')"
    equal "$(cat group)" "${group#-}"
    # jq matches with Oniguruma, as TextMate does. The match that starts first wins, and then the first pattern.
    equal "$(jq -r --rawfile line sample.qas --argjson at $((column - 1)) '
        [.patterns[] | . as $rule | $line | match($rule.match // "\"[^\"]*\""; "g") | . + {rule: $rule}] | sort_by(.offset)
        | reduce .[] as $m ([]; if length == 0 or .[-1].offset + .[-1].length <= $m.offset then . + [$m] else . end)
        | .[] | .rule as $rule
        | if $rule.name then . + {name: $rule.name} else .captures | to_entries[] | .value + $rule.captures["\(.key + 1)"] end
        | select(.offset <= $at and $at < .offset + .length) | .name | rtrimstr(".qas")' \
        "$editors/textmate/qas.tmLanguage.json")" "${scope#-}"
done <<<"$expected"
in_vim -c 'silent make' -c "call writefile(map(getqflist(), {_, e -> e.lnum . ':' . e.col . ' ' . e.text}), 'list')" >/dev/null
grep -q '^1:56 unknown name' list || fail "Vim's :make found $(cat list)"
