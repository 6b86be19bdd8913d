/* How a GPU's time divides, and the finding that it waits for the host. */
#include "findings_text.h"
#include "support/torch_trace.h"

enum { MS = 1000000 };

static void the_parts_are_exposed_in_order(void **state)
{
    TorchTrace trace = {0};
    torch_kernel(&trace, "a", 1, 100, 130);
    torch_kernel(&trace, "queued", 2, 200, 210);
    torch_kernel(&trace, "late", 211, 250, 260);
    torch_kernel(&trace, "unknown", NOT_LAUNCHED, 270, 280);
    trace.stream = 1;
    torch_kernel(&trace, "cross_device_reduce_1stage", 3, 120, 150);
    trace.stream = 2;
    torch_call(&trace, "cudaMemcpyAsync", 4, 5);
    torch_work(&trace, "gpu_memcpy", "Memcpy HtoD", 140, 157, "");
    torch_call(&trace, "cudaMemsetAsync", 6, 7);
    torch_work(&trace, "gpu_memset", "Memset", 205, 210, "");
    trace.gpu = 1;
    torch_kernel(&trace, "a", NOT_LAUNCHED, 160, 170);
    load(*state, torch_write(&trace, *state));
    assert_answer(*state, "gpu0 180 60 20 7 93 0 40; gpu1 10 10 0 0 0 0 -", "breakdown");
    /* A GPU is not idle while work runs that the filter leaves out. */
    assert_answer(*state, "gpu0 110 40 20 7 43 0 0", "breakdown", {LIST("^(a|queued)$")}, .limit = 1);
}

static void random_work_agrees_with_a_look_at_every_instant(void **state)
{
    enum { COMPUTE, COMMUNICATION, COPY, IDLE, LENGTH = 400 };
    static const char *const work[][2] = {
        {"kernel", "k"}, {"kernel", "rccl_sum"}, {"gpu_memcpy", "Memcpy DtoH"}};
    Fixture *fixture = *state;
    for (uint64_t round = 1; round <= 30; round++) {
        uint64_t seed = round;
        TorchTrace trace = {0};
        int parts[LENGTH];
        for (int i = 0; i < LENGTH; i++) parts[i] = IDLE;
        torch_range(&trace, "ProfilerStep#0", 1, 5);
        torch_call(&trace, "cudaGraphLaunch", 2, 3);
        int from = LENGTH;
        int to = 0;
        for (int i = 0; i < 20; i++) {
            const int start = 10 + (int)random_below(&seed, 300);
            const int end = start + 1 + (int)random_below(&seed, 2 * round);
            trace.stream = (int)random_below(&seed, 3);
            torch_work(&trace, work[i % IDLE][0], work[i % IDLE][1], start, end, "");
            for (int at = start; at < end; at++) parts[at] = MIN(parts[at], i % IDLE);
            from = MIN(from, start);
            to = MAX(to, end);
        }
        int sums[IDLE + 1] = {0};
        for (int at = from; at < to; at++) sums[parts[at]]++;
        load(fixture, torch_write(&trace, fixture));
        assert_answer(fixture,
                      strings_printf(fixture->engine->strings, "gpu0 %d %d %d %d %d 0 0", to - from,
                                     sums[COMPUTE], sums[COMMUNICATION], sums[COPY], sums[IDLE]),
                      "breakdown");
        assert_answer(
            fixture,
            strings_printf(fixture->engine->strings, "%d %d %d", to - from, sums[COMMUNICATION], sums[IDLE]),
            "steps", .columns = "gpu_span_ns,exposed_communication_ns,idle_ns");
    }
}

/* A stretch of each gap of 100 units. */
typedef struct Cover {
    const char *name;
    int64_t from;
    int64_t to;
} Cover;

/* Twenty kernels of 10 units, each launched at the end of the gap before it unless they are queued. */
static void load_gaps(Fixture *fixture, int64_t unit, bool queued, const Cover *covers)
{
    TorchTrace trace = {0};
    for (int64_t i = 1; i <= 20; i++) {
        const int64_t gap = 110 * unit * i;
        for (const Cover *own = covers; own && own->name; own++)
            torch_operator(&trace, own->name, gap + own->from * unit, gap + own->to * unit);
        torch_kernel(&trace, "k", queued ? i : gap + 100 * unit - 1, gap + 100 * unit, gap + 110 * unit);
    }
    trace.thread = 1;
    torch_operator(&trace, "elsewhere", 1, 3000 * unit);
    load(fixture, torch_write(&trace, fixture));
}

#define assert_blames(fixture, words) \
    assert_contains(findings_of(fixture, "host-bound", "evidence", (Criteria){0}), words)

static void a_waiting_gpu_names_the_innermost_operator_that_explains_it(void **state)
{
    load_gaps(*state, MS, false, (Cover[]){{"outer", 0, 60}, {"inner", 5, 60}, {"small", 10, 20}, {0}});
    assert_blames(*state, "55.0 % of them the host is in inner");
    assert_blames(*state, "40.0 % of them the host runs its own code");
    /* After the first call, 100 of every 110 units are a gap. */
    assert_contains(findings_of(*state, "host-bound", "headline", (Criteria){0}),
                    "for 90.9 % of its time after start-up");
}

static void a_shorter_neighbour_is_not_blamed(void **state)
{
    load_gaps(*state, MS, false, (Cover[]){{"longer", 0, 50}, {"shorter", 50, 95}, {0}});
    assert_blames(*state, "50.0 % of them the host is in longer");
}

static void queued_work_and_short_waits_are_not_the_hosts_fault(void **state)
{
    load_gaps(*state, MS, true, NULL);
    assert_quiet(*state, "host-bound");
    load_gaps(*state, 100, false, NULL);
    assert_quiet(*state, "host-bound");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_parts_are_exposed_in_order),
        FIXTURE_TEST(random_work_agrees_with_a_look_at_every_instant),
        FIXTURE_TEST(a_waiting_gpu_names_the_innermost_operator_that_explains_it),
        FIXTURE_TEST(a_shorter_neighbour_is_not_blamed),
        FIXTURE_TEST(queued_work_and_short_waits_are_not_the_hosts_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
