/* The linear baseline: least squares on the leading principal components of the response.
 * Usage: baseline TRAIN.csv TEST.csv */
#include "problem.h"

enum { MOST_ROWS = 1000, COMPONENTS = 32, POWER_STEPS = 60 };

typedef struct Table {
    Row rows[MOST_ROWS];
    int count;
} Table;

static bool table_read(Table *table, const char *path) {
    FILE *stream = fopen(path, "r");
    if (!stream)
        return false;
    while (table->count < MOST_ROWS && row_read(&table->rows[table->count], stream))
        table->count++;
    return fclose(stream) == 0 && table->count > 0;
}

static double dot(const double *a, const double *b, int size) {
    double sum = 0;
    for (int i = 0; i < size; i++)
        sum += a[i] * b[i];
    return sum;
}

static void add_scaled(double *sum, double factor, const double *term, int size) {
    for (int i = 0; i < size; i++)
        sum[i] += factor * term[i];
}

static void row_add_scaled(Row *sum, double factor, const Row *term) {
    add_scaled(sum->response, factor, term->response, ENTRIES);
    add_scaled(sum->q, factor, term->q, NODES);
}

/* By the power method. */
static Row widest_axis(const Table *table) {
    Row axis = table->rows[0];
    for (int step = 0; step < POWER_STEPS; step++) {
        Row next = {0};
        for (int i = 0; i < table->count; i++)
            add_scaled(next.response, dot(table->rows[i].response, axis.response, ENTRIES),
                       table->rows[i].response, ENTRIES);
        axis = (Row){0};
        add_scaled(axis.response, 1 / sqrt(dot(next.response, next.response, ENTRIES)), next.response,
                   ENTRIES);
    }
    return axis;
}

/* What a row changes by, on average, for each unit along the axis. */
static Row regress(const Table *table, const Row *axis) {
    Row sum = {0}, slope = {0};
    for (int i = 0; i < table->count; i++)
        row_add_scaled(&sum, dot(table->rows[i].response, axis->response, ENTRIES), &table->rows[i]);
    row_add_scaled(&slope, 1 / dot(sum.response, axis->response, ENTRIES), &sum);
    return slope;
}

static void remove_component(Table *table, const Row *axis, const Row *slope) {
    for (int i = 0; i < table->count; i++)
        row_add_scaled(&table->rows[i], -dot(table->rows[i].response, axis->response, ENTRIES), slope);
}

/* Each component is taken out of both tables in turn, so what is left of q is the error. */
int main(int count, char **words) {
    static Table train, test, left;
    if (count != 3 || !table_read(&train, words[1]) || !table_read(&test, words[2])) {
        fputs("usage: baseline TRAIN.csv TEST.csv\n", stderr);
        return 2;
    }
    left = test;
    Row mean = {0};
    for (int i = 0; i < train.count; i++)
        row_add_scaled(&mean, 1.0 / train.count, &train.rows[i]);
    for (int i = 0; i < train.count + left.count; i++)
        row_add_scaled(i < train.count ? &train.rows[i] : &left.rows[i - train.count], -1, &mean);
    for (int taken = 1; taken <= COMPONENTS; taken++) {
        Row axis = widest_axis(&train), slope = regress(&train, &axis);
        remove_component(&train, &axis, &slope);
        remove_component(&left, &axis, &slope);
        double sum = 0;
        for (int i = 0; i < test.count; i++)
            sum +=
                sqrt(dot(left.rows[i].q, left.rows[i].q, NODES) / dot(test.rows[i].q, test.rows[i].q, NODES));
        if (taken == COMPONENTS / 2 || taken == COMPONENTS)
            printf("linear = %.3f %% mean relative error, on %d components\n", 100 * sum / test.count, taken);
    }
    return 0;
}
