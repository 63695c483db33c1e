/* A generated library: one object for each kernel, one for the entry points and their data, and the linker.
 */
#include "codegen/object.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SLOT_COUNT = CPU_COUNT * ENTRY_COUNT };

/* The table of entries, flattened. */
typedef struct Slot {
    KernelSource kernel;
    Bytes fixed;
    const char *symbol; /* of its kernel, which an earlier slot may define */
    bool defines_kernel;
    LLVMValueRef block;
} Slot;

static LLVMValueRef add_constant(LLVMModuleRef module, const char *name, LLVMValueRef contents) {
    LLVMValueRef global = LLVMAddGlobal(module, LLVMTypeOf(contents), name);
    LLVMSetInitializer(global, contents);
    LLVMSetGlobalConstant(global, true);
    return global;
}

static LLVMValueRef add_block(LLVMModuleRef module, const Slot *slots, int slot) {
    Bytes fixed = slots[slot].fixed;
    for (int earlier = 0; earlier < slot; earlier++)
        if (slots[earlier].block && slots[earlier].fixed.data == fixed.data)
            return slots[earlier].block;
    LLVMValueRef block =
        add_constant(module, "qas_parameters",
                     LLVMConstStringInContext2(LLVMGetModuleContext(module), fixed.data, fixed.size, true));
    LLVMSetAlignment(block, BLOCK_ALIGNMENT);
    return block;
}

static LLVMValueRef declare_kernel(LLVMModuleRef module, const char *symbol) {
    LLVMValueRef kernel = LLVMGetNamedFunction(module, symbol);
    if (!kernel)
        kernel = LLVMAddFunction(
            module, symbol,
            LLVMFunctionType(LLVMVoidTypeInContext(LLVMGetModuleContext(module)), NULL, 0, false));
    /* The linker gives a symbol the strictest visibility that any object asks for. */
    LLVMSetVisibility(kernel, LLVMHiddenVisibility);
    return kernel;
}

/* What follows the model's name in the exported name of a runtime function, or NULL if it is not exported. */
static const char *entry_name(const LibrarySource *source, const char *function) {
    static const char common[] = "qas_entry_";
    size_t length = strlen(common);
    if (strncmp(function, common, length) != 0 &&
        strncmp(function, source->path_bytes ? "qas_paths_" : "qas_plain_", length) != 0)
        return NULL;
    const char *entry = function + length;
    if (strcmp(entry, "measure") == 0 || strcmp(entry, "sample") == 0)
        return source->atom_count ? entry : NULL;
    return strcmp(entry, "index") != 0 || source->label_count ? entry : NULL;
}

/* Defines what runtime/library.h declares. */
static LLVMMemoryBufferRef entry_object(Arena *arena, const LibrarySource *source, Slot *slots,
                                        size_t work_bytes) {
    LLVMModuleRef module = module_new(source->name);
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMTypeRef pointer = LLVMPointerTypeInContext(context, 0), size = LLVMInt64TypeInContext(context);
    LLVMValueRef entries[2 * SLOT_COUNT], *next = entries;
    for (int i = 0; i < SLOT_COUNT; i++) {
        slots[i].block = slots[i].symbol ? add_block(module, slots, i) : NULL;
        *next++ = slots[i].symbol ? declare_kernel(module, slots[i].symbol) : LLVMConstNull(pointer);
        *next++ = slots[i].symbol ? slots[i].block : LLVMConstNull(pointer);
    }
    add_constant(module, "qas_entries", LLVMConstArray2(pointer, entries, COUNT_OF(entries)));
    add_constant(module, "qas_work_bytes", LLVMConstInt(size, work_bytes, false));
    add_constant(module, "qas_output_size", LLVMConstInt(size, source->output_size, false));
    add_constant(module, "qas_atom_count", LLVMConstInt(size, source->atom_count, false));
    add_constant(module, "qas_label_count", LLVMConstInt(size, source->label_count, false));
    add_constant(module, "qas_labels",
                 LLVMConstStringInContext2(context, source->labels.data, source->labels.size, false));
    add_constant(module, "qas_field_count", LLVMConstInt(size, source->field_count, false));
    add_constant(module, "qas_path_bytes", LLVMConstInt(size, source->path_bytes, false));
    LLVMValueRef fields = LLVMConstStringInContext2(context, (const char *)source->fields,
                                                    sizeof(FieldLayout) * source->field_count, true);
    LLVMSetAlignment(add_constant(module, "qas_fields", fields), _Alignof(FieldLayout));
    add_constant(module, "qas_description",
                 LLVMConstStringInContext2(context, source->description, strlen(source->description), false));
    module_add_runtime(module, "library");

    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function)) {
        size_t length = 0;
        const char *entry = entry_name(source, LLVMGetValueName2(function, &length));
        if (entry) {
            const char *name = arena_format(arena, "%s_%s", source->name, entry);
            LLVMSetValueName2(function, name, strlen(name));
        }
    }
    return module_compile(module, &machines[CPU_BASELINE], LLVMCodeGenLevelDefault,
                          arena_format(arena, "%s_", source->name));
}

