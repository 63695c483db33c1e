/* What LLVM calls by itself, for systems with no libc. They are local to a library's one object, so they
 * clash with nothing in the program. */
#include <stddef.h>
#include <stdint.h>

// NOLINTBEGIN(bugprone-reserved-identifier): LLVM and the Arm ABI chose these names
#define STAND_IN static __attribute__((used))

STAND_IN void *memmove(void *to, const void *from, size_t size) {
    for (size_t i = 0; i < size; i++) {
        size_t at = (uintptr_t)to < (uintptr_t)from ? i : size - 1 - i;
        ((char *)to)[at] = ((const char *)from)[at];
    }
    return to;
}

STAND_IN void *memset(void *to, int byte, size_t size) {
    for (size_t i = 0; i < size; i++)
        ((char *)to)[i] = (char)byte;
    return to;
}

/* Each has a form for every alignment. */
#define ARM_MEMORY_FUNCTIONS(alignment)                                                                      \
    STAND_IN void __aeabi_memcpy##alignment(void *to, const void *from, size_t size) {                       \
        memmove(to, from, size);                                                                             \
    }                                                                                                        \
    STAND_IN void __aeabi_memmove##alignment(void *to, const void *from, size_t size) {                      \
        memmove(to, from, size);                                                                             \
    }                                                                                                        \
    STAND_IN void __aeabi_memset##alignment(void *to, size_t size, int byte) {                               \
        memset(to, byte, size);                                                                              \
    }                                                                                                        \
    STAND_IN void __aeabi_memclr##alignment(void *to, size_t size) {                                         \
        memset(to, 0, size);                                                                                 \
    }

ARM_MEMORY_FUNCTIONS()
ARM_MEMORY_FUNCTIONS(4)
ARM_MEMORY_FUNCTIONS(8)
// NOLINTEND(bugprone-reserved-identifier)

/* Correctly rounded, a bit at a time. */
STAND_IN double sqrt(double x) {
    enum { FRACTION_BITS = 52, BIAS = 1023 };
    const uint64_t one = (uint64_t)1 << FRACTION_BITS;
    if (!(x > 0 && x < __builtin_inf()))
        return x < 0 ? __builtin_nan("") : x;
    union {
        double number;
        uint64_t bits;
    } value = {x};
    int exponent = (int)(value.bits >> FRACTION_BITS);
    uint64_t rest = exponent ? (value.bits & (one - 1)) | one : value.bits << 1, root = 0;
    for (; rest < one; rest <<= 1)
        exponent--;
    exponent += BIAS;
    rest <<= 1 + exponent % 2;
    /* This finds one bit more than a double has. No root lies halfway, so that bit decides the rounding. */
    for (uint64_t bit = one << 1; bit; bit >>= 1, rest <<= 1) {
        if (rest >= 2 * root + bit) {
            rest -= 2 * root + bit;
            root += bit;
        }
    }
    value.bits = ((uint64_t)(exponent / 2 - 1) << FRACTION_BITS) + ((root + 1) >> 1);
    return value.number;
}

/* A double has enough bits that rounding twice does no harm. */
STAND_IN float sqrtf(float x) {
    volatile double wide = x; /* or LLVM would narrow this to a call of itself */
    return (float)sqrt(wide);
}
