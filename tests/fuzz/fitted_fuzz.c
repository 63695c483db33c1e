/* Fitted files. An input is tried as it is, and then as a JSON header, a zero byte and the tensors. For that
 * it is given a true length and checksum, as anyone could give it, and the built-in library. */
#include "fuzz.h"

#include "data/safetensors.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

static const char *sealed_file(Arena *arena, const char *bytes, size_t size) {
    enum { DIGITS = 16 };
    uint64_t header_bytes = strnlen(bytes, size);
    size_t data_bytes = size - MIN(size, header_bytes + 1),
           total = sizeof header_bytes + header_bytes + data_bytes;
    size_t checksum_offset = sizeof header_bytes + strlen("{\"__metadata__\":{\"checksum\":\"");
    char *file = arena_allocate(arena, total);
    memcpy(mempcpy(mempcpy(file, &header_bytes, sizeof header_bytes), bytes, header_bytes),
           bytes + size - data_bytes, data_bytes);
    if (total >= checksum_offset + DIGITS) {
        memset(file + checksum_offset, '0', DIGITS);
        memcpy(file + checksum_offset, arena_format(arena, "%016" PRIx64, XXH3_64bits(file, total)), DIGITS);
    }
    return fuzz_file(file, total);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Diagnostics diagnostics = {0};
    Model model;
    fuzz_model_init(&model, &diagnostics);
    fuzz_report(&diagnostics,
                safetensors_read(&(Safetensors){0}, &model.arena, fuzz_file(bytes, size), &diagnostics));
    bool is_loaded = model_load(&model, sealed_file(&model.arena, (const char *)bytes, size));
    fuzz_report(&diagnostics, is_loaded);
    if (is_loaded) {
        json_decref(model_describe(&model));
        model_declaration_text(&model);
        diagnostics_clear(&diagnostics);
    }
    model_free(&model);
    return 0;
}
