#include "support/support.h"

#include <math.h>

#define TWO_TO(power) ((Integer)1 << (power))
#define LARGEST (TWO_TO(126) - 1 + TWO_TO(126))

static void check_spelling(Value value, const char *expected)
{
    Text text = {0};
    value_append_exact(&text, value);
    assert_string_equal(text_string(&text), expected);
    text_done(&text);
}

static void reals_are_finite_and_whole_ones_are_integers(void **state)
{
    assert_int_equal(value_real(NAN).tag, VALUE_MISSING);
    assert_int_equal(value_real(-INFINITY).tag, VALUE_MISSING);
    assert_int_equal(value_real(188.0).tag, VALUE_INTEGER);
    assert_int_equal(value_real(0x1p53).tag, VALUE_INTEGER);
    assert_int_equal(value_real(0x1p54).tag, VALUE_REAL);
    assert_int_equal(value_real(0.5).tag, VALUE_REAL);
    assert_int_equal(value_text(NULL).tag, VALUE_MISSING);
    check_spelling(value_real(-0.0), "0");
}

static void integers_stay_exact_past_a_double(void **state)
{
    const Value start = value_integer(13386742234691895);
    check_spelling(value_add(start, value_integer(2)), "13386742234691897");
    check_spelling(value_subtract(value_integer(13386742234691896), start), "1");
    check_spelling(value_multiply(start, value_integer(-3)), "-40160226704075685");
    check_spelling(value_divide(value_integer(40160226704075685), value_integer(3)), "13386742234691895");
    check_spelling(value_divide(value_integer(40160226704075685), value_integer(-3)), "-13386742234691895");
    check_spelling(value_divide(start, value_integer(-1)), "-13386742234691895");
}

static void totals_pass_64_bits(void **state)
{
    Value total = value_integer(0);
    for (int i = 0; i < 1000; i++) total = value_add(total, value_integer(INT64_MAX));
    check_spelling(total, "9223372036854775807000");
    check_spelling(value_divide(total, value_integer(1000)), "9223372036854775807");
    check_spelling(value_multiply(value_integer(INT64_MIN), value_integer(INT64_MIN)),
                   "85070591730234615865843651857942052864");
}

static void overflow_gives_a_real_and_never_wraps(void **state)
{
    const Value largest = value_integer(LARGEST);
    const Value least = value_integer(-LARGEST - 1);
    assert_true(value_add(largest, largest).real == 0x1p128);
    assert_true(value_subtract(least, largest).real == -0x1p128);
    assert_true(value_multiply(largest, largest).real == 0x1p254);
    assert_true(value_divide(least, value_integer(-1)).real == 0x1p127);
    assert_int_equal(value_multiply(value_real(1e300), value_real(1e300)).tag, VALUE_MISSING);
}

static void division_keeps_the_fraction(void **state)
{
    check_spelling(value_divide(value_integer(7), value_integer(2)), "3.5");
    check_spelling(value_divide(value_integer(1), value_real(0.25)), "4");
    check_spelling(value_divide(value_integer(0), value_integer(-5)), "0");
}

static void a_zero_divisor_gives_missing(void **state)
{
    assert_int_equal(value_divide(value_integer(1), value_integer(0)).tag, VALUE_MISSING);
    assert_int_equal(value_divide(value_integer(0), value_integer(0)).tag, VALUE_MISSING);
    assert_int_equal(value_divide(value_integer(TWO_TO(60)), value_real(0)).tag, VALUE_MISSING);
}

static void missing_and_text_spread_through_arithmetic(void **state)
{
    Value (*const operations[])(Value, Value) = {value_add, value_subtract, value_multiply, value_divide};
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        assert_int_equal(operations[i](value_missing(), value_integer(1)).tag, VALUE_MISSING);
        assert_int_equal(operations[i](value_integer(0), value_missing()).tag, VALUE_MISSING);
        assert_int_equal(operations[i](value_real(0.5), value_text("1")).tag, VALUE_MISSING);
    }
}

static void numbers_come_before_text_and_missing_last(void **state)
{
    const Value ascending[] = {value_real(-1e300),     value_integer(-TWO_TO(100)),
                               value_real(-0.5),       value_integer(0),
                               value_real(0.5),        value_integer(TWO_TO(60) - 1),
                               value_real(0x1p60),     value_integer(TWO_TO(60) + 1),
                               value_integer(LARGEST), value_real(0x1p127),
                               value_text("8u"),       value_text("16u"),
                               value_missing()};
    for (size_t i = 0; i < COUNT_OF(ascending); i++) {
        for (size_t k = 0; k < COUNT_OF(ascending); k++) {
            const int order = value_compare(ascending[i], ascending[k]);
            if ((order < 0) != (i < k) || (order > 0) != (i > k))
                fail_msg("%zu against %zu: %d", i, k, order);
        }
    }
    assert_int_equal(value_compare(value_real(0x1p60), value_integer(TWO_TO(60))), 0);
}

static void spellings_are_short_and_exact(void **state)
{
    check_spelling(value_missing(), "");
    check_spelling(value_text("gemm"), "gemm");
    check_spelling(value_integer(INT64_MIN), "-9223372036854775808");
    check_spelling(value_integer(LARGEST), "170141183460469231731687303715884105727");
    check_spelling(value_integer(-LARGEST - 1), "-170141183460469231731687303715884105728");
    check_spelling(value_real(0.1), "0.1");
    check_spelling(value_real(0.1 + 0.2), "0.30000000000000004");
    check_spelling(value_real(1.0 / 3), "0.3333333333333333");
}

static void every_real_reads_back(void **state)
{
    uint64_t seed = 1;
    Text text = {0};
    for (size_t trial = 0; trial < 10000; trial++) {
        const double real =
            ldexp((double)random_below(&seed, UINT64_C(1) << 53), (int)random_below(&seed, 400) - 250);
        text_clear(&text);
        value_append_exact(&text, value_real(real));
        assert_true(strtod(text.bytes, NULL) == real);
    }
    text_done(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reals_are_finite_and_whole_ones_are_integers),
        cmocka_unit_test(integers_stay_exact_past_a_double),
        cmocka_unit_test(totals_pass_64_bits),
        cmocka_unit_test(overflow_gives_a_real_and_never_wraps),
        cmocka_unit_test(division_keeps_the_fraction),
        cmocka_unit_test(a_zero_divisor_gives_missing),
        cmocka_unit_test(missing_and_text_spread_through_arithmetic),
        cmocka_unit_test(numbers_come_before_text_and_missing_last),
        cmocka_unit_test(spellings_are_short_and_exact),
        cmocka_unit_test(every_real_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
