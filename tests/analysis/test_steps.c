/* Each source of steps, and the inputs that have none. */
#include "findings_text.h"
#include "support/torch_trace.h"

#define FIGURES \
    "step,name,start_ns,duration_ns,dispatches,gpu_span_ns,busy_ns,exposed_communication_ns,idle_ns"

static void assert_footnote(Fixture *fixture, Query query, const char *part)
{
    Result *result = run_query(fixture, query, SHAPE_ROWS);
    assert_contains(result->footnote, part);
    result_release(result);
}

/* The GPU runs a step behind the host, and the backward pass has a thread of its own. */
static void load_training(Fixture *fixture, const char *first, const char *second)
{
    TorchTrace trace = {0};
    torch_kernel(&trace, "queued", NOT_LAUNCHED, 110, 120);
    torch_range(&trace, first, 100, 200);
    torch_range(&trace, second, 200, 330);
    torch_kernel(&trace, "forward", 110, 210, 230);
    torch_kernel(&trace, "forward", 210, 400, 450);
    torch_kernel(&trace, "after", 330, 600, 610);
    trace.thread = trace.stream = 1;
    torch_kernel(&trace, "nccl_sum", 150, 220, 245);
    torch_kernel(&trace, "backward", 199, 250, 260);
    load(fixture, torch_write(&trace, fixture));
}

static void work_is_in_the_step_that_launched_it(void **state)
{
    load_training(*state, "ProfilerStep#8", "ProfilerStep#9");
    assert_answer(*state, "0 ProfilerStep#8 100 100 3 50 45 15 5; 1 ProfilerStep#9 200 130 1 50 50 0 0",
                  "steps", .columns = FIGURES);
    assert_answer(*state, "queued -; forward 0; nccl_sum 0; backward 0; forward 1; after -", "dispatches",
                  .columns = "kernel,step", .sort = "start_ns");
    assert_answer(*state, "0 3", "steps", {LIST("backward")}, .columns = "step,dispatches");
    assert_answer(*state, "ProfilerStep#… 2", "tree", .columns = "name,calls", .limit = 1);
    assert_footnote(*state, (Query){"steps"}, "from annotations");
}

static void only_some_names_are_steps(void **state)
{
    static const char *const steps[] = {"execute_context_1(8)_generation_0(0)", "step[DECODE bs=4]",
                                        "Iteration 3", "train_step"};
    static const char *const others[] = {"Optimizer.step#SGD.step", "ProfilerStep#", "steps", "stepper 1"};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        load_training(*state, steps[i], steps[i]);
        assert_answer(*state, "3; 1", "steps", .columns = "dispatches");
        load_training(*state, others[i], others[i]);
        assert_answer(*state, "", "steps");
    }
    assert_footnote(*state, (Query){"steps"}, "No steps");
}

/* Three rounds of 100 ns, in each of which the optimiser's range is called step. */
static void load_loop(Fixture *fixture)
{
    TorchTrace trace = {0};
    for (int64_t at = 100; at < 400; at += 100) {
        torch_range(&trace, "round", at, at + 90);
        torch_range(&trace, "load", at, at + 5);
        torch_kernel(&trace, "forward", at + 10, at + 20, at + 30);
        torch_kernel(&trace, "backward", at + 30, at + 40, at + 60);
        torch_range(&trace, "step", at + 60, at + 70);
        torch_kernel(&trace, "adam", at + 65, at + 70, at + 75);
    }
    load(fixture, torch_write(&trace, fixture));
}

static void an_optimisers_step_is_not_the_programs(void **state)
{
    load_loop(*state);
    assert_answer(*state, "- 3; - 3; - 3", "steps", .columns = "name,dispatches");
}

static void the_user_names_a_range_or_a_kernel(void **state)
{
    load_loop(*state);
    const char *columns = "name,start_ns,duration_ns,dispatches";
    assert_answer(*state, "round 100 90 3; round 200 90 3; round 300 90 3", "steps", {.steps = "round"},
                  .columns = columns);
    assert_answer(*state, "load 120 100 3; load 220 100 3; load 320 55 3", "steps", {.steps = "load"},
                  .columns = columns);
    assert_answer(*state, "backward 140 100 3; backward 240 100 3; backward 340 35 2", "steps",
                  {.steps = "^back"}, .columns = columns);
    assert_answer(*state, "-; 0; 1", "dispatches", {LIST("forward"), .steps = "^back"}, .columns = "step");
    assert_footnote(*state, (Query){"steps", {.steps = "load"}}, "the starts of the ranges");
    assert_footnote(*state, (Query){"steps", {.steps = "absent"}},
                    "no range, operator or kernel matches absent");
    assert_contains(answer(*state, (Query){"steps", {.steps = "("}}), "missing closing parenthesis");
}

