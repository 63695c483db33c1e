#include "data/output.h"
#include "data/safetensors.h"
#include "support/testing.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <xxhash.h>

static const double values[] = {1, -0.0, 0.1, INFINITY, 5e-324, 6};

static Safetensors example(Arena *arena) {
    Safetensors contents = {0};
    VECTOR_PUSH(arena, &contents.tensors, (StoredTensor){"weights", 2, {2, 3}, values});
    VECTOR_PUSH(arena, &contents.tensors, (StoredTensor){"empty", 2, {0, 3}, NULL});
    VECTOR_PUSH(arena, &contents.tensors, (StoredTensor){"bias", 0, {0}, values + 5});
    VECTOR_PUSH(arena, &contents.metadata, (StoredText){"plan", "line\n\"caf\xC3\xA9\""});
    return contents;
}

static char *bytes_of(Scratch *scratch, Safetensors contents, size_t *size) {
    const char *path = scratch_path(scratch, "model.qfit");
    Output output;
    assert_true(output_open(&output, path, &scratch->diagnostics));
    assert_true(safetensors_write(&contents, output.stream, &scratch->diagnostics));
    assert_true(output_commit(&output));
    return scratch_read(scratch, path, size);
}

static bool read_bytes(Scratch *scratch, const char *bytes, size_t size, Safetensors *contents) {
    const char *path = scratch_write(scratch, "copy.qfit", bytes, size);
    bool is_read = safetensors_read(contents, &scratch->arena, path, &scratch->diagnostics);
    assert_int_equal(remove(path), 0);
    return is_read;
}

static void contents_survive_and_give_the_same_bytes(void **state) {
    Scratch *scratch = *state;
    size_t size = 0, second_size = 0;
    const char *bytes = bytes_of(scratch, example(&scratch->arena), &size);
    Safetensors contents;
    assert_true(read_bytes(scratch, bytes, size, &contents));
    const StoredTensor *weights = safetensors_tensor(&contents, "weights");
    assert_true(weights->rank == 2 && weights->shape[0] == 2 && weights->shape[1] == 3);
    assert_memory_equal(weights->values, values, sizeof(values));
    assert_near(safetensors_tensor(&contents, "bias")->values[0], 6, 0);
    assert_int_equal(stored_tensor_count(safetensors_tensor(&contents, "empty")), 0);
    assert_null(safetensors_tensor(&contents, "absent"));
    assert_string_equal(safetensors_text(&contents, "plan"), "line\n\"caf\xC3\xA9\"");

    assert_memory_equal(bytes_of(scratch, contents, &second_size), bytes, size);
    assert_int_equal(second_size, size);
}

static void every_cut_and_every_changed_byte_is_noticed(void **state) {
    Scratch *scratch = *state;
    size_t size = 0;
    char *bytes = bytes_of(scratch, example(&scratch->arena), &size);
    Safetensors contents;
    for (size_t i = 0; i < size; i++) {
        assert_false(read_bytes(scratch, bytes, i, &contents));
        bytes[i] ^= 1;
        assert_false(read_bytes(scratch, bytes, size, &contents));
        bytes[i] ^= 1;
    }
    assert_int_equal(scratch->diagnostics.error_count, 2 * size);
    assert_contains(scratch_messages(scratch), "cut short or damaged");
}

/* Reads a file of two doubles whose checksum is right, whatever it says about them. */
static bool read_described(Scratch *scratch, const char *type, const char *shape, const char *offsets) {
    char bytes[256] = {0}, checksum[17];
    uint64_t length = (uint64_t)snprintf(bytes + 8, sizeof(bytes) - 8,
                                         "{\"__metadata__\":{\"checksum\":\"%016d\"},\"t\":{\"dtype\":\"%s\","
                                         "\"shape\":[%s],\"data_offsets\":[%s]}}",
                                         0, type, shape, offsets);
    memcpy(bytes, &length, 8);
    size_t size = 8 + length + 16;
    snprintf(checksum, sizeof(checksum), "%016" PRIx64, (uint64_t)XXH3_64bits(bytes, size));
    memcpy(strchr(bytes + 8, '0'), checksum, 16);
    Safetensors contents;
    return read_bytes(scratch, bytes, size, &contents);
}

static void a_right_checksum_excuses_nothing(void **state) {
    assert_true(read_described(*state, "F64", "2", "0,16"));
    assert_false(read_described(*state, "F32", "2", "0,16"));
    assert_false(read_described(*state, "F64", "3", "0,24"));
    assert_false(read_described(*state, "F64", "1", "0,8"));
    assert_false(read_described(*state, "F64", "2", "-8,8"));
    assert_false(read_described(*state, "F64", "-1,-2", "0,16"));
    assert_false(read_described(*state, "F64", "2305843009213693954", "0,16"));
    assert_false(read_described(*state, "F64", "1,1,1,1,1,1,1,1,2", "0,16"));
}

static void unstorable_contents_are_refused(void **state) {
    Scratch *scratch = *state;
    Safetensors contents = example(&scratch->arena);
    contents.tensors.items[1].name = "weights";
    assert_false(safetensors_write(&contents, stdout, &scratch->diagnostics));
    assert_contains(scratch_messages(scratch), "`weights`: the name is used twice");
    contents.metadata.items[0].value = "caf\xE9";
    assert_false(safetensors_write(&contents, stdout, &scratch->diagnostics));
    assert_contains(scratch_messages(scratch), "not UTF-8");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(contents_survive_and_give_the_same_bytes),
        TEST(every_cut_and_every_changed_byte_is_noticed),
        TEST(a_right_checksum_excuses_nothing),
        TEST(unstorable_contents_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
