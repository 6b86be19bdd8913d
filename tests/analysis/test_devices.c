/* What is asked of several lanes at once, against direct scans of a seeded trace. The trace comes in bursts,
 * and dispatch ids are missing between some of them. */
#include "view/answers.h"

#include <countertop/view/timeline.h>

#include <math.h>

enum { BURSTS = 12, PER_BURST = 100, ROWS = BURSTS * PER_BURST, PERIOD = 2000, SPAN = (BURSTS + 1) * PERIOD };
enum { GPUS = 2, KERNELS = 5, PROBES = 300 };

static const char *const kernels[KERNELS] = {"nccl_send", "gemm", "solve", "relax", "copy"};
static const int categories[KERNELS] = {0, 1, 2, 2, 3};

typedef struct Dispatch {
    size_t gpu;
    size_t kernel;
    int64_t start;
    int64_t end;
} Dispatch;

typedef struct Trace {
    Dispatch rows[ROWS];
    uint8_t running[GPUS][SPAN]; /* a bit for each category, in each nanosecond */
    bool unrecorded[SPAN];
    Result *result;
    const Timeline *timeline;
} Trace;

static bool is_chosen(const Dispatch *dispatch)
{
    return dispatch->kernel != 1;
}

static bool is_all_idle(const Trace *trace, int64_t time)
{
    return !trace->running[0][time] && !trace->running[1][time];
}

static Trace *open_trace_with(Fixture *fixture, size_t queues)
{
    Trace *trace = memory_zeroed(1, sizeof *trace);
    uint64_t seed = 11;
    Text csv = {0};
    text_add(&csv, "Dispatch_ID,Kernel_Name,GPU_ID,Queue_ID,Start_Timestamp,End_Timestamp\n");
    for (int row = 0; row < ROWS; row++) {
        Dispatch *own = &trace->rows[row];
        own->gpu = random_below(&seed, GPUS);
        own->kernel = random_below(&seed, KERNELS);
        own->start = PERIOD * (row / PER_BURST) + 100 + (int64_t)random_below(&seed, 1200);
        own->end = own->start + 1 + (int64_t)random_below(&seed, row % 25 == 0 ? 300 : 40);
        for (int64_t time = own->start; time < own->end; time++)
            trace->running[own->gpu][time] |= (uint8_t)(1 << categories[own->kernel]);
        text_printf(&csv, "%d,%s,%zu,%d,%d,%d\n", row + row / (3 * PER_BURST) * 7, kernels[own->kernel],
                    own->gpu, (int)random_below(&seed, queues), (int)own->start, (int)own->end);
    }
    for (int64_t edge = (int64_t)3 * PERIOD; edge < (int64_t)BURSTS * PERIOD; edge += (int64_t)3 * PERIOD) {
        for (int64_t time = edge; is_all_idle(trace, time); time++) trace->unrecorded[time] = true;
        for (int64_t time = edge; is_all_idle(trace, time); time--) trace->unrecorded[time] = true;
    }
    load_generated(fixture, &csv);
    trace->result =
        run_query(fixture, (Query){"timeline", {.patterns = LIST("!gemm")}, .metric = "duration_ns - 20"},
                  SHAPE_PICTURE);
    trace->timeline = result_timeline(trace->result);
    return trace;
}

static Trace *open_trace(Fixture *fixture)
{
    return open_trace_with(fixture, 3);
}

static void close_trace(Trace *trace)
{
    result_release(trace->result);
    free(trace);
}

typedef struct Probe {
    int64_t from;
    int64_t to;
} Probe;

static Probe next_probe(uint64_t *seed)
{
    const int64_t from = (int64_t)random_below(seed, SPAN);
    const int64_t to = from + 1 + (int64_t)random_below(seed, random_below(seed, 2) ? SPAN : 60);
    return (Probe){from, MIN(to, SPAN)};
}

