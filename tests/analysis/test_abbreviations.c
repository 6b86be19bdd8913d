#include "view/answers.h"

#include <countertop/analysis/names/abbreviations.h>
#include <countertop/base/utf8.h>

enum { NARROWEST = 12, WIDEST = 60 };

/* Gives how many of the names needed a number. */
static size_t check_width(Fixture *fixture, const NameArray *names, size_t width)
{
    Abbreviations *all = abbreviations_new(fixture->engine->strings, names->items, names->count, width);
    size_t numbered = 0;
    size_t widest = 0;
    for (size_t i = 0; i < names->count; i++) {
        const char *form = abbreviation_of(all, names->items[i]);
        assert_true(form[0] && utf8_is_valid(span_of(form)));
        widest = MAX(widest, utf8_width(span_of(form)));
        const char *ellipsis = strstr(names->items[i], "…") ? NULL : strstr(form, "…");
        assert_true(!ellipsis || !strstr(ellipsis + 1, "…"));
        numbered += strchr(form, '#') && !strchr(names->items[i], '#');
        for (size_t k = 0; k < i; k++) assert_string_not_equal(form, abbreviation_of(all, names->items[k]));
    }
    assert_in_range(widest, 1, width);
    assert_int_equal(abbreviations_widest(all), widest);
    abbreviations_delete(all);
    return numbered;
}

static NameArray kernels_of(Fixture *fixture, const char *path)
{
    load(fixture, path);
    Result *result = run_query(fixture, (Query){"kernels"}, SHAPE_ROWS);
    NameArray names = {0};
    for (size_t row = 0; row < result->sheet.row_count; row++)
        ARRAY_PUSH(&names, cell(fixture, result->sheet.table, "kernel", row).text);
    result_release(result);
    return names;
}

static void mixbench_names_stay_distinct_at_every_width(void **state)
{
    NameArray names = kernels_of(*state, SAMPLE("mi200-mixbench-timestamps.txt"));
    assert_int_equal(names.count, 167);
    for (size_t width = NARROWEST; width <= WIDEST; width++) {
        const size_t numbered = check_width(*state, &names, width);
        if (width >= 30) assert_int_equal(numbered, 0);
    }
    free(names.items);
}

static void long_real_names_stay_distinct(void **state)
{
    static const char *const paths[] = {"workloads/pytorch-mi300/timestamps.csv",
                                        "rocprofv3/llamacpp/prefill_kernel_trace.csv"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        NameArray names = kernels_of(*state, shared_data(*state, paths[i]));
        for (size_t width = NARROWEST; width < WIDEST; width += 6) check_width(*state, &names, width);
        assert_int_equal(check_width(*state, &names, WIDEST), 0);
        free(names.items);
    }
}

/* `list` has | between the names, and so has the result. */
static const char *shorten(Fixture *fixture, const char *list, size_t width)
{
    StringPool *strings = fixture->engine->strings;
    NameArray names = {0};
    Span rest = span_of(list);
    for (Span name; span_next_part(&rest, '|', &name);) ARRAY_PUSH(&names, strings_intern(strings, name));
    for (size_t other = 4; other <= WIDEST; other++) check_width(fixture, &names, other);
    Abbreviations *all = abbreviations_new(strings, names.items, names.count, width);
    const char *stranger = strings_intern_text(strings, "void stranger(int)");
    assert_ptr_equal(abbreviation_of(all, stranger), stranger);
    const char *forms = abbreviation_of(all, names.items[0]);
    for (size_t i = 1; i < names.count; i++)
        forms = strings_printf(strings, "%s|%s", forms, abbreviation_of(all, names.items[i]));
    abbreviations_delete(all);
    free(names.items);
    return forms;
}

static void signatures_go_first_and_then_namespaces(void **state)
{
    static const char names[] =
        "void at::native::fill<c10::Half>(int, void (*)(int))|(anonymous namespace)::sum(int)";
    assert_string_equal(shorten(*state, names, 40), "at::native::fill<c10::Half>|(anonymous namespace)::sum");
    assert_string_equal(shorten(*state, names, 20), "fill<Half>|sum");
}

static void overloads_and_namesakes_keep_what_differs(void **state)
{
    assert_string_equal(shorten(*state, "add(float*)|add(double*)|mul(float*)", 20),
                        "add(float*)|add(double*)|mul");
    assert_string_equal(shorten(*state, "f|void f()|f()", 20), "f|void f()|f()");
    const char *forms = shorten(*state, "project::first::detail::run|project::second::detail::run", 20);
    assert_contains(forms, "first");
    assert_contains(forms, "second");
}

