#include "data/decimal_mark.h"

static const char *skip_digits(const char *text) {
    while (*text >= '0' && *text <= '9')
        text++;
    return text;
}

static const char *skip_sign(const char *text) {
    return text + (*text == '-' || *text == '+');
}

MarkedNumber decimal_mark_find(const char *cell) {
    const char *whole = skip_sign(cell), *mark = skip_digits(whole);
    if (*mark != '.' && *mark != ',')
        return (MarkedNumber){MARKS_NONE, false};
    const char *fraction = mark + 1, *exponent = skip_digits(fraction), *end = exponent;
    if (*exponent == 'e' || *exponent == 'E')
        end = skip_digits(skip_sign(exponent + 1));
    if (*end || exponent == fraction || end[-1] < '0' || end[-1] > '9')
        return (MarkedNumber){MARKS_NONE, false};
    bool is_group =
        mark > whole && mark - whole <= 3 && *whole != '0' && end == exponent && end - fraction == 3;
    return (MarkedNumber){*mark == '.' ? MARKS_POINT : MARKS_COMMA, is_group};
}
