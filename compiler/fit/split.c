#include "fit/split.h"

#include "data/labels.h"
#include "data/text.h"
#include "data/timestamp.h"
#include "support/random.h"

#include <assert.h>
#include <stdlib.h>

/* Holds out the rows whose place is in [start, end), and trains on those before `training_end` or from
 * `training_restart` on. */
typedef struct Cut {
    int training_end, start, end, training_restart;
} Cut;

static Fold fold_create(Arena *arena, const int *places, int row_count, Cut cut) {
    Fold fold = {.training = ARENA_ARRAY(arena, int, row_count),
                 .held_out = ARENA_ARRAY(arena, int, row_count)};
    for (int row = 0; row < row_count; row++) {
        if (places[row] >= cut.start && places[row] < cut.end)
            fold.held_out[fold.held_out_count++] = row;
        else if (places[row] < cut.training_end || places[row] >= cut.training_restart)
            fold.training[fold.training_count++] = row;
    }
    return fold;
}

static Split split_from_assignment(Arena *arena, const int *fold_of_row, int row_count, int fold_count) {
    Split split = {.folds = ARENA_ARRAY(arena, Fold, fold_count), .count = fold_count};
    for (int i = 0; i < fold_count; i++)
        split.folds[i] = fold_create(arena, fold_of_row, row_count, (Cut){i, i, i + 1, i + 1});
    return split;
}

const char *split_row_file(const SplitRows *rows, long row) {
    return rows->files ? rows->files[row] : rows->file;
}

static bool check_row_count(const SplitRows *rows, Diagnostics *diagnostics) {
    if (rows->count < 2)
        diagnostic_file_error(diagnostics, rows->file, 0,
                              "fitting needs at least 2 rows, so that one can be held out, but there %s",
                              rows->count ? "is only 1" : "are none");
    return rows->count >= 2;
}

static int *shuffled_range(Arena *arena, int count, uint64_t seed) {
    int *items = ARENA_ARRAY(arena, int, count);
    for (int i = 0; i < count; i++)
        items[i] = i;
    Random random = random_from_seed(seed);
    random_shuffle(&random, items, count);
    return items;
}

bool split_shuffled(Split *split, Arena *arena, const SplitRows *rows, int fold_count, uint64_t seed,
                    Diagnostics *diagnostics) {
    assert(fold_count >= 2);
    if (!check_row_count(rows, diagnostics))
        return false;
    Arena scratch = {0};
    int *fold_of_row = shuffled_range(&scratch, rows->count, seed);
    for (int row = 0; row < rows->count; row++)
        fold_of_row[row] %= fold_count;
    *split = split_from_assignment(arena, fold_of_row, rows->count, MIN(fold_count, rows->count));
    arena_free(&scratch);
    return true;
}

typedef struct Group {
    int label, size, lot;
} Group;

static int compare_groups(const void *a, const void *b) {
    const Group *left = a, *right = b;
    return left->size != right->size ? right->size - left->size : left->lot - right->lot;
}

/* Deals the groups, largest first and equals by lot, each to the fold that has fewest rows so far. */
static int *assign_groups(Arena *arena, const SplitRows *rows, const Labels *labels, int fold_count,
                          uint64_t seed) {
    int group_count = labels->names.strings.count;
    const int *lots = shuffled_range(arena, group_count, seed);
    Group *groups = ARENA_ARRAY(arena, Group, group_count);
    for (int i = 0; i < group_count; i++)
        groups[i] = (Group){.label = i, .lot = lots[i]};
    int *label_of_row = ARENA_ARRAY(arena, int, rows->count);
    for (int row = 0; row < rows->count; row++) {
        label_of_row[row] = labels_find(labels, rows->keys[row]);
        groups[label_of_row[row]].size++;
    }
    qsort(groups, (size_t)group_count, sizeof(Group), compare_groups);

    int *fold_sizes = ARENA_ARRAY(arena, int, fold_count),
        *fold_of_label = ARENA_ARRAY(arena, int, group_count);
    for (int i = 0; i < group_count; i++) {
        int smallest = 0;
        for (int fold = 1; fold < fold_count; fold++)
            smallest = fold_sizes[fold] < fold_sizes[smallest] ? fold : smallest;
        fold_of_label[groups[i].label] = smallest;
        fold_sizes[smallest] += groups[i].size;
    }
    int *fold_of_row = ARENA_ARRAY(arena, int, rows->count);
    for (int row = 0; row < rows->count; row++)
        fold_of_row[row] = fold_of_label[label_of_row[row]];
    return fold_of_row;
}

bool split_by_group(Split *split, Arena *arena, const SplitRows *rows, int fold_count, uint64_t seed,
                    Diagnostics *diagnostics) {
    assert(fold_count >= 2);
    if (!check_row_count(rows, diagnostics))
        return false;
    Arena scratch = {0};
    Labels labels = labels_from_data(&scratch, rows->keys, rows->count);
    fold_count = MIN(fold_count, labels.names.strings.count);
    if (fold_count >= 2)
        *split = split_from_assignment(arena, assign_groups(&scratch, rows, &labels, fold_count, seed),
                                       rows->count, fold_count);
    else
        diagnostic_file_error(diagnostics, rows->file, 0,
                              "every row has `%s` in column `%s`, so no group is left to hold out",
                              text_excerpt(&scratch, rows->keys[0]), rows->column)
            ->help = "group by another column, or use `split = shuffled`";
    arena_free(&scratch);
    return fold_count >= 2;
}

