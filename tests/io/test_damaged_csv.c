/* Rows and cells that cannot be used are reported at their line, and never become numbers. */
#include "support/dispatch_text.h"

#define HEADER "Index,KernelName,BeginNs,EndNs\n"

static const char *refusal(Fixture *fixture, const char *text)
{
    return load_error(fixture, scratch_write(fixture, "run.csv", text)) + strlen(fixture->folder) + 1;
}

static size_t rows_left_out(const Fixture *fixture)
{
    return fixture->profiles.items[0]->rows_left_out;
}

static void a_late_cell_that_does_not_fit_is_missing_and_counted_once(void **state)
{
    const char *text = numbered_dispatches(*state, 3000, 0);
    text = replaced(*state, text, ",1500,3000\n", ",15x0,3000\n");
    text = replaced(*state, text, ",1501,3002\n", ",#REF!,3002\n");
    text = replaced(*state, text, ",2500,5000\n", ",2 500 waves,5000\n");
    const Table *table = load_dispatches(*state, text);
    assert_string_equal(notices_so_far(*state), "");
    assert_int_equal(cell(*state, table, "SQ_WAVES", 2500).tag, VALUE_MISSING);
    assert_string_equal(notices_so_far(*state),
                        "2502: SQ_WAVES is '2 500 waves', which is not a number, so the value is missing\n");
    for (size_t pass = 0; pass < 3; pass++) {
        assert_int_equal(column_total(*state, table, "SQ_WAVES").integer, 2999 * 1500 - 1500 - 1501 - 2500);
        assert_string_equal(all_notices(*state), "1502: SQ_WAVES is '15x0', which is not a number, so the "
                                                 "value is missing (and 2 more like it)\n");
    }
}

static void a_timestamp_that_does_not_fit_is_reported_on_opening(void **state)
{
    const Table *table =
        load_dispatches(*state, "title\n" HEADER "0,\"two\nlines\",1,2\n\n1,f,x,4\n2,f,x,6\n");
    assert_string_equal(
        notices_so_far(*state),
        "6: BeginNs is 'x', which is not a 64-bit number, so the value is missing (and 1 more like it)\n");
    assert_column(table, "duration_ns", "1||");
}

static void ragged_rows_are_left_out(void **state)
{
    const Table *table = load_dispatches(
        *state, HEADER "0,f,1,2\n1,f,3\nTest passed\n2,f,a,5,6\n,,,\n3,f,7,8,,\n4,,9,10\n5,f,11,12\n");
    assert_column(table, "dispatch", "0|3|5");
    assert_int_equal(rows_left_out(*state), 4);
    assert_string_equal(all_notices(*state), "3: row left out: 3 fields, where the header has 4\n"
                                             "4: row left out: 1 field, where the header has 4\n"
                                             "5: row left out: 5 fields, where the header has 4\n"
                                             "8: row left out: the name is empty\n");
}

static void a_bad_quote_costs_one_line(void **state)
{
    const Table *table = load_dispatches(
        *state,
        HEADER "0,\"f\"x,1,2\n1,g,3,4\n2,\"open,5,6\n3,\"h\",7,8\n4,a\"b,9,10\n5,\"open,1,2\n6,i,3,4\n");
    assert_column(table, "dispatch", "1|3|6");
    assert_column(table, "kernel", "g|h|i");
    assert_int_equal(rows_left_out(*state), 4);
    assert_contains(all_notices(*state), "7: row left out: a quote is misplaced or never closed\n");
}

static const Table *load_with_hole(Fixture *fixture, const char *before, size_t length, const char *after)
{
    Text text = {0};
    text_add(&text, before);
    text_repeat(&text, '\0', length);
    text_add(&text, after);
    const char *path = scratch_write_bytes(fixture, "run.csv", text_span(&text));
    text_done(&text);
    return load(fixture, path)->tables[SUBJECT_DISPATCHES];
}

