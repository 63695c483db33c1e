#include "graph/derivation.h"

#include "ir/type.h"

#include <string.h>

const char unsound_inputs[] = "its inputs are not what it takes",
           too_large[] = "the result would be too large";

bool is_table_of(const StoredTensor *array, size_t columns, size_t indexed, double count) {
    bool is_sound = array->rank == 2 && array->shape[1] == columns;
    for (size_t i = 0; is_sound && i < stored_tensor_count(array); i++)
        is_sound = i % columns >= indexed || is_position(array->values[i], count);
    return is_sound;
}

bool can_hold(double rows, double columns) {
    return rows * columns <= MAX_ELEMENTS;
}

const char *derivation_run(Derivation *job, const char *method, int input_count) {
    static const struct {
        const char *name;
        Method *run;
        int input_count;
        bool takes_network;
    } methods[] = {
        {"network", derive_network, 1, false},    {"distances", derive_distances, 1, true},
        {"landmarks", derive_landmarks, 1, true}, {"paths", derive_paths, 1, true},
        {"spectrum", derive_spectrum, 1, true},   {"ancestry", derive_ancestry, 1, false},
        {"surface", derive_surface, 2, false},    {"geodesics", derive_surface_landmarks, 2, true},
    };
    for (int i = 0; i < COUNT_OF(methods); i++) {
        if (strcmp(methods[i].name, method) != 0)
            continue;
        bool is_sound = input_count == methods[i].input_count &&
                        (!methods[i].takes_network || network_unpack(&job->network, job->inputs->values,
                                                                     stored_tensor_count(job->inputs)));
        return is_sound ? methods[i].run(job) : unsound_inputs;
    }
    return "there is no such method";
}
