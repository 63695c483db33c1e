/* Prints readings of a noisy sensor at rest, in uniformly random orientations, as CSV.
 * Usage: simulate ROWS SEED */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* The world's axes point north, west and up. Units: m/s^2 and microtesla. */
static const double gravity[3] = {0, 0, 9.81}, gravity_noise = 0.05;
static const double field[3] = {20, 0, -44}, field_noise = 0.3;

/* In (0, 1], from the high bits of Knuth's 64-bit linear congruence. */
static double uniform(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return ldexp((double)(*state >> 11) + 1, -53);
}

static double normal(uint64_t *state) {
    double radius = sqrt(-2 * log(uniform(state)));
    return radius * cos(2 * acos(-1) * uniform(state));
}

static void random_quaternion(uint64_t *state, double q[4]) {
    double square = 0;
    for (int i = 0; i < 4; i++) {
        q[i] = normal(state);
        square += q[i] * q[i];
    }
    for (int i = 0; i < 4; i++)
        q[i] /= sqrt(square);
}

/* q turns the sensor's axes into the world's, so the sensor sees a vector turned by the inverse of q. */
static void print_reading(uint64_t *state, const double q[4], const double world[3], double noise) {
    const double *axis = q + 1;
    double along = axis[0] * world[0] + axis[1] * world[1] + axis[2] * world[2];
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        double across = axis[j] * world[k] - axis[k] * world[j];
        double seen = (2 * q[0] * q[0] - 1) * world[i] + 2 * along * axis[i] - 2 * q[0] * across;
        printf("%.4f,", seen + noise * normal(state));
    }
}

int main(int count, char **words) {
    if (count != 3) {
        fputs("usage: simulate ROWS SEED\n", stderr);
        return 2;
    }
    uint64_t state = strtoull(words[2], NULL, 10);
    puts("acc_x,acc_y,acc_z,mag_x,mag_y,mag_z,q_w,q_x,q_y,q_z");
    for (long rows = strtol(words[1], NULL, 10); rows > 0; rows--) {
        double q[4];
        random_quaternion(&state, q);
        print_reading(&state, q, gravity, gravity_noise);
        print_reading(&state, q, field, field_noise);
        printf("%.7f,%.7f,%.7f,%.7f\n", q[0], q[1], q[2], q[3]);
    }
    return 0;
}