typedef struct TimedRow {
    Timestamp time;
    int row;
} TimedRow;

static int compare_times(const void *a, const void *b) {
    return decimal_compare(&((const TimedRow *)a)->time.value, &((const TimedRow *)b)->time.value);
}

bool split_check_times(const SplitRows *rows, const char *first_key, Diagnostics *diagnostics) {
    Timestamp first = {0}, time = {0};
    timestamp_parse(first_key, &first);
    for (int row = 0; row < rows->count; row++) {
        bool is_time = timestamp_parse(rows->keys[row], &time);
        if (is_time && time.kind == first.kind)
            continue;
        const char *key = text_excerpt(&diagnostics->arena, rows->keys[row]);
        long line = rows->lines ? rows->lines[row] : 0;
        if (is_time)
            diagnostic_file_error(diagnostics, split_row_file(rows, row), line,
                                  "`%s` in column `%s` is %s, but the first row has %s", key, rows->column,
                                  time_kind_describe(time.kind), time_kind_describe(first.kind))
                ->help = "write every time in the same way";
        else
            diagnostic_file_error(diagnostics, split_row_file(rows, row), line,
                                  "`%s` in column `%s` is not a time", key, rows->column)
                ->help = "write times as numbers or in ISO 8601, such as 2024-01-31 or 2024-01-31T12:30:00";
        return false;
    }
    return true;
}

/* Rows in order of time. A place is a position in that order. */
typedef struct Timeline {
    int count;
    int *place_of_row;
    int *tie_start; /* for each place, the first that has the same time */
} Timeline;

static Timeline timeline_create(Arena *arena, TimedRow *timed, int count) {
    qsort(timed, (size_t)count, sizeof(TimedRow), compare_times);
    Timeline timeline = {count, ARENA_ARRAY(arena, int, count), ARENA_ARRAY(arena, int, count)};
    for (int place = 0; place < count; place++) {
        bool is_tie = place > 0 && compare_times(&timed[place - 1], &timed[place]) == 0;
        timeline.tie_start[place] = is_tie ? timeline.tie_start[place - 1] : place;
        timeline.place_of_row[timed[place].row] = place;
    }
    return timeline;
}

/* The first place from `place` on at which the time changes, or the end. */
static int timeline_next_change(const Timeline *timeline, long place) {
    while (place < timeline->count && timeline->tie_start[place] != place)
        place++;
    return (int)MIN(place, timeline->count);
}

static int timeline_training_end(const Timeline *timeline, int start, int gap) {
    return start > gap ? timeline->tie_start[start - gap] : 0;
}

/* No folds if there would be nothing to train on. */
static Split timeline_split(const Timeline *timeline, Arena *arena, int fold_count, int gap) {
    int count = timeline->count, half = timeline_next_change(timeline, (count + 1) / 2);
    int start = MIN(timeline_next_change(timeline, (long)half + gap), timeline->tie_start[count - 1]);
    Split split = {.folds = ARENA_ARRAY(arena, Fold, fold_count)};
    while (start < count && timeline_training_end(timeline, start, gap) > 0) {
        int share = MAX(1, (count - start) / (fold_count - split.count));
        int end = timeline_next_change(timeline, start + share);
        Cut cut = {timeline_training_end(timeline, start, gap), start, end, count};
        split.folds[split.count++] = fold_create(arena, timeline->place_of_row, count, cut);
        start = end;
    }
    return split;
}

bool split_by_time(Split *split, Arena *arena, const SplitRows *rows, int fold_count, int gap,
                   Diagnostics *diagnostics) {
    assert(fold_count >= 1 && gap >= 0);
    *split = (Split){0};
    Arena scratch = {0};
    TimedRow *timed = ARENA_ARRAY(&scratch, TimedRow, rows->count);
    if (check_row_count(rows, diagnostics) && split_check_times(rows, rows->keys[0], diagnostics)) {
        for (int row = 0; row < rows->count; row++) {
            timed[row].row = row;
            timestamp_parse(rows->keys[row], &timed[row].time);
        }
        Timeline timeline = timeline_create(&scratch, timed, rows->count);
        *split = timeline_split(&timeline, arena, fold_count, gap);
        if (timeline.tie_start[rows->count - 1] == 0)
            diagnostic_file_error(diagnostics, rows->file, 0,
                                  "every row has the same time in column `%s`, so none is later than another",
                                  rows->column)
                ->help = "order by another column, or use `split = shuffled`";
        else if (!split->count)
            diagnostic_file_error(diagnostics, rows->file, 0,
                                  "a gap of %d leaves none of the %d rows to train on", gap, rows->count)
                ->help = "`gap` counts rows, not units of time; make it smaller";
    }
    arena_free(&scratch);
    return split->count > 0;
}
