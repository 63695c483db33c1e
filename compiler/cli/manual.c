/* The manual page, written from the tables that the arguments are read by. */
#include "cli/cli.h"

#include <ctype.h>

static void print_roff(const char *text) {
    for (; *text; text++) {
        if (*text == '-')
            fputs("\\-", stdout);
        else if (*text == '\\')
            fputs("\\e", stdout);
        else if (*text == '\'' || *text == '`')
            fputs(*text == '`' ? "\\(ga" : "\\(aq", stdout);
        else
            putchar(*text);
    }
}

static void print_option(const OptionInfo *option) {
    fputs(".TP\n\\fB\\-\\-", stdout);
    print_roff(option->name);
    fputs(option->value ? "\\fR \\fI" : "", stdout);
    print_roff(option->value ? option->value : "");
    printf("\\fR\n\\&%c", toupper((unsigned char)*option->help));
    print_roff(option->help + 1);
    puts(".");
}

static void print_command(const Command *command) {
    printf(".SS qas %s ", command->name);
    print_roff(command->usage);
    fputs("\n\\&", stdout);
    print_roff(command->summary);
    puts(".");
    for (Option option = 0; option < OPTION_COUNT; option++)
        if (command_accepts(command, option))
            print_option(&option_infos[option]);
}

static const char opening[] = ".nh\n.ad l\n"
                              ".SH NAME\n"
                              "qas \\- fit models between metric spaces, and compile them to C libraries\n"
                              ".SH SYNOPSIS\n"
                              "\\fBqas\\fR \\fICOMMAND\\fR [\\fIOPTION\\fR]... \\fIARGUMENT\\fR...\n"
                              ".SH DESCRIPTION\n"
                              "A model file names two metric spaces.\n"
                              "\\fBqas\\fR checks their geometry, fits a model between them to a table, and "
                              "compiles it to a library and a\n"
                              "header. Every prediction lies in its space.\n"
                              ".PP\n"
                              "Results go to standard output and everything else to standard error.\n"
                              "A path of \\fB\\-\\fR is standard input or output.\n"
                              "Every command takes \\fB\\-\\-help\\fR.\n"
                              ".SH COMMANDS\n";

static const char closing[] =
    ".SH EXIT STATUS\n"
    ".TP\n0\nDone.\n"
    ".TP\n1\nA fault in a model, a table or a file.\n"
    ".TP\n2\nA wrong call.\n"
    ".TP\n3\nA \\fBtolerance\\fR was not met.\n"
    ".SH EXAMPLES\n"
    ".EX\n"
    "echo \\(aqmodel wind : { t: Real } \\-> { angle: Circle };\\(aq >wind.qas\n"
    "qas fit wind.qas train.csv \\-o wind.qfit\n"
    "qas build wind.qfit \\-\\-static \\-o lib\n"
    "cc main.c \\-Ilib \\-Llib \\-lwind\n"
    ".EE\n"
    ".SH SEE ALSO\n"
    "The full manual is installed in \\fIshare/doc/qas\\fR; start with \\fIREADME.md\\fR.\n";

static int run(Qas *qas, const Call *call) {
    (void)qas;
    (void)call;
    printf(".TH QAS 1 \"\" \"qas %s\" \"User Commands\"\n%s", qas_version(), opening);
    for (const Command *const *command = commands; *command; command++)
        print_command(*command);
    fputs(closing, stdout);
    return EXIT_DONE;
}

const Command manual_command = {
    .name = "manual", .usage = "| man -l -", .summary = "Print the manual page", .run = run};
