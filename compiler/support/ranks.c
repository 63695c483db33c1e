#include "support/ranks.h"

#include "support/arena.h"

#include <limits.h>
#include <omp.h>

int ranks_count(Ranks ranks) {
    return ranks.last - ranks.first + 1;
}

bool ranks_is_leader(Ranks ranks) {
    return ranks.own == ranks.first;
}

bool ranks_include_own(Ranks ranks) {
    return ranks.first <= ranks.own && ranks.own <= ranks.last;
}

Ranks ranks_at_most(Ranks ranks, int count) {
    ranks.last = ranks.first + MIN(count, ranks_count(ranks)) - 1;
    return ranks;
}

Ranks ranks_of_job(Ranks ranks, int job, int count) {
    int size = ranks_count(ranks);
    Ranks crew = ranks;
    crew.first += size < count ? job % size : job * size / count;
    crew.last = size < count ? crew.first : ranks.first + (job + 1) * size / count - 1;
    return crew;
}

/* Down a binomial tree: at each stage, those that have the bytes pass them to as many that do not. */
void ranks_share(Ranks ranks, int owner, void *data, size_t bytes) {
    int size = ranks_count(ranks), place = (ranks.own - owner + size) % size;
    for (int reach = 1; reach < size && bytes; reach *= 2) {
        int partner = ranks.first + (owner - ranks.first + (place ^ reach)) % size;
        if (place < reach && place + reach < size)
            ranks.swap(ranks.context, partner, data, bytes, NULL, 0);
        else if (place >= reach && place < 2 * reach)
            ranks.swap(ranks.context, partner, NULL, 0, data, bytes);
    }
}

int ranks_first_row(Ranks ranks, int rank, int count) {
    return (int)((long long)count * (rank - ranks.first) / ranks_count(ranks));
}

void ranks_share_rows(Ranks ranks, void *rows, int count, size_t row_bytes) {
    for (int rank = ranks.first; rank <= ranks.last; rank++) {
        size_t first = (size_t)ranks_first_row(ranks, rank, count),
               end = (size_t)ranks_first_row(ranks, rank + 1, count);
        ranks_share(ranks, rank, (char *)rows + first * row_bytes, (end - first) * row_bytes);
    }
}

int ranks_find(Ranks ranks, bool holds) {
    int size = ranks_count(ranks), place = ranks.own - ranks.first, found = holds ? ranks.own : INT_MAX;
    for (int reach = 1; reach < size && place % reach == 0; reach *= 2) {
        int other = INT_MAX;
        if (place & reach)
            ranks.swap(ranks.context, ranks.own - reach, &found, sizeof found, NULL, 0);
        else if (place + reach < size)
            ranks.swap(ranks.context, ranks.own + reach, NULL, 0, &other, sizeof other);
        found = MIN(found, other);
    }
    RANKS_AGREE(ranks, found);
    return found == INT_MAX ? -1 : found;
}

int ranks_find_odd(Ranks ranks, uint64_t key) {
    uint64_t leading = key;
    RANKS_AGREE(ranks, leading);
    return ranks_find(ranks, key != leading);
}

void ranks_run(Ranks ranks, int count, RankJob *run, void *context) {
    Arena arena = {0};
    int *jobs = ARENA_ARRAY(&arena, int, count), own_count = 0, taken = 0;
    for (int job = 0; job < count; job++)
        if (ranks_include_own(ranks_of_job(ranks, job, count)))
            jobs[own_count++] = job;
#pragma omp parallel if (own_count)
    for (int i = omp_get_thread_num(); i < own_count;
         i = omp_get_num_threads() + __atomic_fetch_add(&taken, 1, __ATOMIC_RELAXED))
        run(context, jobs[i], ranks_of_job(ranks, jobs[i], count));
    arena_free(&arena);
}
