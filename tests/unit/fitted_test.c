/* Fitted files that have a true checksum, but other contents. */
#include "data/output.h"
#include "data/safetensors.h"
#include "model/model.h"
#include "support/testing.h"

#include <string.h>

static const char stored_path[] = QAS_TEST_DIR "/fitted/discrete.qfit";

/* What loading a stored model says, once one entry of its metadata is changed. */
static const char *refusal(Scratch *scratch, const char *key, const char *value) {
    Safetensors file = {0};
    assert_true(safetensors_read(&file, &scratch->arena, stored_path, &scratch->diagnostics));
    for (int i = 0; i < file.metadata.count; i++)
        if (strcmp(file.metadata.items[i].key, key) == 0)
            file.metadata.items[i].value = value;
    const char *path = scratch_path(scratch, "changed.qfit");
    Output output;
    assert_true(output_open(&output, path, &scratch->diagnostics));
    assert_true(safetensors_write(&file, output.stream, &scratch->diagnostics));
    assert_true(output_commit(&output));
    Model model;
    model_init(&model, &scratch->diagnostics);
    assert_false(model_load(&model, path));
    const char *messages = scratch_messages(scratch);
    model_free(&model);
    return messages;
}

static void a_newer_format_says_so(void **state) {
    assert_contains(refusal(*state, "qas_format", "1000"), "written by a newer qas");
}

static void opening_reads_no_other_file(void **state) {
    assert_contains(refusal(*state, "data", "[]"), "does not carry `ring.txt`");
    const char *messages =
        refusal(*state, "sources",
                "[{\"name\": \"m.qas\", \"library\": false, \"text\": \"import \\\"absent.qas\\\";\"}]");
    assert_contains(messages, "not a model that `qas fit` wrote");
    assert_null(strstr(messages, "absent.qas"));
}

static void opening_derives_nothing(void **state) {
    Safetensors file = {0};
    Scratch *scratch = *state;
    assert_true(safetensors_read(&file, &scratch->arena, stored_path, &scratch->diagnostics));
    char *data = arena_string(&scratch->arena, safetensors_text(&file, "data"));
    *strstr(data, "geodesics(") = 'G';
    assert_contains(refusal(scratch, "data", data), "does not carry the geodesics");
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(a_newer_format_says_so), TEST(opening_reads_no_other_file),
                                       TEST(opening_derives_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
