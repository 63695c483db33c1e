/* A program with no libc, whose exit status says which of its checks failed. Linux's call to exit stands in
 * for a debugger. */
#include "board.h"

static char work[BOARD_WORK_BYTES];

static int first_failure(void) {
    /* A quarter turn apart, and with each of two points moved by 2. */
    static const double y1[] = {1, 0, 0, 0, 0.5, 0, 0.5, 1},
                        y2[] = {0.7071067811865476, 0.7071067811865476, 0, 0, 0.5, 3, 0.5, 2};
    static const double x[2][BOARD_INPUT_SIZE] = {{0.1, 0.2}, {0.1, __builtin_nan("")}};
    static double y[2][BOARD_OUTPUT_SIZE], dy_dx[BOARD_OUTPUT_SIZE * BOARD_INPUT_SIZE], distance;
    static int statuses[2];
    if (board_check(BOARD_MODEL_HASH) || board_replay(work))
        return 1;
    if (board_predict_batch(2, x[0], y[0], statuses, work) != BOARD_NOT_FINITE || statuses[0])
        return 2;
    if (board_jacobian(x[0], dy_dx, work))
        return 3;
    if (board_distance(y1, y2, &distance, work) ||
        __builtin_fabs(distance * distance - 6.4674011002723395) > 1e-12)
        return 4;
    return 0;
}

void reset(void);
void reset(void) {
#ifdef __thumb__
    register int status __asm__("r0") = first_failure();
    __asm__ volatile("movs r7, #1\nsvc 0" : : "r"(status));
#else
    (void)first_failure();
#endif
}
