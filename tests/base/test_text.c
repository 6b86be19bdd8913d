#include "support/support.h"

#define assert_span(span, expected) assert_true(span_equals(span, span_of(expected)))

static void trimming_drops_blanks_and_no_break_spaces(void **state)
{
    assert_span(span_trim(span_of(" \u00A0\ta b\r\n\u00A0")), "a b");
    assert_span(span_trim(span_of(" \u00A0 ")), "");
    assert_span(span_trim(span_of("voilà")), "voilà"); /* it ends in the second byte of a no-break space */
}

static void comparisons_ignore_case_and_keep_inside_the_span(void **state)
{
    const Span name = {"Kernel_Name", 6};
    assert_true(span_is(name, "KERNEL"));
    assert_false(span_is(name, "kern"));
    assert_false(span_is(name, "kernel_"));
    assert_true(span_starts_with(name, "kern"));
    assert_false(span_starts_with(name, "kernel_"));
    assert_true(span_ends_with(name, "NEL"));
    assert_false(span_ends_with(name, "a kernel"));
    assert_true(span_contains(name, "RNE"));
    assert_true(span_contains(span_of(""), ""));
    assert_false(span_contains(name, "name"));
    assert_false(span_equals(name, span_of("kernel")));
}

static bool next_field(Span *rest, Span *part)
{
    return span_next_part(rest, ',', part);
}

static void check_pieces(bool (*next)(Span *, Span *), const char *whole, const char *expected)
{
    Text pieces = {0};
    for (Span rest = span_of(whole), piece; next(&rest, &piece);)
        text_printf(&pieces, "[%.*s]", (int)piece.length, piece.bytes);
    assert_string_equal(text_string(&pieces), expected);
    text_done(&pieces);
}

static void parts_may_be_empty(void **state)
{
    check_pieces(next_field, "a,,b,", "[a][][b][]");
    check_pieces(next_field, "", "[]");
}

static void lines_end_in_three_ways(void **state)
{
    check_pieces(span_next_line, "a\nb\r\nc\rd\n\r\ne", "[a][b][c][d][][e]");
    check_pieces(span_next_line, "a\n", "[a]");
    check_pieces(span_next_line, "", "");
}

static void words_are_never_empty(void **state)
{
    check_pieces(span_next_word, "  2.8 \t104546  x ", "[2.8][104546][x]");
    check_pieces(span_next_word, " \t", "");
}

static void only_a_whole_word_is_among_the_words(void **state)
{
    const char *words = " cpu_core\tIMC  \xC2\xA0upi m2m";
    const char *const among[] = {"CPU_core", "imc", "upi", "m2m"};
    const char *const others[] = {"", "cpu", "core", "m2mx", "upi m2m", " "};
    for (size_t i = 0; i < COUNT_OF(among); i++) assert_true(span_is_among(span_of(among[i]), words));
    for (size_t i = 0; i < COUNT_OF(others); i++) assert_false(span_is_among(span_of(others[i]), words));
    assert_false(span_is_among(span_of("imc"), ""));
}

static void natural_order_reads_digits_as_numbers(void **state)
{
    static const char *const ascending[] = {"",
                                            "007",
                                            "7",
                                            "8u",
                                            "16u",
                                            "99999999999999999999",
                                            "100000000000000000000",
                                            "A",
                                            "a",
                                            "a2",
                                            "a2b",
                                            "a10",
                                            "B",
                                            "TCC[9]",
                                            "tcc[10]"};
    for (size_t i = 0; i < COUNT_OF(ascending); i++) {
        for (size_t k = 0; k < COUNT_OF(ascending); k++) {
            const int order = compare_naturally(ascending[i], ascending[k]);
            if ((order < 0) != (i < k) || (order > 0) != (i > k))
                fail_msg("'%s' against '%s': %d", ascending[i], ascending[k], order);
        }
    }
}

static const char *suggest(const char *word)
{
    static const char *const candidates[] = {"total_ns", "mean_ns", "median_ns",
                                             "min_ns",   "max_ns",  "TCC_HIT"};
    Suggestion suggestion = {span_of(word)};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) suggestion_offer(&suggestion, candidates[i]);
    return suggestion.best;
}

