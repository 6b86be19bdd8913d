#include "support/support.h"

#include <countertop/base/utf8.h>
#include <countertop/query/notation.h>

static void check(Column column, const double *values, size_t count, const char *expected)
{
    Magnitudes magnitudes = {0};
    for (size_t i = 0; i < count; i++) magnitudes_add(&magnitudes, value_real(values[i]));
    const Notation notation = notation_for(&column, &magnitudes);
    Text labels = {0};
    for (size_t i = 0; i < count; i++) {
        const Label label = notation_label(&notation, value_real(values[i]));
        text_printf(&labels, "%s%s", i > 0 ? "|" : "", label.text);
        assert_true(!notation.is_shared ||
                    utf8_width(span_of(label.text)) <= notation_width(&notation, &magnitudes));
    }
    assert_string_equal(text_string(&labels), expected);
    text_done(&labels);
}

#define assert_column(column, expected, ...)                                                             \
    check(column, (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}) / sizeof(double), \
          expected)

static void counts_share_a_prefix_or_have_none(void **state)
{
    (void)state;
    const Column count = {"count"};
    assert_column(count, "115.9 M|28,540.0 M", 115867300, 28.54e9);
    assert_column(count, "7|28,540,000,000", 7, 28.54e9);
    assert_column(count, "247,000|1,004,789,000", 247000, 1004789000);
    assert_column(count, "0|115,867,300", 0, 115867300);
    assert_column(count, "0.500|1.297|-12.000", 0.5, 1.297, -12);
    assert_column(count, "0.000046|4,103.000000", 4.6e-5, 4103);
}

static void times_and_bytes_share_a_unit(void **state)
{
    (void)state;
    const Column time = {"time", .unit = UNIT_NANOSECONDS};
    const Column bytes = {"bytes", .unit = UNIT_BYTES};
    assert_column(time, "70 µs|149,438 µs", 70000, 149438000);
    assert_column(time, "0.64 µs|70.28 µs", 640, 70280);
    assert_column(time, "4.16 s", 4.16e9);
    assert_column(bytes, "2.00 kB|512.00 kB", 2000, 512000);
}

static void only_zero_reads_as_zero(void **state)
{
    (void)state;
    const Column time = {"time", .unit = UNIT_NANOSECONDS};
    const Column percent = {"percent", .unit = UNIT_PERCENT};
    assert_column(time, "4,158.76 ms|<0.01 ms|>-0.01 ms|0.00 ms", 4158760000, 900, -900, 0);
    assert_column(percent, "93.6 %|<0.1 %|0.0 %", 93.6, 9.72e-05, 0);
    assert_column(percent, "0.072 %|0.004 %", 0.072, 0.004);
}

static void late_moments_stay_apart(void **state)
{
    (void)state;
    const Column moment = {"time", .kind = KIND_INSTANT, .unit = UNIT_NANOSECONDS};
    assert_column(moment, "12.894001 s|12.894005 s", 12894001000, 12894005000);
}

static void unlike_rows_keep_their_own_scale(void **state)
{
    (void)state;
    const Column mixed = {"median", .is_mixed = true};
    assert_column(mixed, "1.297|115.87 M|28.540 G", 1.297, 115867300, 28.54e9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_share_a_prefix_or_have_none),
        cmocka_unit_test(times_and_bytes_share_a_unit),
        cmocka_unit_test(only_zero_reads_as_zero),
        cmocka_unit_test(late_moments_stay_apart),
        cmocka_unit_test(unlike_rows_keep_their_own_scale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
