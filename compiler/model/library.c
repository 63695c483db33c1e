/* `qas build`: the library and its header, which replace the old pair together or not at all. */
#include "data/output.h"
#include "model/build.h"
#include "model/entries.h"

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

static const char *library_name(const Model *model, BuildOptions options) {
    return options.name ? options.name : model->declaration->name;
}

/* Whether that setting of a stand-in names a C library of the same name. */
static bool is_name_of_extern(Model *model, const char *name, const char *setting) {
    Evaluator *ev = model->trace->evaluator;
    Value library = member_find(ev, member_find(ev, model->trace->signature.settings, setting), "library");
    return library.kind == VALUE_TEXT &&
           strcmp(basename(library.text), arena_format(&model->arena, "lib%s.so", name)) == 0;
}

static bool name_is_usable(Model *model, BuildOptions options) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const char *name = library_name(model, options), *objection = NULL;
    if (!strspn(name, letters) || name[strspn(name, arena_format(&model->arena, "%s0123456789_", letters))])
        objection = "must be ASCII letters, digits and underscores, starting with a letter";
    else if (strstr(standard_names, arena_format(&model->arena, " %s ", name)))
        objection = "would hide a standard C library or header";
    else if (strcmp(name, "qas") == 0 || strncmp(name, "qas_", strlen("qas_")) == 0)
        objection = "is kept for qas itself";
    else if (is_name_of_extern(model, name, "approximates") || is_name_of_extern(model, name, "inputs"))
        objection = "is that of its own `extern`, which it could overwrite";
    if (objection)
        diagnostic_error(model->diagnostics, options.name ? (Span){0} : model->declaration->span,
                         "the library's name `%s` %s", name, objection)
            ->help = "choose another with --name";
    return !objection;
}

static const struct {
    const char *emitted, *prefix, *extension;
} forms[] = {
    [FORM_SHARED] = {NULL, "lib", "so"}, [FORM_STATIC] = {NULL, "lib", "a"}, [FORM_OBJECT] = {"obj", "", "o"},
    [FORM_ASSEMBLY] = {"asm", "", "s"},  [FORM_LLVM] = {"llvm", "", "ll"},
};

/* Returns what is wrong, or NULL. */
static const char *choose_output(Arena *arena, BuildOptions options, LibrarySource *source) {
    const char *objection = variants_choose(&source->variants, options.target, options.cpu, arena);
    if (objection)
        return objection;
    if (!options.emit) {
        bool is_static = options.is_static || source->variants.oldest->system->is_freestanding;
        source->form = is_static ? FORM_STATIC : FORM_SHARED;
        return NULL;
    }
    if (options.is_static)
        return "give only one of --static and --emit";
    for (source->form = FORM_OBJECT; source->form <= FORM_LLVM; source->form++)
        if (strcmp(options.emit, forms[source->form].emitted) == 0)
            return NULL;
    return arena_format(arena, "--emit must be `llvm`, `asm` or `obj`, not `%s`", options.emit);
}

const char *library_objection(Arena *arena, BuildOptions options) {
    return choose_output(arena, options, &(LibrarySource){0});
}

static bool take_options(Model *model, BuildOptions options, LibrarySource *source) {
    *source = (LibrarySource){.name = library_name(model, options)};
    const char *objection = choose_output(&model->arena, options, source);
    if (objection)
        diagnostic_error(model->diagnostics, (Span){0}, "%s", objection);
    return !objection && name_is_usable(model, options);
}

bool library_can_build(Model *model, BuildOptions options) {
    return take_options(model, options, &(LibrarySource){0});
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

bool library_build(Model *model, BuildOptions options) {
    LibrarySource source;
    if (!take_options(model, options, &source) || !library_plan(model, &source) ||
        !make_folders(model, options.folder))
        return false;
    Output library = {0}, header = {0};
    LibraryNeeds needs = {0};
    bool is_built =
        output_open(&library,
                    arena_format(&model->arena, "%s/%s%s.%s", options.folder, forms[source.form].prefix,
                                 source.name, forms[source.form].extension),
                    model->diagnostics) &&
        output_open(&header, arena_format(&model->arena, "%s/%s.h", options.folder, source.name),
                    model->diagnostics) &&
        library_link(&source, output_hand_over(&library), &needs, model->diagnostics);
    if (is_built)
        library_write_header(model, &source, needs, header.stream);
    is_built = is_built && output_finish(&library) && output_finish(&header) && output_commit(&library) &&
               output_commit(&header);
    output_abandon(&library);
    output_abandon(&header);
    return is_built;
}
