#!/usr/bin/env bash
# qas as others get it, away from this checkout: through FetchContent from a git URL, installed from that build once
# the build is gone, and from the Debian package. Each takes a model from its table to a running C program.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"
unset QAS_KEPT_HEADERS

cpack --config "$(dirname "$(command -v qas)")/CPackConfig.cmake" -B packages >cpack.txt
mkdir repository
cp -r "$tests"/../{CMakeLists.txt,README.md,CHANGELOG.md,cmake,compiler,docs,editors,examples,grammar,runtime,stdlib} repository
git -C repository init --quiet --initial-branch main
git -C repository add .
git -C repository -c user.name=test -c user.email= -c commit.gpgsign=false commit --quiet --message 'A snapshot'
PATH=/usr/bin:/bin:$(dirname "$(command -v cmake)")

mkdir 'my project'
cd 'my project'
model_with_bound() {
    echo "model line : { x: Real } -> { y: Box(0, $1) } { approximator = linear; }" >line.qas
}
table_with_slope() {
    awk -v slope="$1" 'BEGIN { print "x,y"; for (i = 1; i <= 40; i++) print i "," slope * i }' >line.csv
}
cat >main.c <<'END'
#include "line.h"

#include <stdio.h>

int main(int count, char **words) {
    static char work[LINE_WORK_BYTES];
    double x = count > 1 ? 1000 : 20, y;
    int status = line_check(LINE_MODEL_HASH) || line_predict(&x, &y, work);
    printf("%.0f\n", y);
    return status;
}
END
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(user C)
if(URL)
    include(FetchContent)
    FetchContent_Declare(qas GIT_REPOSITORY ${URL} GIT_TAG main)
    FetchContent_MakeAvailable(qas)
else()
    find_package(qas 0.1 REQUIRED)
endif()
qas_add_model(line MODEL line.qas DATA line.csv ${KIND} FIT_OPTIONS --steps 300 BUILD_OPTIONS --cpu baseline)
add_executable(main main.c)
target_link_libraries(main PRIVATE line)
END
model_with_bound 200
table_with_slope 2

configure() {
    exits 0 cmake -S . -B ../build "$@"
}
build() {
    exits 0 cmake --build ../build
}

configure -G Ninja -DURL="file://$PWD/../repository" -DCMAKE_BUILD_TYPE=None -DQAS_INSTALL=ON
build
equal "$(../build/main)" 40
exits 0 cmake --install ../build --prefix ../first
rm -rf ../build ../repository
mv ../first ../installed

dpkg-deb --extract ../packages/qas_*.deb ../unpacked
grep -q binutils <(dpkg-deb --field ../packages/qas_*.deb Depends | grep 'libllvm19')
[[ $(dpkg-deb --field ../packages/qas_*.deb Depends) != *mpi* ]] || fail "the package depends on MPI"
for prefix in "$(realpath ../installed)" "$(realpath ../unpacked/usr)"; do
    for file in man/man1/qas.1 bash-completion/completions/qas zsh/vendor-completions/_qas doc/qas/docs/library.md; do
        [[ -s $prefix/share/$file ]] || fail "$prefix lacks $file"
    done
    exits 0 "$prefix/bin/qas" fit line.qas line.csv --steps 300 -o line.qfit
    exits 0 "$prefix/bin/qas" build line.qfit --static --cpu baseline -o lib
    cc main.c -Ilib -Llib -lline -o main
    equal "$(./main)" 40
    rm -r lib main line.qfit
done

configure -G Ninja -DCMAKE_PREFIX_PATH="$(realpath ../installed)" -DKIND=SHARED
build
equal "$(../build/main)" 40
rm -r ../build

# Only a change to either file fits it again.
configure -G 'Unix Makefiles' -DCMAKE_PREFIX_PATH="$(realpath ../unpacked/usr)"
build
equal "$(../build/main) $(../build/main far)" '40 200'
build
equal "$(output | grep -c 'the model line')" 0
table_with_slope 3
build
equal "$(../build/main)" 60
model_with_bound 150
build
equal "$(../build/main far)" 150

sed -i 's/ DATA line.csv//' CMakeLists.txt
exits 1 cmake ../build
says 'DATA is missing'
