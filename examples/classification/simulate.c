/* Prints where a Brownian motion is at time 1, and on which side of zero it is at time 2, as CSV.
 * Usage: simulate ROWS SEED */
#include "../draws.h"

#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words) {
    if (count != 3) {
        fputs("usage: simulate ROWS SEED\n", stderr);
        return 2;
    }
    uint64_t state = strtoull(words[2], NULL, 10);
    puts("position,side");
    for (long rows = strtol(words[1], NULL, 10); rows > 0; rows--) {
        double position = draw_normal(&state);
        printf("%.6f,%s\n", position, position + draw_normal(&state) > 0 ? "above" : "below");
    }
    return 0;
}