static void tiers_hold_each_dispatch_once_and_as_low_as_it_fits(void **state)
{
    Trace *trace = open_trace(*state);
    const Lanes *lanes = trace->timeline->lanes;
    assert_true(lanes->bands.count > lanes->lanes.count);
    int seen[ROWS] = {0};
    for (const Band *band = lanes->bands.items; band < lanes->bands.items + lanes->bands.count; band++) {
        for (size_t i = 0; i < band->own->activities.count; i++) {
            const Activity *activity = &band->own->activities.items[i];
            seen[activity->row]++;
            const int64_t overlap = i == 0 ? 0 : activity[-1].end - activity->start;
            assert_true(overlap <= 0 || (2 * overlap < activity->end - activity->start &&
                                         2 * overlap < activity[-1].end - activity[-1].start));
            for (const Lane *lower = band->whole->tiers.items; lower && lower < band->own; lower++)
                assert_int_equal(lane_busy_between(lower, activity->start, activity->start + 1), 1);
        }
    }
    for (size_t row = 0; row < ROWS; row++) assert_int_equal(seen[row], 1);
    close_trace(trace);
}

static void check_busy_time(Trace *trace)
{
    const Lanes *lanes = trace->timeline->lanes;
    uint64_t seed = 1;
    for (size_t i = 0; i < PROBES; i++) {
        const Probe probe = next_probe(&seed);
        int64_t busy[GPUS] = {0};
        int64_t recorded = 0;
        for (int64_t time = probe.from; time < probe.to; time++) {
            recorded += !trace->unrecorded[time];
            for (size_t gpu = 0; gpu < GPUS; gpu++) busy[gpu] += trace->running[gpu][time] != 0;
        }
        for (size_t gpu = 0; gpu < GPUS; gpu++)
            assert_int_equal(device_busy_between(&lanes->devices.items[gpu], probe.from, probe.to),
                             busy[gpu]);
        assert_int_equal(lanes_unrecorded_between(lanes, probe.from, probe.to),
                         probe.to - probe.from - recorded);
        const Value percent = lanes_busy_percent(lanes, probe.from, probe.to);
        assert_int_equal(percent.tag == VALUE_MISSING, recorded == 0);
        if (recorded > 0)
            assert_near(value_to_real(percent), 50.0 * (double)(busy[0] + busy[1]) / (double)recorded, 1e-9);
    }
    close_trace(trace);
}

static void busy_time_is_a_union_over_what_was_recorded(void **state)
{
    check_busy_time(open_trace(*state));
    check_busy_time(open_trace_with(*state, 77));
}

static void the_idles_are_the_longest_recorded_ones(void **state)
{
    Trace *trace = open_trace(*state);
    size_t by_length[SPAN] = {0};
    for (size_t gpu = 0; gpu < GPUS; gpu++) {
        int64_t since = -1; /* stays so before the first kernel, and across an unrecorded gap */
        for (int64_t time = 0; time < SPAN; time++) {
            if (trace->unrecorded[time]) since = -1;
            if (!trace->running[gpu][time]) continue;
            if (since >= 0) by_length[time - since]++;
            since = time + 1;
        }
    }
    const Lanes *lanes = trace->timeline->lanes;
    assert_int_equal(lanes->idles.count, 20);
    size_t length = SPAN - 1;
    for (size_t i = 0; i < lanes->idles.count; i++) {
        while (by_length[length] == 0) length--;
        by_length[length]--;
        assert_int_equal(lanes->idles.items[i].end - lanes->idles.items[i].start, length);
    }
    close_trace(trace);
}

static void exposed_time_is_when_a_category_runs_alone(void **state)
{
    Trace *trace = open_trace(*state);
    int alone[1 << 4] = {0};
    for (size_t gpu = 0; gpu < GPUS; gpu++)
        for (size_t time = 0; time < SPAN; time++) alone[trace->running[gpu][time]]++;
    const char *expected = strings_printf(((Fixture *)*state)->engine->strings, "%d; %d; %d; %d", alone[2],
                                          alone[1], alone[8], alone[4]);
    assert_answer(*state, expected, "kernels", {.categories = LIST("a=gemm")}, .by = "category",
                  .columns = "exposed_ns", .sort = "category");
    close_trace(trace);
}

