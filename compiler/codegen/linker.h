/* Compiled objects to a library's file, through the linker or the archiver where its form needs one. */
#ifndef QAS_CODEGEN_LINKER_H
#define QAS_CODEGEN_LINKER_H

#include "codegen/link.h"

bool objects_write(const LibrarySource *source, const Bytes *objects, int count, const char *path,
                   Diagnostics *diagnostics);

#endif
