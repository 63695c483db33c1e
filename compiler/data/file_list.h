/* The files that make up one table. */
#ifndef QAS_DATA_FILE_LIST_H
#define QAS_DATA_FILE_LIST_H

#include "support/diagnostic.h"

#include <stdint.h>

/* What a path stands for: itself, unless no file has that name and it is a glob. Matches come with their
 * numbers in order, so that part-9 is before part-10. */
Strings file_list_matching(Arena *arena, const char *path);
/* The same for each path in turn. False, having reported why, if a file is missing or comes twice. */
bool file_list_find(Strings *files, Arena *arena, Strings paths, Diagnostics *diagnostics);
/* What messages call them all. */
const char *file_list_name(Arena *arena, Strings files);
/* Whether the path, which may be a glob or "-", stands for the regular file at `other`, under any name. */
bool file_list_includes(const char *path, const char *other);
/* A hash of each file's size and of a few stretches of it, which tells most files apart without reading them.
 */
uint64_t file_list_key(Strings files);

#endif
