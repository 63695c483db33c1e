/* What a checkpoint must share with a fit to be taken up by it. */
#include "fit/fit.h"
#include "fit/store.h"
#include "model/compiled.h"

#include <cblas.h>
#include <string.h>

static uint64_t key_with_text(uint64_t key, const char *text) {
    return key_with(key, text, strlen(text) + 1);
}

static uint64_t key_with_file(uint64_t key, const char *path) {
    FILE *file = fopen(path, "re");
    if (!file)
        return key;
    char block[1 << 14];
    for (size_t bytes = sizeof block; bytes == sizeof block;) {
        bytes = fread(block, 1, sizeof block, file);
        key = key_with(key, block, bytes);
    }
    (void)fclose(file);
    return key;
}

static uint64_t data_key(const Model *model, const Dataset *dataset) {
    uint64_t key = key_with(dataset->store ? dataset->store->hash : 0, dataset->pool.values,
                            sizeof(double) * (size_t)dataset->pool.size);
    for (SideKind kind = 0; kind < SIDE_COUNT && dataset->values[kind]; kind++)
        key = key_with(key, dataset->values[kind],
                       sizeof(double) * (size_t)dataset->rows.count * (size_t)model_side(model, kind)->width);
    for (int row = 0; dataset->rows.keys && row < dataset->rows.count; row++)
        key = key_with_text(key, dataset->rows.keys[row]);
    for (int b = 0; b < model->program.bundles.count; b++) {
        const Bundle *bundle = model->program.bundles.items[b];
        for (int i = 0; i < bundle->arrays.count; i++)
            key = key_with(key, bundle->arrays.items[i].values,
                           sizeof(double) * stored_tensor_count(&bundle->arrays.items[i]));
    }
    return key;
}

/* Ranks that rounded differently could make different choices, and then wait for each other in vain. */
static bool is_shared(Fingerprint own, Ranks ranks, Diagnostics *diagnostics) {
    static const char *const differences[] = {"another version of qas, or another kind of processor",
                                              "another source", "other data", "other options"};
    const uint64_t keys[] = {key_with_text(own.version, openblas_get_corename()), own.source, own.data,
                             own.options};
    for (int i = 0; i < COUNT_OF(keys); i++) {
        int odd = ranks_find_odd(ranks, keys[i]);
        if (odd >= 0) {
            diagnostic_error(diagnostics, (Span){0}, "rank %d has %s", odd, differences[i])->help =
                "every rank must see the same files as rank 0, on the same kind of processor";
            return false;
        }
    }
    return true;
}

bool fit_open_journal(const Model *model, FitOptions *options, const Dataset *dataset, Strings libraries) {
    Ranks ranks = options->watch.ranks;
    if (!options->checkpoint && ranks_count(ranks) == 1)
        return true;
    Fingerprint found = {
        .version = key_with_text((uint64_t)cpu_detect(), QAS_VERSION),
        .source = key_with_text(0, model->declaration->name),
        .data = data_key(model, dataset),
        .options = KEY_WITH(KEY_WITH(KEY_WITH(0, options->seed), options->steps), options->seconds)};
    for (int i = 0; i < model->program.sources.count; i++) {
        const Source *source = model->program.sources.items[i];
        uint64_t *key = source->is_library ? &found.version : &found.source;
        *key = key_with_text(*key, source->text);
    }
    for (int i = 0; i < libraries.count; i++)
        found.source = libraries.items[i] ? key_with_file(found.source, libraries.items[i]) : found.source;
    if (!is_shared(found, ranks, model->diagnostics))
        return false;
    options->watch.journal = journal_open(options->checkpoint, ranks.own, found, model->diagnostics);
    return true;
}
