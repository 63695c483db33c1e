/* Compares the compiled model's probability of "above" with the true one, the normal distribution function.
 */
#include "sign.h"

#include <math.h>
#include <stdio.h>

int main(void) {
    static char work[SIGN_WORK_BYTES];
    double weights[SIGN_ATOMS], atoms[SIGN_ATOMS], gap = 0;
    for (int hundredths = -300; hundredths <= 300; hundredths++) {
        double position = hundredths / 100.0;
        int status = sign_measure(&position, weights, atoms, work);
        if (status != SIGN_OK) {
            fprintf(stderr, "sign: %s\n", sign_status_message(status));
            return 1;
        }
        gap = fmax(gap, fabs(weights[sign_index("side", "above")] - erfc(-position / sqrt(2)) / 2));
    }
    printf("gap = %.4f at most from the true probability, for positions from -3 to 3\n", gap);
    return 0;
}
