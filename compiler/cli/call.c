/* Reading a command's arguments. */
#include "cli/cli.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

const OptionInfo option_infos[OPTION_COUNT] = {
#define OPTION(tag, name, value, help) {name, value, help},
    OPTIONS(OPTION)
#undef OPTION
};

enum { FIRST_LONG_OPTION = 256, GO_ON = -1 };

bool command_accepts(const Command *command, Option option) {
    return option == OPTION_DIAGNOSTICS || command->options >> option & 1;
}

int call_refuse(const Call *call, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    FILE *stream = call->process.messages;
    fputs("error: ", stream);
    vfprintf(stream, format, arguments);
    va_end(arguments);
    fprintf(stream, "\nusage: qas %s %s\nFor the options, run `qas %s --help`.\n", call->command->name,
            call->command->usage, call->command->name);
    return EXIT_WRONG_CALL;
}

static int print_help(const Command *command) {
    enum { HELP_COLUMN = 27 };
    printf("usage: qas %s %s\n\n%s.\n\n", command->name, command->usage, command->summary);
    for (Option option = 0; option < OPTION_COUNT; option++) {
        if (command_accepts(command, option)) {
            int width = printf("  --%s %s", option_infos[option].name,
                               option_infos[option].value ? option_infos[option].value : "");
            printf("%*s%s\n", HELP_COLUMN - width, "", option_infos[option].help);
        }
    }
    return EXIT_DONE;
}

static void names_add(QasNames *names, const char *name) {
    const char **items =
        (const char **)reallocarray((void *)names->items, (size_t)names->count + 1, sizeof *items);
    if (!items)
        abort();
    items[names->count++] = name;
    names->items = items;
}

static int take_whole_number(const Call *call, Option option, long long least, long long most,
                             long long *number) {
    const char *text = call->options[option];
    char *end = NULL;
    errno = 0;
    *number = text ? strtoll(text, &end, 10) : 0;
    if (text && (end == text || *end || errno || *number < least || *number > most))
        return call_refuse(call, "--%s must be a whole number from %lld to %lld, not `%s`",
                           option_infos[option].name, least, most, text);
    return GO_ON;
}

static int take_numbers(Call *call) {
    long long seed = 0, steps = 0, threads = 0, samples = 0, rows = 0;
    if (take_whole_number(call, OPTION_SEED, 0, LLONG_MAX, &seed) != GO_ON ||
        take_whole_number(call, OPTION_STEPS, 1, INT_MAX, &steps) != GO_ON ||
        take_whole_number(call, OPTION_THREADS, 1, INT_MAX, &threads) != GO_ON ||
        take_whole_number(call, OPTION_ROWS_IN_MEMORY, 100, INT_MAX / 4, &rows) != GO_ON ||
        take_whole_number(call, OPTION_SAMPLES, 1, INT_MAX, &samples) != GO_ON)
        return EXIT_WRONG_CALL;
    call->sample_count = (int)samples;
    const char *time = call->options[OPTION_TIME];
    char *end = NULL;
    call->fitting = (QasFitOptions){.seed = (uint64_t)seed,
                                    .steps = (int)steps,
                                    .rows_in_memory = (int)rows,
                                    .threads = threads ? (int)threads : call->process.threads,
                                    .seconds = time ? strtod(time, &end) : 0};
    if (time && (*end || !(call->fitting.seconds > 0) || isinf(call->fitting.seconds)))
        return call_refuse(call, "--time must be a positive number of seconds, not `%s`", time);
    return GO_ON;
}

static int take_option(Call *call, Option option, char *value) {
    if (!command_accepts(call->command, option))
        return call_refuse(call, "`qas %s` has no option --%s", call->command->name,
                           option_infos[option].name);
    if (value && !*value && option != OPTION_PREFIX)
        return call_refuse(call, "--%s needs a value", option_infos[option].name);
    call->options[option] = value ? value : option_infos[option].name;
    if (option == OPTION_DIAGNOSTICS && value && strcmp(value, "text") != 0 && strcmp(value, "json") != 0)
        return call_refuse(call, "--diagnostics must be text or json, not `%s`", value);
    if (option == OPTION_TARGET_COLUMNS)
        names_add(&call->targets, value);
    if (option == OPTION_KEEP)
        names_add(&call->kept, value);
    if (option == OPTION_GRID && !qas_is_grid(value))
        return call_refuse(call,
                           "--grid takes FIELD=128 or FIELD=32x32, with at least 2 points on an axis and at "
                           "most 1048576 in all, not `%s`",
                           value);
    if (option == OPTION_GRID)
        names_add(&call->grids, value);
    while (option == OPTION_COLUMNS && value)
        names_add(&call->columns, strsep(&value, ","));
    return GO_ON;
}

