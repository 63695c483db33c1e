/* Asks the compiled model for the solution with a = 0, which is x (1 - x) / 2, on the grid that it was built
 * for. */
#include "pressure.h"

#include <math.h>
#include <stdio.h>

int main(void) {
    static char work[PRESSURE_WORK_BYTES];
    const double a[PRESSURE_INPUT_SIZE] = {0};
    double u[PRESSURE_OUTPUT_SIZE], gap = 0;

    int status = pressure_predict(a, u, work);
    if (status != PRESSURE_OK) {
        fprintf(stderr, "pressure: %s\n", pressure_status_message(status));
        return 1;
    }
    for (int i = 0; i < PRESSURE_OUTPUT_SIZE; i++) {
        double x = (double)i / (PRESSURE_OUTPUT_SIZE - 1);
        gap = fmax(gap, fabs(u[i] - x * (1 - x) / 2));
    }
    printf("gap = %.5f at most, over %d points; the peak is 0.125\n", gap, PRESSURE_OUTPUT_SIZE);
    return 0;
}
