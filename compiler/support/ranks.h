/* Processes that run the same code on the same data, and share out the costly parts.
 *
 * They are a run of consecutive ranks, of which the first leads. Each of them must make the same calls in the
 * same order, so nothing that differs between them, such as a clock, may steer them until it is agreed. Only
 * one thread of a process may be in such a call. A zeroed Ranks is one process by itself. */
#ifndef QAS_SUPPORT_RANKS_H
#define QAS_SUPPORT_RANKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Ranks {
    int own, first, last;
    /* Sends and receives at once. It does not return if it fails. */
    void (*swap)(void *context, int partner, const void *sent, size_t sent_bytes, void *received,
                 size_t received_bytes);
    void *context;
} Ranks;

int ranks_count(Ranks ranks);
bool ranks_is_leader(Ranks ranks);
bool ranks_include_own(Ranks ranks);
/* The first so many, or all if there are fewer. */
Ranks ranks_at_most(Ranks ranks, int count);
/* Those that take one of `count` jobs: several for each if there are enough, and otherwise one each in turn.
 */
Ranks ranks_of_job(Ranks ranks, int job, int count);

/* Gives them all the bytes that the rank `owner` has. */
void ranks_share(Ranks ranks, int owner, void *data, size_t bytes);
/* Gives a variable the leader's value. */
#define RANKS_AGREE(ranks, variable) ranks_share(ranks, (ranks).first, &(variable), sizeof(variable))
/* Each rank has an even run of `count` rows, which ends where the next rank's would start. */
int ranks_first_row(Ranks ranks, int rank, int count);
void ranks_share_rows(Ranks ranks, void *rows, int count, size_t row_bytes);
/* The lowest rank at which it holds, or -1. */
int ranks_find(Ranks ranks, bool holds);
/* The lowest rank whose key is not the leader's, or -1. */
int ranks_find_odd(Ranks ranks, uint64_t key);

/* Runs the jobs that fall to this rank, side by side on its threads, and the first of them on the calling
 * thread. A thread with no job left takes the OpenMP tasks that other jobs make. */
typedef void RankJob(void *context, int job, Ranks crew);
void ranks_run(Ranks ranks, int count, RankJob *run, void *context);

#endif
