/* Prints the identity of the circle as CSV, at angles that step round by the golden ratio of a turn.
 * Usage: angles ROWS */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words) {
    if (count != 2) {
        fputs("usage: angles ROWS\n", stderr);
        return 2;
    }
    const double turn = 2 * acos(-1), step = (sqrt(5) - 1) / 2;
    puts("x,y");
    for (long row = strtol(words[1], NULL, 10); row > 0; row--) {
        double angle = turn * fmod((double)row * step, 1);
        printf("%.9f,%.9f\n", angle, angle);
    }
    return 0;
}
