#include "cli/cli.h"

int main(int count, char **words) {
    return commands_run((Process){.ranks.count = 1, .messages = stderr}, count, words);
}
