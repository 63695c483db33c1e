/* Arrays as qas.h passes them. */
#ifndef QAS_API_ARRAYS_H
#define QAS_API_ARRAYS_H

#include "api/qas.h"
#include "data/array.h"

/* The elements are not copied. Groups and times get the name `split_column`. */
Arrays arrays_from_caller(Arena *arena, QasArrays given, const char *split_column);
QasArrays arrays_for_caller(Arena *arena, Arrays arrays);

#endif
