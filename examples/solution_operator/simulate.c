/* Prints random log-permeabilities a, and the solutions u of -(exp(a) u')' = 1 with u(0) = u(1) = 0, as CSV.
 * A seed gives the same functions on every grid.
 * Usage: simulate ROWS SEED POINTS      where POINTS - 1 divides 1024 */
#include "../draws.h"

#include <stdio.h>
#include <stdlib.h>

enum { WAVES = 8, CELLS = 1024 };

static double log_permeability(const double amplitudes[WAVES], double x) {
    double sum = 0;
    for (int k = 0; k < WAVES; k++)
        sum += amplitudes[k] * cos(M_PI * k * x);
    return sum;
}

/* u' = (c - x) exp(-a), where c makes u(1) = 0. Both integrals use the midpoint rule. */
static void solve(const double amplitudes[WAVES], double u[CELLS + 1]) {
    double mass[CELLS + 1] = {0}, moment[CELLS + 1] = {0};
    for (int i = 0; i < CELLS; i++) {
        double x = (i + 0.5) / CELLS, resistance = exp(-log_permeability(amplitudes, x)) / CELLS;
        mass[i + 1] = mass[i] + resistance;
        moment[i + 1] = moment[i] + x * resistance;
    }
    for (int i = 0; i <= CELLS; i++)
        u[i] = moment[CELLS] * (mass[i] / mass[CELLS]) - moment[i];
}

int main(int count, char **words) {
    long intervals = count == 4 ? strtol(words[3], NULL, 10) - 1 : 0;
    if (intervals < 1 || CELLS % intervals) {
        fputs("usage: simulate ROWS SEED POINTS\n", stderr);
        return 2;
    }
    uint64_t state = strtoull(words[2], NULL, 10);
    for (long i = 0; i <= intervals; i++)
        printf("a_%ld,u_%ld%c", i, i, i < intervals ? ',' : '\n');
    for (long rows = strtol(words[1], NULL, 10); rows > 0; rows--) {
        double amplitudes[WAVES], u[CELLS + 1];
        for (int k = 0; k < WAVES; k++)
            amplitudes[k] = (2 * draw_uniform(&state) - 1) / (k ? k : 2);
        solve(amplitudes, u);
        for (long i = 0; i <= CELLS; i += CELLS / intervals)
            printf("%.7f,%.7f%c", log_permeability(amplitudes, (double)i / CELLS), u[i],
                   i < CELLS ? ',' : '\n');
    }
    return 0;
}
