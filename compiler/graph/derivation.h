/* Arrays that are computed once, while compiling, from the arrays of a file. stdlib/primitives.qas says what
 * each method takes and gives. */
#ifndef QAS_GRAPH_DERIVATION_H
#define QAS_GRAPH_DERIVATION_H

#include "data/bundle.h"
#include "network.h"

enum { MAX_DERIVATION_INPUTS = 2 };

typedef struct Derivation {
    Bundle *result;
    Arena *arena;   /* the result's */
    Arena *scratch; /* freed afterwards */
    StoredTensor inputs[MAX_DERIVATION_INPUTS];
    PackedNetwork network; /* the first input, for a method that takes a network */
    int count;
} Derivation;

/* Each returns NULL, or why it failed. */
typedef const char *Method(const Derivation *job);

const char *derivation_run(Derivation *job, const char *method, int input_count);
/* Whether the array is a matrix of that many columns, whose first `indexed` hold positions below `count`. */
bool is_table_of(const StoredTensor *array, size_t columns, size_t indexed, double count);
/* Whether a result of that size is within the limit on arrays. */
bool can_hold(double rows, double columns);

/* Adds `table`, of the distances from each node to `count` that lie far apart, and returns those nodes; or
 * NULL if it would be too large. */
const int *add_landmark_table(const Derivation *job, double **table);

extern const char unsound_inputs[], too_large[];

Method derive_network, derive_distances, derive_landmarks, derive_paths, derive_spectrum, derive_ancestry,
    derive_surface, derive_surface_landmarks;

#endif
