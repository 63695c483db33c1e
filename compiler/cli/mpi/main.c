/* qas-mpi: the commands of qas, on every rank of an MPI job. */
#include "cli/cli.h"
#include "cli/mpi/job.h"

#include <stdlib.h>

int main(int count, char **words) {
    Process process = {.ranks = job_begin(), .messages = stderr};
    process.threads = job_threads();
    char *messages = NULL;
    size_t length = 0;
    if (process.ranks.own > 0 && !(process.messages = open_memstream(&messages, &length)))
        abort();
    int status = commands_run(process, count, words);
    if (process.messages != stderr)
        (void)fclose(process.messages);
    if (status != EXIT_DONE && process.ranks.count > 1)
        job_fail(process.ranks, status, messages ? messages : "");
    job_finish(process.ranks);
    free(messages);
    return status;
}
