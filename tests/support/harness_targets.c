#include "support/harness.h"

/* The blocking of AVX-512 in the instructions of AVX2, so that it is tested on more processors. */
static const Machine *wide_machine(Arena *arena) {
    Machine *machine = arena_copy(arena, &machines[CPU_AVX2], sizeof *machine);
    machine->name = "wide";
    machine->vector_bytes = machines[CPU_AVX512].vector_bytes;
    machine->registers = machines[CPU_AVX512].registers;
    return machine;
}

static void add_machine(Arena *arena, Targets *targets, const Machine *machine) {
    VECTOR_PUSH(arena, targets,
                (Target){arena_format(arena, "row/%s", machine->name), SCHEDULE_ROW, machine});
    VECTOR_PUSH(arena, targets,
                (Target){arena_format(arena, "batch/%s", machine->name), SCHEDULE_BATCH, machine});
}

Targets targets_native(Arena *arena) {
    Targets targets = {0};
    VECTOR_PUSH(arena, &targets, (Target){"scalar", SCHEDULE_SCALAR, &machines[cpu_detect()]});
    add_machine(arena, &targets, &machines[cpu_detect()]);
    return targets;
}

Targets targets_all(Arena *arena) {
    Targets targets = targets_native(arena);
    Cpu best = cpu_detect();
    for (Cpu cpu = CPU_BASELINE; cpu < best; cpu++)
        add_machine(arena, &targets, &machines[cpu]);
    if (best == CPU_AVX2)
        add_machine(arena, &targets, wide_machine(arena));
    return targets;
}
