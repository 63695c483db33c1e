/* A draft as a source file. */
#include "data/text.h"
#include "init/draft.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_WIDTH = 100 };

static const char *quoted(Arena *arena, const char *text) {
    return value_format(arena, value_text(text));
}

static bool is_plain_word(const char *name) {
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '_')
            return false;
    return *name && !isdigit((unsigned char)*name);
}

static const char *column_name(const Draft *draft, const Guess *guess, int i) {
    return draft->survey->columns[guess->columns.items[i]].name;
}

/* Whether the glob finds the guess's columns, in order, and no others. */
static bool glob_suffices(const Draft *draft, const Guess *guess, const char *glob) {
    int found = 0;
    for (int i = 0; i < draft->survey->count; i++) {
        if (!glob_matches(glob, draft->survey->columns[i].name, false))
            continue;
        if (found == guess->columns.count || guess->columns.items[found] != i)
            return false;
        found++;
    }
    return found == guess->columns.count;
}

static const char *field_name(const Draft *draft, Arena *arena, const Guess *guess, StringSet *taken) {
    size_t length = guess->stem ? strlen(guess->stem) : 0;
    while (length && strchr("_-. [(", guess->stem[length - 1]))
        length--;
    const char *wanted = length                      ? arena_substring(arena, guess->stem, length)
                         : *guess->name              ? guess->name
                         : guess->columns.count == 1 ? column_name(draft, guess, 0)
                                                     : "values";
    const char *name = wanted;
    for (int number = 2; string_set_find(taken, name) >= 0; number++)
        name = arena_format(arena, "%s_%d", wanted, number);
    string_set_add(taken, arena, name);
    return name;
}

static void print_from(const Draft *draft, Arena *arena, const Guess *guess, const char *name, int width,
                       FILE *stream) {
    const char *first = column_name(draft, guess, 0);
    const ColumnGroup *array = draft->survey->columns[guess->columns.items[0]].array;
    const char *glob = arena_format(arena, "%s*", guess->stem ?: "");
    if (*guess->reader) {
        fprintf(stream, " from %s(%s)", guess->reader, quoted(arena, first));
    } else if (array && array->count == guess->columns.count) {
        if (strcmp(name, array->name) != 0)
            fprintf(stream, " from %s", quoted(arena, array->name));
    } else if (guess->stem && glob_suffices(draft, guess, glob)) {
        if (strcmp(glob, arena_format(arena, "%s_*", name)) != 0)
            fprintf(stream, " from %s", quoted(arena, glob));
    } else if (guess->columns.count > 1 || strcmp(name, first) != 0) {
        for (int i = 0; i < guess->columns.count; i++) {
            fputs(i ? "," : " from", stream);
            if (width > LINE_WIDTH)
                width = fprintf(stream, "\n   ");
            width += fprintf(stream, " %s", quoted(arena, column_name(draft, guess, i))) + 1;
        }
    }
}

static int compare_places(const void *a, const void *b) {
    const Guess *first = a, *second = b;
    return first->columns.items[0] - second->columns.items[0] ?: strcmp(first->name, second->name);
}

/* Returns the name of its first field. */
static const char *print_side(const Draft *draft, Arena *arena, SideKind side, FILE *stream) {
    Guesses guesses = draft->sides[side];
    qsort(guesses.items, (size_t)guesses.count, sizeof(Guess), compare_places);
    StringSet taken = {0};
    const char *first = "";
    fprintf(stream, "\nspace %s = {\n", side == SIDE_SOURCE ? "Source" : "Target");
    for (const Guess *guess = guesses.items; guess < guesses.items + guesses.count; guess++) {
        const char *name = field_name(draft, arena, guess, &taken);
        int width =
            fprintf(stream, "  %s: %s", is_plain_word(name) ? name : quoted(arena, name), guess->space);
        print_from(draft, arena, guess, name, width, stream);
        fprintf(stream, ", // guess: %s\n", guess->reason);
        first = *first ? first : name;
    }
    fputs("};\n", stream);
    return first;
}

void draft_print(const Draft *draft, Arena *arena, FILE *stream) {
    const Survey *survey = draft->survey;
    fprintf(stream, "// Guessed from the %ld rows of %s. Check each guess.\n", survey->row_count,
            text_excerpt(arena, basename(survey->file)));
    for (int i = 0; i < survey->count; i++)
        if (draft->omissions[i])
            fprintf(stream, "// guess: leave out `%s`, since %s\n",
                    text_excerpt(arena, survey->columns[i].name), draft->omissions[i]);
    print_side(draft, arena, SIDE_SOURCE, stream);
    const char *target = print_side(draft, arena, SIDE_TARGET, stream);
    /* The suffix keeps it from hiding a C library, as `m` or `time` would. */
    fprintf(stream, "\nmodel %s_model : Source -> Target",
            is_plain_word(target) && *target != '_' ? target : "first");
    if (draft->group_column >= 0)
        fprintf(stream,
                " {\n  split = by_group(%s); // guess: rows of one group are alike, so they are held out "
                "together\n}\n",
                quoted(arena, survey->columns[draft->group_column].name));
    else if (draft->time_column >= 0)
        fprintf(stream, " {\n  split = by_time(%s); // guess: the model is for later rows than these\n}\n",
                quoted(arena, survey->columns[draft->time_column].name));
    else
        fputs(";\n", stream);
}
