#include "support/embedded.h"
#include "support/testing.h"

#include <string.h>

static void files_are_aligned_terminated_and_current(void **state) {
    Scratch *scratch = *state;
    for (int i = 0; i < embedded_file_count; i++) {
        const EmbeddedFile *file = &embedded_files[i];
        assert_ptr_equal(embedded_find(file->name), file);
        assert_int_equal((uintptr_t)file->bytes % 16, 0);
        assert_int_equal(file->bytes[file->size], '\0');
        if (strstr(file->name, ".bc")) {
            assert_memory_equal(file->bytes, "BC\xC0\xDE", 4);
            continue;
        }
        size_t size = 0;
        const char *path = arena_format(&scratch->arena, "%s/../%s", QAS_TEST_DIR, file->name);
        assert_string_equal(file->bytes, scratch_read(scratch, path, &size));
        assert_int_equal(file->size, size);
    }
    assert_null(embedded_find("stdlib/absent.qas"));
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(files_are_aligned_terminated_and_current)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
