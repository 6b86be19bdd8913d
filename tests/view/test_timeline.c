/* Lanes and the timeline, against direct scans of a seeded trace whose dispatches overlap. */
#include "answers.h"

#include <countertop/view/timeline.h>

enum { ROWS = 1500, LANES = 3, SPAN = 20000, PROBES = 600 };

typedef struct Dispatch {
    size_t lane;
    int64_t start;
    int64_t end;
    bool chosen;
} Dispatch;

static void load_trace(Fixture *fixture, Dispatch *trace)
{
    static const int queues[LANES] = {2, 9, 10};
    uint64_t seed = 5;
    Text content = {0};
    text_add(&content, "Kernel_Name,GPU_ID,Queue_ID,Start_Timestamp,End_Timestamp\n");
    for (size_t row = 0; row < ROWS; row++) {
        Dispatch *own = &trace[row];
        own->lane = random_below(&seed, LANES);
        own->start = 100 + (int64_t)random_below(&seed, SPAN);
        own->end = own->start + (int64_t)random_below(&seed, row % 20 == 0 ? 600 : 30);
        own->chosen = own->lane > 0 && random_below(&seed, 3) == 0;
        text_printf(&content, "%s,0,%d,%d,%d\n", own->chosen ? "yes" : "no", queues[own->lane],
                    (int)own->start, (int)own->end);
    }
    load_generated(fixture, &content);
}

static void gaps_count_every_dispatch_of_the_lane(void **state)
{
    load_csv(*state, "Kernel_Name,GPU_ID,Queue_ID,Start_Timestamp,End_Timestamp\n"
                     "late,0,1,700,710\nlong,0,1,100,500\ninside,0,1,200,300\n"
                     "other,1,1,150,160\nafter,0,1,520,600\nbroken,0,1,650,640\n");
    assert_answer(*state,
                  "gpu0 q1 100 500 400 - long; gpu1 q1 150 160 10 - other; gpu0 q1 200 300 100 0 inside; "
                  "gpu0 q1 520 600 80 20 after; - 650 640 - - broken; gpu0 q1 700 710 10 100 late",
                  "timeline");
    assert_answer(*state, "100", "timeline", {.patterns = LIST("late")}, .columns = "gap_ns");
    assert_answer(*state, "gpu0 q1 120", "kernels", .by = "lane", .columns = "lane,gap_ns", .limit = 1);
}

static void lanes_hold_each_dispatch_once_with_its_gap(void **state)
{
    static const char *const names[LANES] = {"gpu0 q2", "gpu0 q9", "gpu0 q10"};
    Dispatch trace[ROWS];
    load_trace(*state, trace);
    Result *result = run_query(*state, (Query){"timeline"}, SHAPE_PICTURE);
    const Lanes *lanes = result_timeline(result)->lanes;
    assert_int_equal(lanes->lanes.count, LANES);
    size_t count = 0;
    int64_t first = INT64_MAX;
    int64_t last = 0;
    for (size_t id = 0; id < LANES; id++) {
        const Lane *lane = &lanes->lanes.items[id];
        assert_string_equal(lane->name, names[id]);
        int64_t latest = 0;
        for (size_t i = 0; i < lane->activities.count; i++, count++) {
            const Activity *activity = &lane->activities.items[i];
            const Dispatch *own = &trace[activity->row];
            assert_true(own->lane == id && own->start == activity->start && own->end == activity->end);
            assert_string_equal(timeline_kernel(result_timeline(result), activity),
                                own->chosen ? "yes" : "no");
            assert_true(i == 0 || activity[-1].start < own->start ||
                        (activity[-1].start == own->start && activity[-1].row < activity->row));
            const Value gap = i == 0 ? value_missing() : value_integer(MAX(own->start - latest, 0));
            assert_int_equal(value_compare(lane_gap(lane, i), gap), 0);
            latest = MAX(latest, own->end);
            first = MIN(first, own->start);
        }
        last = MAX(last, latest);
    }
    assert_true(count == ROWS && lanes->start == first && lanes->end == last);
    result_release(result);
}

static bool touches(const Dispatch *dispatch, int64_t from, int64_t to)
{
    return dispatch->start < to && (dispatch->start >= from || dispatch->end > from);
}

