/* A library is an object for each kernel, compiled side by side, and one for the entry points and their
 * data. Where the result must be a single object, all of that goes into one module instead. */
#include "codegen/link.h"

#include "codegen/linker.h"
#include "codegen/object.h"

#include <string.h>

enum { SLOT_COUNT = ENTRY_COUNT * CPU_COUNT };

/* The tables of entries, flattened. */
typedef struct Slot {
    KernelSource kernel;
    Bytes fixed;
    const char *symbol; /* of its kernel, which an earlier slot may define */
    bool defines_kernel;
    size_t work_bytes;
    LLVMValueRef block;
} Slot;

typedef struct Linking {
    Arena arena;
    const LibrarySource *source;
    Slot slots[SLOT_COUNT];
    LibraryNeeds needs;
} Linking;

static void plan_slots(Linking *linking) {
    const LibrarySource *source = linking->source;
    Slot *slots = linking->slots;
    for (int i = 0; i < SLOT_COUNT; i++) {
        KernelSource kernel = source->kernels[i / CPU_COUNT][i % CPU_COUNT];
        slots[i] = (Slot){.kernel = kernel, .fixed = source->fixed[i / CPU_COUNT][i % CPU_COUNT]};
        for (int earlier = 0; earlier < i; earlier++)
            if (slots[earlier].kernel.function == kernel.function &&
                slots[earlier].kernel.machine == kernel.machine)
                slots[i].symbol = slots[earlier].symbol;
        slots[i].defines_kernel = kernel.function && !slots[i].symbol;
        /* With dots, it can be no other library's entry point. */
        if (slots[i].defines_kernel)
            slots[i].symbol =
                arena_format(&linking->arena, "%s_%s.%s.%s", source->name, kernel.function->name,
                             kernel.schedule == SCHEDULE_BATCH ? "batch" : "row",
                             kernel.machine->system->is_freestanding ? "thumb" : kernel.machine->name);
    }
}

static void total_needs(Linking *linking) {
    enum { HOSTED_STACK_BYTES = 32768, FREESTANDING_STACK_BYTES = 2048 };
    const LibrarySource *source = linking->source;
    size_t any = 0, replay = 0;
    for (int i = 0; i < SLOT_COUNT; i++) {
        any = MAX(any, linking->slots[i].work_bytes);
        if (i / CPU_COUNT == ENTRY_PREDICT || i / CPU_COUNT == ENTRY_DISTANCE)
            replay = MAX(replay, linking->slots[i].work_bytes);
    }
    replay += source->replay_bytes;
    size_t stack =
        source->variants.oldest->system->is_freestanding ? FREESTANDING_STACK_BYTES : HOSTED_STACK_BYTES;
    linking->needs = (LibraryNeeds){any + source->runtime_bytes, replay <= stack ? replay : 0};
}

static LLVMValueRef add_constant(LLVMModuleRef module, const char *name, LLVMValueRef contents) {
    LLVMValueRef global = LLVMAddGlobal(module, LLVMTypeOf(contents), name);
    LLVMSetInitializer(global, contents);
    LLVMSetGlobalConstant(global, true);
    return global;
}

static void add_size(LLVMModuleRef module, const char *name, size_t size) {
    add_constant(module, name, LLVMConstInt(module_size_type(module), size, false));
}

static LLVMValueRef add_bytes(LLVMModuleRef module, const char *name, Bytes bytes, unsigned alignment) {
    LLVMValueRef global = add_constant(
        module, name, LLVMConstStringInContext2(LLVMGetModuleContext(module), bytes.data, bytes.size, true));
    LLVMSetAlignment(global, alignment);
    return global;
}

static LLVMValueRef add_block(LLVMModuleRef module, const Slot *slots, int slot) {
    Bytes fixed = slots[slot].fixed;
    for (const Slot *earlier = slots; earlier < slots + slot; earlier++)
        if (earlier->block && earlier->fixed.size == fixed.size &&
            memcmp(earlier->fixed.data, fixed.data, fixed.size) == 0)
            return earlier->block;
    return add_bytes(module, "qas_parameters", fixed, BLOCK_ALIGNMENT);
}

static LLVMValueRef find_kernel(LLVMModuleRef module, const char *symbol) {
    LLVMValueRef kernel = LLVMGetNamedFunction(module, symbol);
    if (kernel)
        return kernel;
    kernel = LLVMAddFunction(
        module, symbol,
        LLVMFunctionType(LLVMVoidTypeInContext(LLVMGetModuleContext(module)), NULL, 0, false));
    /* The linker gives a symbol the strictest visibility that any object asks for. */
    LLVMSetVisibility(kernel, LLVMHiddenVisibility);
    return kernel;
}

/* An EntryCode. */
static LLVMValueRef entry_code(LLVMModuleRef module, const Slot *slot) {
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMValueRef null = LLVMConstNull(LLVMPointerTypeInContext(context, 0));
    LLVMTypeRef size = module_size_type(module);
    LLVMValueRef members[] = {slot->symbol ? find_kernel(module, slot->symbol) : null, slot->block ?: null,
                              LLVMConstInt(size, slot->fixed.size, false),
                              LLVMConstInt(size, checksum_of(slot->fixed.data, slot->fixed.size), false)};
    return LLVMConstStructInContext(context, members, COUNT_OF(members), false);
}

