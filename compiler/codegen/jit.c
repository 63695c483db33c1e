/* Loading kernels into this process. They are the same objects that a library is linked from. */
#include "codegen/object.h"

#include <llvm-c/LLJIT.h>

static const char symbol[] = "kernel";

KernelObject kernel_object_new(Arena *arena, KernelSource source) {
    size_t work_bytes = 0;
    LLVMMemoryBufferRef buffer = kernel_object(source, symbol, &work_bytes);
    size_t size = LLVMGetBufferSize(buffer);
    KernelObject object = {{arena_copy(arena, LLVMGetBufferStart(buffer), size), size}, work_bytes};
    LLVMDisposeMemoryBuffer(buffer);
    return object;
}

Kernel kernel_load(KernelObject object) {
    llvm_initialise();
    Kernel kernel = {.work_bytes = object.work_bytes};
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRangeCopy(object.code.data, object.code.size, symbol);
    LLVMOrcLLJITRef jit = NULL;
    LLVMOrcExecutorAddress address = 0;
    llvm_expect_success(LLVMOrcCreateLLJIT(&jit, NULL));
    llvm_expect_success(LLVMOrcLLJITAddObjectFile(jit, LLVMOrcLLJITGetMainJITDylib(jit), buffer));
    llvm_expect_success(LLVMOrcLLJITLookup(jit, &address, symbol));
    kernel.run = (KernelCode *)address; // NOLINT(performance-no-int-to-ptr): LLVM gives addresses as integers
    kernel.jit = jit;
    return kernel;
}

Kernel kernel_compile(KernelSource source) {
    Arena arena = {0};
    Kernel kernel = kernel_load(kernel_object_new(&arena, source));
    arena_free(&arena);
    return kernel;
}

void kernel_free(Kernel *kernel) {
    if (kernel->jit)
        llvm_expect_success(LLVMOrcDisposeLLJIT(kernel->jit));
    *kernel = (Kernel){0};
}
