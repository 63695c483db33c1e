/* Prints the covariance of a radar's position fixes at random bearings and ranges, as CSV. Each is estimated
 * from FIXES draws, or is exact if that is 0. Usage: simulate ROWS SEED FIXES */
#include "../draws.h"

#include <stdio.h>
#include <stdlib.h>

/* The spread along the beam is constant, and that across it grows with the range. */
static const double range_spread = 0.1, angle_spread = 0.1;

static void add_square(double upper[3], double weight, double angle, double along, double across) {
    double x = along * cos(angle) - across * sin(angle), y = along * sin(angle) + across * cos(angle);
    upper[0] += weight * x * x;
    upper[1] += weight * x * y;
    upper[2] += weight * y * y;
}

int main(int count, char **words) {
    if (count != 4) {
        fputs("usage: simulate ROWS SEED FIXES\n", stderr);
        return 2;
    }
    uint64_t state = strtoull(words[2], NULL, 10);
    long fixes = strtol(words[3], NULL, 10);
    puts("bearing,range,covariance_xx,covariance_xy,covariance_yy");
    for (long rows = strtol(words[1], NULL, 10); rows > 0; rows--) {
        double angle = 2 * M_PI * draw_uniform(&state), range = 1 + 9 * draw_uniform(&state), upper[3] = {0};
        for (long i = 0; i < fixes; i++) {
            double along = range_spread * draw_normal(&state);
            add_square(upper, 1 / (double)fixes, angle, along, angle_spread * range * draw_normal(&state));
        }
        if (!fixes) {
            add_square(upper, 1, angle, range_spread, 0);
            add_square(upper, 1, angle, 0, angle_spread * range);
        }
        printf("%.5f,%.6f,%.8g,%.8g,%.8g\n", angle * 180 / M_PI, range, upper[0], upper[1], upper[2]);
    }
    return 0;
}
