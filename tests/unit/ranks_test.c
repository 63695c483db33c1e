/* Threads stand in for the ranks. */
#include "support/ranks.h"
#include "support/testing.h"

#include <omp.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_RANKS = 9, ROWS = 7 };

/* The context is a socket for each partner. These messages are too short to fill one. */
static void swap(void *context, int partner, const void *sent, size_t sent_bytes, void *received,
                 size_t received_bytes) {
    int socket = ((const int *)context)[partner];
    if (write(socket, sent, sent_bytes) != (ssize_t)sent_bytes ||
        (received_bytes && recv(socket, received, received_bytes, MSG_WAITALL) != (ssize_t)received_bytes))
        _exit(1);
}

static int count_mistakes(Ranks ranks) {
    int mistakes = ranks_find(ranks, false) != -1, rows[ROWS] = {0};
    for (int owner = ranks.first; owner <= ranks.last; owner++) {
        int value = ranks.own;
        ranks_share(ranks, owner, &value, sizeof value);
        mistakes += value != owner;
        mistakes += ranks_find(ranks, ranks.own == owner) != owner;
        mistakes += ranks_find(ranks, ranks.own >= owner) != owner;
    }
    for (int row = ranks_first_row(ranks, ranks.own, ROWS); row < ranks_first_row(ranks, ranks.own + 1, ROWS);
         row++)
        rows[row] = 1 + row;
    ranks_share_rows(ranks, rows, ROWS, sizeof *rows);
    for (int row = 0; row < ROWS; row++)
        mistakes += rows[row] != 1 + row;
    return mistakes;
}

static void every_run_of_ranks_shares_and_agrees(void **state) {
    (void)state;
    int sockets[MOST_RANKS][MOST_RANKS], mistakes = 0;
    for (int a = 0; a < MOST_RANKS; a++) {
        for (int b = 0; b < a; b++) {
            int pair[2];
            assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, pair), 0);
            sockets[a][b] = pair[0], sockets[b][a] = pair[1];
        }
    }
#pragma omp parallel num_threads(MOST_RANKS) reduction(+ : mistakes)
    for (int own = omp_get_thread_num(), first = 0; first <= own; first++)
        for (int last = own; last < MOST_RANKS; last++)
            mistakes += count_mistakes((Ranks){own, first, last, swap, sockets[own]});
    assert_int_equal(mistakes, 0);
}

static void jobs_fall_evenly_on_all_the_ranks(void **state) {
    (void)state;
    for (int size = 1; size <= MOST_RANKS; size++) {
        for (int count = 1; count <= 2 * MOST_RANKS; count++) {
            int loads[MOST_RANKS] = {0};
            for (int job = 0; job < count; job++) {
                Ranks crew = ranks_of_job((Ranks){.first = 3, .last = 2 + size}, job, count);
                assert_in_range(ranks_count(crew), MAX(1, size / count), (size + count - 1) / count);
                assert_in_range(crew.first, 3, 3 + size - ranks_count(crew));
                for (int rank = crew.first; rank <= crew.last; rank++)
                    loads[rank - 3]++;
            }
            for (int place = 0; place < size; place++)
                assert_in_range(loads[place], MAX(1, count / size), (count + size - 1) / size);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_run_of_ranks_shares_and_agrees),
        cmocka_unit_test(jobs_fall_evenly_on_all_the_ranks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
