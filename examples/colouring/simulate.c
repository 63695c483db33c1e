/* Prints a planar graph, or a colouring of it with each node COPIES times, as CSV. The graph is a grid with a
 * random diagonal in each square.
 * Usage: simulate borders | COPIES */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 6, REGIONS = SIDE * SIDE, COLOURS = 4 };

/* Each border is kept under its later region. */
static bool borders[REGIONS][REGIONS];
static int colours[REGIONS];

/* In [0, 1), from the high bits of Knuth's 64-bit linear congruence. */
static double uniform(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return ldexp((double)(*state >> 11), -53);
}

static void draw_borders(void) {
    uint64_t state = 1;
    for (int i = 0; i < REGIONS; i++) {
        if (i % SIDE > 0)
            borders[i][i - 1] = true;
        if (i >= SIDE)
            borders[i][i - SIDE] = true;
        if (i % SIDE > 0 && i >= SIDE) {
            bool rises = uniform(&state) < 0.5;
            borders[i - rises][i - SIDE - !rises] = true;
        }
    }
}

/* By backtracking, which succeeds because the graph is planar. */
static bool colour_from(int region) {
    for (int colour = 0; region < REGIONS && colour < COLOURS; colour++) {
        bool is_free = true;
        for (int other = 0; other < region; other++)
            is_free &= !borders[region][other] || colours[other] != colour;
        colours[region] = colour;
        if (is_free && colour_from(region + 1))
            return true;
    }
    return region == REGIONS;
}

int main(int count, char **words) {
    static const char *const names[COLOURS] = {"red", "green", "blue", "yellow"};
    if (count != 2) {
        fputs("usage: simulate borders | COPIES\n", stderr);
        return 2;
    }
    draw_borders();
    if (strcmp(words[1], "borders") == 0) {
        for (int pair = 0; pair < REGIONS * REGIONS; pair++)
            if (borders[pair / REGIONS][pair % REGIONS])
                printf("%d,%d\n", pair / REGIONS, pair % REGIONS);
        return 0;
    }
    colour_from(0);
    puts("region,colour");
    for (long row = 0; row < REGIONS * strtol(words[1], NULL, 10); row++)
        printf("%ld,%s\n", row % REGIONS, names[colours[row % REGIONS]]);
    return 0;
}
