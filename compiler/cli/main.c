#include "cli/cli.h"

#include <errno.h>
#include <string.h>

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

static int run(const Command *command, int count, char **words) {
    Call call;
    int status = call_parse(&call, command, count, words);
    if (status < 0 && call_overwrites_input(&call))
        status = EXIT_WRONG_CALL;
    if (status < 0) {
        Qas *qas = qas_new();
        status = command->run(qas, &call);
        call_report(qas, &call);
        qas_free(qas);
    }
    call_free(&call);
    return status;
}

static int dispatch(int count, char **words) {
    const char *name = count > 1 ? words[1] : "";
    for (const Command *const *command = commands; *command; command++)
        if (strcmp(name, (*command)->name) == 0)
            return run(*command, count - 1, words + 1);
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

int main(int count, char **words) {
    int status = dispatch(count, words);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_DONE) {
        fprintf(stderr, "error: cannot write to standard output: %s\n", strerror(errno));
        return EXIT_FAULT;
    }
    return status;
}
