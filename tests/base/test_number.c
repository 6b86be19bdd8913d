#include "support/support.h"

#include <countertop/base/number.h>

typedef struct Spelling {
    const char *text;
    int64_t integer;
} Spelling;

static Value parsed(const char *text, DecimalMark mark)
{
    Value value;
    if (!number_parse(span_of(text), mark, &value)) fail_msg("'%s' was refused", text);
    return value;
}

static void check_integer(const char *text, Value value, Integer expected)
{
    if (value.tag != VALUE_INTEGER || value.integer != expected) fail_msg("'%s' was misread", text);
}

static void check_real(const char *text, Value value, double expected)
{
    if (!value_is_number(value) || value_to_real(value) != expected) fail_msg("'%s' was misread", text);
}

static void whole_numbers_are_exact_in_every_spelling(void **state)
{
    static const Spelling spellings[] = {
        {"16384", 16384},
        {"16384.0", 16384},
        {"16384.", 16384},
        {"16384.000000", 16384},
        {"0.00000000e+00", 0},
        {"-0.0", 0},
        {"007", 7},
        {"+12", 12},
        {"-12", -12},
        {"\u221212", -12},
        {" \t42\u00A0\r", 42},
        {"565,820,784,000", 565820784000},
        {"577,856,970", 577856970},
        {"1 234 567", 1234567},
        {"1'234", 1234},
        {"1\u00A0234\u202F567\u2019890", 1234567890},
        {"8.1097E+14", 810970000000000},
        {"1500e-2", 15},
        {"13386742234691895", 13386742234691895},
        {"13386742234691895.0", 13386742234691895},
        {"1.3386742234691895e16", 13386742234691895},
        {"9223372036854775807", INT64_MAX},
        {"-9223372036854775808", INT64_MIN},
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        check_integer(spellings[i].text, parsed(spellings[i].text, DECIMAL_POINT), spellings[i].integer);
    check_integer("2^64 - 1", parsed("18446744073709551615", DECIMAL_POINT), UINT64_MAX);
    check_integer("2^100", parsed("1267650600228229401496703205376", DECIMAL_POINT), (Integer)1 << 100);
}

static void fractions_are_the_nearest_reals(void **state)
{
    static const char *const spellings[] = {"6.8125000000",
                                            ".5",
                                            "-0.1",
                                            "1e-5",
                                            "1e40",
                                            "4.9e-324",
                                            "1.7976931348623157e308",
                                            "2.2250738585072011e-308",
                                            "0.30000000000000004",
                                            "6.25238E-10"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const Value value = parsed(spellings[i], DECIMAL_POINT);
        assert_int_equal(value.tag, VALUE_REAL);
        check_real(spellings[i], value, strtod(spellings[i], NULL));
    }
    check_real("grouped", parsed("1,101.01", DECIMAL_POINT), 1101.01);
}

static void a_decimal_comma_swaps_the_marks(void **state)
{
    check_integer("grouped", parsed("3.642.649.330", DECIMAL_COMMA), 3642649330);
    check_integer("exponent", parsed("8,1097E+14", DECIMAL_COMMA), 810970000000000);
    check_real("both", parsed("1.101,01", DECIMAL_COMMA), 1101.01);
    check_real("fraction", parsed("1,234", DECIMAL_COMMA), 1.234);
    assert_false(number_parse(span_of("1.5"), DECIMAL_COMMA, &(Value){0}));
}

static void missing_is_never_zero(void **state)
{
    static const char *const spellings[] = {
        "",     "  ", "<not counted>", "<not supported>", "None", "n/a", "N/A", "#N/A", "NA", "NaN",
        "null", "-",  " None "};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        assert_int_equal(parsed(spellings[i], DECIMAL_POINT).tag, VALUE_MISSING);
    assert_false(spells_missing(span_of("0")));
}

static void anything_else_is_refused(void **state)
{
    static const char *const texts[] = {
        "abc",  "12abc",  "0x7f",     "1.2.3", "1e",   "1e+", "e5",  ".",   "+",     "--1",           "+-1",
        "1,23", "1,2345", "1234,567", "0,123", ",123", "1,",  "1 2", "inf", "1e999", "1e99999999999", "12%"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Value value = value_integer(1);
        if (number_parse(span_of(texts[i]), DECIMAL_POINT, &value)) fail_msg("'%s' was accepted", texts[i]);
        assert_int_equal(value.tag, VALUE_MISSING);
    }
}

static void parsing_stops_at_the_end_of_the_span(void **state)
{
    Value value;
    assert_true(number_parse((Span){"12345", 3}, DECIMAL_POINT, &value));
    check_integer("123", value, 123);
}

static void rounding_does_not_pass_through_a_double(void **state)
{
    static const Spelling spellings[] = {
        {"13386742234691895.4", 13386742234691895},
        {"13386742234691894.5", 13386742234691895},
        {"9007199254740992.9", 9007199254740993},
        {"-9007199254740992.5", -9007199254740993},
        {"999.5", 1000},
        {"0.5", 1},
        {"0.49", 0},
        {"0.05", 0},
        {"7", 7},
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        Value value;
        assert_true(number_parse_rounded(span_of(spellings[i].text), DECIMAL_POINT, &value));
        check_integer(spellings[i].text, value, spellings[i].integer);
    }
}

static void add_random_digits(Text *text, uint64_t *seed, size_t count)
{
    for (size_t i = 0; i < count; i++) text_add_char(text, (char)('0' + random_below(seed, 10)));
}

static void integers_agree_with_strtoll(void **state)
{
    uint64_t seed = 1;
    Text text = {0};
    for (size_t trial = 0; trial < 20000; trial++) {
        text_clear(&text);
        if (random_below(&seed, 2)) text_add_char(&text, '-');
        add_random_digits(&text, &seed, 1 + random_below(&seed, 18));
        check_integer(text.bytes, parsed(text.bytes, DECIMAL_POINT), strtoll(text.bytes, NULL, 10));
    }
    text_done(&text);
}

static void reals_agree_with_strtod(void **state)
{
    uint64_t seed = 2;
    Text text = {0};
    for (size_t trial = 0; trial < 50000; trial++) {
        const size_t longest = trial % 10 == 0 ? 80 : 12;
        text_clear(&text);
        if (random_below(&seed, 2)) text_add_char(&text, '-');
        add_random_digits(&text, &seed, random_below(&seed, longest));
        text_add_char(&text, '.');
        add_random_digits(&text, &seed, 1 + random_below(&seed, longest));
        if (random_below(&seed, 2)) text_printf(&text, "e%d", (int)random_below(&seed, 100) - 50);
        check_real(text.bytes, parsed(text.bytes, DECIMAL_POINT), strtod(text.bytes, NULL));
    }
    text_done(&text);
}

static void the_fast_path_agrees_with_strtoll_whatever_follows(void **state)
{
    uint64_t seed = 3;
    for (size_t trial = 0; trial < 20000; trial++) {
        const size_t length = 1 + trial % 18;
        char bytes[32];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (char)(i < length ? '0' + random_below(&seed, 10) : random_below(&seed, 256));
        int64_t number = -1;
        assert_true(number_parse_digits((Span){bytes, length}, &number));
        bytes[length] = '\0';
        assert_int_equal(number, strtoll(bytes, NULL, 10));
    }
}

static void the_fast_path_refuses_every_other_byte_in_every_place(void **state)
{
    char bytes[32];
    int64_t number = 0;
    for (size_t length = 1; length <= 18; length++) {
        for (size_t place = 0; place < length; place++) {
            for (int byte = 0; byte < 256; byte++) {
                memset(bytes, '9', sizeof bytes);
                bytes[place] = (char)byte;
                assert_int_equal(number_parse_digits((Span){bytes, length}, &number),
                                 byte >= '0' && byte <= '9');
            }
        }
    }
    memset(bytes, '9', sizeof bytes);
    assert_false(number_parse_digits((Span){bytes, 0}, &number));
    assert_false(number_parse_digits((Span){bytes, 19}, &number));
}

static MarkEvidence evidence_of(const char *cells)
{
    MarkEvidence evidence = {0};
    for (Span rest = span_of(cells), part; span_next_part(&rest, ';', &part);)
        mark_evidence_add(&evidence, part);
    return evidence;
}

static void the_decimal_mark_follows_the_evidence(void **state)
{
    const MarkEvidence german = evidence_of("1.101,01;3.642.649.330;1,234;12;a,b;0.5");
    assert_int_equal(german.comma, 2);
    assert_int_equal(german.point, 1);
    assert_int_equal(german.ambiguous, 1);
    assert_int_equal(mark_evidence_verdict(&german), DECIMAL_COMMA);
    const MarkEvidence unsure = evidence_of("1,234;5.678");
    assert_int_equal(unsure.ambiguous, 2);
    assert_int_equal(mark_evidence_verdict(&unsure), DECIMAL_POINT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_numbers_are_exact_in_every_spelling),
        cmocka_unit_test(fractions_are_the_nearest_reals),
        cmocka_unit_test(a_decimal_comma_swaps_the_marks),
        cmocka_unit_test(missing_is_never_zero),
        cmocka_unit_test(anything_else_is_refused),
        cmocka_unit_test(parsing_stops_at_the_end_of_the_span),
        cmocka_unit_test(rounding_does_not_pass_through_a_double),
        cmocka_unit_test(integers_agree_with_strtoll),
        cmocka_unit_test(reals_agree_with_strtod),
        cmocka_unit_test(the_fast_path_agrees_with_strtoll_whatever_follows),
        cmocka_unit_test(the_fast_path_refuses_every_other_byte_in_every_place),
        cmocka_unit_test(the_decimal_mark_follows_the_evidence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
