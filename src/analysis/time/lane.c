#include <countertop/analysis/time/lane.h>

#include <countertop/base/order.h>
#include <countertop/model/row_set.h>

enum {
    CHECKPOINT_SPACING = 32,
    MOST_TIERS = 12,
    MOST_UNINDEXED = 128 /* a job has many lanes so short that an index would outweigh them */
};

const char *lane_kind_name(LaneKind kind)
{
    static const char *const names[LANE_KIND_COUNT] = {
        [LANE_KERNELS] = "kernel", [LANE_COPIES] = "copy",        [LANE_API_CALLS] = "api",
        [LANE_RANGES] = "range",   [LANE_OPERATORS] = "operator", [LANE_FILLS] = "fill",
        [LANE_GRAPHS] = "graph"};
    return names[kind];
}

static Coverage cover(const Lane *lane, Coverage coverage, size_t index)
{
    const Activity *activity = &lane->activities.items[index];
    const int64_t latest_end =
        coverage.furthest == SIZE_MAX ? INT64_MIN : lane->activities.items[coverage.furthest].end;
    if (activity->end <= latest_end) return coverage;
    return (Coverage){coverage.busy + (activity->end - MAX(activity->start, latest_end)), index};
}

Coverage lane_coverage(const Lane *lane, size_t count)
{
    Coverage coverage = lane->checkpoints[count / CHECKPOINT_SPACING];
    for (size_t i = count - count % CHECKPOINT_SPACING; i < count; i++) coverage = cover(lane, coverage, i);
    return coverage;
}