static void the_track_has_the_peak_of_what_is_selected(void **state)
{
    Trace *trace = open_trace(*state);
    uint64_t seed = 2;
    for (size_t i = 0; i < PROBES; i++) {
        const Probe probe = next_probe(&seed);
        double peak = NAN;
        for (const Dispatch *own = trace->rows; own < trace->rows + ROWS; own++)
            if (is_chosen(own) && own->start < probe.to && own->end > probe.from)
                peak = fmax(peak, (double)(own->end - own->start - 20));
        const double actual = track_peak(trace->timeline->tracks.items, probe.from, probe.to);
        assert_true(isnan(peak) ? isnan(actual) : actual == peak);
    }
    close_trace(trace);
}

static void the_track_finds_one_peak_among_many_dispatches(void **state)
{
    enum { CALLS = 20000, HOT = 9000, STEP = 10, HOT_START = STEP * (HOT + 1), END = STEP * (CALLS + 1) };
    Text csv = {0};
    text_add(&csv, "Kernel_Name,Start_Timestamp,End_Timestamp\n");
    for (int i = 0; i < CALLS; i++)
        text_printf(&csv, "k,%d,%d\n", STEP * (i + 1), STEP * (i + 1) + (i == HOT ? 9 : 2));
    load_generated(*state, &csv);
    Result *result = run_query(*state, (Query){"timeline", .metric = "duration_ns"}, SHAPE_PICTURE);
    assert_true(track_peak(result_timeline(result)->tracks.items, 0, END) == 9);
    assert_true(track_peak(result_timeline(result)->tracks.items, 0, HOT_START) == 2);
    assert_true(track_peak(result_timeline(result)->tracks.items, HOT_START + 8, END) == 9);
    assert_true(track_peak(result_timeline(result)->tracks.items, HOT_START + 9, END) == 2);
    result_release(result);
}

static void a_range_sums_what_starts_in_it(void **state)
{
    Trace *trace = open_trace(*state);
    uint64_t seed = 3;
    for (size_t i = 0; i < PROBES; i++) {
        const Probe probe = next_probe(&seed);
        RangeSummary expected = {0};
        int64_t totals[KERNELS] = {0};
        for (const Dispatch *own = trace->rows; own < trace->rows + ROWS; own++) {
            if (!is_chosen(own) || own->start < probe.from || own->start >= probe.to) continue;
            totals[own->kernel] += own->end - own->start;
            expected.total_ns += own->end - own->start;
            expected.count++;
        }
        const RangeSummary range = timeline_summarise(trace->timeline, probe.from, probe.to);
        assert_true(range.count == expected.count && range.total_ns == expected.total_ns);
        for (size_t rank = 0; rank < RANGE_KERNELS; rank++) {
            int64_t *own = &totals[trace->rows[range.top[rank].sample.row].kernel];
            for (size_t kernel = 0; kernel < KERNELS; kernel++)
                assert_true(totals[kernel] <= range.top[rank].total_ns);
            assert_int_equal(range.top[rank].total_ns, *own);
            *own = 0;
        }
    }
    close_trace(trace);
}