static void the_function_outlasts_its_return_type_and_arguments(void **state)
{
    assert_string_equal(
        shorten(*state, "std::enable_if<!T7, void>::type lib::mv::kernel<(bool)0, (int)7>(T1)", 20),
        "mv::kernel<0, 7>");
    assert_string_equal(shorten(*state, "copy to device (pinned)", 20), "copy to device");
    assert_string_equal(
        shorten(*state,
                "void elementwise<4, Wrapper<float, Mul>>(int)|void elementwise<4, Wrapper<float, Add>>(int)",
                20),
        "elementwise<4…Mul>>|elementwise<4…Add>>");
}

static void a_word_is_not_shown_twice(void **state)
{
    const char *forms = shorten(
        *state,
        "apply<4, halfway_copy<int, int>>|apply<4, halfwaytofloat_copy<int>>|apply<8, fill<int, int, int>>",
        13);
    assert_contains(forms, "apply…halfw");
    assert_lacks(forms, "4…4");
}

static void a_word_that_breaks_off_is_marked_and_a_number_is_whole(void **state)
{
    assert_string_equal(
        shorten(*state, "apply<int, int, multiplication>|apply<int, int, subtraction, int>", 14),
        "apply…multipl›|apply…subtrac›");
    assert_contains(
        shorten(*state, "run<double, 256, 8, 512>|run<double, 256, 8, 128>|run<int, 256, 8, 512>", 13),
        "run<doubl…512|run<doubl…128|");
}

static void characters_are_never_split(void **state)
{
    const char *forms = shorten(*state,
                                "行列の積を計算する核_単精度_その一|行列の積を計算する核_倍精度_その一|"
                                "größenänderung_äußerst_länglich_é|größenänderung_äußerst_länglich_è",
                                16);
    assert_contains(forms, "単");
    assert_contains(forms, "倍");
    assert_contains(forms, "é");
    assert_contains(forms, "è");
}

static void random_names_stay_distinct(void **state)
{
    static const char *const pieces[] = {"a", "b::", "(", ")",  "<1>", "void ",
                                         "é", "核",  "…", "#1", "#2",  "_long_"};
    StringPool *strings = ((Fixture *)*state)->engine->strings;
    uint64_t seed = 9;
    for (size_t round = 0; round < 200; round++) {
        NameArray names = {0};
        while (names.count < 30) {
            const char *name = "";
            for (uint64_t n = 1 + random_below(&seed, 9); n > 0; n--)
                name = strings_printf(strings, "%s%s", name, pieces[random_below(&seed, COUNT_OF(pieces))]);
            bool known = false;
            for (size_t i = 0; i < names.count; i++) known |= names.items[i] == name;
            if (!known) ARRAY_PUSH(&names, name);
        }
        check_width(*state, &names, 4 + round % 12);
        free(names.items);
    }
}

static int compare_names(const void *a, const void *b)
{
    return compare_naturally(*(const char *const *)a, *(const char *const *)b);
}

/* One column has room for nothing but the number. */
static void repeats_are_numbered_in_the_natural_order_of_their_names(void **state)
{
    static const char *const pieces[] = {"0", "00", "7", "19", "a", "A", "b", "_", "-", "123456789012"};
    StringPool *strings = ((Fixture *)*state)->engine->strings;
    NameArray names = {0};
    for (size_t i = 0; i < 1000; i++) {
        const char *name =
            strings_printf(strings, "kernel%s%s%s", pieces[i % 10], pieces[i / 10 % 10], pieces[i / 100]);
        if (!names_have(&names, name)) ARRAY_PUSH(&names, name);
    }
    Abbreviations *all = abbreviations_new(strings, names.items, names.count, 1);
    qsort(names.items, names.count, sizeof *names.items, compare_names);
    for (size_t i = 0; i < names.count; i++)
        assert_string_equal(abbreviation_of(all, names.items[i]), strings_printf(strings, "#%zu", i + 1));
    abbreviations_delete(all);
    free(names.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(mixbench_names_stay_distinct_at_every_width),
        FIXTURE_TEST(long_real_names_stay_distinct),
        FIXTURE_TEST(signatures_go_first_and_then_namespaces),
        FIXTURE_TEST(overloads_and_namesakes_keep_what_differs),
        FIXTURE_TEST(the_function_outlasts_its_return_type_and_arguments),
        FIXTURE_TEST(a_word_is_not_shown_twice),
        FIXTURE_TEST(a_word_that_breaks_off_is_marked_and_a_number_is_whole),
        FIXTURE_TEST(characters_are_never_split),
        FIXTURE_TEST(random_names_stay_distinct),
        FIXTURE_TEST(repeats_are_numbered_in_the_natural_order_of_their_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
