/* Input past each documented limit is refused by name, within 512 MiB of address space. */
#include "limited.h"

#include "support/packing.h"

#define HEADER "KernelName,BeginNs,EndNs"
#define ENDLESS "^(.|.)+[@#][@#]"

enum { MIB = 1 << 20, FAILED = 1, MISUSED = 2 };

#if defined(__has_feature)
#define IS_SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#elif defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define IS_SANITIZED 1
#else
#define IS_SANITIZED 0
#endif

/* A sanitizer reserves terabytes. */
static Ending run_capped(Link *link, const char *arguments)
{
    return limited_run(link, IS_SANITIZED ? "" : "ulimit -v 524288;", arguments);
}

static void assert_refused(Link *link, const char *arguments, int status, const char *message)
{
    const Ending ending = run_capped(link, arguments);
    assert_contains(ending.messages, message);
    assert_int_equal(ending.status, status);
    assert_string_equal(ending.output, "");
}

/* A # in the unit becomes the number of the copy. The caller frees the text. */
static Text repeated(const char *start, const char *unit, size_t copies, const char *end)
{
    Text text = {0};
    text_add(&text, start);
    const char *mark = strchr(unit, '#');
    for (size_t i = 0; i < copies; i++) {
        text_append(&text, mark ? span_between(unit, mark) : span_of(unit));
        if (mark) text_printf(&text, "%zu%s", i, mark + 1);
    }
    text_add(&text, end);
    return text;
}

static void write_input(const Link *link, const char *start, const char *unit, size_t copies, const char *end)
{
    Text text = repeated(start, unit, copies, end);
    scratch_write_bytes(link->fixture, "input", text_span(&text));
    text_done(&text);
}

static void a_field_or_record(void **state)
{
    write_input(*state, HEADER "\nf,1,2\n", "xxxxxxxx", 15 * MIB / 8, ",3,7\n");
    assert_string_equal(run_capped(*state, "input --columns total_ns").output, "total_ns\n4\n1\n");
    write_input(*state, HEADER "\nf,1,2\n", "xxxxxxxx", 40 * MIB / 8, ",3,7\n");
    assert_refused(*state, "input", FAILED, "input:3: the record is longer than 16 MiB");
    /* A quote that is never closed costs its row alone, however much follows. */
    write_input(*state, HEADER "\n\"f,1,2\n", "gggggggggggggggggggggggggggggggggg,1,3\n", 1000000, "");
    const Ending ending = run_capped(*state, "input --columns calls,total_ns");
    assert_string_equal(ending.output, "calls,total_ns\n1000000,2000000\n");
    assert_contains(ending.messages, "input:2: row left out: a quote is misplaced or never closed");
    write_input(*state, HEADER "\nf,1,2\nf,3,4", ",1,1,1,1", 40 * MIB / 8, "\n");
    assert_refused(*state, "input", FAILED, "longer than 16 MiB");
    write_input(*state, "a,b\n1,2\n3,4\n", "11111111", 40 * MIB / 8, ",2\n");
    assert_refused(*state, "input", FAILED, "longer than 16 MiB");
}

static void columns(void **state)
{
    write_input(*state, HEADER, ",a", 100000, "\nf,1,2\n");
    assert_refused(*state, "input", FAILED, "100,000 columns");
    write_input(*state, HEADER, ",C#", 200000, "\nf,1,2\n");
    assert_refused(*state, "input", FAILED, "512 KiB");
    write_input(*state, "a", ",C#", 200000, "\n1,2\n");
    assert_refused(*state, "input", FAILED, "512 KiB");
    write_input(*state, "Dispatch_Id,Kernel_Name,Counter_Name,Counter_Value\n", "1,f,C#,1\n", 100001, "");
    assert_refused(*state, "input", FAILED, "limit of 100,000 columns");
    write_input(*state, "", "1,,event#,1,100.00,,\n", 100000, "");
    assert_refused(*state, "input", FAILED, "limit of 20,000 columns");
    write_input(*state, "ID,Kernel Name,Metric Name,Metric Unit,Metric Value\n", "0,f,m__#,,1\n", 100000, "");
    assert_refused(*state, "input", FAILED, "its metrics are past the limit of 20,000 columns");
}

