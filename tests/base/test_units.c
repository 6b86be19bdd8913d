#include "support/support.h"

#define assert_label(label, expected) assert_string_equal((label).text, expected)

static Label plain(double real)
{
    return label_number(value_real(real), UNIT_NONE, EVERY_DIGIT);
}

static Label shortened(Integer integer)
{
    return label_number(value_integer(integer), UNIT_NONE, SHORTEN_LARGE);
}

static Label percent(double real)
{
    return label_number(value_real(real), UNIT_PERCENT, EVERY_DIGIT);
}

static void counts_are_grouped_in_thousands(void **state)
{
    assert_label(label_count(0), "0");
    assert_label(label_count(999), "999");
    assert_label(label_count(1000), "1,000");
    assert_label(label_count(UINT64_MAX), "18,446,744,073,709,551,615");
    assert_label(plain(-123), "-123");
    assert_label(plain(-123456), "-123,456");
    assert_label(label_number(value_integer((Integer)1 << 126), UNIT_NONE, SHORTEN_LARGE),
                 "85,070,591,730,234,615,865,843,651,857,942,052,864");
}

static void ids_keep_every_digit(void **state)
{
    assert_label(label_number(value_integer(13386742234691895), UNIT_LABEL, SHORTEN_LARGE),
                 "13386742234691895");
}

static void reals_show_four_digits(void **state)
{
    assert_label(plain(0.259963), "0.2600");
    assert_label(plain(54.931986), "54.93");
    assert_label(plain(9.99996), "10.00");
    assert_label(plain(86733.4), "86,733");
    assert_label(plain(6.25e-10), "6.25e-10");
    assert_label(plain(1.5e30), "1.5e+30");
}

static void large_numbers_take_a_prefix(void **state)
{
    assert_label(shortened(999999999), "999,999,999");
    assert_label(shortened(1000000000), "1.0000 G");
    assert_label(shortened(999999999999), "1.0000 T");
    assert_label(shortened(2525297309812), "2.5253 T");
    assert_label(shortened(-2525297309812), "-2.5253 T");
    assert_label(shortened(INT64_MAX), "9.2234 E");
}

static void durations_take_the_unit_that_fits(void **state)
{
    assert_label(label_duration(0), "0 ns");
    assert_label(label_duration(999), "999 ns");
    assert_label(label_duration(1000), "1.00 µs");
    assert_label(label_duration(18880), "18.9 µs");
    assert_label(label_duration(999499), "999 µs");
    assert_label(label_duration(999500), "1.00 ms");
    assert_label(label_duration(-42825857), "-42.8 ms");
    assert_label(label_duration(1578920000000), "1,579 s");
    assert_label(label_number(value_real(12.5), UNIT_NANOSECONDS, EVERY_DIGIT), "12.5 ns");
}

static void only_zero_reads_as_zero_percent(void **state)
{
    assert_label(percent(0), "0.0 %");
    assert_label(percent(19.24), "19.2 %");
    assert_label(percent(100), "100.0 %");
    assert_label(percent(0.0715683), "0.072 %");
    assert_label(percent(-0.004), "-0.0040 %");
    assert_label(percent(1e-9), "<0.001 %");
    assert_label(percent(-9.72e-05), ">-0.001 %");
}

static void a_huge_percentage_is_not_cut_short(void **state)
{
    assert_label(percent(1e70), "1e+70 %");
}

static void missing_has_no_label(void **state)
{
    for (Unit unit = UNIT_NONE; unit <= UNIT_PERCENT; unit++)
        assert_label(label_number(value_missing(), unit, EVERY_DIGIT), "");
}

static void only_one_is_singular(void **state)
{
    assert_label(label_plural(0, "kernel", "kernels"), "0 kernels");
    assert_label(label_plural(1, "kernel", "kernels"), "1 kernel");
    assert_label(label_plural(1024, "kernel", "kernels"), "1,024 kernels");
}

static void byte_sizes_are_powers_of_1024(void **state)
{
    static const struct {
        const char *text;
        size_t bytes;
    } sizes[] = {{"0", 0},         {"512", 512},    {"512B", 512},          {"64K", 65536},
                 {"64 kb", 65536}, {"3m", 3145728}, {"1.5GiB", 1610612736}, {"2T", 2199023255552}};
    static const char *const refused[] = {"", "G", "-1", "nan", "12iB", "12X", "1KK", "1e30", "9999999T"};
    size_t bytes = 1;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        assert_true(parse_byte_size(sizes[i].text, &bytes));
        assert_int_equal(bytes, sizes[i].bytes);
    }
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        if (parse_byte_size(refused[i], &bytes)) fail_msg("'%s' was accepted", refused[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_grouped_in_thousands),
        cmocka_unit_test(ids_keep_every_digit),
        cmocka_unit_test(reals_show_four_digits),
        cmocka_unit_test(large_numbers_take_a_prefix),
        cmocka_unit_test(durations_take_the_unit_that_fits),
        cmocka_unit_test(only_zero_reads_as_zero_percent),
        cmocka_unit_test(a_huge_percentage_is_not_cut_short),
        cmocka_unit_test(missing_has_no_label),
        cmocka_unit_test(only_one_is_singular),
        cmocka_unit_test(byte_sizes_are_powers_of_1024),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
