#include "data/output.h"
#include "support/testing.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static int file_count(const Scratch *scratch) {
    DIR *directory = opendir(scratch->directory);
    if (!directory)
        return -1;
    int count = 0;
    while (readdir(directory))
        count++;
    closedir(directory);
    return count - 2;
}

static struct stat status_of(const char *path) {
    struct stat status;
    assert_int_equal(lstat(path, &status), 0);
    return status;
}

static void write_whole(Scratch *scratch, const char *path, const char *text) {
    Output output;
    assert_true(output_open(&output, path, &scratch->diagnostics));
    fputs(text, output.stream);
    assert_true(output_commit(&output));
    output_abandon(&output);
}

static void nothing_changes_until_the_commit(void **state) {
    Scratch *scratch = *state;
    const char *path = scratch_write(scratch, "out", "old", 3);
    Output first, second;
    assert_true(output_open(&first, path, &scratch->diagnostics));
    assert_true(output_open(&second, scratch_path(scratch, "other"), &scratch->diagnostics));
    fputs("new", first.stream);
    assert_true(output_finish(&first) && output_finish(&second));
    assert_string_equal(scratch_read(scratch, path, NULL), "old");
    assert_true(output_commit(&first));
    output_abandon(&second);
    assert_string_equal(scratch_read(scratch, path, NULL), "new");
    assert_int_equal(file_count(scratch), 1);
}

static void permissions_follow_the_umask_or_the_old_file(void **state) {
    Scratch *scratch = *state;
    const char *path = scratch_path(scratch, "out");
    mode_t previous = umask(022);
    write_whole(scratch, path, "a");
    assert_int_equal(status_of(path).st_mode & 0777, 0644);
    assert_int_equal(chmod(path, 0600), 0);
    write_whole(scratch, path, "b");
    assert_int_equal(status_of(path).st_mode & 0777, 0600);
    umask(previous);
}

static void a_link_stays_and_its_target_is_written(void **state) {
    Scratch *scratch = *state;
    const char *link = scratch_path(scratch, "link");
    assert_int_equal(symlink("target", link), 0);
    write_whole(scratch, link, "created");
    write_whole(scratch, link, "replaced");
    assert_true(S_ISLNK(status_of(link).st_mode));
    assert_string_equal(scratch_read(scratch, scratch_path(scratch, "target"), NULL), "replaced");
}

static void pipes_and_standard_output_are_written_directly(void **state) {
    Scratch *scratch = *state;
    const char *path = scratch_path(scratch, "pipe");
    assert_int_equal(mkfifo(path, 0600), 0);
    int reader = open(path, O_RDONLY | O_NONBLOCK);
    write_whole(scratch, path, "abc");
    char received[4] = "";
    assert_true(reader >= 0 && read(reader, received, 3) == 3);
    assert_string_equal(received, "abc");
    assert_true(S_ISFIFO(status_of(path).st_mode));
    close(reader);

    Output output;
    assert_true(output_open(&output, "-", &scratch->diagnostics));
    assert_ptr_equal(output.stream, stdout);
    assert_true(output_commit(&output));
}

static void another_program_may_write_the_file(void **state) {
    Scratch *scratch = *state;
    const char *path = scratch_path(scratch, "library.so");
    Output output;
    assert_true(output_open(&output, path, &scratch->diagnostics));
    assert_int_equal(rename(scratch_write(scratch, "linked", "code", 4), output_hand_over(&output)), 0);
    assert_true(output_commit(&output));
    assert_string_equal(scratch_read(scratch, path, NULL), "code");
    assert_int_equal(file_count(scratch), 1);
}

static void running_out_of_room_keeps_the_old_file(void **state) {
    Scratch *scratch = *state;
    const char *path = scratch_write(scratch, "out", "old", 3);
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
    signal(SIGXFSZ, SIG_IGN);
    Output output;
    assert_true(output_open(&output, path, &scratch->diagnostics));
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, limit.rlim_max});
    fprintf(output.stream, "%100000d", 1);
    bool is_committed = output_commit(&output);
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_false(is_committed);
    assert_false(output_commit(&output));
    assert_contains(scratch_messages(scratch), "out`: File too large");
    assert_string_equal(scratch_read(scratch, path, NULL), "old");
    assert_int_equal(file_count(scratch), 1);
}

static void a_bad_destination_is_explained(void **state) {
    Scratch *scratch = *state;
    Output output;
    assert_false(output_open(&output, scratch_path(scratch, "absent/out"), &scratch->diagnostics));
    assert_contains(scratch_messages(scratch), "create its folder");
    assert_false(output_open(&output, scratch->directory, &scratch->diagnostics));
    assert_contains(scratch_messages(scratch), "Is a directory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(nothing_changes_until_the_commit),       TEST(permissions_follow_the_umask_or_the_old_file),
        TEST(a_link_stays_and_its_target_is_written), TEST(pipes_and_standard_output_are_written_directly),
        TEST(another_program_may_write_the_file),     TEST(running_out_of_room_keeps_the_old_file),
        TEST(a_bad_destination_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
