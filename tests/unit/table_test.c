#include "data/table.h"
#include "data/table_writer.h"
#include "support/testing.h"

#include <string.h>

static Table *open_text(Scratch *scratch, const char *text, TableOptions options) {
    return table_open(scratch_write(scratch, "t.csv", text, strlen(text)), &options, &scratch->diagnostics);
}

/* The table as "a|b/1|2/3|4", with "?" for a bad row and "!" for a failure. */
static const char *read_with(Scratch *scratch, const char *text, TableOptions options) {
    Table *table = open_text(scratch, text, options);
    if (!table)
        return "!";
    Strings names = table_columns(table)->names;
    TableRow row = {0};
    const char *result = "";
    for (TableStatus status = TABLE_ROW; status != TABLE_END;
         status = table_next(table, &row, &scratch->diagnostics)) {
        for (int i = 0; status == TABLE_ROW && i < names.count; i++)
            result = arena_format(&scratch->arena, "%s%c%s", result, i ? '|' : '/',
                                  row.line ? table_text(table, i) : names.items[i]);
        if (status != TABLE_ROW)
            result = arena_format(&scratch->arena, "%s/%c", result, status == TABLE_BAD_ROW ? '?' : '!');
        if (status == TABLE_FAILED)
            break;
    }
    table_close(table);
    return result + 1;
}

static const char *read_text(Scratch *scratch, const char *text) {
    return read_with(scratch, text, (TableOptions){0});
}

static void one_table_saved_in_many_ways(void **state) {
    static const char *const files[] = {
        "a,b\n1.5,2\n3,4\n",
        "\xEF\xBB\xBF\"a\",\"b\"\r\n\"1.5\",\"2\"\r\n3,4",
        "a,b\r1.5,2\r3,4\r\x1A",
        "\n\na,b\n\n1.5,2\n,\n  \n3,4\n,,,\n",
        " a , b \n 1.5\xC2\xA0,\t2\n\" 3 \" , 4\n",
        "a;b\n1,5;2\n3;4\n",
        "sep=;\na;b\n1.5;2\n3;4\n",
        "a\tb\n1,5\t2\n3\t4\n",
        "  a   b\n1.5 \t2  \n  3   4\n",
        "a,b,\n1.5,2,\n3,4,\n",
        "a,b\n1.5,2,\n3,4,,\n",
        "# it's a 5\" disk, by the way\n#\na,b\n1.5,2\n# pause, resume\n3,4\n",
        "Results of the trial\n\na,b\n1.5,2\n3,4\n",
        "Results,\n,\na,b\n1.5,2\n3,4\n",
        "Results, first, second\na;b\n1,5;2\n3;4\n",
        "# ground truth\n# a b\n1.5 2\n3 4\n",
        "#a,b\n1.5,2\n3,4\n",
    };
    for (int i = 0; i < COUNT_OF(files); i++) {
        assert_string_equal(read_text(*state, files[i]), "a|b/1.5|2/3|4");
        assert_string_equal(read_with(*state, files[i], (TableOptions){.wanted = STRINGS("A", "b*")}),
                            "a|b/1.5|2/3|4");
    }
}

static void wanted_names_pick_out_the_header(void **state) {
    TableOptions options = {.wanted = STRINGS("a", "b")};
    assert_string_equal(read_with(*state, "Author,Ann\nRate,100\na,b\n1,2\n", options), "a|b/1|2");
    assert_string_equal(read_with(*state, "x,y\n1,2\na,b\n", options), "x|y/1|2/a|b");
    assert_string_equal(read_with(*state, "0,1\n5,6\n", (TableOptions){.wanted = STRINGS("0")}), "0|1/5|6");
}

static void odd_cells_are_kept(void **state) {
    assert_string_equal(read_text(*state, "a,b\n\"x,\"\"y\"\"\r\n\r\nz\",\n"), "a|b/x,\"y\"\n\nz|");
    assert_string_equal(read_text(*state, ",a\n0,5\n1,6\n"), "|a/0|5/1|6");
    assert_string_equal(read_text(*state, "colour,n\n#ff0000,1\n#N/A,2\n"), "colour|n/#ff0000|1/#N/A|2");
    assert_string_equal(read_text(*state, "tags,n\np;q,1\nr;s,2\n"), "tags|n/p;q|1/r;s|2");
    assert_string_equal(
        read_with(*state, "city\nNew York\nSan Jose\n", (TableOptions){.wanted = STRINGS("city")}),
        "city/New York/San Jose");
    assert_string_equal(read_text(*state, "a,b\n"), "a|b");
}

