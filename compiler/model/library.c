/* `qas build`: the shared object and its header, which replace the old pair together or not at all. */
#include "data/output.h"
#include "model/compiled.h"
#include "model/json.h"
#include "support/writer.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

/* Libraries and headers of C and POSIX, which `-lNAME` or `#include <NAME.h>` would find ours in place of. */
static const char standard_names[] = " aio alloca anl assert atomic c complex cpio crypt ctype dirent dl "
                                     "dlfcn elf endian err errno error execinfo fcntl"
                                     " features fenv float fmtmsg fnmatch ftw gcc gcc_s getopt glob gomp grp "
                                     "iconv inttypes iso646 langinfo libgen limits"
                                     " link locale m malloc math memory monetary mqueue mvec ndbm netdb "
                                     "nl_types nsl omp paths poll pthread pty pwd regex"
                                     " resolv rt sched search semaphore setjmp shadow signal spawn stdalign "
                                     "stdarg stdatomic stdbit stdbool stdckdint stddef"
                                     " stdint stdio stdlib stdnoreturn string strings syscall syslog tar "
                                     "termios tgmath threads time uchar ucontext"
                                     " ulimit unistd util utime utmp utmpx values wait wchar wctype wordexp ";

static const char *library_name(const Model *model, LibraryOptions options) {
    return options.name ? options.name : model->declaration->name;
}

static bool name_is_usable(Model *model, LibraryOptions options) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const char *name = library_name(model, options), *objection = NULL;
    if (!strspn(name, letters) || name[strspn(name, arena_format(&model->arena, "%s0123456789_", letters))])
        objection = "must be ASCII letters, digits and underscores, starting with a letter";
    else if (strstr(standard_names, arena_format(&model->arena, " %s ", name)))
        objection = "would hide a standard C library or header";
    else if (strcmp(name, "qas") == 0 || strncmp(name, "qas_", strlen("qas_")) == 0)
        objection = "is kept for qas itself";
    if (objection)
        diagnostic_error(model->diagnostics, options.name ? (Span){0} : model->declaration->span,
                         "the library's name `%s` %s", name, objection)
            ->help = "choose another with --name";
    return !objection;
}

static bool is_wanted(LibraryOptions options, Cpu cpu) {
    return !options.cpu || strcmp(options.cpu, machines[cpu].name) == 0 ||
           (strcmp(options.cpu, "native") == 0 && cpu == cpu_detect());
}

bool library_knows_cpu(const char *name) {
    bool is_known = false;
    for (Cpu cpu = 0; cpu < CPU_COUNT; cpu++)
        is_known |= is_wanted((LibraryOptions){.cpu = name}, cpu);
    return is_known;
}

bool model_can_build(Model *model, LibraryOptions options) {
    if (!library_knows_cpu(options.cpu)) {
        diagnostic_error(model->diagnostics, (Span){0}, "unknown processor `%s`", options.cpu);
        return false;
    }
    return name_is_usable(model, options);
}

static void list_labels(Model *model, LibrarySource *source) {
    Writer writer;
    FILE *stream = writer_begin(&writer);
    for (SideKind kind = 0; kind < SIDE_COUNT; kind++) {
        const Side *side = model_side(model, kind);
        for (int f = 0; f < side->count; f++) {
            Strings labels = side->fields[f].labels.names.strings;
            for (int i = 0; i < labels.count; i++, source->label_count++)
                fprintf(stream, "%s%c%s%c", side->fields[f].columns.name, '\0', labels.items[i], '\0');
        }
    }
    source->labels.data = writer_finish(&writer, &model->arena);
    source->labels.size = writer.length;
}

static void list_fields(Model *model, LibrarySource *source) {
    const Side *side = model_side(model, SIDE_SOURCE);
    FieldLayout *fields = ARENA_ARRAY(&model->arena, FieldLayout, side->count);
    for (int f = 0; f < side->count; f++)
        fields[f] = (FieldLayout){(size_t)side->fields[f].columns.width, side->fields[f].is_path};
    source->fields = fields;
    source->field_count = (size_t)side->count;
    source->path_bytes = side->id_column ? PATH_BYTES((size_t)side->width) : 0;
}

/* Gives the entries from `first` to `last` the function that leads from x to `outputs`. */
static bool plan_entries(Model *model, LibraryOptions options, LibrarySource *source, const char *name,
                         Nodes outputs, Entry first, Entry last) {
    const IrFunction *function = trace_extract(model->trace, name, NODES(INPUT_NODES(model->trace)),
                                               model->trace->tensors.count, outputs);
    if (!function)
        return false;
    function = ir_optimise(&model->arena, function);
    Specialised by_schedule[SCHEDULE_BATCH + 1] = {0};
    for (Cpu cpu = 0; cpu < CPU_COUNT; cpu++) {
        for (Entry entry = first; entry <= last && is_wanted(options, cpu); entry++) {
            Schedule schedule = entry == ENTRY_PREDICT_BATCH ? batch_schedule(cpu) : SCHEDULE_ROW;
            if (!by_schedule[schedule].rows)
                by_schedule[schedule] = model_specialise(model, function, schedule);
            if (!by_schedule[schedule].rows)
                return false;
            source->kernels[cpu][entry] =
                (KernelSource){by_schedule[schedule].rows, schedule, &machines[cpu]};
            source->fixed[cpu][entry] = by_schedule[schedule].fixed;
        }
    }
    return true;
}

static bool plan_library(Model *model, LibraryOptions options, LibrarySource *source) {
    const Trace *trace = model->trace;
    *source = (LibrarySource){.name = library_name(model, options),
                              .description = json_to_text(&model->arena, model_describe(model), JSON_COMPACT),
                              .output_size = (size_t)model_side(model, SIDE_TARGET)->width,
                              .atom_count = trace->weights ? (size_t)trace->weights->type.sizes[0] : 0};
    list_labels(model, source);
    list_fields(model, source);
    return plan_entries(model, options, source, "predict", NODES(trace->prediction), ENTRY_PREDICT,
                        ENTRY_PREDICT_BATCH) &&
           (!trace->weights ||
            plan_entries(model, options, source, "measure", NODES(trace->weights, trace->atoms),
                         ENTRY_MEASURE, ENTRY_MEASURE));
}

static bool make_folders(Model *model, const char *folder) {
    for (const char *end = folder; *end;) {
        end = strchrnul(end + 1, '/');
        if (mkdir(arena_substring(&model->arena, folder, (size_t)(end - folder)), ACCESSPERMS) != 0 &&
            errno != EEXIST) {
            diagnostic_error(model->diagnostics, (Span){0}, "cannot make the folder `%s`: %s", folder,
                             strerror(errno));
            return false;
        }
    }
    return true;
}

bool model_build(Model *model, LibraryOptions options) {
    LibrarySource source;
    if (!model_can_build(model, options) || !plan_library(model, options, &source) ||
        !make_folders(model, options.folder))
        return false;
    Output library = {0}, header = {0};
    size_t work_bytes = 0;
    bool is_built =
        output_open(&library, arena_format(&model->arena, "%s/lib%s.so", options.folder, source.name),
                    model->diagnostics) &&
        output_open(&header, arena_format(&model->arena, "%s/%s.h", options.folder, source.name),
                    model->diagnostics) &&
        library_link(&source, output_hand_over(&library), &work_bytes, model->diagnostics);
    if (is_built)
        model_write_header(model, &source, work_bytes, header.stream);
    is_built = is_built && output_finish(&library) && output_finish(&header) && output_commit(&library) &&
               output_commit(&header);
    output_abandon(&library);
    output_abandon(&header);
    return is_built;
}
