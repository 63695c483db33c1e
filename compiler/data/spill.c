#include "data/spill.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { MEBIBYTE = 1 << 20, USUAL_MEBIBYTES = 64, LARGEST_STEP = 256 * MEBIBYTE, ALIGNMENT = 16 };

typedef struct Mapping {
    char *start;
    size_t bytes;
} Mapping;

typedef struct Spill {
    ArenaSupply supply; /* first, so that each is found from the other */
    Arena own;
    Diagnostics *diagnostics;
    size_t memory_left;
    const char *folder;
    int file; /* or -1, until it is needed */
    size_t file_bytes;
    VECTOR(Mapping) mappings;
    Mapping unused; /* the end of the last */
    bool has_failed;
} Spill;

static const char folder_help[] = "set QAS_SCRATCH to a folder on a disk that has room";

static bool is_on_disk(const char *folder) {
    struct statfs system;
    return folder && statfs(folder, &system) == 0 && system.f_type != TMPFS_MAGIC &&
           system.f_type != RAMFS_MAGIC && access(folder, W_OK | X_OK) == 0;
}

/* /tmp is often memory in disguise, and may be small where it is not. */
static const char *choose_folder(void) {
    const char *chosen = getenv("QAS_SCRATCH"), *usual[] = {getenv("TMPDIR"), "/var/tmp", "/tmp", "."};
    if (chosen && *chosen)
        return chosen;
    for (int i = 0; i < COUNT_OF(usual); i++)
        if (is_on_disk(usual[i]))
            return usual[i];
    return NULL;
}

static bool spill_refuse(Spill *spill, int error) {
    diagnostic_file_error(spill->diagnostics, NULL, 0,
                          "this table needs a scratch file, which cannot be written in `%s`: %s",
                          spill->folder, strerror(error))
        ->help = folder_help;
    return false;
}

static bool spill_open(Spill *spill) {
    const char *folder = choose_folder();
    if (!folder) {
        diagnostic_file_error(
            spill->diagnostics, NULL, 0,
            "this table needs a scratch file, but no usual folder for one is on a disk that can be written")
            ->help = folder_help;
        return false;
    }
    spill->folder = arena_string(&spill->own, folder);
    spill->file = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (spill->file >= 0)
        return true;
    /* A cluster's file systems have no unnamed files. */
    char *path = arena_format(&spill->own, "%s/.qas-XXXXXX", folder);
    spill->file = mkostemp(path, O_CLOEXEC);
    return (spill->file >= 0 && unlink(path) == 0) || spill_refuse(spill, errno);
}

/* Room on the disk is taken now: to find it full on touching a page would be a crash. */
static bool spill_extend(Spill *spill, size_t wanted) {
    size_t bytes = roundup(MAX(wanted, MIN(spill->file_bytes / 4 + 1, LARGEST_STEP)), MEBIBYTE);
    int error = EINTR;
    while (error == EINTR)
        error = posix_fallocate(spill->file, (off_t)spill->file_bytes, (off_t)bytes);
    if (error)
        return spill_refuse(spill, error);
    char *start =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, spill->file, (off_t)spill->file_bytes);
    if (start == MAP_FAILED)
        return spill_refuse(spill, errno);
    spill->file_bytes += bytes;
    spill->unused = (Mapping){start, bytes};
    VECTOR_PUSH(&spill->own, &spill->mappings, spill->unused);
    return true;
}

static void *spill_take(ArenaSupply *supply, size_t bytes) {
    Spill *spill = (Spill *)supply;
    if (bytes <= spill->memory_left) {
        spill->memory_left -= bytes;
        return NULL;
    }
    bytes = roundup(bytes, ALIGNMENT);
    spill->has_failed = spill->has_failed || (spill->file < 0 && !spill_open(spill)) ||
                        (bytes > spill->unused.bytes && !spill_extend(spill, bytes));
    if (spill->has_failed)
        return NULL;
    char *start = spill->unused.start;
    spill->unused = (Mapping){start + bytes, spill->unused.bytes - bytes};
    return start;
}

static void spill_release(ArenaSupply *supply) {
    Spill *spill = (Spill *)supply;
    for (int i = 0; i < spill->mappings.count; i++)
        munmap(spill->mappings.items[i].start, spill->mappings.items[i].bytes);
    if (spill->file >= 0)
        close(spill->file);
    arena_free(&spill->own);
    free(spill);
}

Arena spill_arena(Diagnostics *diagnostics) {
    Spill *spill = malloc(sizeof *spill);
    if (!spill)
        out_of_memory();
    const char *setting = getenv("QAS_SCRATCH_AFTER");
    char *end = NULL;
    bool is_set = setting && *setting;
    size_t mebibytes = is_set ? strtoull(setting, &end, 10) : USUAL_MEBIBYTES;
    *spill = (Spill){{spill_take, spill_release},
                     .diagnostics = diagnostics,
                     .memory_left = mebibytes * MEBIBYTE,
                     .file = -1,
                     .has_failed = is_set && (*end || mebibytes > SIZE_MAX / MEBIBYTE)};
    if (spill->has_failed)
        diagnostic_file_error(diagnostics, NULL, 0,
                              "QAS_SCRATCH_AFTER must be a whole number of mebibytes, such as %d",
                              USUAL_MEBIBYTES);
    return (Arena){.supply = &spill->supply};
}

bool spill_has_failed(const Arena *arena) {
    return arena->supply && ((const Spill *)arena->supply)->has_failed;
}

void *spill_allocate(Arena *arena, size_t bytes) {
    const Spill *spill = (const Spill *)arena->supply;
    void *memory = !spill || bytes <= spill->memory_left ? arena_allocate(arena, bytes)
                                                         : spill_take(arena->supply, bytes);
    return spill_has_failed(arena) ? NULL : memory;
}
