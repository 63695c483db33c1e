/* The instruction sets that code is generated for, and which of them this processor runs. */
#ifndef QAS_RUNTIME_CPU_H
#define QAS_RUNTIME_CPU_H

/* The levels v1, v3 and v4 of the x86-64 ABI. Each includes the ones before it. Other
 * architectures have only the first. */
typedef enum Cpu { CPU_BASELINE, CPU_AVX2, CPU_AVX512, CPU_COUNT } Cpu;

#ifdef __x86_64__
#define CPU_HAS_LEVELS
#include <cpuid.h>

static inline __attribute__((unused)) Cpu cpu_detect(void) {
    const unsigned basic = bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_FMA | bit_MOVBE |
                           bit_OSXSAVE | bit_AVX | bit_F16C;
    const unsigned avx2 = bit_AVX2 | bit_BMI | bit_BMI2;
    const unsigned avx512 = bit_AVX512F | bit_AVX512DQ | bit_AVX512CD | bit_AVX512BW | bit_AVX512VL;
    const unsigned saves_ymm = 0x06, saves_zmm = 0xE6;
    unsigned a = 0, b = 0, c = 0, d = 0, saved = 0;
    if (!__get_cpuid(1, &a, &b, &c, &d) || (c & basic) != basic)
        return CPU_BASELINE;
    if (!__get_cpuid(0x80000001, &a, &b, &c, &d) || !(c & bit_LZCNT))
        return CPU_BASELINE;
    /* The operating system must also save the wide registers. */
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || (b & avx2) != avx2 || (saved & saves_ymm) != saves_ymm)
        return CPU_BASELINE;
    return (b & avx512) == avx512 && (saved & saves_zmm) == saves_zmm ? CPU_AVX512 : CPU_AVX2;
}
#else
static inline __attribute__((unused)) Cpu cpu_detect(void) {
    return CPU_BASELINE;
}
#endif

#endif
