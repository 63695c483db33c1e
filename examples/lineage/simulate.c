/* Prints points of the unit disc, and their images under a continuous map onto the tree of lineage.nwk, as
 * CSV. The circle walks once round the tree, and smaller circles stay nearer the root. Usage: simulate ROWS
 * SEED */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* In [0, 1), from the high bits of Knuth's 64-bit linear congruence. */
static double uniform(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return ldexp((double)(*state >> 11), -53);
}

static void print_fate(double radius, double turn) {
    int family = (int)(3 * turn);
    double share = 3 * turn - family, from_side = fmin(share, 1 - share);
    double depth = radius * fmin(8 * from_side, 3 - 4 * from_side);
    if (depth <= 1)
        printf("%c,%.6f\n", 'a' + family, 1 - depth);
    else
        printf("%c%d,%.6f\n", 'a' + family, share < 0.5 ? 1 : 2, 2 - depth);
}

int main(int count, char **words) {
    if (count != 3) {
        fputs("usage: simulate ROWS SEED\n", stderr);
        return 2;
    }
    uint64_t state = strtoull(words[2], NULL, 10);
    puts("marker_x,marker_y,fate_node,fate_height");
    for (long rows = strtol(words[1], NULL, 10); rows > 0; rows--) {
        double radius = sqrt(uniform(&state)), turn = uniform(&state), angle = 2 * acos(-1) * turn;
        printf("%.6f,%.6f,", radius * cos(angle), radius * sin(angle));
        print_fate(radius, turn);
    }
    return 0;
}
