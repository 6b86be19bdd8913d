/* What formulas compute on single rows. formulas.c has the table. */
#include "formulas.h"

#define ALWAYS(value) value " " value " " value

static void operators_bind_as_in_c(void **state)
{
    static const Example examples[] = {
        {"1 + 2 * 3", ALWAYS("7")},   {"(1 + 2) * 3", ALWAYS("9")},       {"10 - 4 - 3", ALWAYS("3")},
        {"24 / 4 / 2", ALWAYS("3")},  {"7 / 2", ALWAYS("3.5")},           {"-2 + 5 - -1", ALWAYS("4")},
        {"!0 + 1", ALWAYS("2")},      {"1 + 1 == 2", ALWAYS("1")},        {"1 || 0 && 0", ALWAYS("1")},
        {"0 && 0 == 0", ALWAYS("0")}, {"1 ? 2 : 0 ? 3 : 4", ALWAYS("2")}, {"0 || 1 ? 5 : 6 + 1", ALWAYS("5")},
        {"SQ_INSTS < 9", "0 1 0"},    {"SQ_INSTS <= 9", "0 1 1"},         {"SQ_INSTS > 9", "1 0 0"},
        {"SQ_INSTS >= 9", "1 0 1"},   {"SQ_INSTS = 9", "0 0 1"},          {"SQ_INSTS != 9", "1 1 0"},
        {"SQ_INSTS < 9.5", "0 1 1"},  {"0.5 && 2", ALWAYS("1")},
    };
    assert_examples(*state, NULL, examples);
}

static void functions_give_missing_outside_their_domain(void **state)
{
    static const Example examples[] = {
        {"abs(8 - SQ_INSTS)", "2 1 1"}, {"abs(-0.25)", ALWAYS("0.25")},    {"sqrt(SQ_WAVES)", "2 0 -"},
        {"sqrt(-1)", ALWAYS("-")},      {"log2(SQ_WAVES)", "2 - -"},       {"log10(1000)", ALWAYS("3")},
        {"min(SQ_INSTS, 8)", "8 7 8"},  {"max(SQ_WAVES, 0.5)", "4 0.5 -"}, {"total(SQ_WAVES)", "4 0 -"},
        {"average(SQ_WAVES)", "4 0 -"},
    };
    assert_examples(*state, NULL, examples);
}

static void suffixes_scale_exactly(void **state)
{
    static const Example examples[] = {
        {"7ns", ALWAYS("7")},
        {"50us + 1µs", ALWAYS("51000")},
        {"1.1ms", ALWAYS("1100000")},
        {".5s", ALWAYS("500000000")},
        {"1e-3s", ALWAYS("1000000")},
        {"1k + 1K + 1M + 1G + 1T", ALWAYS("1001001002000")},
        {"1KB + 1MB + 1GB", ALWAYS("1001001000")},
        {"1.5KiB", ALWAYS("1536")},
        {"1MiB + 1GiB", ALWAYS("1074790400")},
        {"duration_ns > 50us && kernel ~ \"gemm\"", "1 0 0"},
    };
    assert_examples(*state, NULL, examples);
}

static void names_ignore_case_and_may_be_quoted(void **state)
{
    static const char *const derived[] = {"later = Twice + 1", "twice=2 * sq_insts", "hits=TCC_HIT[*] * 2",
                                          NULL};
    static const Example examples[] = {
        {"Sq_Waves", "4 0 -"},
        {"SQRT(4)", ALWAYS("2")},
        {"`cpu_core/cycles/` / 1e9", "3 0.5 1"},
        {"`tick``mark`", "1 2 3"},
        {"`TCC_HIT[3]` + tcc_hit[ 0 ]", "6 3 6"},
        {"LATER", "21 15 19"},
        {"hits[3]", "10 6 8"},
        {"l2_hit_rate", "50 45 -"},
        {"l2_imbalance", "1.5 1 -"},
        {"l2_channel_hit_rate[1]", "75 75 -"},
        {"time", "0 159008 259008"},
        {"occurrence", ALWAYS("1")},
    };
    assert_examples(*state, derived, examples);
}

static void integers_stay_exact_while_they_fit(void **state)
{
    static const Example examples[] = {
        {"end_ns - start_ns", "60000 1 50000"},
        {"start_ns == 9007199254740993", "1 0 0"},
        {"start_ns == 9007199254740992", "0 0 0"},
        {"9223372036854775807 + 1", ALWAYS("9223372036854775808")},
        {"-9223372036854775807 - 2", ALWAYS("-9223372036854775809")},
        {"4294967297 * 4294967297", ALWAYS("18446744082299486209")},
        {"4294967297 * 4294967297 / 4294967297", ALWAYS("4294967297")},
        {"1e18 * 1e18 * 1000 > 9e38", ALWAYS("1")},
        {"1e300 * 1e300", ALWAYS("-")},
        {"sum(TCC_REQ[*] * 0 + 9223372036854775807)", ALWAYS("18446744073709551614")},
    };
    assert_examples(*state, NULL, examples);
}

