/* The true flow adds to a point's area whatever it was at the start. This checks how nearly the model does.
 */
#include "flow.h"

#include <stdio.h>

int main(void) {
    static char work[FLOW_WORK_BYTES];
    const double starts[2][FLOW_INPUT_SIZE] = {{0.3, -0.2, -0.25}, {0.3, -0.2, 0.25}};
    double ends[2][FLOW_OUTPUT_SIZE];
    int status = flow_predict_batch(2, starts[0], ends[0], NULL, work);
    if (status != FLOW_OK) {
        fprintf(stderr, "%s\n", flow_status_message(status));
        return 1;
    }
    printf("the first point ends at (%.4f, %.4f) with area %.4f\n", ends[0][0], ends[0][1], ends[0][2]);
    printf("starting with 0.5 more area adds %.4f\n", ends[1][2] - ends[0][2]);
    return 0;
}
