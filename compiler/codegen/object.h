/* LLVM modules to object code. A failure inside LLVM is our fault, and ends the process. */
#ifndef QAS_CODEGEN_OBJECT_H
#define QAS_CODEGEN_OBJECT_H

#include "codegen/codegen.h"

#include <llvm-c/Core.h>
#include <llvm-c/Error.h>
#include <llvm-c/TargetMachine.h>

/* In a context of its own, so that modules can be compiled on different threads. */
LLVMModuleRef module_new(const char *name);
/* Links in `runtime/NAME.c`. */
void module_add_runtime(LLVMModuleRef module, const char *name);
/* Hides every definition whose name does not start with `exported_prefix`, compiles the module, and
 * disposes of it and its context. The caller owns the result. */
LLVMMemoryBufferRef module_compile(LLVMModuleRef module, const Machine *machine, LLVMCodeGenOptLevel level,
                                   const char *exported_prefix);

/* An object that defines one kernel. */
LLVMMemoryBufferRef kernel_object(KernelSource source, const char *symbol, size_t *work_bytes);

void llvm_expect_success(LLVMErrorRef error);

#endif
