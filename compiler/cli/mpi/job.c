#include "cli/mpi/job.h"

#include <mpi.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* A failure's tag is TAG_FAILURE plus its exit status. */
enum { TAG_SIZES, TAG_BYTES, TAG_FAILURE, LAST_STATUS = 3 };

static _Noreturn void end_all(int status, const char *messages) {
    (void)fputs(messages, stderr);
    (void)fflush(NULL);
    MPI_Abort(MPI_COMM_WORLD, status);
    _Exit(status);
}

static void end_if_told(void) {
    for (int status = 1; status <= LAST_STATUS; status++) {
        int is_told = 0, bytes = 0;
        MPI_Status found;
        MPI_Iprobe(MPI_ANY_SOURCE, TAG_FAILURE + status, MPI_COMM_WORLD, &is_told, &found);
        if (!is_told)
            continue;
        MPI_Get_count(&found, MPI_CHAR, &bytes);
        char messages[bytes];
        MPI_Recv(messages, bytes, MPI_CHAR, found.MPI_SOURCE, found.MPI_TAG, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
        end_all(status, messages);
    }
}

/* MPI's own waits spin, and a rank may wait for minutes, on a core that another could use. Each nap is a
 * small part of the wait so far. */
static void wait_for(MPI_Request *request, bool may_nap) {
    const double seconds_awake = 1e-3, nap_share = 0.05, longest_nap = 5e-3;
    double start = MPI_Wtime();
    int is_done = 0;
    for (MPI_Test(request, &is_done, MPI_STATUS_IGNORE); !is_done;
         MPI_Test(request, &is_done, MPI_STATUS_IGNORE)) {
        double waited = MPI_Wtime() - start;
        if (may_nap && waited > seconds_awake) {
            end_if_told();
            usleep((useconds_t)(1e6 * MIN(nap_share * waited, longest_nap)));
        } else {
            sched_yield();
        }
    }
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows no way to finish a request but MPI_Wait */
static void send_and_receive(int partner, int tag, const void *sent, size_t sent_bytes, void *received,
                             size_t received_bytes) {
    const size_t most = 1 << 30; /* MPI counts in ints */
    for (size_t done = 0; done < MAX(sent_bytes, received_bytes); done += most) {
        MPI_Request requests[] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
        if (done < received_bytes)
            MPI_Irecv((char *)received + done, (int)MIN(most, received_bytes - done), MPI_BYTE, partner, tag,
                      MPI_COMM_WORLD, &requests[0]);
        if (done < sent_bytes)
            MPI_Isend((const char *)sent + done, (int)MIN(most, sent_bytes - done), MPI_BYTE, partner, tag,
                      MPI_COMM_WORLD, &requests[1]);
        wait_for(&requests[0], tag == TAG_SIZES);
        wait_for(&requests[1], tag == TAG_SIZES);
    }
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

/* The sizes go first, so that the bytes move while both partners are awake. */
static void swap(void *context, int partner, const void *sent, size_t sent_bytes, void *received,
                 size_t received_bytes) {
    (void)context;
    size_t own[] = {sent_bytes, received_bytes}, other[2] = {0};
    send_and_receive(partner, TAG_SIZES, own, sizeof own, other, sizeof other);
    if (other[0] != received_bytes || other[1] != sent_bytes)
        end_all(EXIT_FAILURE, "error: the ranks are out of step; they must all run the same command\n");
    send_and_receive(partner, TAG_BYTES, sent, sent_bytes, received, received_bytes);
}

QasRanks job_begin(void) {
    /* Open MPI would follow each of our errors with a page about MPI_Abort. */
    setenv("OMPI_MCA_orte_execute_quiet", "1", 0);
    /* Containers often forbid the kernel's copy between processes, and shared memory is as fast.
     */
    setenv("OMPI_MCA_btl_vader_single_copy_mechanism", "none", 0);
    int level = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level);
    if (level < MPI_THREAD_SERIALIZED)
        end_all(EXIT_FAILURE, "error: this MPI library was built without support for threads\n");
    QasRanks ranks = {.swap = swap};
    MPI_Comm_rank(MPI_COMM_WORLD, &ranks.own);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks.count);
    return ranks;
}

int job_threads(void) {
    MPI_Comm machine = MPI_COMM_NULL;
    int neighbours = 1;
    cpu_set_t own = {0}, all = {0};
    (void)sched_getaffinity(0, sizeof own, &own);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &neighbours);
    MPI_Allreduce(&own, &all, sizeof own, MPI_BYTE, MPI_BOR, machine);
    MPI_Comm_free(&machine);
    return MAX(1, MIN(CPU_COUNT(&own), CPU_COUNT(&all) / neighbours));
}

/* No other swap is empty, so a rank that is still at work is found out. */
void job_finish(QasRanks ranks) {
    for (int partner = 0; partner < ranks.count; partner++)
        if ((partner == 0) != (ranks.own == 0))
            swap(NULL, partner, NULL, 0, NULL, 0);
    MPI_Finalize();
}

void job_fail(QasRanks ranks, int status, const char *messages) {
    enum { MOST_BYTES = 1 << 16 };
    if (ranks.own == 0)
        end_all(status, messages);
    char text[MOST_BYTES];
    (void)snprintf(text, sizeof text, "%s", messages);
    send_and_receive(0, TAG_FAILURE + status, text, strlen(text) + 1, NULL, 0);
    MPI_Request never = MPI_REQUEST_NULL; /* waiting keeps MPI at work on the message */
    MPI_Irecv(NULL, 0, MPI_BYTE, 0, TAG_FAILURE, MPI_COMM_WORLD, &never);
    wait_for(&never, true);
    _Exit(status); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
}
