#include "support/support.h"

#include <countertop/base/regex.h>

static bool matches(Fixture *fixture, const char *pattern, RegexCase rule, const char *text)
{
    Error error = {0};
    Regex *regex = regex_new(pattern, rule, &error);
    assert_non_null(regex);
    const char *name = strings_intern_text(fixture->engine->strings, text);
    bool matched = false;
    assert_true(regex_match_names(regex, &name, 1, &matched, &error));
    regex_delete(regex);
    return matched;
}

static void a_pattern_matches_anywhere(void **state)
{
    assert_true(matches(*state, "<double", REGEX_EXACT_CASE, "benchmark_func<double, 256>"));
    assert_false(matches(*state, "^double", REGEX_EXACT_CASE, "benchmark_func<double, 256>"));
    assert_true(matches(*state, "(a)(b)(c)", REGEX_EXACT_CASE, "abc"));
    assert_true(matches(*state, "", REGEX_EXACT_CASE, ""));
    assert_true(matches(*state, "^.s$", REGEX_EXACT_CASE, "µs"));
}

static void smart_case_minds_case_only_with_a_capital(void **state)
{
    assert_true(matches(*state, "cijk", REGEX_SMART_CASE, "Cijk_Alik"));
    assert_false(matches(*state, "cijk", REGEX_EXACT_CASE, "Cijk_Alik"));
    assert_true(matches(*state, "Cijk", REGEX_SMART_CASE, "Cijk_Alik"));
    assert_false(matches(*state, "Cijk", REGEX_SMART_CASE, "CIJK_ALIK"));
    assert_true(matches(*state, "gemm\\W", REGEX_SMART_CASE, "GEMM<"));
    assert_false(matches(*state, "\\\\W", REGEX_SMART_CASE, "\\w"));
}

/* The pattern is so costly that trying it on every row would pass the limit on work. */
static void it_runs_once_per_distinct_name(void **state)
{
    Fixture *fixture = *state;
    enum { ROWS = 10000 };
    static const char *names[ROWS];
    static bool matched[ROWS];
    for (size_t distinct = 10; distinct <= ROWS; distinct *= ROWS / 10) {
        for (size_t i = 0; i < ROWS; i++)
            names[i] = strings_printf(fixture->engine->strings, "%010zu%s", i % distinct, i % 2 ? "!" : "");
        Regex *regex = regex_new("^(\\d+\\d*)+$", REGEX_SMART_CASE, &fixture->task.error);
        const bool done = regex_match_names(regex, names, ROWS, matched, &fixture->task.error);
        assert_int_equal(done, distinct < ROWS);
        for (size_t i = 0; done && i < ROWS; i++) assert_int_equal(matched[i], i % 2 == 0);
        regex_delete(regex);
    }
}

static void a_missing_name_is_left_alone(void **state)
{
    Error error = {0};
    Regex *regex = regex_new("x", REGEX_SMART_CASE, &error);
    bool matched[] = {true, false};
    assert_true(regex_match_names(regex, (const char *[]){NULL, NULL}, 2, matched, &error));
    assert_true(matched[0] && !matched[1]);
    regex_delete(regex);
}

static void a_bad_pattern_names_its_column(void **state)
{
    Error error = {0};
    assert_null(regex_new("gemm(nt", REGEX_SMART_CASE, &error));
    assert_int_equal(error.kind, ERROR_USAGE);
    assert_int_equal(error.column, 8);
    assert_string_equal(error.message, "missing closing parenthesis");
    assert_null(regex_new("ab)cd", REGEX_SMART_CASE, &error));
    assert_in_range(error.column, 3, 4); /* PCRE2 10.47 points after the fault, and earlier ones at it */
    assert_null(regex_new("a\xFF", REGEX_SMART_CASE, &error));
    assert_null(regex_new("a\\", REGEX_SMART_CASE, &error));
}

static void a_catastrophic_pattern_fails_once_and_for_all(void **state)
{
    Fixture *fixture = *state;
    const char *names[50];
    bool matched[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        names[i] = strings_printf(fixture->engine->strings, "%060zu!", i);
    Regex *regex = regex_new("^(\\d+\\d*)+$", REGEX_SMART_CASE, &fixture->task.error);
    for (size_t call = 0; call < 2; call++) {
        Error error = {0};
        assert_false(regex_match_names(regex, names, COUNT_OF(names), matched, &error));
        assert_int_equal(error.kind, ERROR_USAGE);
        assert_contains(error.message, "limit");
    }
    regex_delete(regex);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_pattern_matches_anywhere),
        FIXTURE_TEST(smart_case_minds_case_only_with_a_capital),
        FIXTURE_TEST(it_runs_once_per_distinct_name),
        cmocka_unit_test(a_missing_name_is_left_alone),
        cmocka_unit_test(a_bad_pattern_names_its_column),
        FIXTURE_TEST(a_catastrophic_pattern_fails_once_and_for_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
