/* Asks the compiled model for the orientation of a level sensor whose x axis points west. */
#include "attitude.h"

#include <math.h>
#include <stdio.h>

int main(void) {
    static char work[ATTITUDE_WORK_BYTES];
    const double reading[ATTITUDE_INPUT_SIZE] = {0, 0, 9.81, 0, -20, -44};
    double q[ATTITUDE_OUTPUT_SIZE];

    int status = attitude_predict(reading, q, work);
    if (status != ATTITUDE_OK) {
        fprintf(stderr, "attitude: %s\n", attitude_status_message(status));
        return 1;
    }
    double yaw = atan2(2 * (q[0] * q[3] + q[1] * q[2]), 1 - 2 * (q[2] * q[2] + q[3] * q[3]));
    printf("q = (%.4f, %.4f, %.4f, %.4f)\n", q[0], q[1], q[2], q[3]);
    printf("yaw = %.1f degrees; the truth is 90\n", yaw * 180 / acos(-1));
    return 0;
}
