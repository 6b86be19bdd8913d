#include <countertop/analysis/time/work.h>

#include <countertop/base/order.h>

enum {
    LEAST_DISPATCHES = 20, /* fewer have no part that is denser than another */
    CORE_TENTHS = 8,       /* of the dispatches */
    GAPS_IN_SPAN = 50,     /* work goes on across a gap of that part of its span */
    MARGINS_IN_SPAN = 50,
    SEARCHES_PER_LANE = 1000, /* about what finding the core costs, in steps like listing one start */
    MOST_PERCENT = 70,        /* of the run, for a part to be worth showing alone */
};

/* The lanes of kernels, which come first. */
typedef struct Queues {
    const Lane *lanes;
    size_t count;
    ARRAY(int64_t) starts; /* of all their dispatches, if the lanes are too many to search again and again */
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
    if (queues.starts.count > 0) {
        order_select(queues.starts.items, queues.starts.count, preceding);
        return queues.starts.items[preceding];
    }
    while (all.from < all.to) {
        const int64_t middle = all.from + (all.to - all.from) / 2;
        if (count_before(queues, middle + 1) > preceding)
            all.to = middle;
        else
            all.from = middle + 1;
    }
    return all.from;
}

/* Widens `wider` by the lane's dispatches that start at most `slack` before or after the span. */
static void reach_in(const Lane *lane, TimeRange span, int64_t slack, TimeRange *wider)
{
    const size_t first = lane_count_before(lane, span.from - slack);
    const size_t last =
        lane_coverage(lane, lane_count_before(lane, span.to + MIN(slack, INT64_MAX - span.to))).furthest;
    if (first < lane->activities.count) wider->from = MIN(wider->from, lane->activities.items[first].start);
    if (last != SIZE_MAX) wider->to = MAX(wider->to, lane->activities.items[last].end);
}

/* From a lane's first start to its last end. */
typedef struct Extent {
    TimeRange time;
    const Lane *lane;
} Extent;

static Extent extent_of(const Lane *lane)
{
    const Activity *calls = lane->activities.items;
    return (Extent){{calls[0].start, calls[lane_coverage(lane, lane->activities.count).furthest].end}, lane};
}

/* Takes in what adjoins the core, until nothing does. A lane that lies within it has nothing more to add. */
static TimeRange reach_out(Queues queues, TimeRange core)
{
    Extent *open = memory_new(queues.count, sizeof *open);
    size_t count = queues.count;
    for (size_t i = 0; i < count; i++) open[i] = extent_of(&queues.lanes[i]);
    for (TimeRange before = {0}; before.from != core.from || before.to != core.to;) {
        before = core;
        const int64_t slack = (before.to - before.from) / GAPS_IN_SPAN + 1;
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            const TimeRange own = open[i].time;
            if (own.from >= core.from && own.to <= core.to) continue;
            if (own.to >= before.from - slack && own.from - slack <= before.to)
                reach_in(open[i].lane, before, slack, &core);
            open[kept++] = open[i];
        }
        count = kept;
    }
    free(open);
    return core;
}

/* The shortest stretch that has most of the dispatches, and what adjoins it. */
static TimeRange find_core(Queues queues, TimeRange all, size_t count)
{
    const bool lists_starts = queues.count * SEARCHES_PER_LANE > count;
    if (lists_starts) ARRAY_RESERVE(&queues.starts, count);
    for (const Lane *lane = queues.lanes; lists_starts && lane < queues.lanes + queues.count; lane++)
        for (size_t i = 0; i < lane->activities.count; i++)
            queues.starts.items[queues.starts.count++] = lane->activities.items[i].start;
    TimeRange core = all;
    for (size_t tenth = 0; tenth + CORE_TENTHS <= 10; tenth++) {
        const TimeRange own = {start_of(queues, all, count * tenth / 10),
                               start_of(queues, all, count * (tenth + CORE_TENTHS) / 10 - 1)};
        if (own.to - own.from < core.to - core.from) core = own;
    }
    free(queues.starts.items);
    return reach_out(queues, core);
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
    TimeRange work = {run.to, run.from};
    size_t count = 0;
    for (const Lane *lane = queues.lanes; lane < queues.lanes + queues.count; lane++) {
        const TimeRange own = extent_of(lane).time;
        work = (TimeRange){MIN(work.from, own.from), MAX(work.to, own.to)};
        count += lane->activities.count;
    }
    const TimeRange core = count >= LEAST_DISPATCHES ? find_core(queues, work, count) : work;
    if (is_worth_showing(core, work) && has_half_the_computing(queues, legend, core)) work = core;
    if (work.from == work.to || !is_worth_showing(work, run)) return run;
    const int64_t margin = (work.to - work.from) / MARGINS_IN_SPAN;
    return (TimeRange){work.from - MIN(margin, work.from - run.from),
                       work.to + MIN(margin, run.to - work.to)};
}
