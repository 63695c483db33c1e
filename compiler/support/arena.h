/* Memory that is freed all at once. An arena belongs to one thread at a time. */
#ifndef QAS_SUPPORT_ARENA_H
#define QAS_SUPPORT_ARENA_H

#include <stdarg.h>
#include <stddef.h>
#include <sys/param.h> /* MIN and MAX */

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

typedef struct ArenaBlock ArenaBlock;

/* Another source of blocks than the heap; see data/spill.h. */
typedef struct ArenaSupply ArenaSupply;
struct ArenaSupply {
    void *(*take)(ArenaSupply *supply, size_t bytes); /* zeroed and aligned; or NULL, to use the heap */
    void (*release)(ArenaSupply *supply);             /* all that was taken, and itself */
};

/* A zeroed Arena is empty and ready for use. */
typedef struct Arena {
    ArenaBlock *blocks;
    char *next, *end;
    ArenaSupply *supply; /* or NULL */
} Arena;

_Noreturn void out_of_memory(void);

/* Zeroed memory, aligned to 16 bytes. Never NULL: running out of memory ends the process. */
__attribute__((returns_nonnull)) void *arena_allocate(Arena *arena, size_t bytes);
__attribute__((returns_nonnull)) void *arena_copy(Arena *arena, const void *data, size_t bytes);
char *arena_string(Arena *arena, const char *text);
char *arena_substring(Arena *arena, const char *text, size_t length);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
char *arena_vformat(Arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Formats the `...` of the enclosing printf-like function. */
#define ARENA_VARARGS(arena, format)                                                                         \
    __extension__({                                                                                          \
        va_list varargs;                                                                                     \
        va_start(varargs, format);                                                                           \
        char *formatted = arena_vformat(arena, format, varargs);                                             \
        va_end(varargs);                                                                                     \
        formatted;                                                                                           \
    })

/* Moves all that `other` holds into the arena, and leaves it empty. */
void arena_adopt(Arena *arena, Arena *other);
/* Frees everything and leaves the arena empty. */
void arena_free(Arena *arena);

#define ARENA_NEW(arena, Type) ((Type *)arena_allocate(arena, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_allocate(arena, sizeof(Type) * (size_t)(count)))

/* A growable array in an arena; zeroed means empty. Growing moves the items. */
#define VECTOR(Type)                                                                                         \
    struct {                                                                                                 \
        Type *items;                                                                                         \
        int count, capacity;                                                                                 \
    }

/* The item is evaluated first, so computing it may itself push to the vector. */
#define VECTOR_PUSH(arena, vector, ...)                                                                      \
    __extension__({                                                                                          \
        __typeof__(*(vector)->items) pushed_item = (__VA_ARGS__);                                            \
        (vector)->items = (__typeof__((vector)->items))arena_grow(                                           \
            arena, (void *)(vector)->items, (vector)->count, &(vector)->capacity, sizeof(pushed_item));      \
        (vector)->items[(vector)->count++] = pushed_item;                                                    \
    })

/* Room for one more item; see VECTOR_PUSH. */
__attribute__((returns_nonnull)) void *arena_grow(Arena *arena, void *items, int count, int *capacity,
                                                  size_t item_bytes);

typedef VECTOR(const char *) Strings;

/* The position of `text`, or -1. */
int strings_find(Strings strings, const char *text);
/* "`a`, `b` or `c`", for a `conjunction` of "or". A long list is cut short. */
const char *strings_list(Arena *arena, Strings strings, const char *conjunction);

#endif