static void plan_slots(Arena *arena, const LibrarySource *source, Slot *slots) {
    for (int i = 0; i < SLOT_COUNT; i++) {
        KernelSource kernel = source->kernels[i / ENTRY_COUNT][i % ENTRY_COUNT];
        slots[i] = (Slot){.kernel = kernel, .fixed = source->fixed[i / ENTRY_COUNT][i % ENTRY_COUNT]};
        for (int earlier = 0; earlier < i; earlier++)
            if (slots[earlier].kernel.function == kernel.function &&
                slots[earlier].kernel.machine == kernel.machine)
                slots[i].symbol = slots[earlier].symbol;
        slots[i].defines_kernel = kernel.function && !slots[i].symbol;
        if (slots[i].defines_kernel)
            slots[i].symbol =
                arena_format(arena, "%s_%s_%s_%s", source->name, kernel.function->name,
                             kernel.schedule == SCHEDULE_BATCH ? "batch" : "row", kernel.machine->name);
    }
}

/* The objects reach the linker as files in memory, so that nothing is left behind if it is interrupted. */
static int object_file(LLVMMemoryBufferRef object) {
    int file = memfd_create("object", 0);
    size_t size = LLVMGetBufferSize(object);
    if (file >= 0 && write(file, LLVMGetBufferStart(object), size) != (ssize_t)size) {
        close(file);
        return -1;
    }
    return file;
}

static bool run_linker(Arena *arena, const char *name, const char *path, const LLVMMemoryBufferRef *objects,
                       int count, Diagnostics *diagnostics) {
    const char *options[] = {"ld",
                             "-shared",
                             "-z",
                             "noexecstack",
                             "-z",
                             "relro",
                             "--hash-style=gnu",
                             "-soname",
                             arena_format(arena, "lib%s.so", name),
                             "-o",
                             path};
    const char **command = ARENA_ARRAY(arena, const char *, COUNT_OF(options) + count + 1);
    memcpy((void *)command, (const void *)options, sizeof options);
    int files[SLOT_COUNT + 1], error = 0, status = 0;
    for (int i = 0; i < count; i++) {
        files[i] = object_file(objects[i]);
        error = files[i] < 0 ? errno : error;
        command[COUNT_OF(options) + i] = arena_format(arena, "/proc/self/fd/%d", files[i]);
    }
    pid_t linker = 0;
    if (!error)
        error = posix_spawnp(&linker, command[0], NULL, NULL, (char *const *)command, environ);
    if (!error && waitpid(linker, &status, 0) < 0)
        error = errno;
    for (int i = 0; i < count; i++)
        if (files[i] >= 0)
            close(files[i]);
    if (error)
        diagnostic_error(diagnostics, (Span){0}, "cannot run the linker `ld`: %s", strerror(error))->help =
            "it is in the package binutils";
    else if (status)
        diagnostic_error(diagnostics, (Span){0}, "the linker could not write lib%s.so", name);
    return !error && !status;
}

bool library_link(const LibrarySource *source, const char *path, size_t *work_bytes,
                  Diagnostics *diagnostics) {
    Arena arena = {0};
    Slot slots[SLOT_COUNT];
    plan_slots(&arena, source, slots);
    LLVMMemoryBufferRef objects[SLOT_COUNT + 1] = {0};
    size_t needs[SLOT_COUNT] = {0};
#pragma omp parallel for schedule(dynamic)
    for (int i = SLOT_COUNT - 1; i >= 0; i--)
        if (slots[i].defines_kernel)
            objects[i] = kernel_object(slots[i].kernel, slots[i].symbol, &needs[i]);

    int count = 0;
    *work_bytes = 0;
    for (int i = 0; i < SLOT_COUNT; i++) {
        *work_bytes = MAX(*work_bytes, needs[i]);
        if (objects[i])
            objects[count++] = objects[i];
    }
    *work_bytes += source->path_bytes;
    *work_bytes += source->atom_count ? SAMPLE_BYTES(source->atom_count, source->output_size) : 0;
    objects[count++] = entry_object(&arena, source, slots, *work_bytes);
    bool is_linked = run_linker(&arena, source->name, path, objects, count, diagnostics);
    for (int i = 0; i < count; i++)
        LLVMDisposeMemoryBuffer(objects[i]);
    arena_free(&arena);
    return is_linked;
}
