/* The test of a change. Expected chances are from SciPy 1.10: t.sf, with Welch's degrees of freedom. */
#include "support/support.h"

#include <countertop/query/change.h>

#include <math.h>

#define SAMPLE_OF(...) sample_of((double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})))

static Evidence weigh(Sample now, Sample before, bool by_call)
{
    return evidence_of((const Sample[][SIDE_COUNT]){{now, before}}, 1,
                       (Method){by_call, 2, .has_order = true});
}

static Trend trend_of(Sample now, Sample before, bool is_time)
{
    const Evidence evidence = weigh(now, before, false);
    const Change change = change_of(&evidence, is_time);
    return change_trend(&change, &evidence, 2);
}

static Sample without_values(Sample sample)
{
    sample.values = NULL;
    return sample;
}

static void students_tail_is_scipys(void **state)
{
    static const double cases[][3] = {{2, 5, 0.05096973941492914},        {0.5, 1, 0.3524163823495668},
                                      {12, 2.5, 0.0014181075150391613},   {-1.3, 38, 0.8992842865544313},
                                      {3.3, 1000, 0.0005004983625010439}, {1.7, 90000, 0.0445671903871248},
                                      {6, 37.4, 3.0174419138386793e-07}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_near(student_tail(cases[i][0], cases[i][1]) / cases[i][2], 1, 1e-7);
    assert_near(student_tail(0, 7), 0.5, 1e-15);
}

static void a_ratio_is_tested_as_welch_would(void **state)
{
    const Evidence evidence = weigh(without_values(SAMPLE_OF(112, 131, 104, 125, 119, 140)),
                                    without_values(SAMPLE_OF(100, 96, 109, 91, 104)), true);
    const Change change = change_of(&evidence, false);
    double least = 0;
    double most = 0;
    change_bounds(&change, &least, &most);
    assert_near(change.percent, 21.8333333333, 1e-9);
    assert_near(chance_of_change(&change), 0.00544049263612, 1e-9);
    assert_near(chance_of_rise(&change, 5), 0.0112545184301, 1e-9);
    assert_near(least, 2.150770, 1e-3);
    assert_near(most, 45.308362, 1e-3);
}

static void same_needs_the_change_ruled_out(void **state)
{
    assert_int_equal(trend_of(SAMPLE_OF(1000, 1002, 998), SAMPLE_OF(1001, 997, 1002), true), TREND_SAME);
    assert_int_equal(trend_of(SAMPLE_OF(1000, 1200, 800), SAMPLE_OF(1200, 800, 1000), true), TREND_UNSURE);
    assert_int_equal(trend_of(SAMPLE_OF(1000), SAMPLE_OF(1000), true), TREND_UNSURE);
}

static void a_pattern_in_both_runs_is_no_noise(void **state)
{
    assert_int_equal(
        trend_of(SAMPLE_OF(11, 1099, 110, 5510, 55, 2199), SAMPLE_OF(10, 1000, 100, 5000, 50, 2000), true),
        TREND_HIGHER);
    /* The first call alone differs, and cannot vouch for itself. */
    assert_int_equal(trend_of(SAMPLE_OF(1600, 10, 10, 10, 10, 10), SAMPLE_OF(1000, 10, 10, 10, 10, 10), true),
                     TREND_UNSURE);
}

/* SciPy's mannwhitneyu gives this chance, without continuity correction. */
static void a_warm_up_does_not_hide_the_other_calls(void **state)
{
    const Evidence evidence = weigh(SAMPLE_OF(190, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29),
                                    SAMPLE_OF(200, 10, 11, 12, 13, 14, 15, 16, 17, 18), false);
    const Change change = change_of(&evidence, false);
    assert_near(chance_of_change(&change), 0.0019457736937391486, 1e-9);
    /* By the call, the first is no part of the others' mean: 100 + 6 × 30 against 100 + 6 × 10. */
    const Evidence longer = weigh(SAMPLE_OF(100, 30, 30, 30, 30, 30, 30), SAMPLE_OF(100, 10, 10), true);
    assert_near(change_of(&longer, true).percent, 75, 1e-9);
}

static void only_a_time_has_a_bound_on_its_noise(void **state)
{
    assert_int_equal(trend_of(SAMPLE_OF(20), SAMPLE_OF(1), true), TREND_HIGHER);
    assert_int_equal(trend_of(SAMPLE_OF(20), SAMPLE_OF(1), false), TREND_UNSURE);
    assert_int_equal(trend_of(SAMPLE_OF(2), SAMPLE_OF(1), true), TREND_UNSURE);
}

static void calls_without_a_value_are_like_the_others(void **state)
{
    const Evidence evidence = weigh(SAMPLE_OF(10, 10, 10, 10), SAMPLE_OF(10, NAN, NAN, 10), false);
    assert_near(change_of(&evidence, true).percent, 0, 0);
    const Evidence untimed = weigh(SAMPLE_OF(10, 10), SAMPLE_OF(NAN, NAN), false);
    assert_false(change_of(&untimed, true).is_compared);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(students_tail_is_scipys),
        cmocka_unit_test(a_ratio_is_tested_as_welch_would),
        cmocka_unit_test(same_needs_the_change_ruled_out),
        cmocka_unit_test(a_pattern_in_both_runs_is_no_noise),
        cmocka_unit_test(a_warm_up_does_not_hide_the_other_calls),
        cmocka_unit_test(only_a_time_has_a_bound_on_its_noise),
        cmocka_unit_test(calls_without_a_value_are_like_the_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