static void missing_inputs_and_zero_divisors_give_missing(void **state)
{
    static const Example examples[] = {
        {"SQ_INSTS / SQ_WAVES", "2.5 - -"}, {"0 / 0", ALWAYS("-")},
        {"SQ_WAVES * 0", "0 0 -"},          {"SQ_WAVES + 1", "5 1 -"},
        {"SQ_WAVES == SQ_WAVES", "1 1 -"},  {"!SQ_WAVES", "0 1 -"},
        {"SQ_WAVES ? 1 : 2", "1 2 -"},      {"missing(SQ_WAVES) ? -1 : SQ_WAVES", "4 0 -1"},
        {"missing(gpu)", ALWAYS("1")},
    };
    assert_examples(*state, NULL, examples);
}

static void one_side_may_settle_a_logical_operator(void **state)
{
    static const Example examples[] = {
        {"SQ_WAVES && 0", "0 0 0"}, {"0 && SQ_WAVES", "0 0 0"}, {"SQ_WAVES && 1", "1 0 -"},
        {"SQ_WAVES || 1", "1 1 1"}, {"1 || SQ_WAVES", "1 1 1"}, {"0 || SQ_WAVES", "1 0 -"},
    };
    assert_examples(*state, NULL, examples);
}

static void text_is_compared_and_matched_with_smart_case(void **state)
{
    static const Example examples[] = {
        {"kernel == 'gemm'", "1 0 0"}, {"kernel == 'copy'", "0 0 0"},
        {"'8u' < '16u'", ALWAYS("1")}, {"kernel ~ 'copy'", "0 1 0"},
        {"kernel ~ 'Gem'", "0 0 0"},   {"kernel !~ '^gem\\w$'", "0 1 0"},
        {"SQ_WAVES ~ '^4$'", "1 0 -"}, {"SQ_INSTS > 8 ? kernel : 'it''s'", "gemm it's gemv"},
    };
    assert_examples(*state, NULL, examples);
}

static void channels_spread_and_reduce(void **state)
{
    static const Example examples[] = {
        {"100 * TCC_HIT[*] / (TCC_HIT[*] + TCC_MISS[*])", "25,75,50 -,75,25 50,-,25"},
        {"TCC_REQ + SQ_INSTS", "20,40 12,12 9,9"},
        {"max(TCC_REQ[*], 7)", "10,30 7,7 7,7"},
        {"sum(TCC_HIT[*])", "9 9 -"},
        {"mean(TCC_HIT[*])", "3 3 -"},
        {"min(TCC_HIT[*])", "1 0 -"},
        {"max(TCC_HIT[*])", "5 6 -"},
        {"stddev(TCC_HIT[*])", "2 3 -"},
        {"median(TCC_HIT[*])", "3 3 -"},
        {"median(TCC_MISS[*])", "3 2 2"},
        {"median(TCC_REQ[*])", "20 5 0"},
        {"sum(TCC_MISS[*] > 2)", "2 1 1"},
        {"TCC_REQ[*] / sum(TCC_REQ[*])", "0.25,0.75 0.5,0.5 -,-"},
    };
    assert_examples(*state, NULL, examples);
}

static void appended_names_and_values_read_back(void **state)
{
    Text formula = {0};
    formula_append_name(&formula, "tick`mark");
    text_add(&formula, " + ");
    formula_append_name(&formula, "TCC_HIT[3]");
    text_add(&formula, " > ");
    formula_append_value(&formula, value_real(5.5));
    text_add(&formula, " ? kernel : ");
    formula_append_value(&formula, value_text("\"a\\\""));
    assert_string_equal(formula_outcome(*state, NULL, text_string(&formula)), "gemm \"a\\\" gemv");
    text_done(&formula);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(operators_bind_as_in_c),
        FIXTURE_TEST(functions_give_missing_outside_their_domain),
        FIXTURE_TEST(suffixes_scale_exactly),
        FIXTURE_TEST(names_ignore_case_and_may_be_quoted),
        FIXTURE_TEST(integers_stay_exact_while_they_fit),
        FIXTURE_TEST(missing_inputs_and_zero_divisors_give_missing),
        FIXTURE_TEST(one_side_may_settle_a_logical_operator),
        FIXTURE_TEST(text_is_compared_and_matched_with_smart_case),
        FIXTURE_TEST(channels_spread_and_reduce),
        FIXTURE_TEST(appended_names_and_values_read_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
