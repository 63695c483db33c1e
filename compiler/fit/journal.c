#include "fit/journal.h"

#include "data/output.h"
#include "data/safetensors.h"

#include <dirent.h>
#include <inttypes.h>
#include <libgen.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

/* The checkpoint is written at most so often, and takes at most that share of the time. */
static const double least_interval = 5, most_writing_share = 0.02;
/* What is worth keeping: the seconds that it took, its bytes for each of them, and all the bytes. */
static const double least_seconds = 0.005, most_bytes_a_second = 2e7, most_bytes = 1 << 29;

static const char part_suffix[] = ".rank";

typedef struct Entry {
    uint64_t key;
    size_t count;
    double *values;  /* bytes of any kind, padded; on the heap */
    bool is_foreign; /* another rank's part of the checkpoint holds it */
} Entry;

struct Journal {
    Arena arena;
    pthread_mutex_t lock;
    Diagnostics *diagnostics; /* only for opening and closing */
    const char *path;         /* of this rank's part, or NULL */
    const char *failure;
    Safetensors marks; /* the fingerprint, as metadata */
    VECTOR(Entry) entries;
    double bytes, due;
};

bool watch_is_interrupted(Watch watch) {
    return watch.interrupted && __atomic_load_n(watch.interrupted, __ATOMIC_RELAXED);
}

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double watch_seconds_left(Watch watch, double deadline) {
    double left = deadline - clock_seconds();
    if (isfinite(left))
        RANKS_AGREE(watch.ranks, left);
    return left;
}

uint64_t key_with(uint64_t key, const void *data, size_t bytes) {
    return XXH3_64bits_withSeed(data, bytes, key);
}

static const char *hexadecimal(Arena *arena, uint64_t number) {
    return arena_format(arena, "%016" PRIx64, number);
}

static Entry *entry_at(const Journal *journal, uint64_t key) {
    for (int i = 0; i < journal->entries.count; i++)
        if (journal->entries.items[i].key == key)
            return &journal->entries.items[i];
    return NULL;
}

static void entry_remove(Journal *journal, uint64_t key) {
    Entry *entry = entry_at(journal, key);
    if (!entry)
        return;
    journal->bytes -= (double)(entry->count * sizeof(double));
    free(entry->values);
    *entry = journal->entries.items[--journal->entries.count];
}

static void *entry_add(Journal *journal, uint64_t key, size_t count, bool is_foreign) {
    entry_remove(journal, key);
    double *values = calloc(MAX(count, 1), sizeof(double));
    if (!values)
        out_of_memory();
    journal->bytes += (double)(count * sizeof(double));
    return VECTOR_PUSH(&journal->arena, &journal->entries, (Entry){key, count, values, is_foreign}).values;
}

/* Why the file is not this fit's checkpoint, or NULL. */
static const char *objection_to(const Journal *journal, const Safetensors *file) {
    static const char *const objections[] = {"it is from another version of qas, or another processor",
                                             "it is from another source", "it is from other data",
                                             "it is from another seed, or other options"};
    for (int i = 0; i < COUNT_OF(objections); i++) {
        StoredText mark = journal->marks.metadata.items[i];
        const char *found = safetensors_text(file, mark.key);
        if (!found || strcmp(found, mark.value) != 0)
            return objections[i];
    }
    return NULL;
}

/* Those that exist. */
static Strings checkpoint_parts(Arena *arena, const char *path) {
    Strings parts = {0};
    if (access(path, F_OK) == 0)
        VECTOR_PUSH(arena, &parts, path);
    const char *prefix = arena_format(arena, "%s%s", basename(arena_string(arena, path)), part_suffix);
    struct dirent **names = NULL;
    int count = scandir(dirname(arena_string(arena, path)), &names, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        const char *name = names[i]->d_name,
                   *rank = strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : "";
        if (*rank && !rank[strspn(rank, "0123456789")])
            VECTOR_PUSH(arena, &parts, arena_format(arena, "%s%s%s", path, part_suffix, rank));
        free(names[i]);
    }
    free((void *)names);
    return parts;
}

void journal_remove_checkpoint(const char *path) {
    Arena arena = {0};
    Strings parts = checkpoint_parts(&arena, path);
    for (int i = 0; i < parts.count; i++)
        (void)unlink(parts.items[i]);
    arena_free(&arena);
}

/* Returns why it could not, or NULL. Of two results with one key, it keeps the one that it must save again.
 */
static const char *take_up(Journal *journal, const char *part) {
    Arena arena = {0};
    Diagnostics ignored = {0};
    Safetensors file = {0};
    const char *objection =
        safetensors_read(&file, &arena, part, &ignored) ? objection_to(journal, &file) : "it is damaged";
    bool is_foreign = strcmp(part, journal->path) != 0;
    for (int i = 0; i < file.tensors.count && !objection; i++) {
        const StoredTensor *stored = &file.tensors.items[i];
        size_t count = stored_tensor_count(stored);
        uint64_t key = strtoull(stored->name, NULL, 16);
        if (!is_foreign || !entry_at(journal, key))
            memcpy(entry_add(journal, key, count, is_foreign), stored->values, count * sizeof(double));
    }
    diagnostics_clear(&ignored);
    arena_free(&arena);
    return objection;
}

