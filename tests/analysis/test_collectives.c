/* The communication kernels of a job's ranks, matched with each other. */
#include "support/torch_trace.h"
#include "view/answers.h"

#define SKEW "start_skew_ns,late_rank,transfer_ns"

/* Moves 1,000 floats in, and 4,000 out. */
static void add_collective(TorchTrace *trace, Fixture *fixture, const char *name, const char *group, int size,
                           int64_t start, int64_t end)
{
    torch_work(trace, "kernel", "ncclDevKernel_Generic", start, end,
               strings_printf(fixture->engine->strings,
                              "'Collective name': '%s', 'Process Group Name': '%s', 'Group size': %d, "
                              "'In msg nelems': 1000, 'Out msg nelems': 4000, 'dtype': 'Float'",
                              name, group, size));
}

static void assert_note(Fixture *fixture, const char *part)
{
    Result *result = run_query(fixture, (Query){"collectives"}, SHAPE_ROWS);
    assert_contains(result->footnote, part);
    result_release(result);
}

static void the_bus_rate_follows_the_operation(void **state)
{
    static const char *const names[] = {"allreduce", "_allgather_base", "reduce_scatter", "broadcast",
                                        "barrier"};
    Fixture *fixture = *state;
    for (int rank = 0; rank < 4; rank++) {
        TorchTrace trace = {0};
        for (int64_t i = 0; i < 5; i++)
            add_collective(&trace, fixture, names[i], "0", 4, 10000 * (i + 1) + (rank == 2 ? 500 : rank),
                           10000 * (i + 1) + 1500);
        torch_write_rank(&trace, fixture, rank, 4);
    }
    load(fixture, fixture->folder);
    assert_answer(
        fixture,
        "0 allreduce 4000 4 500 2 1000 6000000000 0; 1 _allgather_base 16000 4 500 2 1000 12000000000 0; "
        "2 reduce_scatter 4000 4 500 2 1000 3000000000 0; 3 broadcast 4000 4 500 2 1000 4000000000 0; "
        "4 barrier 4000 4 500 2 1000 - 0",
        "collectives");
    assert_note(fixture, "Rank 2 is last in 5 of 5 collectives");
    /* Selecting one rank does not take its partners away. */
    assert_answer(fixture, "500 2 1000", "collectives", {.conditions = LIST("rank == 0")}, .columns = SKEW,
                  .limit = 1);
}

static void each_group_is_matched_apart(void **state)
{
    Fixture *fixture = *state;
    for (int rank = 0; rank < 4; rank++) {
        TorchTrace trace = {0};
        add_collective(&trace, fixture, "allreduce", rank < 2 ? "left" : "right", 2, 100 + 10 * rank * rank,
                       rank < 2 ? 200 : 300);
        torch_write_rank(&trace, fixture, rank, 4);
    }
    load(fixture, fixture->folder);
    assert_answer(fixture, "10 1 90; 50 3 110", "collectives", .columns = SKEW);
}

/* Rank 1 starts each of its collectives 30 ns after rank 0, by a clock that is `offset` ahead. */
static void load_pair(Fixture *fixture, int64_t first, int64_t last, int64_t offset)
{
    TorchTrace trace = {0};
    for (int64_t i = 1; i <= 4; i++)
        torch_kernel(&trace, "nccl_sum", NOT_LAUNCHED, 1000 * i, 1000 * i + 100 * i);
    torch_write_rank(&trace, fixture, 0, 2);
    for (int64_t i = first; i <= last; i++)
        torch_kernel(&trace, "nccl_sum", NOT_LAUNCHED, offset + 1000 * i + 30, offset + 1000 * i + 100 * i);
    torch_write_rank(&trace, fixture, 1, 2);
    load(fixture, fixture->folder);
}

static void partners_are_those_that_end_together(void **state)
{
    load_pair(*state, 3, 4, 0);
    assert_answer(*state, "30 1 270; 30 1 370", "collectives", .columns = SKEW);
    assert_note(*state, "2 kernels have no partner");
    load_pair(*state, 1, 2, 0);
    assert_answer(*state, "30 1 70; 30 1 170", "collectives", .columns = SKEW);
}

static void clocks_that_differ_give_no_skew(void **state)
{
    load_pair(*state, 1, 4, 50000000);
    assert_answer(*state, "- - 70; - - 170; - - 270; - - 370", "collectives", .columns = SKEW);
    assert_note(*state, "their clocks differ");
}

static void a_lone_rank_has_no_skew(void **state)
{
    TorchTrace trace = {0};
    add_collective(&trace, *state, "allreduce", "0", 8, 100, 200);
    torch_kernel(&trace, "reduce_kernel", NOT_LAUNCHED, 300, 400);
    load(*state, torch_write(&trace, *state));
    assert_answer(*state, "- - 100", "collectives", .columns = SKEW);
    assert_note(*state, "Some ranks are not here");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_bus_rate_follows_the_operation),
        FIXTURE_TEST(each_group_is_matched_apart),
        FIXTURE_TEST(partners_are_those_that_end_together),
        FIXTURE_TEST(clocks_that_differ_give_no_skew),
        FIXTURE_TEST(a_lone_rank_has_no_skew),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
