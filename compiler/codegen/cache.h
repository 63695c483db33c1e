/* Compiled kernels, kept between runs in the user's cache folder. It is only ever a short cut: an entry that
 * cannot be read or written is compiled again. */
#ifndef QAS_CODEGEN_CACHE_H
#define QAS_CODEGEN_CACHE_H

#include <llvm-c/Core.h>
#include <llvm-c/blake3.h>

typedef struct CacheKey {
    uint8_t bytes[LLVM_BLAKE3_OUT_LEN];
} CacheKey;

/* The module holds the whole kernel and names its processor. `recipe` is all else that decides the result. */
CacheKey cache_key(LLVMModuleRef module, const char *recipe);
/* NULL if it is not there. */
LLVMMemoryBufferRef cache_find(CacheKey key);
void cache_keep(CacheKey key, LLVMMemoryBufferRef object);

#endif