static void a_file_without_a_header_needs_names(void **state) {
    TableOptions options = {.names = STRINGS("a", "b")};
    assert_string_equal(read_with(*state, "# poses\n1 2\n3 4\n", options), "a|b/1|2/3|4");
    assert_string_equal(read_with(*state, "1,5;2,5\n", options), "a|b/1.5|2.5");
    assert_string_equal(read_with(*state, "a,b\n1,2\n", options), "a|b/1|2");
    assert_string_equal(read_with(*state, "1,2,3\n", options), "a|b/?");
    assert_string_equal(read_with(*state, "1,2\n3,4\n", (TableOptions){.wanted = STRINGS("*")}), "!");
    assert_contains(scratch_messages(*state), "--columns");
}

static void bad_rows_name_their_line(void **state) {
    assert_string_equal(read_text(*state, "a,b\r\n\"x\r\ny\",1\r\n\r\n2\r\n3,4\r\n5,6,7\r\n8\",9\r\n1,2\r\n"),
                        "a|b/x\ny|1/?/3|4/?/?/1|2");
    const char *messages = scratch_messages(*state);
    assert_contains(messages, "this row has 1 cell, but the table has 2 columns");
    assert_contains(messages, "t.csv:5\n");
    assert_contains(messages, "t.csv:7\n");
    assert_contains(messages, "quote out of place");
    assert_contains(messages, "t.csv:8\n");

    assert_string_equal(read_text(*state, "a,b\n1,2\n\"3,4\n5,6\n"), "a|b/1|2/!");
    assert_contains(scratch_messages(*state), "t.csv:3\n");
    assert_string_equal(read_text(*state, "a\n1\n2\n1,5\n"), "a/1/2/?");
}

static void other_formats_are_refused_with_advice(void **state) {
    Scratch *scratch = *state;
    static const struct {
        const char bytes[8], *message;
    } files[] = {{"\xFF\xFEx\0,\0y", "UTF-16"},
                 {"x\0,\0y\0\n", "zero byte"},
                 {"PK\x03\x04", "workbook"},
                 {"\x1F\x8B", "gunzip"},
                 {"\n\n\n\n\n\n\n", "empty"}};
    for (int i = 0; i < COUNT_OF(files); i++) {
        assert_null(
            table_open(scratch_write(scratch, "t.csv", files[i].bytes, 7), NULL, &scratch->diagnostics));
        assert_contains(scratch_messages(scratch), files[i].message);
    }
    assert_null(table_open(scratch_path(scratch, "absent.csv"), NULL, &scratch->diagnostics));
    assert_contains(scratch_messages(scratch), "absent.csv`: No such file");
    assert_null(table_open(scratch->directory, NULL, &scratch->diagnostics));
    assert_contains(scratch_messages(scratch), "Is a directory");
}

/* The first cell as a number, or -1. */
static double first_number(Scratch *scratch, const char *text) {
    Table *table = open_text(scratch, text, (TableOptions){0});
    TableRow row;
    double value = 0;
    assert_int_equal(table_next(table, &row, &scratch->diagnostics), TABLE_ROW);
    if (!table_number(table, 0, &value, &scratch->diagnostics))
        value = -1;
    table_close(table);
    return value;
}

