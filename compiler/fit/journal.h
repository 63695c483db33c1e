/* What lets a fit resume. A fit is deterministic, so a second run asks for the same costly results as the
 * first; the journal remembers them by key, and keeps itself in a checkpoint file. Any thread may use it, and
 * NULL remembers nothing. */
#ifndef QAS_FIT_JOURNAL_H
#define QAS_FIT_JOURNAL_H

#include "support/diagnostic.h"
#include "support/ranks.h"

#include <signal.h>
#include <stdint.h>

typedef struct Journal Journal;

/* What a running fit answers to. It may be zeroed. */
typedef struct Watch {
    const volatile sig_atomic_t
        *interrupted; /* NULL among several ranks, which would see it at different points */
    Journal *journal;
    Ranks ranks; /* those that are at this point together */
} Watch;

bool watch_is_interrupted(Watch watch);
double clock_seconds(void);
/* By the leader's clock, for all the ranks. */
double watch_seconds_left(Watch watch, double deadline);

/* Hashes of all that a fit's results depend on. */
typedef struct Fingerprint {
    uint64_t version, source, data, options;
} Fingerprint;

/* The places in memory that hold one result. */
typedef struct Stretch {
    void *start;
    size_t bytes;
} Stretch;
typedef VECTOR(Stretch) Stretches;

uint64_t key_with(uint64_t key, const void *data, size_t bytes);
#define KEY_WITH(key, value) key_with(key, &(value), sizeof(value))

/* Takes up the checkpoint at `path`, unless that is NULL, if it has this fingerprint, and says in a note what
 * it did. A rank after the first keeps its own results in PATH.rankN, so that saving waits for no other rank;
 * all read all the parts, so that any number of ranks can resume. */
Journal *journal_open(const char *path, int rank, Fingerprint fingerprint, Diagnostics *diagnostics);
/* With `saves`, it first brings the checkpoint up to date. */
void journal_close(Journal *journal, bool saves);

void journal_remove_checkpoint(const char *path);

/* Fills the stretches, if it has a result of their size. */
bool journal_recall(Journal *journal, uint64_t key, Stretches result);
/* Keeps a result whose work began at `start` on the clock, unless it is quicker to make again than to store.
 */
void journal_keep(Journal *journal, uint64_t key, Stretches result, double start);
/* What the leader recalls, for all the ranks. */
bool watch_recall(Watch watch, uint64_t key, Stretches result);
void journal_forget(Journal *journal, uint64_t key);

#endif
