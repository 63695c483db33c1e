/* Prints a torus of 144 triangles as OBJ; or points of the unit square and their images on it, as CSV. The
 * map winds once round the torus each way, with a shear and a ripple. Usage: simulate mesh | ROWS SEED */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { AROUND = 12, ACROSS = 6 };

/* In [0, 1), from the high bits of Knuth's 64-bit linear congruence. */
static double uniform(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return ldexp((double)(*state >> 11), -53);
}

static double vertex(int i, int j, int axis) {
    double around = 2 * acos(-1) * i / AROUND, across = 2 * acos(-1) * j / ACROSS;
    return axis == 2 ? sin(across) : (2 + cos(across)) * (axis == 0 ? cos(around) : sin(around));
}

static int vertex_number(int i, int j) {
    return 1 + i % AROUND * ACROSS + j % ACROSS;
}

static void print_mesh(void) {
    for (int i = 0; i < AROUND; i++)
        for (int j = 0; j < ACROSS; j++)
            printf("v %.9f %.9f %.9f\n", vertex(i, j, 0), vertex(i, j, 1), vertex(i, j, 2));
    for (int i = 0; i < AROUND; i++)
        for (int j = 0; j < ACROSS; j++)
            printf("f %d %d %d %d\n", vertex_number(i, j), vertex_number(i + 1, j),
                   vertex_number(i + 1, j + 1), vertex_number(i, j + 1));
}

/* The point at (u, v) on the grid of vertices. Each square of it is flat. */
static void print_place(double u, double v) {
    int i = (int)floor(u), j = (int)floor(v);
    double s = u - i, t = v - j;
    for (int axis = 0; axis < 3; axis++)
        printf(",%.6f", (1 - s) * ((1 - t) * vertex(i, j, axis) + t * vertex(i, j + 1, axis)) +
                            s * ((1 - t) * vertex(i + 1, j, axis) + t * vertex(i + 1, j + 1, axis)));
    putchar('\n');
}

int main(int count, char **words) {
    if (count == 2) {
        print_mesh();
        return 0;
    }
    if (count != 3) {
        fputs("usage: simulate mesh | ROWS SEED\n", stderr);
        return 2;
    }
    uint64_t state = strtoull(words[2], NULL, 10);
    puts("at_x,at_y,place_x,place_y,place_z");
    for (long rows = strtol(words[1], NULL, 10); rows > 0; rows--) {
        double x = uniform(&state), y = uniform(&state);
        printf("%.6f,%.6f", x, y);
        print_place(AROUND * (x + 0.1 * sin(2 * acos(-1) * y)), ACROSS * (y + 0.5 * x));
    }
    return 0;
}
