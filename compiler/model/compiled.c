#include "model/compiled.h"

void *block_allocate(Arena *arena, size_t bytes) {
    char *memory = arena_allocate(arena, bytes + BLOCK_ALIGNMENT);
    return memory + (-(uintptr_t)memory % BLOCK_ALIGNMENT);
}

Schedule batch_schedule(Cpu cpu) {
    return machines[cpu].batches ? SCHEDULE_BATCH : SCHEDULE_ROW;
}

Specialised model_specialise(Model *model, const IrFunction *function, Schedule schedule) {
    Arena *arena = &model->arena;
    Batched batched =
        pass_batch(arena, function, schedule == SCHEDULE_BATCH ? PACKING_BY_OUTPUT : PACKING_BY_INPUT);
    size_t bytes = block_size(batched.prepare->body->yields);
    void *derived = block_allocate(arena, bytes);
    /* With the baseline's arithmetic, so that a library is the same wherever it is built. */
    Kernel prepare = kernel_compile(
        (KernelSource){pass_prune(arena, batched.prepare), SCHEDULE_SCALAR, &machines[CPU_BASELINE]});
    int32_t failure =
        prepare.run(1, NULL, model->tensors, derived, NULL, arena_allocate(arena, prepare.work_bytes));
    kernel_free(&prepare);
    if (failure) {
        diagnostic_error(model->diagnostics, model->declaration->span, "the fitted arrays cannot be used: %s",
                         failure_message(arena, model->trace->evaluator, failure));
        return (Specialised){0};
    }
    return (Specialised){pass_prune(arena, batched.rows), {derived, bytes}};
}

bool model_compile(Model *model, Compiled *compiled, const char *name, Nodes inputs, Nodes outputs,
                   Schedule schedule) {
    const IrFunction *function =
        trace_extract(model->trace, name, inputs, model->trace->tensors.count, outputs);
    return model_compile_function(model, compiled, function, schedule);
}

bool model_compile_function(Model *model, Compiled *compiled, const IrFunction *function, Schedule schedule) {
    *compiled = (Compiled){0};
    Specialised specialised =
        function ? model_specialise(model, ir_optimise(&model->arena, function), schedule) : (Specialised){0};
    if (!specialised.rows)
        return false;
    compiled->kernel = kernel_compile((KernelSource){specialised.rows, schedule, &machines[cpu_detect()]});
    compiled->fixed = specialised.fixed.data;
    compiled->work = arena_allocate(&model->arena, compiled->kernel.work_bytes);
    return true;
}

int32_t compiled_run(const Compiled *compiled, size_t rows, void *const *columns, int32_t *failures) {
    return compiled->kernel.run(rows, columns, compiled->fixed, NULL, failures, compiled->work);
}

void compiled_free(Compiled *compiled) {
    kernel_free(&compiled->kernel);
}
