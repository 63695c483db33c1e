#include "fit/binomial.h"
#include "support/testing.h"

#include <math.h>

static void extremes_have_closed_forms(void **state) {
    (void)state;
    const int sizes[] = {1, 10, 528, 8000000};
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        int n = sizes[i];
        assert_near(binomial_upper_bound(0, n, 0.005) / -expm1(log(0.005) / n), 1, 1e-7);
        assert_near(binomial_upper_bound(n - 1, n, 0.005), pow(0.995, 1.0 / n), 1e-9);
        assert_near(binomial_upper_bound(n, n, 0.005), 1, 0);
    }
}

/* From SciPy's beta.ppf(1 - risk, misses + 1, trials - misses). */
static void bounds_are_quantiles_of_the_beta_distribution(void **state) {
    (void)state;
    assert_near(binomial_upper_bound(3, 20, 0.05), 0.343663804314, 1e-10);
    assert_near(binomial_upper_bound(231, 32000, 0.005), 0.00852905234332, 1e-10);
    assert_near(binomial_upper_bound(350, 4000000, 0.000625), 0.000103652979239, 1e-10);
    assert_near(binomial_upper_bound(9000, 10000, 0.01), 0.906869767087, 1e-10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(extremes_have_closed_forms),
        cmocka_unit_test(bounds_are_quantiles_of_the_beta_distribution),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
