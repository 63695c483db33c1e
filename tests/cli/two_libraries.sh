#!/usr/bin/env bash
# Two models share a process, each under its own name: as shared libraries, linked statically, and loaded into the
# global scope. A header also tells its own library from the other.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

fit_line
awk -F, 'NR > 1 { $4 = 100 - $4 } 1' OFS=, line.csv >mirrored.csv
qas build line.qfit -o lib --cpu native
exits 0 qas build line.qas mirrored.csv --steps 200 --name mirrored -o lib --cpu native
qas build line.qfit -o static --static
exits 0 qas build line.qas mirrored.csv --steps 200 --name mirrored -o static --static
cat >main.c <<'END'
#include "line.h"
#include "mirrored.h"

#include <dlfcn.h>
#include <stdio.h>

#ifdef LOADS
#define FIND(name) ((__typeof__(&name))dlsym(RTLD_DEFAULT, #name))
#else
#define FIND(name) name
#endif

int main(int count, char **libraries) {
    static char work[LINE_WORK_BYTES + MIRRORED_WORK_BYTES];
    double x[] = {20, 1}, y[2];
    for (int i = 1; i < count; i++)
        if (!dlopen(libraries[i], RTLD_NOW | RTLD_GLOBAL))
            return 1;
    int status = FIND(line_predict)(x, y, work) || FIND(mirrored_predict)(x, y + 1, work);
    printf("[%g, %g]\n", y[0], y[1]);
    return status || FIND(line_check)(LINE_MODEL_HASH) || FIND(mirrored_check)(MIRRORED_MODEL_HASH) ||
           FIND(line_check)(MIRRORED_MODEL_HASH) != LINE_MISMATCH;
}
END
cc -Wall -Werror main.c -I lib -L lib -lline -lmirrored -o shared
cc -Wall -Werror main.c -I static -Wl,--whole-archive static/libline.a static/libmirrored.a -Wl,--no-whole-archive -o whole
cc -Wall -Werror -D_GNU_SOURCE -DLOADS main.c -I lib -o loader
{ LD_LIBRARY_PATH=lib ./shared && ./whole && ./loader lib/libline.so lib/libmirrored.so; } >answers.json
holds 'length == 3 and all((.[0] - 20 | fabs) < 2 and (.[1] - 80 | fabs) < 2)' answers.json
equal "$(nm --defined-only --extern-only static/libline.a | awk 'NF == 3 && $3 !~ /^line_/')" ""