static void the_counters_of_a_database(void **state)
{
    Fixture *fixture = ((Link *)*state)->fixture;
    const char *sql = strings_printf(
        fixture->engine->strings,
        "%s WITH RECURSIVE n(i) AS (VALUES (10) UNION ALL SELECT i + 1 FROM n WHERE i < 100000)"
        " INSERT INTO rocpd_info_pmc SELECT i, 'C' || i, 0 FROM n;"
        "INSERT INTO rocpd_pmc_event SELECT id, 1, id, 5 FROM rocpd_info_pmc WHERE id >= 10;",
        file_content(fixture, PROJECT_FOLDER "/tests/faults/inputs/rocpd.sql"));
    scratch_write_packed(fixture, "input", pack_database, sql);
    assert_refused(*state, "input", FAILED, "its counters are past the limit of 20,000 columns");
}

static void a_channel_number(void **state)
{
    write_input(*state, HEADER ",T[0],T[999999]\nf,1,2,3,4\n", "", 0, "");
    assert_string_equal(run_capped(*state, "input --view channels").output, "channel,value\n0,3\n999999,4\n");
    write_input(*state, HEADER ",T[0],T[1000000]\nf,1,2,3,4\n", "", 0, "");
    assert_refused(*state, "input", FAILED, "the channel of T[1000000] is past the limit of 999,999");
    write_input(*state, "Dispatch_Id,Kernel_Name,Counter_Name,Counter_Value\n1,f,T[18446744073709551616],1\n",
                "", 0, "");
    assert_refused(*state, "input", FAILED, "limit of 999,999");
}

static void the_depth_of_a_formula(void **state)
{
    Link *link = *state;
    write_input(link, HEADER "\nf,1,2\n", "", 0, "");
    static const char *const levels[] = {"(", "-", "1+", "abs(", "1?1:"};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        Text arguments = repeated("input --where '", levels[i], 20000, "1'");
        assert_refused(link, text_string(&arguments), MISUSED, "nests more than 400 deep");
        text_done(&arguments);
    }
    Text stacked = repeated("input --derive c0=duration_ns", "", 0, "");
    for (int i = 1; i < 10; i++) {
        text_printf(&stacked, " --derive c%d=c%d", i, i - 1);
        for (int level = 0; level < 300; level++) text_add(&stacked, "+1");
    }
    assert_refused(link, text_string(&stacked), MISUSED, "nests more than 1000 deep");
    text_done(&stacked);
}

static void the_depth_and_strings_of_json(void **state)
{
    if (!COUNTERTOP_WITH_JSON) skip();
    write_input(*state, "{\"rocprofiler-sdk-tool\":", "[", MIB, "");
    assert_refused(*state, "input", FAILED, "nests deeper than 64 levels");
    write_input(*state, "{\"papi_version\":\"7\",\"threads\":", "{\"a\":", MIB, "");
    assert_refused(*state, "input", FAILED, "nests deeper than 64 levels");
    write_input(*state, "{\"rocprofiler-sdk-tool\":[{\"a\":\"", "xxxxxxxx", 20 * MIB / 8, "\"}]}");
    assert_refused(*state, "input", FAILED, "a string or number is longer than 16 MiB");
}

/* It holds 8 GiB. The outer packer may be NULL. */
static void write_bomb(const Link *link, Packer pack, Packer outer, const char *start, const char *unit)
{
    Text plain = repeated("", unit, (size_t)8 * MIB / strlen(unit), "");
    Text member = {0};
    Text packed = {0};
    pack(&member, text_span(&plain));
    pack(&packed, span_of(start));
    for (int i = 0; i < 1024; i++) text_append(&packed, text_span(&member));
    text_clear(&member);
    (outer ? outer : text_append)(&member, text_span(&packed));
    scratch_write_bytes(link->fixture, "input", text_span(&member));
    text_done(&plain);
    text_done(&member);
    text_done(&packed);
}

static void the_expansion_of_gzip(void **state)
{
    if (!COUNTERTOP_WITH_ZLIB) skip();
    write_bomb(*state, pack_gzip, NULL, HEADER "\n", "fff,1,2\n");
    assert_refused(*state, "input", FAILED, "expands past the limit of 500 times");
    /* Each layer alone is within the limit. */
    write_bomb(*state, pack_gzip, pack_gzip, HEADER "\n",
               "a_kernel_with_a_name_so_long_that_gzip_needs_some_bits_to_find_it_again,1,2\n");
    assert_refused(*state, "input", FAILED, "expands past the limit of 500 times");
    if (!COUNTERTOP_WITH_JSON) return;
    write_bomb(*state, pack_gzip, NULL, "{\"rocprofiler-sdk-tool\":[", "        ");
    assert_refused(*state, "input", FAILED, "expands past the limit of 500 times");
}

