/* A key picks one of a fixed number of files, and replaces what was there, so the folder never needs clearing
 * out. A file ends in a hash of its key and its object, which also tells when it was cut short or written by
 * two processes at once. */
#include "codegen/cache.h"

#include "support/arena.h"

#include <fcntl.h>
#include <limits.h>
#include <llvm-c/BitWriter.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum { SLOT_COUNT = 8192, LARGEST_OBJECT = 1 << 18 };

static CacheKey hash_of(const void *first, size_t first_size, const void *second, size_t second_size) {
    CacheKey hash;
    llvm_blake3_hasher hasher;
    llvm_blake3_hasher_init(&hasher);
    llvm_blake3_hasher_update(&hasher, first, first_size);
    llvm_blake3_hasher_update(&hasher, second, second_size);
    llvm_blake3_hasher_finalize(&hasher, hash.bytes, sizeof hash.bytes);
    return hash;
}

/* Bitcode names the version of LLVM that wrote it. */
CacheKey cache_key(LLVMModuleRef module, const char *recipe) {
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
    CacheKey key =
        hash_of(recipe, strlen(recipe) + 1, LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode));
    LLVMDisposeMemoryBuffer(bitcode);
    return key;
}

/* What lies there is run, so nobody else may be able to write to it. */
static int open_folder(Arena *arena) {
    const char *path = getenv("QAS_CACHE"), *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (!base || !*base)
        base = home && *home ? arena_format(arena, "%s/.cache", home) : NULL;
    if (!path && base) {
        (void)mkdir(base, S_IRWXU);
        path = arena_format(arena, "%s/qas", base);
    }
    if (!path)
        return -1;
    (void)mkdir(path, S_IRWXU);
    struct stat status;
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0 || (fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
                       !(status.st_mode & (S_IWGRP | S_IWOTH))))
        return folder;
    close(folder);
    return -1;
}

static int open_slot(CacheKey key, int flags) {
    Arena arena = {0};
    int folder = open_folder(&arena), file = -1;
    if (folder >= 0) {
        const char *name =
            arena_format(&arena, "kernel-%d", (key.bytes[0] << CHAR_BIT | key.bytes[1]) % SLOT_COUNT);
        file = openat(folder, name, flags | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
        close(folder);
    }
    arena_free(&arena);
    return file;
}

LLVMMemoryBufferRef cache_find(CacheKey key) {
    int file = open_slot(key, O_RDONLY);
    if (file < 0)
        return NULL;
    Arena arena = {0};
    char *bytes = arena_allocate(&arena, LARGEST_OBJECT + sizeof key);
    ssize_t size = read(file, bytes, LARGEST_OBJECT + sizeof key) - (ssize_t)sizeof key;
    close(file);
    LLVMMemoryBufferRef object = NULL;
    if (size > 0 &&
        memcmp(hash_of(&key, sizeof key, bytes, (size_t)size).bytes, bytes + size, sizeof key) == 0)
        object = LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes, (size_t)size, "");
    arena_free(&arena);
    return object;
}

void cache_keep(CacheKey key, LLVMMemoryBufferRef object) {
    size_t size = LLVMGetBufferSize(object);
    struct rlimit limit; /* a write beyond it would end the process */
    bool fits =
        size <= LARGEST_OBJECT && getrlimit(RLIMIT_FSIZE, &limit) == 0 && size + sizeof key <= limit.rlim_cur;
    int file = fits ? open_slot(key, O_WRONLY | O_CREAT | O_TRUNC) : -1;
    if (file < 0)
        return;
    CacheKey seal = hash_of(&key, sizeof key, LLVMGetBufferStart(object), size);
    struct iovec parts[] = {{(void *)LLVMGetBufferStart(object), size}, {&seal, sizeof seal}};
    (void)!writev(file, parts, COUNT_OF(parts));
    close(file);
}