/* Each digit is a launch of a graph with that many kernels. */
static void load_graphs(Fixture *fixture, const char *sizes)
{
    TorchTrace trace = {0};
    for (int64_t i = 0; sizes[i]; i++) {
        torch_call(&trace, "hipGraphLaunch", 10 + i, 11 + i);
        for (int64_t k = 0; k < sizes[i] - '0'; k++)
            torch_work(&trace, "kernel", "node", 100 * (i + 1) + 10 * k, 100 * (i + 1) + 10 * k + 5, "");
    }
    load(fixture, torch_write(&trace, fixture));
}

static void launches_of_one_graph_are_steps(void **state)
{
    load_graphs(*state, "333");
    assert_answer(*state, "100 100 3; 200 100 3; 300 25 3", "steps",
                  .columns = "start_ns,duration_ns,dispatches");
    load_graphs(*state, "3");
    assert_answer(*state, "", "steps");
    load_graphs(*state, "152152");
    assert_answer(*state, "", "steps");
}

/* Each letter is a kernel of 1 µs, and each round follows a pause of 2 µs. */
static void add_rounds(Trace *trace, size_t rounds, const char *kernels)
{
    for (size_t i = 0; i < rounds; i++)
        for (const char *c = kernels; *c; c++)
            trace_add(trace, 1, (char[]){*c, 0}, c == kernels ? 2000 : 0, 1000, "");
}

#define assert_sizes(fixture, expected) assert_answer(fixture, expected, "steps", .columns = "dispatches")

static void a_step_holds_its_layers(void **state)
{
    Trace trace = {0};
    add_rounds(&trace, 1, "xyz");
    add_rounds(&trace, 4, "eabcabcabcabcabcabcl");
    trace_load(&trace, *state);
    assert_answer(*state, "1007000 22000 20; 1029000 22000 20; 1051000 22000 20; 1073000 20000 20", "steps",
                  .columns = "start_ns,duration_ns,dispatches");
    assert_footnote(*state, (Query){"steps"}, "a sequence of 20 kernels");
}

static void a_step_needs_no_kernel_that_occurs_once(void **state)
{
    Trace trace = {0};
    add_rounds(&trace, 5, "aabbabab");
    trace_load(&trace, *state);
    assert_sizes(*state, "8; 8; 8; 8; 8");
}

static void an_extra_kernel_is_how_its_step_differs(void **state)
{
    Trace trace = {0};
    add_rounds(&trace, 4, "abcdefgh");
    add_rounds(&trace, 1, "abcdxxefgh");
    add_rounds(&trace, 4, "abcdefgh");
    trace_load(&trace, *state);
    assert_sizes(*state, "8; 8; 8; 8; 10; 8; 8; 8; 8");
    assert_answer(*state, "x 2000 2 0", "step-changes", .columns = "kernel,change_ns,calls,usual_calls",
                  .limit = 1);
    assert_answer(*state, "0", "step-changes", {.conditions = LIST("step == 1")}, .columns = "change_ns",
                  .limit = 1);
}

static void the_last_step_has_its_work_on_other_queues(void **state)
{
    TorchTrace trace = {0};
    for (int64_t at = 100; at <= 400; at += 100) {
        trace.stream = 0;
        torch_kernel(&trace, "forward", NOT_LAUNCHED, at, at + 10);
        torch_kernel(&trace, "backward", NOT_LAUNCHED, at + 10, at + 30);
        trace.stream = 1;
        torch_kernel(&trace, "adam", NOT_LAUNCHED, at + 40, at + 50);
    }
    torch_kernel(&trace, "check", NOT_LAUNCHED, 460, 900);
    load(*state, torch_write(&trace, *state));
    assert_answer(*state, "3 100; 3 100; 3 100; 3 50", "steps", .columns = "dispatches,duration_ns");
}

static void one_kernel_or_two_rounds_are_no_steps(void **state)
{
    Trace trace = {0};
    add_rounds(&trace, 50, "aaaa");
    trace_load(&trace, *state);
    assert_sizes(*state, "");
    add_rounds(&trace, 2, "abcdefgh");
    trace_load(&trace, *state);
    assert_sizes(*state, "");
}