/* From one end to the other, a walk must meet each selected dispatch once, in order of start. */
static void check_walk(const Trace *trace, Spot spot, bool forward, bool same_kernel)
{
    const size_t kernel = trace->rows[timeline_activity(trace->timeline, spot)->row].kernel;
    while (timeline_step(trace->timeline, !forward, same_kernel ? AMONG_SAME_NAME : AMONG_ALL, &spot))
        continue;
    int seen[ROWS] = {0};
    int64_t before = forward ? 0 : SPAN;
    do {
        const Activity *activity = timeline_activity(trace->timeline, spot);
        assert_true(forward ? activity->start >= before : activity->start <= before);
        assert_int_equal(seen[activity->row]++, 0);
        before = activity->start;
    } while (timeline_step(trace->timeline, forward, same_kernel ? AMONG_SAME_NAME : AMONG_ALL, &spot));
    for (size_t row = 0; row < ROWS; row++)
        assert_int_equal(seen[row],
                         is_chosen(&trace->rows[row]) && (!same_kernel || trace->rows[row].kernel == kernel));
}

static void seeking_anywhere_meets_each_dispatch_in_turn(void **state)
{
    Trace *trace = open_trace(*state);
    Spot spot = {0, 40};
    assert_true(timeline_seek_forward(trace->timeline, &spot));
    for (int way = 0; way < 4; way++) check_walk(trace, spot, way % 2 == 0, way >= 2);
    close_trace(trace);
}

static void a_sweep_goes_by_start_and_then_by_lane(void **state)
{
    static const size_t queues[] = {1, 2, 5, 77};
    for (size_t i = 0; i < COUNT_OF(queues); i++) {
        Trace *trace = open_trace_with(*state, queues[i]);
        size_t unseen = 0;
        for (size_t row = 0; row < ROWS; row++)
            unseen += trace->rows[row].gpu == 0 && trace->rows[row].start >= PERIOD;
        Sweep sweep = sweep_from(trace->timeline->lanes->devices.items, PERIOD);
        const Activity *before = NULL;
        const Lane *lane = NULL;
        for (const Activity *own = NULL; (own = sweep_next(&sweep)) != NULL;
             before = own, lane = sweep.lane, unseen--)
            assert_true(
                !before || before->start < own->start ||
                (before->start == own->start && (lane == sweep.lane ? before < own : lane < sweep.lane)));
        assert_int_equal(unseen, 0);
        sweep_done(&sweep);
        close_trace(trace);
    }
}

static void exposed_time_goes_to_the_oldest_dispatch(void **state)
{
    load_csv(*state, "Kernel_Name,Queue_ID,Start_Timestamp,End_Timestamp\n"
                     "a,1,10,50\nb,2,20,30\nc,3,25,90\nnccl_send,4,60,70\nd,1,65,65\ne,2,80,120\n");
    assert_answer(*state, "a 40; b 0; c 30; nccl_send 0; d 0; e 30", "dispatches",
                  .columns = "kernel,exposed_ns");
}

static void a_sweep_reaches_starts_that_are_centuries_apart(void **state)
{
    load_csv(*state, "Kernel_Name,Queue_ID,Start_Timestamp,End_Timestamp\n"
                     "a,1,10,20\nb,2,15,30\nc,3,9000000000000000005,9000000000000000020\nd,4,"
                     "5000000000000000000,5000000000000000007\n"
                     "e,5,9000000000000000000,9000000000000000010\n");
    assert_answer(*state, "47", "breakdown", .columns = "compute_ns");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_sweep_reaches_starts_that_are_centuries_apart),
        FIXTURE_TEST(a_sweep_goes_by_start_and_then_by_lane),
        FIXTURE_TEST(exposed_time_goes_to_the_oldest_dispatch),
        FIXTURE_TEST(tiers_hold_each_dispatch_once_and_as_low_as_it_fits),
        FIXTURE_TEST(busy_time_is_a_union_over_what_was_recorded),
        FIXTURE_TEST(the_idles_are_the_longest_recorded_ones),
        FIXTURE_TEST(exposed_time_is_when_a_category_runs_alone),
        FIXTURE_TEST(the_track_has_the_peak_of_what_is_selected),
        FIXTURE_TEST(the_track_finds_one_peak_among_many_dispatches),
        FIXTURE_TEST(a_range_sums_what_starts_in_it),
        FIXTURE_TEST(seeking_anywhere_meets_each_dispatch_in_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
