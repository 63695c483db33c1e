/* Asks the compiled model for the fate of a cell that is 0.4 above the leaf a1. */
#include "lineage.h"

#include <stdio.h>

int main(void) {
    static char work[LINEAGE_WORK_BYTES];
    const double markers[LINEAGE_INPUT_SIZE] = {0.6928, 0.4};
    double fate[LINEAGE_OUTPUT_SIZE];

    int status = lineage_predict(markers, fate, work);
    if (status != LINEAGE_OK) {
        fprintf(stderr, "lineage: %s\n", lineage_status_message(status));
        return 1;
    }
    printf("%.2f above %s; the truth is 0.40 above a1\n", fate[1],
           fate[0] == lineage_index("fate", "a1") ? "a1" : "another node");
    return 0;
}