static void add_code_tables(LLVMModuleRef module, Slot *slots) {
    static const char *const names[ENTRY_COUNT] = {
#define X(tag, name) "qas_" #name "_code",
        ENTRIES(X)
#undef X
    };
    for (int entry = 0; entry < ENTRY_COUNT; entry++) {
        LLVMValueRef table[CPU_COUNT];
        for (int i = entry * CPU_COUNT; i < (entry + 1) * CPU_COUNT; i++) {
            slots[i].block = slots[i].symbol ? add_block(module, slots, i) : NULL;
            table[i % CPU_COUNT] = entry_code(module, &slots[i]);
        }
        add_constant(module, names[entry], LLVMConstArray2(LLVMTypeOf(table[0]), table, COUNT_OF(table)));
    }
}

/* Gives the exported functions the model's name, and returns those names. */
static Strings name_exports(Linking *linking, LLVMModuleRef module) {
    const LibrarySource *source = linking->source;
    Arena *arena = &linking->arena;
    Strings names = {0};
    for (int i = 0; i < source->exports.count; i++) {
        const char *entry = source->exports.items[i],
                   *own = arena_format(arena, "qas_%s_%s", source->has_paths ? "paths" : "plain", entry),
                   *name = VECTOR_PUSH(arena, &names, arena_format(arena, "%s_%s", source->name, entry));
        LLVMSetValueName2(LLVMGetNamedFunction(module, own)
                              ?: LLVMGetNamedFunction(module, arena_format(arena, "qas_entry_%s", entry)),
                          name, strlen(name));
    }
    return names;
}

/* Defines what runtime/library.h declares, and compiles the module. */
static LLVMMemoryBufferRef finish_with_entries(Linking *linking, LLVMModuleRef module, Emission emission) {
    const LibrarySource *source = linking->source;
    const Machine *machine = source->variants.oldest;
    total_needs(linking);
    add_code_tables(module, linking->slots);
    add_size(module, "qas_work_bytes", linking->needs.work_bytes);
    add_size(module, "qas_check_bytes", linking->needs.check_bytes);
    for (int i = 0; i < source->constants.count; i++) {
        LibraryConstant constant = source->constants.items[i];
        if (constant.bytes.data)
            add_bytes(module, constant.name, constant.bytes, _Alignof(double));
        else
            add_size(module, constant.name, constant.size);
    }
    module_add_runtime(module, machine, "library");
    if (machine->system->is_freestanding)
        module_add_runtime(module, machine, "freestanding");
    return module_compile(module, machine, LLVMCodeGenLevelDefault, name_exports(linking, module), emission);
}

static int compile_as_one(Linking *linking, LLVMMemoryBufferRef *objects) {
    LibraryForm form = linking->source->form;
    LLVMModuleRef module = module_new(linking->source->name, linking->source->variants.oldest);
    for (Slot *slot = linking->slots; slot < linking->slots + SLOT_COUNT; slot++)
        if (slot->defines_kernel)
            slot->work_bytes = module_add_kernel(module, slot->kernel, slot->symbol);
    objects[0] = finish_with_entries(linking, module,
                                     form == FORM_LLVM       ? EMIT_LLVM
                                     : form == FORM_ASSEMBLY ? EMIT_ASSEMBLY
                                                             : EMIT_OBJECT);
    return 1;
}

static int compile_apart(Linking *linking, LLVMMemoryBufferRef *objects) {
    Slot *slots = linking->slots;
#pragma omp parallel for schedule(dynamic)
    for (int i = SLOT_COUNT - 1; i >= 0; i--)
        if (slots[i].defines_kernel)
            objects[i] = kernel_object(slots[i].kernel, slots[i].symbol, &slots[i].work_bytes);
    int count = 0;
    for (int i = 0; i < SLOT_COUNT; i++)
        if (slots[i].defines_kernel)
            objects[count++] = objects[i];
    objects[count] = finish_with_entries(
        linking, module_new(linking->source->name, linking->source->variants.oldest), EMIT_OBJECT);
    return count + 1;
}

bool library_link(const LibrarySource *source, const char *path, LibraryNeeds *needs,
                  Diagnostics *diagnostics) {
    Linking linking = {.source = source};
    plan_slots(&linking);
    LLVMMemoryBufferRef objects[SLOT_COUNT + 1] = {0};
    Bytes contents[SLOT_COUNT + 1];
    /* The stand-ins for libc are local, so they serve only the object that they are in. */
    bool is_one = source->form > FORM_STATIC || source->variants.oldest->system->is_freestanding;
    int count = (is_one ? compile_as_one : compile_apart)(&linking, objects);
    for (int i = 0; i < count; i++)
        contents[i] = (Bytes){LLVMGetBufferStart(objects[i]), LLVMGetBufferSize(objects[i])};
    bool is_written = objects_write(source, contents, count, path, diagnostics);
    for (int i = 0; i < count; i++)
        LLVMDisposeMemoryBuffer(objects[i]);
    *needs = linking.needs;
    arena_free(&linking.arena);
    return is_written;
}