static void the_expansion_of_zstd(void **state)
{
    if (!COUNTERTOP_WITH_ZSTD) skip();
    write_bomb(*state, pack_zstd, NULL, HEADER "\n", "fff,1,2\n");
    assert_refused(*state, "input", FAILED, "expands past the limit of 5,000 times");
    static const char wide_window[] = "\x28\xB5\x2F\xFD\x00\xA0\x09\x00\x00x"; /* of 1 GiB */
    scratch_write_bytes(((Link *)*state)->fixture, "input", (Span){wide_window, sizeof wide_window - 1});
    assert_refused(*state, "input", FAILED, "limit of 128 MiB");
}

static void long_names_that_repeat_are_within_it(void **state)
{
    if (!COUNTERTOP_WITH_ZLIB) skip();
    Text row = repeated("", "xxxxxxxx", 500, ",#,99999\n");
    Text plain = repeated(HEADER "\n", text_string(&row), 10000, "");
    for (int i = 0; i <= COUNTERTOP_WITH_ZSTD; i++) {
        scratch_write_packed(((Link *)*state)->fixture, "input", i ? pack_zstd : pack_gzip,
                             text_string(&plain));
        assert_string_equal(run_capped(*state, "input --columns calls").output, "calls\n10000\n");
    }
    text_done(&row);
    text_done(&plain);
}

static void the_work_of_a_regex_on_one_name(void **state)
{
    static const char *const uses[] = {"--filter '" ENDLESS "'",
                                       "--match-columns '" ENDLESS "'",
                                       "--where 'kernel ~ \"" ENDLESS "\"'",
                                       "--by '/" ENDLESS "/'",
                                       "--profile '" ENDLESS "'",
                                       "--split '" ENDLESS "'",
                                       "--by category --category 'slow=" ENDLESS "'",
                                       "--view metrics --match-metrics '^(.|.|.|.)+[@#][@#]'"};
    Link *link = *state;
    scratch_write(link->fixture, "a_file_with_a_name_that_is_long_enough.csv",
                  HEADER ",A_COUNTER_WITH_A_NAME_THAT_IS_LONG_ENOUGH,SQ_WAVES\n"
                         "a_kernel_with_a_name_that_is_long_enough,1,2,3,4\n");
    for (size_t i = 0; i < COUNT_OF(uses); i++)
        assert_refused(link, strings_printf(link->fixture->engine->strings, "*.csv %s", uses[i]), MISUSED,
                       "the regex was stopped at its limit of ");
}

static void the_work_of_a_regex_in_all(void **state)
{
    write_input(*state, HEADER "\n", "aaaaaaaaaaaaaaa!#,1,2\n", 100000, "");
    assert_refused(*state, "input --filter '^(a+)+$'", MISUSED, "limit of 30,000,000 steps");
    assert_string_equal(run_capped(*state, "input --filter 'a.*!.*99999' --columns calls").output,
                        "calls\n1\n");
    /* This one scans to the end from each start, and never backtracks. */
    write_input(*state, HEADER "\n", "ab", 100000, ",1,2\n");
    assert_refused(*state, "input --filter '(?=[ab]*+[cd])'", MISUSED, "limit of 30,000,000 steps");
}

static void a_long_list_of_names_is_within_it(void **state)
{
    write_input(*state, HEADER "\nkernel_999,1,2\nother,3,4\n", "", 0, "");
    Text arguments = repeated("input --columns kernel --filter '^(", "kernel_#|", 1000, "none)$'");
    assert_string_equal(run_capped(*state, text_string(&arguments)).output, "kernel\nkernel_999\n");
    text_done(&arguments);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LINK_TEST(a_field_or_record),
        LINK_TEST(columns),
        LINK_TEST(the_counters_of_a_database),
        LINK_TEST(a_channel_number),
        LINK_TEST(the_depth_of_a_formula),
        LINK_TEST(the_depth_and_strings_of_json),
        LINK_TEST(the_expansion_of_gzip),
        LINK_TEST(the_expansion_of_zstd),
        LINK_TEST(long_names_that_repeat_are_within_it),
        LINK_TEST(the_work_of_a_regex_on_one_name),
        LINK_TEST(the_work_of_a_regex_in_all),
        LINK_TEST(a_long_list_of_names_is_within_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
