#include "data/labels.h"
#include "support/testing.h"

static Labels from_data(Scratch *scratch, Strings cells, const char *expected) {
    Labels labels = labels_from_data(&scratch->arena, cells.items, cells.count);
    assert_string_equal(strings_list(&scratch->arena, labels.names.strings, "and"), expected);
    return labels;
}

static void words_sort_by_their_bytes(void **state) {
    Labels labels = from_data(*state, STRINGS("b", "10", "=a", "b", "9"), "`10`, `9`, `=a` and `b`");
    assert_int_equal(labels_find(&labels, "b"), 3);
    assert_int_equal(labels_find(&labels, "'=a"), 2);
    assert_int_equal(labels_find(&labels, "B"), -1);
    assert_int_equal(labels_find(&labels, "9.0"), -1);
}

static void numbers_sort_and_merge_by_value(void **state) {
    Labels labels = from_data(*state, STRINGS("10", "1.0", "9", "-2", "1"), "`-2`, `1`, `9` and `10`");
    assert_int_equal(labels_find(&labels, "1.0"), 1);
    assert_int_equal(labels_find(&labels, "1e1"), 3);
    assert_int_equal(labels_find(&labels, "2"), -1);
    from_data(*state, STRINGS("9007199254740993", "9007199254740992"),
              "`9007199254740992` and `9007199254740993`");
}

static void a_written_list_keeps_its_order(void **state) {
    Scratch *scratch = *state;
    Labels labels;
    assert_true(
        labels_from_list(&labels, &scratch->arena, STRINGS("3", "1"), (Span){0}, &scratch->diagnostics));
    assert_int_equal(labels_find(&labels, "1.00"), 1);
    assert_true(
        labels_from_list(&labels, &scratch->arena, STRINGS("1.1", "1.10"), (Span){0}, &scratch->diagnostics));
    assert_int_equal(labels_find(&labels, "1.10"), 1);
    assert_int_equal(labels_find(&labels, "1.100"), -1);
    assert_false(
        labels_from_list(&labels, &scratch->arena, STRINGS("a", "b", "a"), (Span){0}, &scratch->diagnostics));
    assert_contains(scratch_messages(scratch), "`a` is listed twice");
}

static void many_labels_are_all_found(void **state) {
    enum { COUNT = 20000 };
    Scratch *scratch = *state;
    const char **cells = ARENA_ARRAY(&scratch->arena, const char *, COUNT);
    for (int i = 0; i < COUNT; i++)
        cells[i] = arena_format(&scratch->arena, "%d", COUNT - 1 - i);
    Labels labels = labels_from_data(&scratch->arena, cells, COUNT);
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(labels_find(&labels, cells[i]), COUNT - 1 - i);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(words_sort_by_their_bytes),
        TEST(numbers_sort_and_merge_by_value),
        TEST(a_written_list_keeps_its_order),
        TEST(many_labels_are_all_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
