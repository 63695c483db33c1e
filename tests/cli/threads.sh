#!/usr/bin/env bash
# Eight threads get the same bits as one, and ThreadSanitizer sees no race in the library's own code.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

echo 'model threaded : { in_vector: Euclidean(2) } -> random { out_real: Real } { approximator = mlp(16); }' >model.qas
curves 200 1 >train.csv
exits 0 qas build model.qas train.csv --steps 50 --emit llvm -o .
# The sanitizer instruments only the functions that ask for it.
sed -i 's/^\(attributes #[0-9]* = { \)/\1sanitize_thread /' threaded.ll
clang-19 -w -fsanitize=thread -c threaded.ll
grep -q __tsan_write <(nm --undefined-only threaded.o)
clang-19 -O1 -fsanitize=thread -I. "$tests/cli/threads_caller.c" threaded.o -o caller
exits 0 ./caller

# It would have seen one.
! TSAN_OPTIONS='halt_on_error=1 symbolize=0' ./caller share-work 2>race.txt || fail "a shared work area went unnoticed"
grep -q 'ThreadSanitizer: data race' race.txt