static void resume(Journal *journal, const char *path) {
    Strings parts = checkpoint_parts(&journal->arena, path);
    const char *objection = NULL;
    bool has_resumed = false;
    for (int i = 0; i < parts.count; i++) {
        objection = take_up(journal, parts.items[i]);
        has_resumed |= !objection;
    }
    if (has_resumed)
        diagnostic_remark(journal->diagnostics, SEVERITY_NOTE, "resumed from the checkpoint `%s`", path);
    else if (objection)
        diagnostic_remark(journal->diagnostics, SEVERITY_NOTE, "ignored the checkpoint `%s`: %s", path,
                          objection);
}

Journal *journal_open(const char *path, int rank, Fingerprint fingerprint, Diagnostics *diagnostics) {
    Arena arena = {0};
    const char *own = path && rank ? arena_format(&arena, "%s%s%d", path, part_suffix, rank) : path;
    Journal *journal = ARENA_NEW(&arena, Journal);
    *journal = (Journal){arena, PTHREAD_MUTEX_INITIALIZER, diagnostics, own,
                         .due = clock_seconds() + least_interval};
    const char *const names[] = {"version", "source", "data", "options"};
    const uint64_t hashes[] = {fingerprint.version, fingerprint.source, fingerprint.data,
                               fingerprint.options};
    for (int i = 0; i < COUNT_OF(names); i++)
        VECTOR_PUSH(&journal->arena, &journal->marks.metadata,
                    (StoredText){names[i], hexadecimal(&journal->arena, hashes[i])});
    if (path)
        resume(journal, path);
    return journal;
}

/* A checkpoint that cannot be written is no reason to lose the fit. */
static void save(Journal *journal) {
    double start = clock_seconds();
    Arena arena = {0};
    Diagnostics diagnostics = {0};
    Output output = {0};
    Safetensors file = journal->marks;
    for (const Entry *entry = journal->entries.items; entry < journal->entries.items + journal->entries.count;
         entry++)
        if (!entry->is_foreign)
            VECTOR_PUSH(&arena, &file.tensors,
                        (StoredTensor){hexadecimal(&arena, entry->key), 1, {entry->count}, entry->values});
    (void)mkdir(dirname(arena_string(&arena, journal->path)),
                ACCESSPERMS); /* a build makes its folder last */
    if (!(output_open(&output, journal->path, &diagnostics) &&
          safetensors_write(&file, output.stream, &diagnostics) && output_commit(&output)))
        journal->failure = arena_string(&journal->arena, diagnostics.list.items[0]->message);
    output_abandon(&output);
    diagnostics_clear(&diagnostics);
    arena_free(&arena);
    journal->due = clock_seconds() + fmax(least_interval, (clock_seconds() - start) / most_writing_share);
}

void journal_close(Journal *journal, bool saves) {
    if (!journal)
        return;
    if (saves && journal->path && journal->entries.count)
        save(journal);
    if (journal->failure)
        diagnostic_remark(journal->diagnostics, SEVERITY_WARNING, "the checkpoint was not kept: %s",
                          journal->failure);
    for (int i = 0; i < journal->entries.count; i++)
        free(journal->entries.items[i].values);
    Arena arena = journal->arena;
    arena_free(&arena);
}

static size_t doubles_for(Stretches result) {
    size_t bytes = 0;
    for (int i = 0; i < result.count; i++)
        bytes += result.items[i].bytes;
    return (bytes + sizeof(double) - 1) / sizeof(double);
}

bool journal_recall(Journal *journal, uint64_t key, Stretches result) {
    if (!journal)
        return false;
    pthread_mutex_lock(&journal->lock);
    const Entry *entry = entry_at(journal, key);
    const char *next = entry && entry->count == doubles_for(result) ? (const char *)entry->values : NULL;
    for (int i = 0; next && i < result.count; next += result.items[i++].bytes)
        memcpy(result.items[i].start, next, result.items[i].bytes);
    pthread_mutex_unlock(&journal->lock);
    return next;
}

bool watch_recall(Watch watch, uint64_t key, Stretches result) {
    bool is_recalled = ranks_is_leader(watch.ranks) && journal_recall(watch.journal, key, result);
    RANKS_AGREE(watch.ranks, is_recalled);
    for (int i = 0; is_recalled && i < result.count; i++)
        ranks_share(watch.ranks, watch.ranks.first, result.items[i].start, result.items[i].bytes);
    return is_recalled;
}

void journal_keep(Journal *journal, uint64_t key, Stretches result, double start) {
    if (!journal)
        return;
    double seconds = clock_seconds() - start, bytes = (double)(doubles_for(result) * sizeof(double));
    pthread_mutex_lock(&journal->lock);
    if (seconds >= least_seconds && bytes <= most_bytes_a_second * seconds &&
        journal->bytes + bytes <= most_bytes) {
        char *next = entry_add(journal, key, doubles_for(result), false);
        for (int i = 0; i < result.count; next += result.items[i++].bytes)
            memcpy(next, result.items[i].start, result.items[i].bytes);
        if (journal->path && clock_seconds() >= journal->due)
            save(journal);
    }
    pthread_mutex_unlock(&journal->lock);
}

void journal_forget(Journal *journal, uint64_t key) {
    if (!journal)
        return;
    pthread_mutex_lock(&journal->lock);
    entry_remove(journal, key);
    pthread_mutex_unlock(&journal->lock);
}
