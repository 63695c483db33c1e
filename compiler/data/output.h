/* A file that is written whole or not at all.
 *
 * Bytes go to a temporary file beside the destination, which `output_commit` renames over it. Standard
 * output, devices and pipes cannot be replaced, so they are written directly. A symbolic link stays, and its
 * target is replaced. To replace several files together, finish them all before committing any.
 *
 * A function that fails reports why and abandons the output. */
#ifndef QAS_DATA_OUTPUT_H
#define QAS_DATA_OUTPUT_H

#include "support/diagnostic.h"

typedef struct Output {
    FILE *stream; /* write here; `output_finish` notices any write that failed */

    Arena arena;
    Diagnostics *diagnostics;
    const char *name;        /* as messages show it */
    const char *destination; /* with links followed */
    const char *temporary;   /* NULL when writing directly */
    bool is_unnamed;         /* it gets that name only when it is finished, so a kill leaves nothing */
} Output;

/* A `path` of "-" or NULL is standard output. */
bool output_open(Output *output, const char *path, Diagnostics *diagnostics);
/* Tries that, and leaves nothing behind. */
bool output_can_open(const char *path, Diagnostics *diagnostics);
/* Gives up `stream`, and returns a path for another program, such as a linker, to create instead. Call it
 * once. The path is valid until the output is committed or abandoned. */
const char *output_hand_over(Output *output);

/* Closes the stream and puts its bytes on the disk. The destination is still untouched. */
bool output_finish(Output *output);
/* Finishes the output if need be, moves it into place, and frees it. */
bool output_commit(Output *output);
/* Removes the temporary file and frees the output. Harmless on a zeroed, committed or abandoned output. */
void output_abandon(Output *output);

#endif
