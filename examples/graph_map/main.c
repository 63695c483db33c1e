/* Asks the compiled model for the station of every junction in test.csv, and counts the right answers. */
#include "graph_map.h"

#include <stdio.h>

int main(void) {
    static char work[GRAPH_MAP_WORK_BYTES];
    char junction[16], station[16];
    int rows = 0, right = 0;
    FILE *table = fopen("test.csv", "r");
    if (!table) {
        perror("test.csv");
        return 1;
    }
    while (fscanf(table, " %15[^,],%15s", junction, station) == 2) {
        double x = graph_map_index("junction", junction), y = 0;
        if (x < 0) /* the header */
            continue;
        rows++;
        right += graph_map_predict(&x, &y, work) == GRAPH_MAP_OK && y == graph_map_index("station", station);
    }
    (void)fclose(table);
    printf("%d of %d junctions go to the right station\n", right, rows);
    return 0;
}
