#include "fit/novelty.h"

#include "model/errors.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

/* A smaller cluster is dropped, since its centre would give a training row away. */
enum { FEWEST_MEMBERS = 3, USUAL_MEMBERS = 12, PASSES = 3 };

typedef struct Clusters {
    const double *points;
    size_t point_count, width;
    double *centres;
    size_t count;
    size_t *owners; /* by point */
} Clusters;

static size_t most_centres(TrustSizes sizes) {
    return MAX(8, MIN(128, 8192 / sizes.features));
}

size_t novelty_row_limit(TrustSizes sizes) {
    return MAX(256, MIN(8192, (1 << 24) / (most_centres(sizes) * sizes.features)));
}

/* As k-means++ does: each start is drawn by its squared distance from the others, so rare regions get one. */
static void choose_starts(Clusters *clusters, Arena *scratch, size_t most, Random random) {
    size_t width = clusters->width, next = 0;
    double *squares = ARENA_ARRAY(scratch, double, clusters->point_count);
    for (double total = 1; clusters->count < most && total > 0; clusters->count++) {
        const double *start = clusters->points + next * width;
        total = 0;
        for (size_t i = 0, found = 0; i < clusters->point_count; i++) {
            double before = clusters->count ? squares[i] : INFINITY;
            total += squares[i] =
                centres_nearest(start, 1, width, clusters->points + i * width, before, &found);
            clusters->owners[i] = squares[i] < before ? clusters->count : clusters->owners[i];
        }
        double rest = total * random_uniform(&random);
        for (next = 0; next + 1 < clusters->point_count && rest >= squares[next]; next++)
            rest -= squares[next];
    }
}

/* The largest cluster is kept whatever its size. */
static void move_centres(Clusters *clusters, Arena *scratch) {
    size_t width = clusters->width, kept = 0, largest = 0;
    double *sums = ARENA_ARRAY(scratch, double, clusters->count *width);
    size_t *members = ARENA_ARRAY(scratch, size_t, clusters->count);
    for (size_t i = 0; i < clusters->point_count; i++) {
        size_t owner = clusters->owners[i];
        cblas_daxpy((int)width, 1, clusters->points + i * width, 1, sums + owner * width, 1);
        members[owner]++;
        largest = MAX(largest, members[owner]);
    }
    for (size_t c = 0; c < clusters->count; c++) {
        if (members[c] < MIN(largest, FEWEST_MEMBERS))
            continue;
        for (size_t i = 0; i < width; i++)
            clusters->centres[kept * width + i] = sums[c * width + i] / (double)members[c];
        kept++;
    }
    clusters->count = kept;
}

static double nearest_square(const Clusters *clusters, size_t point, size_t *owner) {
    *owner = 0;
    return centres_nearest(clusters->centres, clusters->count, clusters->width,
                           clusters->points + point * clusters->width, INFINITY, owner);
}

/* The last quarter of the rows is kept for the unit, since a row is nearer to a centre that it pulled. */
void novelty_fit(Trust *trust, Arena *arena, const double *features, size_t count, Random random) {
    /* Features have a spread of about 1, and where they are discrete every row may lie on a centre. */
    const double least_unit = 0.01;
    Arena scratch = {0};
    size_t clustered = count * 3 / 4, most = MAX(1, MIN(most_centres(trust->sizes), count / USUAL_MEMBERS));
    Clusters clusters = {features, clustered, trust->sizes.features,
                         ARENA_ARRAY(arena, double, most * trust->sizes.features),
                         .owners = ARENA_ARRAY(&scratch, size_t, count)};
    choose_starts(&clusters, &scratch, most, random);
    move_centres(&clusters, &scratch);
    for (int pass = 1; pass < PASSES; pass++) {
        for (size_t i = 0; i < clustered; i++)
            nearest_square(&clusters, i, &clusters.owners[i]);
        move_centres(&clusters, &scratch);
    }
    double *distances = ARENA_ARRAY(&scratch, double, count), *unit = ARENA_NEW(arena, double);
    for (size_t i = clustered; i < count; i++)
        distances[i] = sqrt(nearest_square(&clusters, i, &clusters.owners[i]));
    size_t rest = count - clustered, rank = rank_above(0.99, (uint32_t)rest);
    *unit = fmax(least_unit, sorted_copy(&scratch, distances + clustered, rest, 1)[MIN(rank, rest) - 1]);
    trust->centres = clusters.centres, trust->unit = unit;
    trust->sizes.centres = (uint32_t)clusters.count;
    arena_free(&scratch);
}
