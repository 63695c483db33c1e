/* From the words of a command line to an exit status. */
#include "cli/cli.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

const Command *const commands[] = {&init_command, &check_command,  &fit_command,        &predict_command,
                                   &eval_command, &build_command,  &show_command,       &report_command,
                                   &calc_command, &manual_command, &completion_command, NULL};

static void print_commands(FILE *stream) {
    fputs(
        "usage: qas COMMAND ...\n\nFits models between metric spaces, and compiles them to C libraries.\n\n",
        stream);
    for (const Command *const *command = commands; *command; command++)
        fprintf(stream, "  %-12s%s\n", (*command)->name, (*command)->summary);
    fputs("\nFor a command's options, run `qas COMMAND --help`.\n", stream);
}

/* A pipe would give each rank a part of its bytes, or none. */
static int refuse_pipes(const Call *call) {
    for (int i = 0; i < call->operand_count; i++) {
        struct stat found;
        const char *path = call->operands[i];
        if (strcmp(path, "-") == 0 ||
            (stat(path, &found) == 0 && !S_ISREG(found.st_mode) && !S_ISDIR(found.st_mode)))
            return call_refuse(call, "several ranks cannot all read `%s`; save it as a file", path);
    }
    return -1;
}

static int run(Process process, const Command *command, int count, char **words) {
    bool uses_ranks = command == &fit_command || command == &build_command || command == &predict_command ||
                      command == &eval_command;
    if (!uses_ranks && process.ranks.own > 0)
        return EXIT_DONE;
    process.ranks.count = uses_ranks ? process.ranks.count : 1;
    Call call;
    int status = call_parse(&call, process, command, count, words);
    if (status < 0 && call_overwrites_input(&call))
        status = EXIT_WRONG_CALL;
    if (status < 0 && process.ranks.count > 1)
        status = refuse_pipes(&call);
    if (status < 0) {
        Qas *qas = qas_new();
        qas_join(qas, process.ranks);
        status = command->run(qas, &call);
        if (status != EXIT_DONE && !call_is_leading(&call))
            qas_remark(qas, QAS_NOTE, "this was on rank %d", process.ranks.own);
        call_report(qas, &call);
        qas_free(qas);
    }
    call_free(&call);
    return status;
}

static int dispatch(Process process, int count, char **words) {
    const char *name = count > 1 ? words[1] : "";
    for (const Command *const *command = commands; *command; command++)
        if (strcmp(name, (*command)->name) == 0)
            return run(process, *command, count - 1, words + 1);
    if (process.ranks.own > 0)
        return EXIT_DONE;
    if (strcmp(name, "--version") == 0) {
        printf("qas %s\n", qas_version());
        return EXIT_DONE;
    }
    bool wants_help = strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0;
    if (!wants_help && *name)
        fprintf(stderr, "error: unknown command `%s`\n", name);
    print_commands(wants_help ? stdout : stderr);
    return wants_help ? EXIT_DONE : EXIT_WRONG_CALL;
}

int commands_run(Process process, int count, char **words) {
    int status = dispatch(process, count, words);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_DONE) {
        fprintf(process.messages, "error: cannot write to standard output: %s\n", strerror(errno));
        return EXIT_FAULT;
    }
    return status;
}
