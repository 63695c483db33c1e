/* Asks the compiled model for the image of the square's middle. */
#include "torus.h"

#include <math.h>
#include <stdio.h>

int main(void) {
    static char work[TORUS_WORK_BYTES];
    const double at[TORUS_INPUT_SIZE] = {0.5, 0.5}, truth[] = {-2, 0, -sqrt(3) / 2};
    double place[TORUS_OUTPUT_SIZE];

    int status = torus_predict(at, place, work);
    if (status != TORUS_OK) {
        fprintf(stderr, "torus: %s\n", torus_status_message(status));
        return 1;
    }
    printf("place = (%.3f, %.3f, %.3f)\n", place[0], place[1], place[2]);
    printf("%.3f from the truth\n",
           hypot(hypot(place[0] - truth[0], place[1] - truth[1]), place[2] - truth[2]));
    return 0;
}