static void kernels_in_random_order_have_no_steps(void **state)
{
    static const char *const pools[] = {"ab", "aab", "aaab", "aaaaaaaaab", "aaaaaaabc", "abcdefgh"};
    for (uint64_t round = 0; round < 180; round++) {
        const char *pool = pools[round % COUNT_OF(pools)];
        uint64_t seed = round + 1;
        Trace trace = {0};
        for (uint64_t i = 0; i < 40 + round; i++)
            add_rounds(&trace, 1, (char[]){pool[random_below(&seed, strlen(pool))], 0});
        trace_load(&trace, *state);
        if (*answer(*state, (Query){"steps"})) fail_msg("round %d has steps", (int)round);
    }
}

static void an_earlier_phase_is_no_warm_up(void **state)
{
    Trace trace = {0};
    add_rounds(&trace, 4, "xyz");
    add_rounds(&trace, 5, "abcde");
    trace_load(&trace, *state);
    assert_sizes(*state, "5; 5; 5; 5; 5");
    Result *findings = run_query(*state, (Query){"findings"}, SHAPE_ROWS);
    assert_lacks(findings->footnote ? findings->footnote : "", "warm-up");
    result_release(findings);

    add_rounds(&trace, 8, "xyz");
    add_rounds(&trace, 8, "abc");
    trace_load(&trace, *state);
    assert_sizes(*state, "");
}

static void findings_leave_out_the_warm_up(void **state)
{
    Trace trace = {0};
    for (int round = 0; round < 40; round++) {
        trace_add(&trace, 1, "a", 2000, 100000, "");
        trace_add(&trace, 1, "b", 0, round < 3 ? 50000000 : 100000, "");
    }
    trace_load(&trace, *state);
    assert_answer(*state, "1 6; 0 74", "kernels", .by = "startup", .columns = "startup,calls");
    assert_footnote(*state, (Query){"findings"}, "leave out the warm-up: 150 ms before the steps repeat");
    assert_findings(*state, NULL, "rule", "");
}

static void sequences_are_neighbours_on_one_queue(void **state)
{
    TorchTrace trace = {0};
    for (int64_t at = 100; at < 300; at += 100) {
        trace.stream = 0;
        torch_kernel(&trace, at == 100 ? "scale<1>" : "scale<2>", NOT_LAUNCHED, at, at + 10);
        torch_kernel(&trace, "sum", NOT_LAUNCHED, at + 15, at + 35);
        trace.stream = 1;
        if (at == 100) torch_kernel(&trace, "beside", NOT_LAUNCHED, at + 11, at + 12);
    }
    load(*state, torch_write(&trace, *state));
    assert_answer(*state, "scale sum 2 60 10; sum scale 1 30 65", "sequences", .by = "family");
    assert_answer(*state, "", "sequences", {LIST("scale")});
}

static void kernels_that_changed_equally_are_listed_as_they_ran(void **state)
{
    Fixture *fixture = *state;
    for (const char *name = "hgfedcba"; *name; name++)
        strings_intern(fixture->engine->strings, (Span){name, 1});
    Trace trace = {0};
    add_rounds(&trace, 5, "abcdefgh");
    trace_load(&trace, fixture);
    assert_answer(fixture, "a; b; c", "step-changes", .columns = "kernel", .limit = 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(kernels_that_changed_equally_are_listed_as_they_ran),
        FIXTURE_TEST(work_is_in_the_step_that_launched_it),
        FIXTURE_TEST(only_some_names_are_steps),
        FIXTURE_TEST(an_optimisers_step_is_not_the_programs),
        FIXTURE_TEST(the_user_names_a_range_or_a_kernel),
        FIXTURE_TEST(launches_of_one_graph_are_steps),
        FIXTURE_TEST(a_step_holds_its_layers),
        FIXTURE_TEST(a_step_needs_no_kernel_that_occurs_once),
        FIXTURE_TEST(an_extra_kernel_is_how_its_step_differs),
        FIXTURE_TEST(the_last_step_has_its_work_on_other_queues),
        FIXTURE_TEST(one_kernel_or_two_rounds_are_no_steps),
        FIXTURE_TEST(kernels_in_random_order_have_no_steps),
        FIXTURE_TEST(an_earlier_phase_is_no_warm_up),
        FIXTURE_TEST(findings_leave_out_the_warm_up),
        FIXTURE_TEST(sequences_are_neighbours_on_one_queue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
