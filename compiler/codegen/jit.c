/* Loading kernels into this process. They are the same objects that a library is linked from. */
#include "codegen/object.h"

#include <llvm-c/LLJIT.h>

Kernel kernel_compile(KernelSource source) {
    static const char symbol[] = "kernel";
    Kernel kernel = {0};
    LLVMMemoryBufferRef object = kernel_object(source, symbol, &kernel.work_bytes);
    LLVMOrcLLJITRef jit = NULL;
    LLVMOrcExecutorAddress address = 0;
    llvm_expect_success(LLVMOrcCreateLLJIT(&jit, NULL));
    llvm_expect_success(LLVMOrcLLJITAddObjectFile(jit, LLVMOrcLLJITGetMainJITDylib(jit), object));
    llvm_expect_success(LLVMOrcLLJITLookup(jit, &address, symbol));
    kernel.run = (KernelCode *)address; // NOLINT(performance-no-int-to-ptr): LLVM gives addresses as integers
    kernel.jit = jit;
    return kernel;
}

void kernel_free(Kernel *kernel) {
    if (kernel->jit)
        llvm_expect_success(LLVMOrcDisposeLLJIT(kernel->jit));
    *kernel = (Kernel){0};
}
