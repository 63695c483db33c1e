#include "fit/split.h"
#include "support/testing.h"

#include <string.h>

/* A word for each fold, with a letter for each row: `t` if it trains, `H` if it is held out, else `.`. */
static const char *picture(Scratch *scratch, Split split, int row_count) {
    char *text = ARENA_ARRAY(&scratch->arena, char, split.count *(row_count + 1)), *word = text;
    for (const Fold *fold = split.folds; fold < split.folds + split.count; fold++, word += row_count + 1) {
        memset(word, '.', (size_t)row_count);
        for (int i = 0; i < fold->training_count; i++)
            word[fold->training[i]] = 't';
        for (int i = 0; i < fold->held_out_count; i++)
            word[fold->held_out[i]] = word[fold->held_out[i]] == '.' ? 'H' : '!';
        word[row_count] = fold + 1 < split.folds + split.count ? ' ' : '\0';
    }
    return text;
}

static SplitRows rows_of(Strings keys) {
    static const long lines[] = {2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13};
    return (SplitRows){
        .count = keys.count, .keys = keys.items, .column = "key", .file = "t.csv", .lines = lines};
}

/* Each of these gives the picture, or else the error. */
static const char *shuffled(Scratch *scratch, int count, uint64_t seed) {
    Split split;
    return split_shuffled(&split, &scratch->arena, &(SplitRows){.count = count}, 4, seed,
                          &scratch->diagnostics)
               ? picture(scratch, split, count)
               : scratch_messages(scratch);
}

static const char *by_group(Scratch *scratch, Strings keys, int fold_count) {
    Split split;
    SplitRows rows = rows_of(keys);
    return split_by_group(&split, &scratch->arena, &rows, fold_count, 0, &scratch->diagnostics)
               ? picture(scratch, split, keys.count)
               : scratch_messages(scratch);
}

static const char *by_time(Scratch *scratch, Strings keys, int fold_count, int gap) {
    Split split;
    SplitRows rows = rows_of(keys);
    return split_by_time(&split, &scratch->arena, &rows, fold_count, gap, &scratch->diagnostics)
               ? picture(scratch, split, keys.count)
               : scratch_messages(scratch);
}

static void shuffling_holds_out_each_row_once(void **state) {
    for (int count = 2; count < 12; count++) {
        const char *folds = shuffled(*state, count, 1);
        int fold_count = MIN(count, 4), times_held_out[12] = {0}, sizes[4] = {0};
        assert_int_equal(strspn(folds, "tH "), fold_count * (count + 1) - 1);
        for (int i = 0; folds[i]; i++) {
            times_held_out[i % (count + 1)] += folds[i] == 'H';
            sizes[i / (count + 1)] += folds[i] == 'H';
        }
        for (int row = 0; row < count; row++)
            assert_int_equal(times_held_out[row], 1);
        for (int fold = 0; fold < fold_count; fold++)
            assert_in_range(sizes[fold], count / fold_count, count / fold_count + 1);
    }
    assert_string_equal(shuffled(*state, 20, 1), shuffled(*state, 20, 1));
    assert_string_not_equal(shuffled(*state, 20, 1), shuffled(*state, 20, 2));
    assert_contains(shuffled(*state, 1, 0), "at least 2 rows");
}

static void groups_stay_whole_and_balanced(void **state) {
    assert_string_equal(by_group(*state, STRINGS("a", "b", "a", "c", "a", "b"), 2), "HtHtHt tHtHtH");
    assert_string_equal(by_group(*state, STRINGS("1", "2", "1.0"), 4), "HtH tHt");
    assert_contains(by_group(*state, STRINGS("a", "a"), 4), "every row has `a` in column `key`");
}

static void time_folds_chain_forward(void **state) {
    Strings times = STRINGS("1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12");
    assert_string_equal(by_time(*state, times, 3, 0), "ttttttHH.... ttttttttHH.. ttttttttttHH");
    assert_string_equal(by_time(*state, times, 2, 2), "tttttt..HH.. tttttttt..HH");
    assert_string_equal(by_time(*state, times, 2, 8), "ttt........H");
    assert_contains(by_time(*state, times, 2, 11), "a gap of 11 leaves none of the 12 rows");
    assert_string_equal(by_time(*state, STRINGS("2", "1"), 4, 0), "Ht");
    assert_string_equal(by_time(*state, STRINGS("1", "2", "3"), 4, 0), "ttH");
}

static void equal_times_stay_together(void **state) {
    Strings times = STRINGS("1", "1", "2", "2", "2", "3", "3", "4");
    assert_string_equal(by_time(*state, times, 4, 0), "tttttHH. tttttttH");
    assert_string_equal(by_time(*state, times, 4, 1), "ttttt..H");
    assert_string_equal(by_time(*state, STRINGS("1", "2", "2", "2"), 4, 0), "tHHH");
    assert_contains(by_time(*state, STRINGS("5", "5.0"), 4, 0), "same time");
}

static void times_are_ordered_exactly_and_never_guessed(void **state) {
    assert_string_equal(by_time(*state, STRINGS("1700000000000000002", "1700000000000000001"), 4, 0), "Ht");
    assert_string_equal(by_time(*state, STRINGS("2024-01-01T12:00Z", "2024-01-01T13:00+02:00"), 4, 0), "Ht");
    assert_contains(by_time(*state, STRINGS("2024-01-01", "01/02/2024"), 4, 0),
                    "`01/02/2024` in column `key` is not a time\n --> t.csv:3");
    assert_contains(by_time(*state, STRINGS("2024-01-01", "5"), 4, 0),
                    "is a number, but the first row has a date");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(shuffling_holds_out_each_row_once),
        TEST(groups_stay_whole_and_balanced),
        TEST(time_folds_chain_forward),
        TEST(equal_times_stay_together),
        TEST(times_are_ordered_exactly_and_never_guessed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
