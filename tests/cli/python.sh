#!/usr/bin/env bash
# qaslang as others get it: in a fresh environment, from a git URL and then from a wheel. Each takes
# covariance matrices to a running C program. Then its own tests, the code in its page, and the Dask example.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"
unset QAS_KEPT_HEADERS PYTHONPATH PYTHONDONTWRITEBYTECODE
root=$tests/..

mkdir repository
cp -r "$root"/{.gitignore,CMakeLists.txt,pyproject.toml,cmake,compiler,docs,grammar,python,runtime,stdlib} repository
git -C repository init --quiet
git -C repository add .
git -C repository -c user.name=test -c user.email= -c commit.gpgsign=false commit --quiet --message 'A snapshot'
# pip keeps the wheel of a named package at a commit, so qas is compiled only once; unoptimised, which is sooner.
url="git+file://$PWD/repository@$(git -C repository rev-parse HEAD)#egg=qaslang"
unset PIP_NO_CACHE_DIR
export PIP_CACHE_DIR=$PWD/cache PIP_DISABLE_PIP_VERSION_CHECK=1 SKBUILD_CMAKE_DEFINE=CMAKE_C_FLAGS_RELEASE=-O0

python3 -m venv fresh
builds_a_library() {
    exits 0 fresh/bin/python "$root/python/tests/covariance_to_library.py"
    rm -r lib
    compgen -G 'fresh/lib/*/site-packages/qaslang/py.typed' >/dev/null || fail "the package has no types"
}
exits 0 fresh/bin/pip install --no-compile "$url"
builds_a_library

rm -rf repository
exits 0 fresh/bin/pip wheel --no-deps --wheel-dir wheels "$url"
exits 0 fresh/bin/pip uninstall --yes qaslang
exits 0 fresh/bin/pip install --no-compile wheels/qaslang-*-cp311-abi3-*.whl pandas 'dask[dataframe]'
builds_a_library
equal "qas $(fresh/bin/python -c 'import importlib.metadata as m; print(m.version("qaslang"))')" "$(qas --version)"

# The same code, optimised.
PYTHONPATH=$(dirname "$(command -v qas)")/python
export PYTHONPATH
[[ -f $PYTHONPATH/qaslang/_native.abi3.so ]] || fail "the build has no Python module; install Python's headers"
exits 0 fresh/bin/python -m unittest discover --start-directory "$root/python/tests"
awk '/^```/ { is_code = $0 == "```python"; next } is_code' "$root/docs/python.md" >page.py
exits 0 fresh/bin/python page.py
[[ -s lib/libstate.so ]] || fail "the page built no library"

PATH=$PWD/fresh/bin:$PATH exits 0 "$root/examples/partitions/run" shots --steps 20 --threads 1
numbers() { awk -F, '$1 != "shot" { printf "%d %.17g %.17g\n", $1, $2, $3 }' "$@"; }
equal "$(numbers shots/predicted-[0-3].csv)" "$(qas predict shots/shot.qfit 'shots/shots-*.csv' --keep shot | numbers)"