static void the_rows_on_both_sides_of_nul_bytes_do_not_become_one(void **state)
{
    static const char *const halves[][2] = {{HEADER "0,f,1,2\n1,g", "h,7,9\n9,i,10,14\n9,j\n"},
                                            {HEADER "0,f,1,2\r\n1,g,3", "7,9\r\n9,i,10,14\r\n9,j\r\n"},
                                            {HEADER "0,f,1,2\n1,\"g", ",7,9\n9,\"i\",10,14\n9,j\n"},
                                            {HEADER "0,f,1,2\n", "8,h,7,9\n9,i,10,14\n9,j\n"}};
    static const struct {
        size_t length;
        const char *label;
    } holes[] = {{512, "512"}, {4096, "4,096"}, {1200000, "1,200,000"}};
    for (size_t i = 0; i < COUNT_OF(halves) * COUNT_OF(holes); i++) {
        const char *const *half = halves[i % COUNT_OF(halves)];
        const Table *table = load_with_hole(*state, half[0], holes[i / COUNT_OF(halves)].length, half[1]);
        assert_column(table, "dispatch", "0|9");
        assert_column(table, "duration_ns", "1|4");
        assert_int_equal(rows_left_out(*state), 2);
        assert_string_equal(
            all_notices(*state),
            strings_printf(((Fixture *)*state)->engine->strings,
                           "3: row left out: %s NUL bytes stand where rows were lost, as after a crash\n"
                           "5: row left out: 2 fields, where the header has 4\n",
                           holes[i / COUNT_OF(halves)].label));
    }
}

static void nul_bytes_may_end_a_file_and_a_few_are_only_characters(void **state)
{
    assert_column(load_with_hole(*state, HEADER "0,f,1,2\n1,g,3,4", 512, ""), "kernel", "f");
    assert_contains(all_notices(*state), "3: row left out: 512 NUL bytes");
    assert_column(load_with_hole(*state, HEADER "0,f,1,2\n1,g", 3, "h,3,5\n"), "duration_ns", "1|2");
    assert_string_equal(all_notices(*state), "");
}

static void nul_bytes_make_no_row_in_a_file_that_is_read_by_lines(void **state)
{
    const Table *table = load_with_hole(*state,
                                        "Start (ns),Duration (ns),CorrId,GrdX,GrdZ,BlkX,Strm,Name\n"
                                        "10,5,1,1,1,32,7,f\n20,6,1,1,1,32,7,g",
                                        4096, "h\n90,8,1,1,1,32,7,i\n");
    assert_column(table, "kernel", "f|i");
    assert_contains(all_notices(*state), "3: row left out: 4,096 NUL bytes");
}

static void a_cut_off_last_row_is_left_out(void **state)
{
    static const char *const files[] = {HEADER "0,f,1,2\n1,\"g(in", HEADER "0,f,1,2\n1,g,3",
                                        HEADER "0,f,1,2\n1"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_column(load_dispatches(*state, files[i]), "dispatch", "0");
        assert_contains(all_notices(*state), "3: row left out");
    }
}

static void only_the_first_rows_left_out_are_listed(void **state)
{
    Text text = {0};
    text_add(&text, HEADER "0,f,1,2\n");
    for (size_t i = 0; i < 50; i++) text_add(&text, "output\n");
    load_dispatches(*state, text_string(&text));
    text_done(&text);
    assert_int_equal(rows_left_out(*state), 50);
    assert_contains(all_notices(*state), "0: 50 rows were left out; the first 20 are listed\n");
    assert_contains(all_notices(*state), "\n22: row left out");
    assert_lacks(all_notices(*state), "\n23: row left out");
}

