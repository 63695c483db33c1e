/* Recovers the potential of each row on standard input with the compiled model, and compares it with the
 * truth. */
#include "potential.h"
#include "problem.h"

int main(void) {
    static char work[POTENTIAL_WORK_BYTES];
    double q[POTENTIAL_OUTPUT_SIZE], sum = 0;
    int count = 0;
    for (Row row; row_read(&row, stdin); count++) {
        int status = potential_predict(row.response, q, work);
        if (status != POTENTIAL_OK) {
            fprintf(stderr, "potential: %s\n", potential_status_message(status));
            return 1;
        }
        sum += relative_error(q, row.q);
    }
    if (count)
        printf("model = %.3f %% mean relative error, over %d potentials\n", 100 * sum / count, count);
    return !count;
}
