/* SOAP (Vyas et al., 2024) for one matrix of parameters: Adam in the eigenbasis of Shampoo's preconditioner.
 * The betas are 0.95 and 0.99, epsilon is 1e-12, and the bases are refreshed every 20 steps. A side longer
 * than 130 is not preconditioned.
 *
 * Steps allocate nothing and are repeatable. Separate optimisers may run on separate threads. */
#ifndef QAS_FIT_SOAP_H
#define QAS_FIT_SOAP_H

#include "fit/journal.h"

typedef struct Soap Soap;

/* Keeps BLAS on the thread that calls it, for the whole process, so that results do not depend on the number
 * of cores. Call it before starting threads. */
void blas_use_one_thread(void);

/* The optimiser lives as long as the arena. */
Soap *soap_create(Arena *arena, int rows, int columns);

/* Moves `weights` against `gradient`, both by rows, and shrinks them by the factor 1 - rate * weight_decay.
 * The first gradient that is not zero only sets the bases. False, with nothing changed, if the gradient is
 * not finite. */
bool soap_step(Soap *soap, double *weights, const double *gradient, double rate, double weight_decay);

/* Roughly the nanoseconds of a step. */
double soap_work(const Soap *soap);

/* Appends the memory that carries over from one step to the next. A step may move it. */
void soap_list_state(Soap *soap, Arena *arena, Stretches *state);

#endif
