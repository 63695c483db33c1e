/* Completion for shells, written from the tables that the arguments are read by. A value is completed as a
 * file if it is called PATH, and from its alternatives if it is written a|b. */
#include "cli/cli.h"

#include <string.h>

static bool takes_path(const OptionInfo *option) {
    return option->value && strcmp(option->value, "PATH") == 0;
}

static bool has_alternatives(const OptionInfo *option) {
    return option->value && strchr(option->value, '|');
}

static void print_alternatives(const OptionInfo *option) {
    for (const char *letter = option->value; has_alternatives(option) && *letter; letter++)
        putchar(*letter == '|' ? ' ' : *letter);
}

/* Within single quotes, with a backslash before each `special` character. */
static void print_quoted(const char *text, const char *special) {
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
    }
}

static void print_bash(void) {
    fputs("_qas() {\n"
          "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} words\n"
          "    if [[ $word == = ]]; then word=; elif [[ $before == = ]]; then before=${COMP_WORDS[COMP_CWORD "
          "- 2]}; fi\n"
          "    case $COMP_CWORD:${COMP_WORDS[1]}:$before:$word in\n"
          "    1:*) words='--help --version",
          stdout);
    for (const Command *const *command = commands; *command; command++)
        printf(" %s", (*command)->name);
    puts("' ;;");
    for (const OptionInfo *option = option_infos; option < option_infos + OPTION_COUNT; option++) {
        if (option->value && !takes_path(option)) {
            printf("    *:*:--%s:*) words='", option->name);
            print_alternatives(option);
            puts("' ;;");
        }
    }
    for (const Command *const *command = commands; *command; command++) {
        printf("    *:%s:*:-*) words='--help", (*command)->name);
        for (Option option = 0; option < OPTION_COUNT; option++)
            if (command_accepts(*command, option))
                printf(" --%s", option_infos[option].name);
        puts("' ;;");
    }
    puts("    *) compopt -o default 2>/dev/null; COMPREPLY=(); return ;;\n"
         "    esac\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
         "}\n"
         "complete -F _qas qas");
}

static void print_zsh_option(const OptionInfo *option) {
    printf(" \\\n        '*--%s%s[", option->name, option->value ? "=" : "");
    print_quoted(option->help, "[]\\");
    putchar(']');
    if (option->value) {
        putchar(':');
        print_quoted(option->value, ":");
        fputs(takes_path(option) ? ":_files" : has_alternatives(option) ? ":(" : ": ", stdout);
        print_alternatives(option);
    }
    fputs(has_alternatives(option) ? ")'" : "'", stdout);
}

static void print_zsh(void) {
    puts("#compdef qas\nif ((CURRENT == 2)); then\n    local -a known=(");
    for (const Command *const *command = commands; *command; command++) {
        printf("        '%s:", (*command)->name);
        print_quoted((*command)->summary, "");
        puts("'");
    }
    puts("    )\n    _describe command known\n    return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in");
    for (const Command *const *command = commands; *command; command++) {
        printf("%s)\n    _arguments '*:file:_files' '--help[list the options]'", (*command)->name);
        for (Option option = 0; option < OPTION_COUNT; option++)
            if (command_accepts(*command, option))
                print_zsh_option(&option_infos[option]);
        puts("\n    ;;");
    }
    puts("esac");
}

static void print_fish_help(const char *help) {
    fputs(" -d '", stdout);
    print_quoted(help, "\\");
    puts("'");
}

static void print_fish(void) {
    for (const Command *const *command = commands; *command; command++) {
        printf("complete -c qas -n __fish_use_subcommand -f -a %s", (*command)->name);
        print_fish_help((*command)->summary);
        for (Option option = 0; option < OPTION_COUNT; option++) {
            const OptionInfo *info = &option_infos[option];
            if (!command_accepts(*command, option))
                continue;
            printf("complete -c qas -n '__fish_seen_subcommand_from %s' -l %s%s -a '", (*command)->name,
                   info->name,
                   takes_path(info) ? " -r"
                   : info->value    ? " -x"
                                    : "");
            print_alternatives(info);
            putchar('\'');
            print_fish_help(info->help);
        }
    }
}

static int run(Qas *qas, const Call *call) {
    (void)qas;
    const char *shell = call->operands[0];
    if (strcmp(shell, "bash") == 0)
        print_bash();
    else if (strcmp(shell, "zsh") == 0)
        print_zsh();
    else if (strcmp(shell, "fish") == 0)
        print_fish();
    else
        return call_refuse(call, "the shell must be bash, zsh or fish, not `%s`", shell);
    return EXIT_DONE;
}

const Command completion_command = {.name = "completion",
                                    .usage = "bash|zsh|fish",
                                    .summary =
                                        "Print a script that completes commands and options in a shell",
                                    .fewest_operands = 1,
                                    .most_operands = 1,
                                    .run = run};
