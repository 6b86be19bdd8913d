/* What is refused in formulas, definitions and catalogs, and where the error points. */
#include "formulas.h"

#include <countertop/model/sources.h>

static void bad_syntax_is_pointed_at(void **state)
{
    static const Example examples[] = {
        {"", "1: expected a number, a name or '(', but the formula ends"},
        {"1 +", "4: expected a number, a name or '(', but the formula ends"},
        {"(1 + 2", "7: expected ')', but the formula ends"},
        {"1 2", "3: expected an operator, not '2'"},
        {"1 ? 2", "6: expected ':', but the formula ends"},
        {"1 & 2", "3: write && for that"},
        {"1 < 2 < 3", "7: comparisons do not chain; join them with &&"},
        {"1 + `odd", "5: this ` is never closed"},
        {"'µµ' # 1", "6: '#' has no meaning here; backticks quote odd names"},
        {"1 + 核", "5: '核' has no meaning here; backticks quote odd names"},
        {"TCC_HIT[-1]", "9: expected a channel number or '*', not '-'"},
        {"2 * 5min", "5: '5min' is not a number; units are ns, us, ms, s, k, M, G, KiB, MiB and GiB"},
        {"1.2.3", "1: '1.2.3' is not a number; units are ns, us, ms, s, k, M, G, KiB, MiB and GiB"},
    };
    assert_examples(*state, NULL, examples);
}

static void unknown_names_suggest_the_nearest(void **state)
{
    static const char *const derived[] = {"speedup=2", NULL};
    static const Example examples[] = {
        {"1 + SQ_WAVS", "5: there is no column 'SQ_WAVS'; did you mean SQ_WAVES?"},
        {"sum(TCC_MIS[*])", "5: there is no column 'TCC_MIS'; did you mean TCC_MISS?"},
        {"spedup", "1: there is no column 'spedup'; did you mean speedup?"},
        {"l2_hitrate", "1: there is no column 'l2_hitrate'; did you mean l2_hit_rate?"},
        {"cpu_core_cycles_", "1: there is no column 'cpu_core_cycles_'; did you mean `cpu_core/cycles/`?"},
        {"xylophone", "1: there is no column 'xylophone'"},
        {"1 + sqr(4)", "5: there is no function 'sqr'; did you mean sqrt?"},
        {"abs(1, 2)", "1: abs does not take 2 arguments"},
        {"2 / $cu_count", "5: this needs $cu_count, from a machine description, --machine or --set"},
        {"l1_utilization",
         "1: l1_utilization needs counters that this file lacks: TCP_GATE_EN2_sum, TCP_GATE_EN1_sum"},
    };
    assert_examples(*state, derived, examples);
    assert_contains(formula_outcome(*state, NULL, "TCC_HIT[2]"), "1: there is no column 'TCC_HIT[2]'");
}

static void types_and_channels_must_agree(void **state)
{
    static const Example examples[] = {
        {"1 + kernel", "5: kernel is text, where a number is needed"},
        {"kernel ? 1 : 2", "1: kernel is text, where a number is needed"},
        {"kernel == 1", "8: one side is text and the other a number"},
        {"1 ? kernel : 2", "3: one side is text and the other a number"},
        {"kernel ~ kernel", "10: ~ needs a regex in quotes on its right"},
        {"kernel ~ 'ab('", "14: missing closing parenthesis"},
        {"SQ_WAVES[*]", "1: SQ_WAVES has no channels"},
        {"TCC_HIT[*] + TCC_REQ[*]", "12: the two sides have different channels"},
        {"sum(SQ_WAVES)",
         "1: sum reduces over channels, as in sum(TCC_REQ[*]); total() and average() go over rows"},
    };
    assert_examples(*state, NULL, examples);
}

static void cycles_are_refused(void **state)
{
    static const char *const derived[] = {"a=b + 1", "b=2 * A",          "own=own",
                                          "leaf=1",  "both=leaf + leaf", NULL};
    static const Example examples[] = {
        {"1 + a", "5: a depends on itself"}, {"own", "1: own depends on itself"}, {"both + leaf", "3 3 3"}};
    assert_examples(*state, derived, examples);
}

static const char *nested(Fixture *fixture, const char *before, const char *core, const char *after,
                          size_t depth)
{
    Text text = {0};
    for (size_t i = 0; i < depth; i++) text_add(&text, before);
    text_add(&text, core);
    for (size_t i = 0; i < depth; i++) text_add(&text, after);
    const char *formula = strings_intern(fixture->engine->strings, text_span(&text));
    text_done(&text);
    return formula;
}

static void depth_is_limited(void **state)
{
    static const char *const shapes[][2] = {{"(", ")"}, {"-", ""}, {"abs(", ")"}, {"", "*1"}, {"0?0:", ""}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        const char *deep = nested(*state, shapes[i][0], "1", shapes[i][1], 390);
        assert_string_equal(formula_outcome(*state, NULL, deep), "1 1 1");
        deep = nested(*state, shapes[i][0], "1", shapes[i][1], 50000);
        assert_contains(formula_outcome(*state, NULL, deep), "the formula nests more than 400 deep");
    }
}

static void depth_is_limited_through_derived_columns_too(void **state)
{
    enum { LINKS = 63 };
    Fixture *fixture = *state;
    StringPool *strings = fixture->engine->strings;
    const char *derived[LINKS + 2] = {[LINKS] = strings_printf(strings, "d%d=1", LINKS)};
    for (int i = 0; i < LINKS; i++)
        derived[i] = nested(fixture, "", strings_printf(strings, "d%d=d%d", i, i + 1), "+1", 390);
    assert_string_equal(formula_outcome(fixture, derived, "d61"), "781 781 781");
    assert_contains(formula_outcome(fixture, derived, "d0"), "nests more than 1000 deep");
    assert_contains(formula_outcome(fixture, derived, "d62 + d61 + d60"), "nests more than 1000 deep");
}

static void a_definition_needs_a_plain_name(void **state)
{
    static const char *const refused[] = {"a + b", "a == b", "a <= b", "=1", "2x=1", "a b=1", "a[0]=1"};
    StringPool *strings = ((Fixture *)*state)->engine->strings;
    Definition definition;
    Error error = {0};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(definition_parse(strings, refused[i], &definition, &error));
    assert_true(definition_parse(strings, " slow = a == b", &definition, &error));
    assert_string_equal(definition.name, "slow");
    assert_string_equal(definition.formula, "a == b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(bad_syntax_is_pointed_at),
        FIXTURE_TEST(unknown_names_suggest_the_nearest),
        FIXTURE_TEST(types_and_channels_must_agree),
        FIXTURE_TEST(cycles_are_refused),
        FIXTURE_TEST(depth_is_limited),
        FIXTURE_TEST(a_definition_needs_a_plain_name),

        FIXTURE_TEST(depth_is_limited_through_derived_columns_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