size_t lane_count_before(const Lane *lane, int64_t time)
{
    size_t low = 0;
    for (size_t high = lane->activities.count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (lane->activities.items[middle].start < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t lane_find(const Lane *lane, int64_t start, uint32_t row)
{
    for (size_t i = lane_count_before(lane, start);
         i < lane->activities.count && lane->activities.items[i].start == start; i++)
        if (lane->activities.items[i].row == row) return i;
    return SIZE_MAX;
}

static inline uint32_t indexed_first_call(const Lane *lane, uint32_t kernel)
{
    HashProbe probe = hash_probe(&lane->first_calls, kernel); /* an id is its own hash, so a hit is the one */
    uint32_t index = NO_INDEX;
    hash_probe_next(&probe, &index);
    return index;
}

uint32_t lane_first_call(const Lane *lane, uint32_t kernel)
{
    for (uint32_t i = 0; lane->activities.count <= MOST_UNINDEXED && i < lane->activities.count; i++)
        if (lane->activities.items[i].kernel == kernel) return i;
    return indexed_first_call(lane, kernel);
}

static int64_t busy_before(const Lane *lane, int64_t time)
{
    const Coverage coverage = lane_coverage(lane, lane_count_before(lane, time));
    if (coverage.furthest == SIZE_MAX) return 0;
    return coverage.busy - MAX(lane->activities.items[coverage.furthest].end - time, 0);
}

int64_t lane_busy_between(const Lane *lane, int64_t from, int64_t to)
{
    return busy_before(lane, to) - busy_before(lane, from);
}

Value lane_gap(const Lane *lane, size_t index)
{
    if (index == 0) return value_missing();
    const Activity *activities = lane->activities.items;
    return value_integer(
        MAX(activities[index].start - activities[lane_coverage(lane, index).furthest].end, 0));
}

int64_t lane_unrecorded_gap(const Lane *lane, size_t index)
{
    const Lane *unrecorded = &lane->recording->unrecorded;
    if (index == 0 || !lane->gpu || unrecorded->activities.count == 0) return 0;
    const int64_t start = lane->activities.items[index].start;
    return lane_busy_between(unrecorded, start - (int64_t)lane_gap(lane, index).integer, start);
}

static bool sort_lane(Task *task, Lane *lane)
{
    const size_t count = lane->activities.count;
    uint64_t *keys = memory_new(count, sizeof *keys);
    uint32_t *order = indices_in_order(count);
    for (size_t i = 0; i < count; i++) keys[i] = key_of_integer(lane->activities.items[i].start);
    const bool done = order_by_keys(task, keys, order, count);
    free(keys);
    Activity *unsorted = memory_copy(lane->activities.items, count, sizeof *unsorted);
    for (size_t i = 0; i < count; i++) lane->activities.items[i] = unsorted[order[i]];
    free(unsorted);
    free(order);
    return done;
}

/* A long lane does not fit the cache, so one pass does everything. False if the lane needs sorting first. */
static bool summarise_if_sorted(Lane *lane)
{
    enum { AHEAD = 64 };
    const Activity *activities = lane->activities.items;
    const size_t count = lane->activities.count;
    Coverage coverage = {0, SIZE_MAX};
    bool has_overlaps = false;
    hash_index_done(&lane->first_calls);
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&activities[MIN(i + AHEAD, count)]);
        if (i % CHECKPOINT_SPACING == 0) lane->checkpoints[i / CHECKPOINT_SPACING] = coverage;
        if (i > 0 && activities[i].start < activities[i - 1].start) return false;
        has_overlaps |= i > 0 && activities[i].start < activities[i - 1].end;
        coverage = cover(lane, coverage, i);
        if (count > MOST_UNINDEXED && indexed_first_call(lane, activities[i].kernel) == NO_INDEX)
            hash_index_add(&lane->first_calls, activities[i].kernel, (uint32_t)i);
    }
    if (count % CHECKPOINT_SPACING == 0) lane->checkpoints[count / CHECKPOINT_SPACING] = coverage;
    lane->has_overlaps = has_overlaps;
    return true;
}

bool lane_summarise(Lane *lane, Task *task)
{
    lane->checkpoints =
        memory_new(lane->activities.count / CHECKPOINT_SPACING + 1, sizeof *lane->checkpoints);
    return summarise_if_sorted(lane) || (sort_lane(task, lane) && summarise_if_sorted(lane));
}

/* A kernel often starts just before the last one of its queue has ended. That is no second piece of work. */
static bool follows(const Activity *before, const Activity *next)
{
    enum { LONGEST_HANDOVER_NS = 5000 };
    const int64_t overlap = before->end - next->start;
    return overlap <= 0 || (overlap <= LONGEST_HANDOVER_NS && overlap < (before->end - before->start) / 2 &&
                            overlap < (next->end - next->start) / 2);
}

static bool needs_tiers(const Lane *lane)
{
    for (size_t i = 1; lane->has_overlaps && i < lane->activities.count; i++)
        if (!follows(&lane->activities.items[i - 1], &lane->activities.items[i])) return true;
    return false;
}

/* Each activity takes the first tier that is free by then. The last takes whatever is left. */
bool lane_stack(Lane *lane, Task *task)
{
    if (!needs_tiers(lane)) return true;
    const Activity *last[MOST_TIERS] = {0};
    for (size_t i = 0; i < lane->activities.count; i++) {
        const Activity *activity = &lane->activities.items[i];
        size_t tier = 0;
        while (tier + 1 < MOST_TIERS && last[tier] && !follows(last[tier], activity)) tier++;
        if (tier == lane->tiers.count)
            ARRAY_PUSH(&lane->tiers, (Lane){lane->name, lane->gpu, lane->kind, lane->rank, lane->recording});
        ARRAY_PUSH(&lane->tiers.items[tier].activities, *activity);
        last[tier] = activity;
    }
    bool done = true;
    for (size_t i = 0; done && i < lane->tiers.count; i++) done = lane_summarise(&lane->tiers.items[i], task);
    return done;
}

void lane_done(Lane *lane)
{
    for (size_t i = 0; i < lane->tiers.count; i++) lane_done(&lane->tiers.items[i]);
    free(lane->tiers.items);
    free(lane->activities.items);
    free(lane->checkpoints);
    hash_index_done(&lane->first_calls);
}
