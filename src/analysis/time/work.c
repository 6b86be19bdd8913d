#include <countertop/analysis/time/work.h>

enum {
    LEAST_DISPATCHES = 20, /* fewer have no part that is denser than another */
    CORE_TENTHS = 8,       /* of the dispatches */
    GAPS_IN_SPAN = 50,     /* work goes on across a gap of that part of its span */
    MARGINS_IN_SPAN = 50,
    MOST_PERCENT = 70, /* of the run, for a part to be worth showing alone */
};

/* The lanes of kernels, which come first. */
typedef struct Queues {
    const Lane *lanes;
    size_t count;
} Queues;

static size_t count_before(Queues queues, int64_t time)
{
    size_t count = 0;
    for (size_t i = 0; i < queues.count; i++) count += lane_count_before(&queues.lanes[i], time);
    return count;
}

/* The start of the dispatch that so many others precede. */
static int64_t start_of(Queues queues, TimeRange all, size_t preceding)
{
    while (all.from < all.to) {
        const int64_t middle = all.from + (all.to - all.from) / 2;
        if (count_before(queues, middle + 1) > preceding)
            all.to = middle;
        else
            all.from = middle + 1;
    }
    return all.from;
}

/* Takes in the dispatches that start at most `slack` before or after the span. */
static TimeRange reach_out(Queues queues, TimeRange span, int64_t slack)
{
    TimeRange wider = span;
    for (const Lane *lane = queues.lanes; lane < queues.lanes + queues.count; lane++) {
        const size_t first = lane_count_before(lane, span.from - slack);
        const size_t last =
            lane_coverage(lane, lane_count_before(lane, span.to + MIN(slack, INT64_MAX - span.to))).furthest;
        if (first < lane->activities.count) wider.from = MIN(wider.from, lane->activities.items[first].start);
        if (last != SIZE_MAX) wider.to = MAX(wider.to, lane->activities.items[last].end);
    }
    return wider;
}

/* The shortest stretch that has most of the dispatches, and what adjoins it. */
static TimeRange find_core(Queues queues, TimeRange all, size_t count)
{
    TimeRange core = all;
    for (size_t tenth = 0; tenth + CORE_TENTHS <= 10; tenth++) {
        const TimeRange own = {start_of(queues, all, count * tenth / 10),
                               start_of(queues, all, count * (tenth + CORE_TENTHS) / 10 - 1)};
        if (own.to - own.from < core.to - core.from) core = own;
    }
    for (TimeRange before = {0}; before.from != core.from || before.to != core.to;) {
        before = core;
        core = reach_out(queues, core, (core.to - core.from) / GAPS_IN_SPAN + 1);
    }
    return core;
}

static bool has_half_the_computing(Queues queues, const Legend *legend, TimeRange span)
{
    double balance = 0;
    for (const Lane *lane = queues.lanes; lane < queues.lanes + queues.count; lane++) {
        for (size_t i = 0; i < lane->activities.count; i++) {
            const Activity *call = &lane->activities.items[i];
            if (legend_entry(legend, call->kernel) == LEGEND_COMMUNICATION) continue;
            const bool inside = call->start >= span.from && call->start <= span.to;
            balance += (double)(inside ? call->end - call->start : call->start - call->end);
        }
    }
    return balance >= 0;
}

static bool is_worth_showing(TimeRange part, TimeRange whole)
{
    return (Integer)100 * (part.to - part.from) <= (Integer)MOST_PERCENT * (whole.to - whole.from);
}

TimeRange lanes_find_work(const Lanes *lanes, const Legend *legend)
{
    const TimeRange run = {lanes->start, lanes->end};
    Queues queues = {lanes->lanes.items};
    while (queues.count < lanes->lanes.count && queues.lanes[queues.count].gpu) queues.count++;
    if (queues.count == 0) return run;
    TimeRange work = reach_out(queues, (TimeRange){run.to, run.from}, run.to - run.from + 1);
    const size_t count = count_before(queues, INT64_MAX);
    const TimeRange core = count >= LEAST_DISPATCHES ? find_core(queues, work, count) : work;
    if (is_worth_showing(core, work) && has_half_the_computing(queues, legend, core)) work = core;
    if (work.from == work.to || !is_worth_showing(work, run)) return run;
    const int64_t margin = (work.to - work.from) / MARGINS_IN_SPAN;
    return (TimeRange){work.from - MIN(margin, work.from - run.from),
                       work.to + MIN(margin, run.to - work.to)};
}
