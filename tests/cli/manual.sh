#!/usr/bin/env bash
# The manual page and each shell's completion have every command and option that `--help` lists.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

qas manual | groff -man -Tascii -P-cbou -rLL=300n -ww >page.txt 2>warnings.txt
equal "$(cat warnings.txt)" ""
for shell in bash zsh fish; do
    qas completion $shell >completion.$shell
done
exits 2 qas completion csh
says 'the shell must be bash, zsh or fish'

# Each prints what its shell offers for the last of the words after `qas`.
bash_offers() {
    bash -c 'source completion.bash; COMP_WORDS=(qas "$@"); COMP_CWORD=$#; _qas; printf "%s\n" "${COMPREPLY[@]}"' - "$@"
}
fish_offers() {
    HOME=$PWD fish --no-config -c "source completion.fish; complete -C 'qas $*'" | cut -f1
}
# Its completion system needs a terminal, so this shows what that system is handed.
zsh_offers() {
    zsh -fc '_arguments() { print -l -- ${${@#\*}%%[=[]*} }; _describe() { print -l ${${(P)2}%%:*} }
             words=(qas "$@"); CURRENT=$#words; source ./completion.zsh' - "$@"
}

has_all() {
    equal "$(comm -23 <(sort <<<"$1") <(sort))" ""
}

commands=$(qas --help | awk '/^  [a-z]/ { print $1 }')
has_all $'build\nfit' <<<"$commands"
for shell in bash zsh fish; do
    ${shell}_offers '' | has_all "$commands"
done
for command in $commands; do
    options=$(qas "$command" --help | awk '/^  --/ { print $1 }')
    grep -q "^   qas $command " page.txt || fail "the page lacks \`$command\`"
    [[ $options ]] || continue
    awk -v name="$command" '/^   qas / { is_in = $2 == name } is_in { print $1 }' page.txt | has_all "$options"
    for shell in bash zsh fish; do
        ${shell}_offers "$command" -- | has_all "$options"
    done
done
equal "$(bash_offers show --s)" ""
equal "$(bash_offers fit --ste)" --steps
equal "$(bash_offers fit --steps '')" ""
