#include "data/columns.h"
#include "support/testing.h"

/* The positions that a field reads, a digit each; or else the error. */
static const char *bound(Scratch *scratch, Strings names, const char *field, int width, Strings from) {
    Columns columns = columns_create(&scratch->arena, names, "t.csv", 1);
    int *positions = ARENA_ARRAY(&scratch->arena, int, width);
    if (!columns_bind(&columns, &(FieldColumns){.name = field, .width = width, .from = from}, positions,
                      &scratch->diagnostics))
        return scratch_messages(scratch);
    char *digits = ARENA_ARRAY(&scratch->arena, char, width + 1);
    for (int i = 0; i < width; i++)
        digits[i] = (char)('0' + positions[i]);
    return digits;
}

static const Strings by_name = {0};

static void a_field_reads_its_own_name(void **state) {
    Strings names = STRINGS("acc_y", "t", "acc_x", "acc", "account");
    assert_string_equal(bound(*state, names, "acc", 1, by_name), "3");
    assert_string_equal(bound(*state, names, "acc", 2, by_name), "02");
    assert_contains(bound(*state, names, "acc", 3, by_name),
                    "field `acc` needs 3 columns, but finds 2: `acc_y` and `acc_x`");
    assert_contains(bound(*state, names, "gyr", 3, by_name), "`gyr_*`, and there are none");
    assert_contains(bound(*state, names, "acount", 1, by_name), "did you mean `account`?");
}

static void from_keeps_the_written_order(void **state) {
    Strings names = STRINGS("qx", "qy", "qz", "qw", "p_x [m]", "p_y [m]");
    assert_string_equal(bound(*state, names, "q", 4, STRINGS("qw", "qx", "qy", "qz")), "3012");
    assert_string_equal(bound(*state, names, "q", 4, STRINGS("qw", "q*")), "3012");
    assert_string_equal(bound(*state, names, "q", 3, STRINGS("p_y [m]", "q[zx]")), "502");
    assert_string_equal(bound(*state, names, "p", 2, STRINGS("p_* [m]")), "45");
    assert_contains(bound(*state, names, "q", 2, STRINGS("q?")), "finds 4");
}

static void case_is_ignored_only_when_that_is_safe(void **state) {
    Strings names = STRINGS("Time", "ab", "AB", "V_1", "V_2");
    assert_string_equal(bound(*state, names, "time", 1, by_name), "0");
    assert_string_equal(bound(*state, names, "AB", 1, by_name), "2");
    assert_string_equal(bound(*state, names, "v", 2, by_name), "34");
    assert_contains(bound(*state, names, "Ab", 1, by_name), "more than one column is called `Ab`");
}

static void repeated_names_matter_only_if_read(void **state) {
    Strings names = STRINGS("n_1", "x", "n_1");
    assert_string_equal(bound(*state, names, "x", 1, by_name), "1");
    assert_contains(bound(*state, names, "n", 2, by_name), "more than one column is called `n_1`");
}

static void stored_names_are_found_in_any_order(void **state) {
    Scratch *scratch = *state;
    Columns columns = columns_create(&scratch->arena, STRINGS("id", "B", "a"), "t.csv", 1);
    int positions[3];
    assert_true(columns_find_all(&columns, STRINGS("a", "b"), positions, &scratch->diagnostics));
    assert_true(positions[0] == 2 && positions[1] == 1);
    assert_int_equal(columns_find(&columns, "id", &scratch->diagnostics), 0);
    assert_false(columns_find_all(&columns, STRINGS("u", "a", "v"), positions, &scratch->diagnostics));
    assert_string_equal(scratch_messages(scratch), "error: there is no column `u` or `v`\n --> t.csv:1\n"
                                                   "help: the file's columns are `id`, `B` and `a`\n");

    assert_true(columns_check_disjoint(&columns, (int[]){0, 1}, 2, (int[]){2}, 1, &scratch->diagnostics));
    assert_false(columns_check_disjoint(&columns, (int[]){0, 2}, 2, (int[]){2}, 1, &scratch->diagnostics));
    assert_contains(scratch_messages(scratch), "both the source and the target read `a`");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_field_reads_its_own_name),
        TEST(from_keeps_the_written_order),
        TEST(case_is_ignored_only_when_that_is_safe),
        TEST(repeated_names_matter_only_if_read),
        TEST(stored_names_are_found_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