static void a_file_without_rows_is_refused(void **state)
{
    assert_string_equal(refusal(*state, ""), "run.csv: the file is empty");
    assert_string_equal(refusal(*state, " \n\n"), "run.csv: the file is empty");
    assert_string_equal(refusal(*state, "Index,KernelName"), "run.csv:1: a header with no rows under it");
    assert_string_equal(refusal(*state, "title\n" HEADER "\n"), "run.csv:2: a header with no rows under it");
    assert_string_equal(refusal(*state, HEADER "0,f,1\n1,f,2\n"),
                        "run.csv:2: row left out: 3 fields, where the header has 4; no row could be read, as "
                        "nothing says which values go under which names");
    assert_contains(refusal(*state, "a,b\nc,d\n"), "run.csv:1: not a known format");
    assert_contains(load_error(*state, scratch_write_bytes(*state, "core", (Span){"\177BIN\0\1", 6})),
                    "core: not a text file");
}

static void a_repeated_header_is_passed_over(void **state)
{
    const Table *table = load_dispatches(*state, HEADER "0,f,1,2\n" HEADER "1,g,3,5\n");
    assert_column(table, "dispatch", "0|1");
    assert_string_equal(all_notices(*state), "");
}

static void a_second_header_with_other_columns_is_refused(void **state)
{
    static const char expected[] = "run.csv:3: a second header, with other columns: split the file here";
    assert_string_equal(refusal(*state, HEADER "0,f,1,2\nIndex,KernelName,EndNs,BeginNs\n1,g,5,3\n"),
                        expected);
    assert_string_equal(refusal(*state, HEADER "0,f,1,2\nKernelName,Index,BeginNs,EndNs\ng,1,3,5\n"),
                        expected);
}

static void a_kernel_may_be_named_like_a_column(void **state)
{
    const Table *table = load_dispatches(*state, "dispatch,kernel,start_ns\n0,kernel,1\n1,dispatch,2\n");
    assert_column(table, "kernel", "kernel|dispatch");
}

static void a_name_in_latin_1_becomes_utf8(void **state)
{
    assert_column(load_dispatches(*state, HEADER "0,caf\xE9,1,2\n"), "kernel", "caf\xC3\xA9");
}

static void a_last_row_with_all_its_fields_is_read(void **state)
{
    const Table *table = load(*state, CASE("values/no-line-end.csv"))->tables[SUBJECT_DISPATCHES];
    assert_column(table, "duration_ns", "1200|1300|950");
    assert_contains(all_notices(*state), "4: the file ends without a line end; if it was cut off");
    assert_int_equal(rows_left_out(*state), 0);
}

static void only_a_shorter_last_value_gets_a_notice(void **state)
{
    static const char *const sound[] = {HEADER "0,f,1,20000\n1,f,1,200\n2,f,1,300", HEADER "0,f,1,2",
                                        HEADER "0,f,1,2000\n1,f,1,\"30\"", HEADER "0,f,1,2000\n1,f,1,30\r",
                                        HEADER "0,f,1,2000,\n1,f,1,30,"};
    for (size_t i = 0; i < COUNT_OF(sound); i++) {
        load_dispatches(*state, sound[i]);
        assert_string_equal(all_notices(*state), "");
    }
    static const char *const doubtful[] = {HEADER "0,f,1,2000\r\n\r\n1,f,1,30", HEADER "0,f,1,2000\n1,f,1,",
                                           HEADER "0,f,1,2000,\n1,f,1,30"};
    for (size_t i = 0; i < COUNT_OF(doubtful); i++) {
        assert_column(load_dispatches(*state, doubtful[i]), "dispatch", "0|1");
        assert_contains(all_notices(*state), "the file ends without a line end");
    }
}

