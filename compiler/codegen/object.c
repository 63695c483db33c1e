#include "codegen/object.h"

#include "codegen/emitter.h"
#include "support/embedded.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define TRIPLE "x86_64-pc-linux-gnu"

const Machine machines[CPU_COUNT] = {
    [CPU_BASELINE] = {"baseline", "x86-64", 16, 16, false},
    [CPU_AVX2] = {"avx2", "x86-64-v3", 32, 16, true},
    [CPU_AVX512] = {"avx512", "x86-64-v4", 64, 32, true},
};

/* The emitter has already blocked, unrolled and vectorised, so LLVM only tidies. */
static const char passes[] =
    "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,adce),globaldce";

static void expect_success(bool has_failed, const char *message) {
    if (has_failed) {
        fprintf(stderr, "internal error in code generation: %s\n", message);
        abort();
    }
}

void llvm_expect_success(LLVMErrorRef error) {
    expect_success(error != NULL, error ? LLVMGetErrorMessage(error) : "");
}

static void initialise_llvm(void) {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
}

static LLVMTargetMachineRef target_machine_new(const Machine *machine, LLVMCodeGenOptLevel level) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialise_llvm);
    LLVMTargetRef target = NULL;
    char *message = NULL;
    bool has_failed = LLVMGetTargetFromTriple(TRIPLE, &target, &message);
    expect_success(has_failed, message);
    return LLVMCreateTargetMachine(target, TRIPLE, machine->llvm_cpu, "", level, LLVMRelocPIC,
                                   LLVMCodeModelSmall);
}

LLVMModuleRef module_new(const char *name) {
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext(name, LLVMContextCreate());
    LLVMTargetMachineRef target = target_machine_new(&machines[CPU_BASELINE], LLVMCodeGenLevelNone);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(target);
    LLVMSetTarget(module, TRIPLE);
    LLVMSetModuleDataLayout(module, layout);
    LLVMDisposeTargetData(layout);
    LLVMDisposeTargetMachine(target);
    return module;
}

void module_add_runtime(LLVMModuleRef module, const char *name) {
    Arena arena = {0};
    const EmbeddedFile *file = embedded_find(arena_format(&arena, "runtime/%s.bc", name));
    arena_free(&arena);
    LLVMMemoryBufferRef bitcode =
        LLVMCreateMemoryBufferWithMemoryRange(file->bytes, file->size, file->name, false);
    LLVMModuleRef runtime = NULL;
    expect_success(LLVMParseBitcodeInContext2(LLVMGetModuleContext(module), bitcode, &runtime), file->name);
    LLVMDisposeMemoryBuffer(bitcode);
    LLVMSetTarget(runtime, TRIPLE);
    expect_success(LLVMLinkModules2(module, runtime), file->name);
}

static bool name_starts_with(LLVMValueRef global, const char *prefix) {
    size_t length = 0;
    return strncmp(LLVMGetValueName2(global, &length), prefix, strlen(prefix)) == 0;
}

static void hide_unless_exported(LLVMValueRef global, const char *exported_prefix) {
    if (!LLVMIsDeclaration(global) && LLVMGetLinkage(global) == LLVMExternalLinkage &&
        !(LLVMIsAFunction(global) && name_starts_with(global, exported_prefix)))
        LLVMSetLinkage(global, LLVMInternalLinkage);
}

LLVMMemoryBufferRef module_compile(LLVMModuleRef module, const Machine *machine, LLVMCodeGenOptLevel level,
                                   const char *exported_prefix) {
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        hide_unless_exported(function, exported_prefix);
    for (LLVMValueRef global = LLVMGetFirstGlobal(module); global; global = LLVMGetNextGlobal(global))
        hide_unless_exported(global, exported_prefix);
    char *message = NULL;
    bool is_broken = LLVMVerifyModule(module, LLVMReturnStatusAction, &message);
    expect_success(is_broken, message);
    LLVMDisposeMessage(message);

    LLVMTargetMachineRef target = target_machine_new(machine, level);
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    llvm_expect_success(LLVMRunPasses(module, passes, target, options));
    LLVMDisposePassBuilderOptions(options);
    if (getenv("QAS_DUMP_LLVM"))
        LLVMDumpModule(module);
    LLVMMemoryBufferRef object = NULL;
    bool has_failed = LLVMTargetMachineEmitToMemoryBuffer(target, module, LLVMObjectFile, &message, &object);
    expect_success(has_failed, message);

    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMDisposeTargetMachine(target);
    LLVMDisposeModule(module);
    LLVMContextDispose(context);
    return object;
}

static LLVMValueRef missing_primitive(LLVMModuleRef module) {
    LLVMValueRef function = LLVMGetFirstFunction(module);
    while (function && !(LLVMIsDeclaration(function) && name_starts_with(function, PRIMITIVE_PREFIX)))
        function = LLVMGetNextFunction(function);
    return function;
}

LLVMMemoryBufferRef kernel_object(KernelSource source, const char *symbol, size_t *work_bytes) {
    LLVMModuleRef module = module_new(symbol);
    *work_bytes = emit_kernel(module, symbol, source);
    size_t length = 0;
    for (LLVMValueRef missing = missing_primitive(module); missing; missing = missing_primitive(module))
        module_add_runtime(module, LLVMGetValueName2(missing, &length) + strlen("qas_"));
    return module_compile(module, source.machine,
                          source.schedule == SCHEDULE_SCALAR ? LLVMCodeGenLevelNone : LLVMCodeGenLevelDefault,
                          symbol);
}
