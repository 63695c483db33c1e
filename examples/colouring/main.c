/* Colours both ends of every border with the compiled model, and counts the borders whose ends differ. */
#include "colouring.h"

#include <stdio.h>

int main(void) {
    static char work[COLOURING_WORK_BYTES];
    char first[16], second[16];
    int borders = 0, proper = 0;
    FILE *table = fopen("borders.csv", "r");
    if (!table) {
        perror("borders.csv");
        return 1;
    }
    for (; fscanf(table, " %15[^,],%15s", first, second) == 2; borders++) {
        double regions[2] = {colouring_index("region", first), colouring_index("region", second)}, colours[2];
        proper += colouring_predict_batch(2, regions, colours, NULL, work) == COLOURING_OK &&
                  colours[0] != colours[1];
    }
    (void)fclose(table);
    printf("%d of %d borders have two colours\n", proper, borders);
    return 0;
}
