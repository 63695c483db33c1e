/* Asks the compiled model for its value at the shared origin, as a point of each leaf. */
#include "glued.h"

#include <stdio.h>

int main(void) {
    static char work[GLUED_WORK_BYTES];
    for (int leaf = 0; leaf < 3; leaf++) {
        const double origin[GLUED_INPUT_SIZE] = {leaf};
        double value = 0;
        int status = glued_predict(origin, &value, work);
        if (status != GLUED_OK) {
            fprintf(stderr, "glued: %s\n", glued_status_message(status));
            return 1;
        }
        printf("value = %.4f at the origin of leaf %d; the truth is 1\n", value, leaf);
    }
    return 0;
}
