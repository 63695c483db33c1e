/* Asks the compiled model for the covariance of a fix at range 5 along the x axis. */
#include "scatter.h"

#include <math.h>
#include <stdio.h>

int main(void) {
    static char work[SCATTER_WORK_BYTES];
    const double sighting[SCATTER_INPUT_SIZE] = {0, 5};
    double upper[SCATTER_OUTPUT_SIZE];

    int status = scatter_predict(sighting, upper, work);
    if (status != SCATTER_OK) {
        fprintf(stderr, "scatter: %s\n", scatter_status_message(status));
        return 1;
    }
    printf("spreads = %.3f along the beam and %.3f across it; the truth is 0.1 and 0.5\n", sqrt(upper[0]),
           sqrt(upper[2]));
    return 0;
}
