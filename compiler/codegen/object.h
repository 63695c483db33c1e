/* LLVM modules to object code. A failure inside LLVM is our fault, and ends the process. */
#ifndef QAS_CODEGEN_OBJECT_H
#define QAS_CODEGEN_OBJECT_H

#include "codegen/codegen.h"

#include <llvm-c/Core.h>
#include <llvm-c/Error.h>
#include <llvm-c/TargetMachine.h>

typedef enum Emission { EMIT_OBJECT, EMIT_ASSEMBLY, EMIT_LLVM } Emission;

/* In a context of its own, so that modules can be compiled on different threads. */
LLVMModuleRef module_new(const char *name, const Machine *machine);
LLVMTypeRef module_size_type(LLVMModuleRef module);
/* Links in `runtime/NAME.c`. */
void module_add_runtime(LLVMModuleRef module, const Machine *machine, const char *name);
/* With the runtime's functions that it calls. Returns the scratch that it needs. Kernels for different
 * processors of one system may share a module. */
size_t module_add_kernel(LLVMModuleRef module, KernelSource source, const char *symbol);
/* Hides every definition that is not exported, compiles the module, and disposes of it and its context. The
 * caller owns the result. */
LLVMMemoryBufferRef module_compile(LLVMModuleRef module, const Machine *machine, LLVMCodeGenOptLevel level,
                                   Strings exported, Emission emission);

/* An object that defines one kernel. */
LLVMMemoryBufferRef kernel_object(KernelSource source, const char *symbol, size_t *work_bytes);

/* Any thread may call it, any number of times. */
void llvm_initialise(void);
void llvm_expect_success(LLVMErrorRef error);

#endif
