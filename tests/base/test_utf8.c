#include "support/support.h"

#include <countertop/base/utf8.h>

#define assert_span(span, expected) assert_true(span_equals(span, span_of(expected)))

static void encoding_agrees_with_the_compiler(void **state)
{
    static const uint32_t characters[] = {0x7F, 0xB5, 0x7FF, 0x800, 0xFFFD, 0x10000, 0x10FFFF};
    Text text = {0};
    for (size_t i = 0; i < COUNT_OF(characters); i++) utf8_append(&text, characters[i]);
    assert_string_equal(text.bytes, "\x7F\u00B5\u07FF\u0800\uFFFD\U00010000\U0010FFFF");
    text_done(&text);
}

static void every_character_reads_back(void **state)
{
    Text text = {0};
    for (uint32_t character = 0; character <= 0x10FFFF; character++) {
        if (character >= 0xD800 && character <= 0xDFFF) continue;
        text_clear(&text);
        utf8_append(&text, character);
        Span rest = text_span(&text);
        assert_true(utf8_is_valid(rest));
        assert_int_equal(utf8_next(&rest), character);
        assert_int_equal(rest.length, 0);
    }
    text_done(&text);
}

static void a_malformed_sequence_costs_one_byte(void **state)
{
    static const char *const sequences[] = {
        "\x80",             /* a lone continuation */
        "\xC0\xAF",         /* overlong */
        "\xE0\x9F\xBF",     /* overlong */
        "\xF0\x8F\xBF\xBF", /* overlong */
        "\xED\xA0\x80",     /* a surrogate */
        "\xF4\x90\x80\x80", /* past U+10FFFF */
        "\xE2\x82",         /* cut short */
        "\xC3(",
        "\xFF",
    };
    for (size_t i = 0; i < COUNT_OF(sequences); i++) {
        Span rest = span_of(sequences[i]);
        assert_false(utf8_is_valid(rest));
        assert_int_equal(utf8_next(&rest), REPLACEMENT_CHARACTER);
        assert_ptr_equal(rest.bytes, sequences[i] + 1);
    }
}

static void repair_reads_latin_1_and_replaces_nul(void **state)
{
    Text text = {0};
    utf8_append_repaired(&text, span_of("5 \xB5s, "));
    utf8_append_repaired(&text, (Span){"µ\0s", 4});
    assert_span(text_span(&text), "5 µs, µ\uFFFDs");
    text_done(&text);
}

static void control_characters_never_come_out(void **state)
{
    Text text = {0};
    utf8_append_printable(&text, span_of("a\tb\n\x1B[2J\x7F\xC2\x9B|\x9B|é"));
    assert_string_equal(text.bytes, "a b ?[2J??|\uFFFD|é");
    text_done(&text);
}

static void width_counts_cells(void **state)
{
    assert_int_equal(utf8_width(span_of("")), 0);
    assert_int_equal(utf8_width(span_of("5 µs")), 4);
    assert_int_equal(utf8_width(span_of("行列")), 4);
    assert_int_equal(utf8_width(span_of("e\u0301")), 1);
    assert_int_equal(utf8_width(span_of("\xFF\t")), 2);
}

static void heads_and_tails_do_not_split_a_character(void **state)
{
    const Span name = span_of("a行列z");
    assert_span(utf8_head(name, 0), "");
    assert_span(utf8_head(name, 2), "a");
    assert_span(utf8_head(name, 3), "a行");
    assert_span(utf8_head(name, 9), "a行列z");
    assert_span(utf8_tail(name, 0), "");
    assert_span(utf8_tail(name, 2), "z");
    assert_span(utf8_tail(name, 3), "列z");
    assert_span(utf8_tail(name, 9), "a行列z");
}

static void an_accent_stays_with_its_letter(void **state)
{
    assert_span(utf8_head(span_of("e\u0301x"), 1), "e\u0301");
    assert_span(utf8_tail(span_of("e\u0301x"), 1), "x");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(encoding_agrees_with_the_compiler),
        cmocka_unit_test(every_character_reads_back),
        cmocka_unit_test(a_malformed_sequence_costs_one_byte),
        cmocka_unit_test(repair_reads_latin_1_and_replaces_nul),
        cmocka_unit_test(control_characters_never_come_out),
        FIXTURE_TEST(width_counts_cells),
        FIXTURE_TEST(heads_and_tails_do_not_split_a_character),
        FIXTURE_TEST(an_accent_stays_with_its_letter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
