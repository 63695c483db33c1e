/* Prints random points of a wedge of three Euclidean spaces, and a continuous function's value at each, as
 * CSV. Usage: simulate ROWS SEED */
#include "../draws.h"

#include <stdio.h>
#include <stdlib.h>

enum { LEAVES = 3 };

/* All three are 1 at the origin. */
static double value_at(int leaf, const double x[LEAVES]) {
    if (leaf == 0)
        return 1 + sin(2 * x[0]);
    return leaf == 1 ? cos(x[0]) - tanh(x[1]) : exp(-(x[0] * x[0] + x[1] * x[1]) / 2) + x[2] / 2;
}

int main(int count, char **words) {
    if (count != 3) {
        fputs("usage: simulate ROWS SEED\n", stderr);
        return 2;
    }
    uint64_t state = strtoull(words[2], NULL, 10);
    puts("point_leaf,point_1,point_2,point_3,value");
    for (long rows = strtol(words[1], NULL, 10); rows > 0; rows--) {
        /* Each leaf is half as likely as the one before. */
        double sevenths = 7 * draw_uniform(&state), x[LEAVES] = {0};
        int leaf = (sevenths > 4) + (sevenths > 6);
        for (int i = 0; i <= leaf; i++)
            x[i] = draw_normal(&state);
        printf("%d,%.6f,%.6f,%.6f,%.6f\n", leaf, x[0], x[1], x[2], value_at(leaf, x));
    }
    return 0;
}
