/* Prints, for random potentials q, how q changes the Dirichlet-to-Neumann map of the wave equation on the
 * unit square, as a matrix between 28 probes, and then q itself. Usage: simulate ROWS SEED */
#include "../draws.h"
#include "problem.h"

#include <string.h>

enum { STEPS = 64, EDGE = 4 * (CELLS - 1), SPACE_WAVES = 7, MODES = 3 };

/* The time step is half the spacing, within the limit of stability, which is 1 / sqrt(2) of it. */
static const double spacing = 1.0 / CELLS, duration = 2, time_step = 2.0 / STEPS;

/* The boundary without its corners, anticlockwise, and the probes' values there. */
typedef struct Boundary {
    int node[EDGE], inner[EDGE];
    double probes[PROBES][STEPS][EDGE];
} Boundary;

static void boundary_init(Boundary *boundary) {
    static const int corners[4] = {0, CELLS * SIDE, NODES - 1, CELLS}, strides[4] = {SIDE, 1, -SIDE, -1};
    for (int e = 0; e < EDGE; e++) {
        int side = e / (CELLS - 1), along = e % (CELLS - 1) + 1;
        boundary->node[e] = corners[side] + along * strides[side];
        boundary->inner[e] = boundary->node[e] + strides[(side + 1) % 4];
        for (int probe = 0; probe < PROBES; probe++) {
            int wave = probe % SPACE_WAVES, in_space = (wave + 1) / 2, in_time = probe / SPACE_WAVES + 1;
            double angle = M_PI / 2 * in_space * (side + along * spacing);
            double profile = wave ? (wave % 2 ? cos(angle) : sin(angle)) / sqrt(2) : 0.5;
            for (int step = 0; step < STEPS; step++)
                boundary->probes[probe][step][e] =
                    sqrt(2 / duration) * sin(M_PI * in_time * step / STEPS) * profile;
        }
    }
}

/* The normal derivative at the boundary, of the wave that a probe starts from rest. */
static void send_probe(const Boundary *boundary, int probe, const double q[NODES], double flux[STEPS][EDGE]) {
    double fields[2][NODES] = {{0}};
    for (int step = 0; step < STEPS; step++) {
        double *u = fields[step % 2], *other = fields[1 - step % 2];
        for (int e = 0; e < EDGE; e++) {
            u[boundary->node[e]] = boundary->probes[probe][step][e];
            flux[step][e] = (u[boundary->node[e]] - u[boundary->inner[e]]) / spacing;
        }
        for (int row = 1; row < CELLS; row++) {
            for (int i = row * SIDE + 1; i < row * SIDE + CELLS; i++) {
                double laplacian =
                    (u[i - 1] + u[i + 1] + u[i - SIDE] + u[i + SIDE] - 4 * u[i]) * (CELLS * CELLS);
                other[i] = 2 * u[i] - other[i] + time_step * time_step * (laplacian - q[i] * u[i]);
            }
        }
    }
}

static void measure(const Boundary *boundary, const double q[NODES], double response[ENTRIES]) {
    for (int sent = 0; sent < PROBES; sent++) {
        double flux[STEPS][EDGE];
        send_probe(boundary, sent, q, flux);
        for (int heard = 0; heard < PROBES; heard++) {
            double sums[EDGE] = {0}, sum = 0;
            for (int step = 0; step < STEPS; step++)
                for (int e = 0; e < EDGE; e++)
                    sums[e] += boundary->probes[heard][step][e] * flux[step][e];
            for (int e = 0; e < EDGE; e++)
                sum += sums[e];
            response[heard * PROBES + sent] = spacing * time_step * sum;
        }
    }
}

static double bump(int mode, int position) {
    double angle = M_PI * position * spacing;
    return sin(angle) * sin(angle) * cos(mode * angle);
}

static void random_potential(uint64_t *state, double q[NODES]) {
    memset(q, 0, NODES * sizeof *q);
    for (int mode = 0; mode < MODES * MODES; mode++) {
        double amplitude = 4 * draw_uniform(state) - 2;
        for (int i = 0; i < NODES; i++)
            q[i] += amplitude * bump(mode / MODES, i / SIDE) * bump(mode % MODES, i % SIDE);
    }
}

int main(int count, char **words) {
    if (count != 3) {
        fputs("usage: simulate ROWS SEED\n", stderr);
        return 2;
    }
    static Boundary boundary;
    Row empty = {0}, row;
    uint64_t state = strtoull(words[2], NULL, 10);
    boundary_init(&boundary);
    measure(&boundary, empty.q, empty.response);
    for (int i = 0; i < ENTRIES; i++)
        printf("response_%d,", i);
    for (int i = 0; i < NODES; i++)
        printf("q_%d%c", i, i + 1 < NODES ? ',' : '\n');
    for (long rows = strtol(words[1], NULL, 10); rows > 0; rows--) {
        random_potential(&state, row.q);
        measure(&boundary, row.q, row.response);
        for (int i = 0; i < ENTRIES; i++)
            printf("%.7g,", row.response[i] - empty.response[i]);
        for (int i = 0; i < NODES; i++)
            printf("%.7f%c", row.q[i], i + 1 < NODES ? ',' : '\n');
    }
    return 0;
}
