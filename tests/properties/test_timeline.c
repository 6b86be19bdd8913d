/* What the timeline says of any stretch of time is what a scan of all the dispatches gives. */
#include "expected.h"

#include <countertop/view/timeline.h>

#include <math.h>

enum { PROBES = 40, ANY_QUEUE = -1 };

/* A dispatch in the lanes' time. */
typedef struct Interval {
    int64_t start;
    int64_t end;
    const Dispatch *row;
    bool chosen;
} Interval;

typedef ARRAY(Interval) Intervals;

typedef struct Window {
    int64_t from;
    int64_t to;
} Window;

static int compare_starts(const void *left, const void *right)
{
    const int64_t a = ((const Interval *)left)->start;
    const int64_t b = ((const Interval *)right)->start;
    return (a > b) - (a < b);
}

/* By start. In a job, each rank's time begins with its first start. */
static Intervals intervals_of(const Generated *generated, const IndexArray *chosen)
{
    int64_t *origins = memory_zeroed(generated->rank_count + 1, sizeof *origins);
    for (size_t i = 0; generated->rank_count > 0 && i < generated->rows.count; i++) {
        const Dispatch *row = &generated->rows.items[i];
        if (row->timed && (origins[row->rank] == 0 || row->start < origins[row->rank]))
            origins[row->rank] = row->start;
    }
    Intervals intervals = {0};
    for (size_t i = 0, next = 0; i < generated->rows.count; i++) {
        const Dispatch *row = &generated->rows.items[i];
        const bool is_chosen = next < chosen->count && chosen->items[next] == i;
        next += is_chosen;
        const int64_t origin = origins[row->rank];
        if (row->timed)
            ARRAY_PUSH(&intervals, (Interval){row->start - origin, row->end - origin, row, is_chosen});
    }
    free(origins);
    qsort(intervals.items, intervals.count, sizeof *intervals.items, compare_starts);
    return intervals;
}

/* Of the GPU that ran `sample`, or of its queue alone. */
static int64_t scan_busy(const Intervals *intervals, const Dispatch *sample, int queue, Window window)
{
    int64_t busy = 0;
    for (const Interval *own = intervals->items; own < intervals->items + intervals->count; own++) {
        if (own->row->rank != sample->rank || own->row->gpu != sample->gpu ||
            (queue != ANY_QUEUE && own->row->queue != queue))
            continue;
        const int64_t start = MAX(own->start, window.from);
        const int64_t end = MIN(own->end, window.to);
        if (end <= start) continue;
        busy += end - start;
        window.from = end;
    }
    return busy;
}

static void check_busy(Generated *generated, const Lanes *lanes, const Intervals *intervals, Window window)
{
    const Device *device = &lanes->devices.items[pick(generated, lanes->devices.count)];
    const Lane *lane = &device->lanes[pick(generated, device->lane_count)];
    const Dispatch *sample = &generated->rows.items[lane->activities.items[0].row];
    assert_int_equal(lane_busy_between(lane, window.from, window.to),
                     scan_busy(intervals, sample, sample->queue, window));
    assert_int_equal(device_busy_between(device, window.from, window.to),
                     scan_busy(intervals, sample, ANY_QUEUE, window));
}

static void check_summary(const Generated *generated, const Timeline *timeline, const Intervals *intervals,
                          Window window)
{
    int64_t *totals = memory_zeroed(generated->kernels.count, sizeof *totals);
    RangeSummary expected = {0};
    for (const Interval *own = intervals->items; own < intervals->items + intervals->count; own++) {
        if (!own->chosen || own->start < window.from || own->start >= window.to) continue;
        expected.count++;
        expected.total_ns += own->end - own->start;
        totals[own->row->kernel] += own->end - own->start;
    }
    const RangeSummary summary = timeline_summarise(timeline, window.from, window.to);
    assert_int_equal(summary.count, expected.count);
    assert_int_equal(summary.total_ns, expected.total_ns);
    for (size_t place = 0; place < RANGE_KERNELS; place++) {
        int64_t longest = 0;
        for (size_t i = 0; i < generated->kernels.count; i++) longest = MAX(longest, totals[i]);
        assert_int_equal(summary.top[place].total_ns, longest);
        if (longest == 0) break;
        const size_t kernel = generated->rows.items[summary.top[place].sample.row].kernel;
        assert_string_equal(timeline_kernel(timeline, &summary.top[place].sample),
                            generated->kernels.items[kernel]);
        assert_int_equal(totals[kernel], longest);
        totals[kernel] = 0;
    }
    free(totals);
}

static void check_peak(const Generated *generated, const Timeline *timeline, const Intervals *intervals,
                       Window window)
{
    double peak = NAN;
    for (const Interval *own = intervals->items; own < intervals->items + intervals->count; own++) {
        const Value value = expected_cell(generated, own->row, timeline->tracks.items->metric);
        const bool runs = own->start < window.to && (own->start >= window.from || own->end > window.from);
        if (own->chosen && runs && value.tag != VALUE_MISSING) peak = fmax(peak, value_to_real(value));
    }
    const double actual = track_peak(timeline->tracks.items, window.from, window.to);
    if (actual != peak && !(isnan(actual) && isnan(peak)))
        fail_msg("the peak is %g and not %g", actual, peak);
}

/* Its ends are often those of dispatches, or a nanosecond away. */
static Window random_window(Generated *generated, const Intervals *intervals)
{
    const Interval *near = &intervals->items[pick(generated, intervals->count)];
    const int64_t edge = pick(generated, 2) ? near->start : near->end;
    const int64_t anchor = edge + (int64_t)pick(generated, 3) - 1;
    const int64_t length = 1 + (int64_t)pick(generated, 1 + (2 * generated->span >> pick(generated, 16)));
    return pick(generated, 2) ? (Window){anchor, anchor + length} : (Window){anchor - length, anchor};
}

static void summaries_equal_a_scan(Generated *generated)
{
    Opened opened = opened_at_random(generated);
    must_load(&opened, generated->path);
    Question question = random_question(generated, false);
    question.query.view = "timeline";
    question.query.metric = generated->form == FORM_TRACE ? "duration_ns" : "MemUnitBusy";
    Result *result = must_run(&opened, &question.query, SHAPE_PICTURE);
    const Timeline *timeline = result_timeline(result);
    const Intervals intervals = intervals_of(generated, &question.rows);
    size_t drawn = 0;
    for (size_t band = 0; band < timeline->lanes->bands.count; band++)
        drawn += timeline_band(timeline, band)->activities.count;
    assert_int_equal(drawn, intervals.count);
    for (size_t probe = 0; probe < PROBES; probe++) {
        const Window window = random_window(generated, &intervals);
        check_busy(generated, timeline->lanes, &intervals, window);
        check_summary(generated, timeline, &intervals, window);
        check_peak(generated, timeline, &intervals, window);
    }
    free(intervals.items);
    result_release(result);
    free(question.rows.items);
    opened_done(&opened);
}

int main(void)
{
    return run_seeds("summaries equal a scan", summaries_equal_a_scan, 12) > 0;
}