static void the_nearest_candidate_is_suggested(void **state)
{
    assert_string_equal(suggest("totl_ns"), "total_ns");
    assert_string_equal(suggest("mediam_ns"), "median_ns");
    assert_string_equal(suggest("tcc_hits"), "TCC_HIT");
    assert_string_equal(suggest("mix_ns"), "min_ns"); /* the first of two that are as near */
    assert_null(suggest("bandwidth"));
    char long_word[300] = "";
    memset(long_word, 'x', sizeof long_word - 1);
    assert_null(suggest(long_word));
}

static void text_grows_and_stays_terminated(void **state)
{
    Text text = {0};
    assert_string_equal(text_string(&text), "");
    text_clear(&text);
    text_add(&text, "a");
    text_add_char(&text, 'b');
    text_append(&text, (Span){"cde", 1});
    text_repeat(&text, '-', 3);
    text_printf(&text, "%d", 42);
    assert_string_equal(text_string(&text), "abc---42");
    text_printf(&text, "%10000s", "end");
    assert_int_equal(strlen(text_string(&text)), 10008);
    text_clear(&text);
    assert_span(text_span(&text), "");
    text_done(&text);
}

static void splicing_inserts_replaces_and_deletes(void **state)
{
    Text text = {0};
    text_splice(&text, 0, 0, span_of("held"));
    text_splice(&text, 3, 0, span_of("lo, wide worl"));
    assert_string_equal(text_string(&text), "hello, wide world");
    text_splice(&text, 5, 7, span_of("_"));
    assert_string_equal(text_string(&text), "hello_world");
    text_splice(&text, 5, 6, (Span){0});
    assert_string_equal(text_string(&text), "hello");
    assert_int_equal(text.length, 5);
    text_done(&text);
}

static void a_part_is_found_at_every_place_of_a_long_text(void **state)
{
    for (size_t length = 4; length < 60; length++) {
        char *bytes = memory_new(length, 1); /* of the exact size, for the sanitizer */
        for (size_t place = 0; place + 4 <= length; place++) {
            memset(bytes, 'g', length);
            memcpy(bytes + place, (char[]){'G', 'p', 'U', '_'}, 4);
            assert_true(span_contains((Span){bytes, length}, "gpu_"));
            assert_false(span_contains((Span){bytes, place + 3}, "gpu_"));
            assert_false(
                span_contains((Span){bytes, length}, "gpu\x7F")); /* differs from _ as a does from A */
            assert_false(span_contains((Span){bytes, length}, "gxu_"));
        }
        free(bytes);
    }
}

static void a_line_may_end_at_any_place(void **state)
{
    static const char *const ends[] = {"\n", "\r", "\r\n"};
    Text text = {0};
    for (size_t length = 0; length < 1100; length++) {
        text_clear(&text);
        text_printf(&text, "%*s%snext\n", (int)length, "", ends[length % COUNT_OF(ends)]);
        Span rest = text_span(&text);
        Span line;
        assert_true(span_next_line(&rest, &line));
        assert_int_equal(line.length, length);
        assert_span(rest, "next\n");
    }
    text_done(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trimming_drops_blanks_and_no_break_spaces),
        cmocka_unit_test(comparisons_ignore_case_and_keep_inside_the_span),
        cmocka_unit_test(parts_may_be_empty),
        cmocka_unit_test(lines_end_in_three_ways),
        cmocka_unit_test(words_are_never_empty),
        cmocka_unit_test(only_a_whole_word_is_among_the_words),
        cmocka_unit_test(natural_order_reads_digits_as_numbers),
        cmocka_unit_test(the_nearest_candidate_is_suggested),
        cmocka_unit_test(text_grows_and_stays_terminated),
        cmocka_unit_test(splicing_inserts_replaces_and_deletes),
        cmocka_unit_test(a_part_is_found_at_every_place_of_a_long_text),
        cmocka_unit_test(a_line_may_end_at_any_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
