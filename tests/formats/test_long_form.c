/* Files with a row per dispatch and counter become a row per dispatch. */
#include "support/dispatch_text.h"

#define HEADER "Dispatch_Id,Kernel_Name,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp\n"

static void the_order_of_the_records_does_not_matter(void **state)
{
    static const char *const files[] = {
        HEADER "1,f,SQ_WAVES,10.000,5,9\n1,f,MemUnitBusy,1.5,5,9\n2,g,SQ_WAVES,20.000,11,18\n"
               "2,g,MemUnitBusy,2.5,11,18\n",
        HEADER "1,f,MemUnitBusy,1.5,5,9\n2,g,SQ_WAVES,20.000,11,18\n2,g,MemUnitBusy,2.5,11,18\n"
               "1,f,SQ_WAVES,10.000,5,9\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const Table *table = load_dispatches(*state, files[i]);
        assert_column(table, "kernel", "f|g");
        assert_column(table, "duration_ns", "4|7");
        assert_column(table, "SQ_WAVES", "10|20");
        assert_column(table, "MemUnitBusy", "1.5|2.5");
        assert_int_equal(table_find(table, "SQ_WAVES")->kind, KIND_COUNT);
        assert_int_equal(table_find(table, "MemUnitBusy")->kind, KIND_LEVEL);
        assert_null(table_find(table, "Counter_Value"));
        assert_string_equal(all_notices(*state), "");
    }
}

static void a_counter_that_a_dispatch_lacks_is_missing(void **state)
{
    const Table *table = load_dispatches(*state, HEADER "1,f,A,1,5,9\n2,f,B,2,11,18\n3,f,A,3,21,28\n");
    assert_column(table, "A", "1||3");
    assert_column(table, "B", "|2|");
}

static void the_first_of_repeated_counters_and_times_is_used(void **state)
{
    const Table *table =
        load_dispatches(*state, HEADER "1,f,A,1,5,9\n1,f,B,2,50,99\n1,f,A,3,5,9\n1,f,,4,5,9\n");
    assert_column(table, "A", "1");
    assert_column(table, "duration_ns", "4");
    assert_string_equal(
        all_notices(*state),
        "4: the dispatch has A already; its first value is the one used (and 1 more like it)\n");
}

static void one_id_on_two_gpus_or_in_two_processes_is_two_dispatches(void **state)
{
    const Table *table =
        load_dispatches(*state, "Dispatch_Id,Agent_Id,Process_Id,Kernel_Name,Counter_Name,Counter_Value\n"
                                "1,Agent 1,70,f,A,1\n1,Agent 2,70,f,A,2\n1,Agent 1,71,f,A,3\n");
    assert_column(table, "gpu", "1|2|1");
    assert_column(table, "A", "1|2|3");
}

static void channels_in_text_order_form_a_family(void **state)
{
    const Table *table =
        load_dispatches(*state, HEADER "1,f,TCC_HIT[0],1,5,9\n1,f,TCC_HIT[10],2,5,9\n1,f,TCC_HIT[2],3,5,9\n");
    const ChannelSet *set = table_find_channels(table, "TCC_HIT");
    assert_int_equal(set->channels.count, 3);
    assert_int_equal(set->channels.items[1].number, 2);
    assert_column(table, table->columns.items[set->channels.items[1].column].name, "3");
}

static void notices_name_the_line_of_the_record(void **state)
{
    load_dispatches(*state, HEADER "1,f,A,1,5,9\n1,f,B,2,5,9\n2,f,A,3,18,11\n2,f,B,oops,18,11\n");
    assert_string_equal(all_notices(*state),
                        "4: the dispatch ends before it starts, so its duration is missing\n"
                        "5: Counter_Value is 'oops', which is not a number, so the value is missing\n");
}

static void dispatches_may_span_blocks(void **state)
{
    enum { DISPATCHES = 1500, COUNTERS = 3, RECORDS = DISPATCHES * COUNTERS };
    for (int by_counter = 0; by_counter <= 1; by_counter++) {
        Text text = {0};
        text_add(&text, HEADER);
        for (size_t i = 0; i < RECORDS; i++) {
            const size_t dispatch = by_counter ? i % DISPATCHES : i / COUNTERS;
            const size_t counter = by_counter ? i / DISPATCHES : i % COUNTERS;
            text_printf(&text, "%zu,f,C%zu,%zu,1,3\n", dispatch, counter, dispatch * 10 + counter);
        }
        const Table *table = load_dispatches(*state, text_string(&text));
        text_done(&text);
        assert_int_equal(table->row_count, DISPATCHES);
        for (size_t row = 0; row < DISPATCHES; row++) {
            assert_int_equal(cell(*state, table, "C0", row).integer, row * 10);
            assert_int_equal(cell(*state, table, "C2", row).integer, row * 10 + 2);
        }
        assert_int_equal(column_total(*state, table, "duration_ns").integer, 2 * DISPATCHES);
    }
}

static void records_that_cannot_be_joined_are_refused(void **state)
{
    const char *path =
        scratch_write(*state, "run.csv", "Kernel_Name,Start_Timestamp,Counter_Name,Counter_Value\nf,1,A,2\n");
    assert_contains(load_error(*state, path), "run.csv:1: a row per counter, but no Dispatch_Id");

    Text text = {0};
    text_add(&text, HEADER);
    for (size_t i = 0; i < 2000; i++) text_printf(&text, "%zu,f,C%zu,1,1,3\n", i, i);
    path = scratch_write(*state, "run.csv", text_string(&text));
    text_done(&text);
    assert_contains(load_error(*state, path), "of which each dispatch has almost none");
}

static void counter_rows_never_pass_for_dispatches(void **state)
{
    const char *nameless =
        scratch_write(*state, "a.csv", "Dispatch_Id,Kernel_Name,Counter_Value\n1,k,5\n1,k,6\n");
    assert_contains(load_error(*state, nameless), "a.csv:1: a row per counter, but no Counter_Name column");
    const char *valueless =
        scratch_write(*state, "b.csv", "Dispatch_Id,Kernel_Name,Counter_Name\n1,k,A\n1,k,B\n");
    assert_contains(load_error(*state, valueless), "b.csv:1: a row per counter, but no Counter_Value column");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(counter_rows_never_pass_for_dispatches),
        FIXTURE_TEST(the_order_of_the_records_does_not_matter),
        FIXTURE_TEST(a_counter_that_a_dispatch_lacks_is_missing),
        FIXTURE_TEST(the_first_of_repeated_counters_and_times_is_used),
        FIXTURE_TEST(one_id_on_two_gpus_or_in_two_processes_is_two_dispatches),
        FIXTURE_TEST(channels_in_text_order_form_a_family),
        FIXTURE_TEST(notices_name_the_line_of_the_record),
        FIXTURE_TEST(dispatches_may_span_blocks),
        FIXTURE_TEST(records_that_cannot_be_joined_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