static void check_stretch(const Timeline *timeline, const Dispatch *trace, size_t lane, int64_t from,
                          int64_t to)
{
    bool *busy = memory_zeroed((size_t)(to - from), sizeof *busy);
    BandSlice expected = {SIZE_MAX};
    const Lane *band = timeline_band(timeline, lane);
    for (size_t i = 0; i < band->activities.count; i++) {
        const size_t row = band->activities.items[i].row;
        if (!touches(&trace[row], from, to)) continue;
        expected.activity = row;
        expected.chosen |= trace[row].chosen || !timeline->chosen;
        expected.starts += trace[row].start >= from;
        for (int64_t time = MAX(trace[row].start, from); time < MIN(trace[row].end, to); time++)
            busy[time - from] = true;
    }
    for (int64_t i = 0; i < to - from; i++) expected.busy += busy[i];
    free(busy);
    const BandSlice stretch = timeline_slice(timeline, lane, from, to);
    assert_int_equal(stretch.busy, expected.busy);
    assert_int_equal(stretch.starts, expected.starts);
    assert_int_equal(stretch.chosen, expected.chosen);
    assert_int_equal(stretch.activity == SIZE_MAX, expected.activity == SIZE_MAX);
    if (stretch.activity == SIZE_MAX) return;
    const Dispatch *shown = &trace[timeline_activity(timeline, (Spot){lane, stretch.activity})->row];
    assert_true(touches(shown, from, to) && (shown->chosen || !timeline->chosen) == stretch.chosen);
}

static void stretches_agree_with_a_scan(void **state)
{
    Dispatch trace[ROWS];
    load_trace(*state, trace);
    const Query queries[] = {{"timeline"}, {"timeline", {.patterns = LIST("yes")}}};
    uint64_t seed = 6;
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        Result *result = run_query(*state, queries[i], SHAPE_PICTURE);
        for (size_t probe = 0; probe < PROBES; probe++) {
            const int64_t from = (int64_t)random_below(&seed, SPAN + 2000) - 500;
            const int64_t length = 1 + (int64_t)random_below(&seed, probe % 4 == 0 ? 3000 : 20);
            check_stretch(result_timeline(result), trace, probe % result_timeline(result)->lanes->bands.count,
                          from, from + length);
        }
        result_release(result);
    }
}

static void check_seeks(const Timeline *timeline, const Dispatch *trace, Spot origin, int64_t time)
{
    const Lane *lane = timeline_band(timeline, origin.band);
    size_t next = SIZE_MAX;
    size_t previous = SIZE_MAX;
    long long nearest = INT64_MAX;
    for (size_t i = 0; i < lane->activities.count; i++) {
        const Dispatch *own = &trace[lane->activities.items[i].row];
        if (!own->chosen) continue;
        if (i < origin.index) previous = i;
        if (i >= origin.index) next = MIN(next, i);
        nearest = MIN(nearest, llabs(own->start - time));
    }
    assert_int_equal(timeline_is_chosen(timeline, origin), next == origin.index);
    Spot spot = origin;
    assert_int_equal(timeline_seek_forward(timeline, &spot) ? spot.index : SIZE_MAX, next);
    spot = origin;
    assert_int_equal(timeline_seek_back(timeline, &spot) ? spot.index : SIZE_MAX, previous);
    assert_int_equal(timeline_seek_near(timeline, time, &spot), nearest != INT64_MAX);
    if (nearest != INT64_MAX)
        assert_int_equal(llabs(timeline_activity(timeline, spot)->start - time), nearest);
}

static void seeks_agree_with_a_scan(void **state)
{
    Dispatch trace[ROWS];
    load_trace(*state, trace);
    Result *result = run_query(*state, (Query){"timeline", {.patterns = LIST("yes")}}, SHAPE_PICTURE);
    uint64_t seed = 7;
    for (size_t lane = 0; lane < LANES; lane++)
        for (size_t i = 0; i <= result_timeline(result)->lanes->lanes.items[lane].activities.count; i++)
            check_seeks(result_timeline(result), trace, (Spot){lane, i},
                        (int64_t)random_below(&seed, SPAN + 2000) - 500);
    result_release(result);
}

static void a_trace_may_have_no_usable_times(void **state)
{
    load_csv(*state, "Kernel_Name,Start_Timestamp,End_Timestamp\na,0,0\n");
    Result *result = run_query(*state, (Query){"timeline", {.patterns = LIST("b")}}, SHAPE_PICTURE);
    assert_int_equal(result_timeline(result)->lanes->lanes.count, 0);
    result_release(result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(gaps_count_every_dispatch_of_the_lane),
        FIXTURE_TEST(lanes_hold_each_dispatch_once_with_its_gap),
        FIXTURE_TEST(stretches_agree_with_a_scan),
        FIXTURE_TEST(seeks_agree_with_a_scan),
        FIXTURE_TEST(a_trace_may_have_no_usable_times),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
