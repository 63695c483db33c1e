/* What a library is linked from: which functions it exports, their kernels, and its data. */
#ifndef QAS_MODEL_ENTRIES_H
#define QAS_MODEL_ENTRIES_H

#include "codegen/link.h"
#include "model/compiled.h"

/* Completes a source that has its name, form and variants. */
bool library_plan(Model *model, LibrarySource *source);
void library_add_size(Model *model, LibrarySource *source, const char *name, size_t size);
/* The bytes are copied. */
void library_add_bytes(Model *model, LibrarySource *source, const char *name, const void *bytes, size_t size);

/* probe.c: the row that `_check` replays. `predict` is the model's prediction, for one row. */
void library_add_probe(Model *model, LibrarySource *source, Specialised predict);

/* header.c */
void library_write_header(Model *model, const LibrarySource *library, LibraryNeeds needs, FILE *stream);

#endif
