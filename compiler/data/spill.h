/* Arenas for what grows with a table's rows. The first megabytes are ordinary memory. The rest is mapped from
 * a file on disk, which the system caches as far as it has room. That file has no name, so nothing is left of
 * it however the process ends. docs/large-data.md says where it lies. */
#ifndef QAS_DATA_SPILL_H
#define QAS_DATA_SPILL_H

#include "support/diagnostic.h"

/* An empty arena, which spills until it is freed. It cannot be adopted. */
Arena spill_arena(Diagnostics *diagnostics);
/* Whether the disk has refused, which has then been reported. The arena goes on in memory, so its owner
 * should ask often, and stop. False for an ordinary arena. */
bool spill_has_failed(const Arena *arena);
/* For a size that memory might not bear: NULL if the disk has refused. The arena may be an ordinary one. */
void *spill_allocate(Arena *arena, size_t bytes);

#endif
