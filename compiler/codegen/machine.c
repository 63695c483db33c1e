#include "codegen/machine.h"

#include <string.h>

enum { X86_64, AARCH64, THUMB_V6, THUMB_V7, THUMB_V7E, THUMB_V7E_FPU, THUMB_V8_FPU, SYSTEM_COUNT };

static const System systems[SYSTEM_COUNT] = {
    [X86_64] = {"x86_64-linux-gnu", "x86_64", false},
    [AARCH64] = {"aarch64-linux-gnu", "aarch64", false},
    [THUMB_V6] = {"thumbv6m-none-eabi", "thumb", true},
    [THUMB_V7] = {"thumbv7m-none-eabi", "thumb", true},
    [THUMB_V7E] = {"thumbv7em-none-eabi", "thumb", true},
    [THUMB_V7E_FPU] = {"thumbv7em-none-eabihf", "thumb", true},
    [THUMB_V8_FPU] = {"thumbv8m.main-none-eabihf", "thumb", true},
};

/* There are no vectors, but LLVM splits short ones into registers, which keeps the blocking of products. */
#define CORTEX_M(name, system, features)                                                                     \
    {name, &systems[system], name, features, CPU_BASELINE, 8, 8, false, false}

/* Within a system and a level, the first is the default. Processors without AVX2 are rare enough that one
 * schedule, and a quicker build, serves them better. */
static const Machine all_machines[] = {
    {"baseline", &systems[X86_64], "x86-64", "", CPU_BASELINE, 16, 16, false, false},
    {"avx2", &systems[X86_64], "x86-64-v3", "", CPU_AVX2, 32, 16, true, true},
    {"avx512", &systems[X86_64], "x86-64-v4", "", CPU_AVX512, 64, 32, true, true},
    {"baseline", &systems[AARCH64], "generic", "+neon", CPU_BASELINE, 16, 32, true, true},
    CORTEX_M("cortex-m0", THUMB_V6, "+soft-float,+strict-align"),
    CORTEX_M("cortex-m3", THUMB_V7, "+soft-float"),
    CORTEX_M("cortex-m4", THUMB_V7E, "+soft-float,-fpregs"),
    CORTEX_M("cortex-m4", THUMB_V7E_FPU, ""),
    CORTEX_M("cortex-m7", THUMB_V7E_FPU, ""),
    CORTEX_M("cortex-m33", THUMB_V8_FPU, ""),
};

#if defined(__x86_64__)
const Machine *const machines = all_machines;
#elif defined(__aarch64__)
const Machine *const machines = all_machines + CPU_COUNT;
#else
#error "qas runs on x86-64 and AArch64"
#endif

/* Toolchains differ in whether they name a vendor. */
static bool names_system(Arena *arena, const char *triple, const System *system) {
    static const char *const vendors[] = {"", "-unknown", "-pc"};
    int length = (int)strcspn(system->triple, "-");
    for (int i = 0; i < COUNT_OF(vendors); i++)
        if (strcmp(triple, arena_format(arena, "%.*s%s%s", length, system->triple, vendors[i],
                                        system->triple + length)) == 0)
            return true;
    return false;
}

static const char *choose_machines(Variants *variants, const System *system, const char *cpu, Arena *arena) {
    Strings names = {0};
    if (system == machines->system) {
        VECTOR_PUSH(arena, &names, "native");
        cpu = cpu && strcmp(cpu, "native") == 0 ? machines[cpu_detect()].name : cpu;
    }
    bool is_found = false;
    for (const Machine *machine = all_machines; machine < all_machines + COUNT_OF(all_machines); machine++) {
        if (machine->system != system)
            continue;
        VECTOR_PUSH(arena, &names, machine->name);
        bool is_wanted = cpu ? strcmp(cpu, machine->name) == 0 : !variants->by_level[machine->level];
        if (is_wanted)
            variants->by_level[machine->level] = machine;
        if (machine->level == CPU_BASELINE && (is_wanted || !variants->oldest))
            variants->oldest = machine;
        is_found |= is_wanted;
    }
    return is_found ? NULL
                    : arena_format(arena, "--cpu must be %s, not `%s`, for %s",
                                   strings_list(arena, names, "or"), cpu, system->triple);
}

const char *variants_choose(Variants *variants, const char *triple, const char *cpu, Arena *arena) {
    *variants = (Variants){0};
    Strings triples = {0};
    for (const System *system = systems; system < systems + SYSTEM_COUNT; system++) {
        if (triple ? names_system(arena, triple, system) : system == machines->system)
            return choose_machines(variants, system, cpu, arena);
        VECTOR_PUSH(arena, &triples, system->triple);
    }
    return arena_format(arena, "--target must be %s, not `%s`", strings_list(arena, triples, "or"), triple);
}
