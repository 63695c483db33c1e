/* The processes that `mpirun` started. No other file calls MPI. */
#ifndef QAS_CLI_MPI_JOB_H
#define QAS_CLI_MPI_JOB_H

#include "api/qas.h"

QasRanks job_begin(void);
/* This rank's share of its machine's cores. All ranks must ask together. */
int job_threads(void);

/* Returns once every rank has done its work. */
void job_finish(QasRanks ranks);
/* Ends every rank, and gives `mpirun` the status. Rank 0 prints the messages of the first rank that it hears
 * from, the next time that it waits; so what all ranks find wrong is said once. */
_Noreturn void job_fail(QasRanks ranks, int status, const char *messages);

#endif