/* Within a run of short options, getopt has not yet moved past the word. */
static int refuse_option(const Call *call, const char *word) {
    if (optopt >= FIRST_LONG_OPTION)
        return call_refuse(call, "--%s takes no value", option_infos[optopt - FIRST_LONG_OPTION].name);
    return optopt && optopt != 'h' ? call_refuse(call, "unknown option `-%c`", optopt)
                                   : call_refuse(call, "unknown option `%s`", word);
}

/* Two options may share a name, if no command accepts both. */
static Option option_meant(const Command *command, Option option) {
    for (Option other = 0; other < OPTION_COUNT; other++)
        if (command_accepts(command, other) &&
            strcmp(option_infos[other].name, option_infos[option].name) == 0)
            return other;
    return option;
}

static int take_options(Call *call, int count, char **words) {
    struct option long_options[OPTION_COUNT + 2] = {[OPTION_COUNT] = {"help", no_argument, NULL, 'h'}};
    for (Option option = 0; option < OPTION_COUNT; option++)
        long_options[option] = (struct option){
            option_infos[option].name, option_infos[option].value ? required_argument : no_argument, NULL,
            FIRST_LONG_OPTION + (int)option_meant(call->command, option)};
    int status = GO_ON, found = 0;
    while (status == GO_ON && (found = getopt_long(count, words, ":ho:", long_options, NULL)) != -1) {
        if (found == 'h')
            status = call_is_leading(call) ? print_help(call->command) : EXIT_DONE;
        else if (found == ':')
            status = call_refuse(call, "`%s` needs a value", words[optind - 1]);
        else if (found == '?')
            status = refuse_option(call, words[optind - 1]);
        else
            status =
                take_option(call, found == 'o' ? OPTION_OUTPUT : (Option)(found - FIRST_LONG_OPTION), optarg);
    }
    return status;
}

int call_parse(Call *call, Process process, const Command *command, int count, char **words) {
    *call = (Call){.process = process, .command = command};
    /* A command with no options can take an operand such as "-1 + 2". */
    bool may_have_options =
        command->options || (count > 1 && (strncmp(words[1], "--", 2) == 0 || strcmp(words[1], "-h") == 0));
    int status = may_have_options ? take_options(call, count, words) : GO_ON;
    if (status != GO_ON)
        return status;
    call->operands = words + optind;
    call->operand_count = count - optind;
    /* `--target a b` names two columns. */
    for (; call->targets.count && call->operand_count > command->most_operands; call->operand_count--)
        names_add(&call->targets, call->operands[call->operand_count - 1]);
    if (call->operand_count < command->fewest_operands)
        return call_refuse(call, "an argument is missing");
    if (call->operand_count > command->most_operands)
        return call_refuse(call, "`%s` is one argument too many", call->operands[command->most_operands]);
    int dashes = 0;
    for (int i = 0; i < call->operand_count; i++)
        dashes += strcmp(call->operands[i], "-") == 0;
    if (dashes > 1)
        return call_refuse(call, "only one argument can be standard input");
    for (Option option = 0; option < OPTION_COUNT; option++)
        if (command->required & 1U << option && !call->options[option])
            return call_refuse(call, "--%s is missing: %s", option_infos[option].name,
                               option_infos[option].help);
    return take_numbers(call);
}

void call_free(Call *call) {
    free((void *)call->kept.items);
    free((void *)call->columns.items);
    free((void *)call->grids.items);
    free((void *)call->targets.items);
}

void call_report(Qas *qas, const Call *call) {
    const char *form = call->options[OPTION_DIAGNOSTICS];
    (form && strcmp(form, "json") == 0 ? qas_report_json : qas_report)(qas, call->process.messages);
}

bool call_load(Qas *qas, const Call *call) {
    return qas_load(qas, call->operands[0]) && qas_move_grids(qas, call->grids);
}

/* A glob can also match the file that a shell has just made for standard output. */
bool call_overwrites_input(const Call *call) {
    const char *output = call->options[OPTION_OUTPUT];
    for (int i = 0; i < call->operand_count; i++) {
        if (output && qas_path_includes(call->operands[i], output))
            return call_refuse(call, "the output would replace the input `%s`", output);
        if (call->command->most_operands == ANY_TABLES && qas_path_includes(call->operands[i], "/dev/stdout"))
            return call_refuse(call, "standard output goes to the input `%s`", call->operands[i]);
    }
    return false;
}

bool call_is_leading(const Call *call) {
    return call->process.ranks.own == 0;
}

QasTable call_table(const Call *call, int first) {
    bool is_given = first < call->operand_count;
    return (QasTable){.path = is_given ? call->operands[first] : NULL,
                      .columns = call->columns,
                      .skips_bad_rows = call->options[OPTION_SKIP_BAD_ROWS] != NULL,
                      .more_paths = {(const char *const *)call->operands + first + is_given,
                                     call->operand_count - first - is_given}};
}