static void a_possible_thousands_separator_is_never_guessed(void **state) {
    assert_near(first_number(*state, "a;b\n1,234;1\n0,5;2\n"), 1.234, 0);
    assert_near(first_number(*state, "a\tb\n1,234\t1,25\n"), 1.234, 0);
    assert_near(first_number(*state, "a;b\n1.234;0.125\n"), 1.234, 0);
    assert_near(first_number(*state, "a\tb\n1.234\t1\n"), 1.234, 0);
    static const char *const ambiguous[] = {"a;b\n1.234;0,5\n", "a;b\n1.234;1\n", "a\tb\n1,234\t0.5\n",
                                            "a\tb\n1,234\t1\n"};
    for (int i = 0; i < COUNT_OF(ambiguous); i++) {
        assert_near(first_number(*state, ambiguous[i]), -1, 0);
        assert_contains(scratch_messages(*state), "234` in column `a` could have either");
    }
    assert_near(first_number(*state, "a;b\n1.234,5;1\n"), -1, 0);
    assert_contains(scratch_messages(*state), "no thousands separators");
    assert_near(first_number(*state, "a,b\n\"1,234\",1\n"), -1, 0);
    assert_contains(scratch_messages(*state), "`1,234` in column `a` is not a number");
    assert_near(first_number(*state, "a,b\n,1\n"), -1, 0);
    assert_contains(scratch_messages(*state), "column `a` is empty");
}

static void labels_must_be_utf8(void **state) {
    Scratch *scratch = *state;
    Table *table = open_text(scratch, "a,b\ncaf\xC3\xA9,caf\xE9\n", (TableOptions){0});
    TableRow row;
    assert_int_equal(table_next(table, &row, &scratch->diagnostics), TABLE_ROW);
    assert_string_equal(table_label(table, 0, &scratch->diagnostics), "caf\xC3\xA9");
    assert_null(table_label(table, 1, &scratch->diagnostics));
    assert_contains(scratch_messages(scratch), "`caf?` in column `b` is not UTF-8");
    table_close(table);
}

static void a_long_file_streams_from_standard_input(void **state) {
    enum { ROWS = 150000 };
    Scratch *scratch = *state;
    char *text = ARENA_ARRAY(&scratch->arena, char, 20 * ROWS), *end = stpcpy(text, "n;text\r\n");
    for (int i = 0; i < ROWS; i++)
        end += sprintf(end, "%d,5;\"x\r\ny\"\r\n", i);
    const char *path = scratch_write(scratch, "long.csv", text, (size_t)(end - text));
    assert_non_null(freopen(path, "r", stdin));

    Table *table = table_open("-", NULL, &scratch->diagnostics);
    TableRow row;
    for (int i = 0; i < ROWS; i++) {
        double value = 0;
        assert_int_equal(table_next(table, &row, &scratch->diagnostics), TABLE_ROW);
        assert_int_equal(row.line, 2 + 2 * i);
        assert_true(table_number(table, 0, &value, &scratch->diagnostics));
        assert_near(value, i + 0.5, 0);
    }
    assert_int_equal(table_next(table, &row, &scratch->diagnostics), TABLE_END);
    table_close(table);
}

static void the_writer_quotes_and_guards_formulas(void **state) {
    Scratch *scratch = *state;
    const char *path = scratch_path(scratch, "out.csv");
    TableWriter writer = {.stream = fopen(path, "w")};
    assert_non_null(writer.stream);
    static const char *const cells[] = {"# a", "b,c", "say \"x\"", "",  "=1+2",
                                        "@x",  "-1",  "-1+2",      "-", "=f(a,b)"};
    for (int i = 0; i < COUNT_OF(cells); i++)
        table_write_text(&writer, cells[i]);
    table_end_row(&writer);
    table_write_number(&writer, -0.1);
    table_write_number(&writer, 3);
    table_end_row(&writer);
    fclose(writer.stream);
    assert_string_equal(scratch_read(scratch, path, NULL),
                        "\"# a\",\"b,c\",\"say \"\"x\"\"\",,'=1+2,'@x,-1,'-1+2,-,\"'=f(a,b)\"\n-0.1,3\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(one_table_saved_in_many_ways),
        TEST(wanted_names_pick_out_the_header),
        TEST(odd_cells_are_kept),
        TEST(a_file_without_a_header_needs_names),
        TEST(bad_rows_name_their_line),
        TEST(other_formats_are_refused_with_advice),
        TEST(a_possible_thousands_separator_is_never_guessed),
        TEST(labels_must_be_utf8),
        TEST(a_long_file_streams_from_standard_input),
        TEST(the_writer_quotes_and_guards_formulas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
