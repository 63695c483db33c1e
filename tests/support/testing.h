/* cmocka, with the headers it needs, and what most tests share. */
#ifndef QAS_TESTS_SUPPORT_TESTING_H
#define QAS_TESTS_SUPPORT_TESTING_H

#include "support/diagnostic.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* What a test declared with TEST finds in `*state`. Everything in it is removed after the test. */
typedef struct Scratch {
    Arena arena;
    Diagnostics diagnostics;
    const char *directory; /* new and empty */
} Scratch;

int scratch_setup(void **state);
int scratch_teardown(void **state);
#define TEST(function) cmocka_unit_test_setup_teardown(function, scratch_setup, scratch_teardown)

/* The path of `name` in the scratch directory. */
const char *scratch_path(Scratch *scratch, const char *name);
/* Writes a file in the scratch directory and returns its path. */
const char *scratch_write(Scratch *scratch, const char *name, const void *bytes, size_t size);
/* A whole file, NUL-terminated. `size` may be NULL. */
char *scratch_read(Scratch *scratch, const char *path, size_t *size);
/* The diagnostics so far as a user would see them. Clears them. */
const char *scratch_messages(Scratch *scratch);

/* A list of string literals, as Strings. */
#define STRINGS(...)                                                                                         \
    ((Strings){.items = (const char *[]){__VA_ARGS__}, .count = COUNT_OF(((const char *[]){__VA_ARGS__}))})

#define assert_near(actual, expected, tolerance) check_near(actual, expected, tolerance, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
void check_near(double actual, double expected, double tolerance, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);

#endif
