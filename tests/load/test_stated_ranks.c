/* Jobs whose files state their ranks. */
#include "support/dispatch_text.h"
#include "support/json_text.h"

#include <sys/stat.h>

/* Its kernel starts so many milliseconds after the first possible one, and takes 100 ms. */
static void put_rank(Fixture *fixture, const char *name, int rank, int world_size, int start_ms)
{
    scratch_write_json(
        fixture, name,
        strings_printf(
            fixture->engine->strings,
            "{'schemaVersion':1,'traceEvents':[{'ph':'X','cat':'kernel','name':'k','ts':%d000,'dur':100000,"
            "'args':{'device':0}}],'baseTimeNanoseconds':1700000000000000000,'%s':{'rank':%d,'world_size':%d}"
            "}",
            start_ms + 1, rank < 0 ? "other" : "distributedInfo", rank, world_size));
}

/* The ranks of each profile, with a dash for one that is no job. */
static const char *load_jobs(Fixture *fixture)
{
    load(fixture, fixture->folder);
    Text text = {0};
    for (size_t i = 0; i < fixture->profiles.count; i++) {
        const Profile *profile = fixture->profiles.items[i];
        text_add(&text, i > 0 ? " " : "");
        text_add(&text, profile->rank_count == 0 ? "-" : "");
        for (size_t row = 0; row < profile->rank_count; row++)
            text_add(&text, cell_text(fixture, profile->tables[SUBJECT_DISPATCHES], "rank", row));
    }
    const char *jobs = strings_intern(fixture->engine->strings, text_span(&text));
    text_done(&text);
    return jobs;
}

static void stated_ranks_outweigh_names_and_share_a_clock(void **state)
{
    Fixture *fixture = *state;
    put_rank(fixture, "rank0.json", 5, 8, 30);
    put_rank(fixture, "rank1.json", 2, 8, 0);
    put_rank(fixture, "worker_step.1694128201557.pt.trace.json", 3, 8, 10);
    assert_string_equal(load_jobs(fixture), "235");
    const Profile *job = fixture->profiles.items[0];
    assert_string_equal(job->merged, "3 of 8 ranks");
    assert_column(job->tables[SUBJECT_DISPATCHES], "time", "0|10000000|30000000");
    assert_column(job->tables[SUBJECT_DISPATCHES], "start_ns",
                  "1700000000001000000|1700000000011000000|1700000000031000000");
    assert_string_equal(notices_text(fixture, job), "");
    fixture->options.split_pattern = ".";
    assert_string_equal(load_jobs(fixture), "- - -");
}

static void other_traces_stay_apart_and_in_order(void **state)
{
    put_rank(*state, "a.json", -1, 0, 0);
    put_rank(*state, "b.json", 0, 2, 0);
    put_rank(*state, "c.json", -1, 0, 0);
    put_rank(*state, "d.json", 2, 4, 0);
    put_rank(*state, "e.json", 1, 2, 0);
    assert_string_equal(load_jobs(*state), "- 01 - -");
}

static void equal_ranks_are_no_job(void **state)
{
    Fixture *fixture = *state;
    put_rank(fixture, "rank0.json", 0, 1, 0);
    put_rank(fixture, "rank1.json", 0, 1, 0);
    assert_string_equal(load_jobs(fixture), "- -");
    assert_int_equal(notices_count(fixture->skipped), 0);
    fixture->options.ranks_pattern = "rank(\\d)";
    assert_string_equal(load_jobs(fixture), "01");
}

static void ranks_of_another_time_are_no_job(void **state)
{
    Fixture *fixture = *state;
    put_rank(fixture, "a.json", 0, 2, 0);
    put_rank(fixture, "b.json", 1, 2, 60000);
    assert_string_equal(load_jobs(fixture), "- -");
    assert_int_equal(notices_count(fixture->skipped), 1);
}

static void each_turn_of_a_schedule_is_a_job(void **state)
{
    Fixture *fixture = *state;
    put_rank(fixture, "a.json", 0, 2, 0);
    put_rank(fixture, "b.json", 0, 2, 110);
    put_rank(fixture, "c.json", 1, 2, 160);
    put_rank(fixture, "d.json", 1, 2, 50);
    assert_string_equal(load_jobs(fixture), "01 01");
    assert_column(fixture->profiles.items[0]->tables[SUBJECT_DISPATCHES], "time", "0|50000000");
    assert_ptr_not_equal(fixture->profiles.items[0]->name, fixture->profiles.items[1]->name);
}

static void only_folders_tell_simultaneous_jobs_apart(void **state)
{
    Fixture *fixture = *state;
    assert_int_equal(mkdir(scratch_path(fixture, "x"), 0700), 0);
    assert_int_equal(mkdir(scratch_path(fixture, "y"), 0700), 0);
    put_rank(fixture, "x/a.json", 0, 2, 0);
    put_rank(fixture, "x/b.json", 1, 2, 30);
    put_rank(fixture, "y/a.json", 0, 2, 20);
    put_rank(fixture, "y/b.json", 1, 2, 10);
    assert_string_equal(load_jobs(fixture), "01 01");
    assert_string_equal(fixture->profiles.items[1]->name, "y");
    put_rank(fixture, "y/c.json", 1, 2, 10);
    assert_string_equal(load_jobs(fixture), "01 - - -");
    assert_int_equal(notices_count(fixture->skipped), 1);
}

static void the_real_jobs_open_whole(void **state)
{
    if (COUNTERTOP_WITH_JSON + COUNTERTOP_WITH_ZLIB < 2) skip();
    Fixture *fixture = *state;
    assert_int_equal(load(fixture, shared_data(fixture, "traces/kineto/dlrm-8-ranks"))->rank_count, 8);
    assert_string_equal(load(fixture, shared_data(fixture, "traces/kineto/2-of-128-ranks"))->merged,
                        "2 of 128 ranks");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(stated_ranks_outweigh_names_and_share_a_clock),
        FIXTURE_TEST(other_traces_stay_apart_and_in_order),
        FIXTURE_TEST(equal_ranks_are_no_job),
        FIXTURE_TEST(ranks_of_another_time_are_no_job),
        FIXTURE_TEST(each_turn_of_a_schedule_is_a_job),
        FIXTURE_TEST(only_folders_tell_simultaneous_jobs_apart),
        FIXTURE_TEST(the_real_jobs_open_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
