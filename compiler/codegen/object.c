#include "codegen/object.h"

#include "codegen/cache.h"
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

#define INITIALISE(backend)                                                                                  \
    LLVMInitialize##backend##TargetInfo();                                                                   \
    LLVMInitialize##backend##Target();                                                                       \
    LLVMInitialize##backend##TargetMC();                                                                     \
    LLVMInitialize##backend##AsmPrinter();                                                                   \
    LLVMInitialize##backend##AsmParser()

static void initialise_backends(void) {
    INITIALISE(X86);
    INITIALISE(AArch64);
    INITIALISE(ARM);
}

void llvm_initialise(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialise_backends);
}

static LLVMTargetMachineRef target_machine_new(const Machine *machine, LLVMCodeGenOptLevel level) {
    llvm_initialise();
    LLVMTargetRef target = NULL;
    char *message = NULL, *triple = LLVMNormalizeTargetTriple(machine->system->triple);
    bool has_failed = LLVMGetTargetFromTriple(triple, &target, &message);
    expect_success(has_failed, message);
    LLVMTargetMachineRef made = LLVMCreateTargetMachine(
        target, triple, machine->llvm_cpu, machine->llvm_features, level,
        machine->system->is_freestanding ? LLVMRelocStatic : LLVMRelocPIC, LLVMCodeModelSmall);
    LLVMDisposeMessage(triple);
    return made;
}

LLVMModuleRef module_new(const char *name, const Machine *machine) {
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext(name, LLVMContextCreate());
    LLVMTargetMachineRef target = target_machine_new(machine, LLVMCodeGenLevelNone);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(target);
    char *triple = LLVMGetTargetMachineTriple(target);
    LLVMSetTarget(module, triple);
    LLVMSetModuleDataLayout(module, layout);
    LLVMDisposeMessage(triple);
    LLVMDisposeTargetData(layout);
    LLVMDisposeTargetMachine(target);
    return module;
}

static void module_free(LLVMModuleRef module) {
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMDisposeModule(module);
    LLVMContextDispose(context);
}

LLVMTypeRef module_size_type(LLVMModuleRef module) {
    return LLVMIntPtrTypeInContext(LLVMGetModuleContext(module), LLVMGetModuleDataLayout(module));
}

static void set_attribute(LLVMValueRef function, const char *name, const char *value) {
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    LLVMAddAttributeAtIndex(
        function, LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(context, name, (unsigned)strlen(name), value, (unsigned)strlen(value)));
}

static void set_machine(LLVMValueRef function, const Machine *machine) {
    set_attribute(function, "target-cpu", machine->llvm_cpu);
    set_attribute(function, "target-features", machine->llvm_features);
    set_attribute(function, "use-soft-float", "false");
}

void module_add_runtime(LLVMModuleRef module, const Machine *machine, const char *name) {
    Arena arena = {0};
    const EmbeddedFile *file =
        embedded_find(arena_format(&arena, "runtime/%s/%s.bc", machine->system->architecture, name));
    arena_free(&arena);
    LLVMMemoryBufferRef bitcode =
        LLVMCreateMemoryBufferWithMemoryRange(file->bytes, file->size, file->name, false);
    LLVMModuleRef runtime = NULL;
    expect_success(LLVMParseBitcodeInContext2(LLVMGetModuleContext(module), bitcode, &runtime), file->name);
    LLVMDisposeMemoryBuffer(bitcode);
    LLVMSetTarget(runtime, LLVMGetTarget(module));
    /* One bitcode serves every Cortex-M. */
    for (LLVMValueRef function = LLVMGetFirstFunction(runtime); function && machine->system->is_freestanding;
         function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function))
            set_machine(function, machine);
    expect_success(LLVMLinkModules2(module, runtime), file->name);
}

static const char *name_of(LLVMValueRef global) {
    size_t length = 0;
    return LLVMGetValueName2(global, &length);
}

/* In firmware each also gets a section of its own, which the linker can drop if nothing uses it. */
static void place_definition(LLVMValueRef global, const Machine *machine, Strings exported) {
    if (LLVMIsDeclaration(global) || LLVMGetLinkage(global) == LLVMAppendingLinkage)
        return;
    if (LLVMGetLinkage(global) == LLVMExternalLinkage && strings_find(exported, name_of(global)) < 0)
        LLVMSetLinkage(global, LLVMInternalLinkage);
    if (machine->system->is_freestanding) {
        Arena arena = {0};
        LLVMSetSection(global, arena_format(&arena, LLVMIsAFunction(global) ? ".text.%s" : ".rodata.%s",
                                            name_of(global)));
        arena_free(&arena);
    }
}

static LLVMMemoryBufferRef emit_module(LLVMModuleRef module, LLVMTargetMachineRef target, Emission emission) {
    LLVMMemoryBufferRef output = NULL;
    char *text = NULL;
    if (emission == EMIT_LLVM) {
        text = LLVMPrintModuleToString(module);
        output = LLVMCreateMemoryBufferWithMemoryRangeCopy(text, strlen(text), "");
    } else {
        bool has_failed = LLVMTargetMachineEmitToMemoryBuffer(
            target, module, emission == EMIT_ASSEMBLY ? LLVMAssemblyFile : LLVMObjectFile, &text, &output);
        expect_success(has_failed, text);
    }
    LLVMDisposeMessage(text);
    return output;
}

LLVMMemoryBufferRef module_compile(LLVMModuleRef module, const Machine *machine, LLVMCodeGenOptLevel level,
                                   Strings exported, Emission emission) {
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        place_definition(function, machine, exported);
    for (LLVMValueRef global = LLVMGetFirstGlobal(module); global; global = LLVMGetNextGlobal(global))
        place_definition(global, machine, exported);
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
    LLVMMemoryBufferRef output = emit_module(module, target, emission);

    LLVMDisposeTargetMachine(target);
    module_free(module);
    return output;
}

static LLVMValueRef missing_primitive(LLVMModuleRef module) {
    LLVMValueRef function = LLVMGetFirstFunction(module);
    while (function && !(LLVMIsDeclaration(function) &&
                         strncmp(name_of(function), PRIMITIVE_PREFIX, strlen(PRIMITIVE_PREFIX)) == 0))
        function = LLVMGetNextFunction(function);
    return function;
}

size_t module_add_kernel(LLVMModuleRef module, KernelSource source, const char *symbol) {
    size_t work_bytes = emit_kernel(module, symbol, source);
    set_machine(LLVMGetNamedFunction(module, symbol), source.machine);
    for (LLVMValueRef missing = missing_primitive(module); missing; missing = missing_primitive(module))
        module_add_runtime(module, source.machine, name_of(missing) + strlen("qas_"));
    return work_bytes;
}

LLVMMemoryBufferRef kernel_object(KernelSource source, const char *symbol, size_t *work_bytes) {
    LLVMModuleRef module = module_new(symbol, source.machine);
    *work_bytes = module_add_kernel(module, source, symbol);
    LLVMCodeGenOptLevel level =
        source.schedule == SCHEDULE_SCALAR ? LLVMCodeGenLevelNone : LLVMCodeGenLevelDefault;
    Arena arena = {0};
    CacheKey key = cache_key(module, arena_format(&arena, "%s %s %d", QAS_VERSION, passes, level));
    arena_free(&arena);
    LLVMMemoryBufferRef object = getenv("QAS_DUMP_LLVM") ? NULL : cache_find(key);
    if (object) {
        module_free(module);
        return object;
    }
    object = module_compile(module, source.machine, level, (Strings){&symbol, 1, 0}, EMIT_OBJECT);
    cache_keep(key, object);
    return object;
}