static void stray_quotes_swallow_no_rows(void **state)
{
    const Table *table = load(*state, CASE("values/stray-quotes.csv"))->tables[SUBJECT_DISPATCHES];
    assert_column(table, "kernel", "a|c|d|f");
    assert_column(table, "dispatch", "0|2|3|5");
    assert_string_equal(all_notices(*state), "3: row left out: a quote is misplaced or never closed\n"
                                             "6: row left out: a quote is misplaced or never closed\n");
    static const char *const others[] = {HEADER "0,\"f,1,2\n1,g\",3,4\n2,h,5,6\n",
                                         HEADER "0,f,1,\"2\n1,g\",3,4\n2,h,5,6\n",
                                         HEADER "\"0,f,1,2\n1,g,3,4\"\n2,h,5,6\n"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        assert_column(load_dispatches(*state, others[i]), "dispatch", "2");
        assert_int_equal(rows_left_out(*state), 2);
    }
    table = load_dispatches(
        *state, "Start (ns),Duration (ns),CorrId,GrdX,Name\n10,5,1,1,\"a\n20,5,2,1,b\n30,5,3,1,c\"\n");
    assert_column(table, "kernel", "b");
    assert_int_equal(rows_left_out(*state), 2);
    assert_contains(all_notices(*state), "2: row left out: it is cut short, or a quote is misplaced");
}

static void a_note_may_run_over_several_lines(void **state)
{
    const Table *table = load_dispatches(*state, "Index,KernelName,note\n0,f,\"one, two\nthree\"\n1,g,x\n");
    assert_column(table, "note", "one, two\nthree|x");
    assert_string_equal(all_notices(*state), "");
}

static void commas_within_brackets_need_no_quotes(void **state)
{
    const Table *table = load_dispatches(
        *state,
        "Index,KernelName,SQ_WAVES,SQ_INSTS\n0,f<a, b>(c, d),1,2\n1,operator<(a, b),3,\n2,g<(1>2), h>,5,6");
    assert_column(table, "kernel", "f<a, b>(c, d)|operator<(a, b)|g<(1>2), h>");
    assert_column(table, "SQ_WAVES", "1|3|5");
    assert_column(table, "SQ_INSTS", "2||6");
    assert_string_equal(all_notices(*state), "");
}

/* Rows that ran together, a number in thousands, and a bracket that is never closed. */
static void no_other_surplus_joins_the_name(void **state)
{
    const Table *table = load_dispatches(
        *state, HEADER "0,f(a),1,21,g(b),3,4\n2,f(a),1,000,5\n3,f(a,4,g(b),5,6\n5,f(a),7,8\n");
    assert_column(table, "dispatch", "5");
    assert_int_equal(rows_left_out(*state), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_late_cell_that_does_not_fit_is_missing_and_counted_once),
        FIXTURE_TEST(a_timestamp_that_does_not_fit_is_reported_on_opening),
        FIXTURE_TEST(ragged_rows_are_left_out),
        FIXTURE_TEST(a_bad_quote_costs_one_line),
        FIXTURE_TEST(the_rows_on_both_sides_of_nul_bytes_do_not_become_one),
        FIXTURE_TEST(nul_bytes_may_end_a_file_and_a_few_are_only_characters),
        FIXTURE_TEST(nul_bytes_make_no_row_in_a_file_that_is_read_by_lines),
        FIXTURE_TEST(a_cut_off_last_row_is_left_out),
        FIXTURE_TEST(only_the_first_rows_left_out_are_listed),
        FIXTURE_TEST(a_file_without_rows_is_refused),
        FIXTURE_TEST(a_repeated_header_is_passed_over),
        FIXTURE_TEST(a_second_header_with_other_columns_is_refused),
        FIXTURE_TEST(a_kernel_may_be_named_like_a_column),
        FIXTURE_TEST(a_name_in_latin_1_becomes_utf8),
        FIXTURE_TEST(a_last_row_with_all_its_fields_is_read),
        FIXTURE_TEST(only_a_shorter_last_value_gets_a_notice),
        FIXTURE_TEST(stray_quotes_swallow_no_rows),
        FIXTURE_TEST(a_note_may_run_over_several_lines),
        FIXTURE_TEST(commas_within_brackets_need_no_quotes),
        FIXTURE_TEST(no_other_surplus_joins_the_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
