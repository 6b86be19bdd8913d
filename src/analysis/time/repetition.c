#include <countertop/analysis/time/repetition.h>

#include <countertop/base/id_table.h>
#include <countertop/base/order.h>

#include <math.h>

enum {
    LEAST_STEPS = 3,
    MOST_CANDIDATES = 24,
    MOST_SAMPLES = 20000,
    FIRST_SAMPLES = 500, /* if under a quarter of these match, LEAST_PERCENT of all will not */
    LEAST_PERCENT = 60,  /* of the compared places that must match, and of the queue that steps must hold */
    WARM_UP_FACTOR = 3,
    MOST_CALLS_A_STEP = 8 /* of the kernel that gives a candidate */
};

typedef struct Sequence {
    const Activity *calls;
    size_t count;
} Sequence;

static bool same(Sequence sequence, size_t a, size_t b)
{
    return sequence.calls[a].kernel == sequence.calls[b].kernel;
}

/* The share of the places, after the first third, whose kernel comes again a period later. */
static double repeated_share(Sequence sequence, size_t period)
{
    const size_t first = MIN(sequence.count / 3, sequence.count - 2 * period);
    const size_t places = sequence.count - period - first;
    const bool is_long = places > MOST_SAMPLES;
    const size_t samples = is_long ? MOST_SAMPLES : places;
    size_t matches = 0;
    for (size_t i = 0; i < samples; i++) {
        /* A fixed stride could fall in with the period, so the samples of a long sequence are scattered. */
        const size_t place = first + (is_long ? hash_mix(1, i) % places : i);
        matches += same(sequence, place, place + period);
        if (is_long && i == FIRST_SAMPLES && 4 * matches < FIRST_SAMPLES) return 0;
    }
    return (double)matches / (double)samples;
}

typedef struct KernelCount {
    uint32_t count;
    uint32_t first; /* the place of its first call */
} KernelCount;

static int compare_counts(const void *a, const void *b)
{
    const KernelCount *left = a;
    const KernelCount *right = b;
    return left->count != right->count ? compare_indices(&left->count, &right->count)
                                       : compare_indices(&left->first, &right->first);
}

/* Adds the distances from one call of a kernel to its next few. `next` has the place of each call's next one.
 */
static void add_distances(Sequence sequence, const uint32_t *next, const KernelCount *kernel, size_t from,
                          IndexArray *periods)
{
    if (from >= kernel->count) return;
    uint32_t first = kernel->first;
    for (size_t call = 0; call < from; call++) first = next[first];
    for (uint32_t place = next[first], call = 0; place != NO_INDEX && call < MOST_CALLS_A_STEP;
         place = next[place], call++)
        if ((size_t)(place - first) * LEAST_STEPS <= sequence.count) ARRAY_PUSH(periods, place - first);
}

/* A kernel that runs once a step, or a few times, is among the rarest that recur. Candidates come from
 * kernels of different counts, since many kernels share each. Gives the chance that any two calls are of one
 * kernel. */
static double list_periods(const Lane *lane, Sequence sequence, IndexArray *periods)
{
    ARRAY(KernelCount) kernels = {0};
    /* Going backwards, the place of a kernel's first call holds that of the latest one seen. */
    uint32_t *next = memory_new(sequence.count, sizeof *next);
    memset(next, 0xFF, sequence.count * sizeof *next);
    IdTable counts = {0};
    for (size_t i = sequence.count; i-- > 0;) {
        const uint32_t kernel = sequence.calls[i].kernel;
        const uint32_t first = lane_first_call(lane, kernel);
        uint32_t *count = id_table_at(&counts, kernel, sizeof *count);
        ++*count;
        next[i] = next[first];
        if (first == i)
            ARRAY_PUSH(&kernels, (KernelCount){*count, first});
        else
            next[first] = (uint32_t)i;
    }
    id_table_done(&counts);
    qsort(kernels.items, kernels.count, sizeof(KernelCount), compare_counts);
    ARRAY_PUSH(periods, 1);
    for (size_t i = 0, tried = 0; i < kernels.count && tried < MOST_CANDIDATES; i++) {
        if (kernels.items[i].count < LEAST_STEPS ||
            (i > 0 && kernels.items[i].count == kernels.items[i - 1].count))
            continue;
        /* In two places, as the step at either may be an odd one. */
        const size_t middle = (kernels.items[i].count - 1) / 2;
        add_distances(sequence, next, &kernels.items[i], middle, periods);
        add_distances(sequence, next, &kernels.items[i], middle + (middle + 1) / 2, periods);
        tried++;
    }
    indices_sort_distinct(periods);
    double chance = 0;
    for (size_t i = 0; i < kernels.count; i++)
        chance += pow(kernels.items[i].count / (double)sequence.count, 2);
    free(next);
    free(kernels.items);
    return chance;
}

/* The shortest period that repeats about as well as any; 0 for none. A model's layers repeat too, but less
 * well than its steps. One kernel over and over has no steps, nor has an order that is little better than
 * chance. */
static size_t find_period(const Lane *lane, Sequence sequence)
{
    IndexArray periods = {0};
    const double chance = list_periods(lane, sequence, &periods);
    size_t period = 0;
    double best = LEAST_PERCENT / 100.0;
    for (size_t i = 0; i < periods.count; i++) {
        const double share = repeated_share(sequence, periods.items[i]);
        if (share < best || (period > 0 && 1 - share >= (1 - best) / 2)) continue;
        best = share;
        period = periods.items[i];
    }
    free(periods.items);
    return period > 1 && 1 - best < (1 - chance) / 3 ? period : 0;
}

static int64_t gap_before(Sequence sequence, size_t place)
{
    return sequence.calls[place].start - sequence.calls[place - 1].end;
}

/* A step that the next one repeats exactly; SIZE_MAX for none. It is aligned with the start or with the end
 * of the longest stretch that repeats, whichever follows the longer pause. */
static size_t find_model_step(Sequence sequence, size_t period)
{
    size_t first = 0;
    size_t length = 0;
    for (size_t i = 0, run = 0; i + period < sequence.count; i++) {
        run = same(sequence, i, i + period) ? run + 1 : 0;
        if (run > length) first = i + 1 - (length = run);
    }
    if (period == 0 || length < period) return SIZE_MAX;
    const size_t by_end = first + length % period;
    return gap_before(sequence, by_end + period) > gap_before(sequence, first + period) ? by_end : first;
}

static size_t common_length(Sequence sequence, size_t a, size_t b, size_t most)
{
    size_t length = 0;
    while (length < most && MAX(a, b) + length < sequence.count && same(sequence, a + length, b + length))
        length++;
    return length;
}

/* The fewest kernels at the head of the model step that come nowhere else in it. A step is known by these
 * alone, so that one with a few more kernels in it is still a step. */
static size_t head_length(Sequence sequence, size_t model, size_t period)
{
    enum { LONGEST_HEAD = 256 };
    size_t longest = 0;
    for (size_t i = 1; i < period; i++) {
        const size_t length = common_length(sequence, model, model + i, MIN(period, LONGEST_HEAD));
        longest = MAX(longest, length);
    }
    return MIN(longest + 1, period);
}

/* Appends the place at which each step starts, and then the end of the last. */
static void list_steps(Sequence sequence, size_t model, size_t period, IndexArray *starts)
{
    const size_t head = head_length(sequence, model, period);
    for (size_t i = 0; i + period <= sequence.count; i++) {
        /* Warm-up has pieces of steps, so the first step must be whole. */
        const size_t needed = starts->count == 0 ? period : head;
        if (common_length(sequence, model, i, needed) < needed) continue;
        ARRAY_PUSH(starts, (uint32_t)i);
        i += common_length(sequence, model, i, period) == period ? period - 1 : period / 2;
    }
    if (starts->count > 0) {
        const uint32_t end = starts->items[starts->count - 1] + (uint32_t)period;
        ARRAY_PUSH(starts, end);
    }
}

/* The last step ends with its work on the other queues, as far as that repeats the step before. */
static int64_t find_last_end(const Recording *recording, const Lane *busiest, const uint32_t *last_two,
                             size_t period)
{
    const Activity *calls = busiest->activities.items;
    const size_t next = last_two[1] + period;
    const int64_t limit = next < busiest->activities.count ? calls[next].start : INT64_MAX;
    int64_t end = calls[lane_coverage(busiest, next).furthest].end;
    for (const Lane *lane = recording->lanes; lane < recording->lanes + recording->lane_count; lane++) {
        const Activity *own = lane->activities.items;
        size_t before = lane_count_before(lane, calls[last_two[0]].start);
        const size_t first = lane_count_before(lane, calls[last_two[1]].start);
        for (size_t i = first; lane != busiest && before < first && i < lane->activities.count &&
                               own[i].kernel == own[before].kernel && own[i].start < limit;
             i++, before++)
            end = MAX(end, own[i].end);
    }
    return end;
}

static size_t count_warm_up(const int64_t *times, size_t steps)
{
    int64_t *durations = memory_new(steps, sizeof *durations);
    for (size_t i = 0; i < steps; i++) durations[i] = times[i + 1] - times[i];
    const Integer limit = (Integer)WARM_UP_FACTOR * order_middle(durations, steps).lower;
    free(durations);
    size_t count = 0;
    while (count + LEAST_STEPS < steps && times[count + 1] - times[count] > limit) count++;
    return count;
}

Repetition recording_find_repetition(const Recording *recording)
{
    Repetition found = {0};
    const Lane *lane = recording->lanes;
    for (size_t i = 1; i < recording->lane_count; i++)
        if (recording->lanes[i].activities.count > lane->activities.count) lane = &recording->lanes[i];
    if (!lane || lane->activities.count < (size_t)2 * LEAST_STEPS) return found;
    const Sequence sequence = {lane->activities.items, lane->activities.count};
    const size_t period = find_period(lane, sequence);
    const size_t model = period > 0 ? find_model_step(sequence, period) : SIZE_MAX;
    IndexArray starts = {0};
    if (model != SIZE_MAX) list_steps(sequence, model, period, &starts);
    const size_t steps = MAX(starts.count, 1) - 1;
    if (steps >= LEAST_STEPS && 100 * steps * period >= LEAST_PERCENT * sequence.count) {
        int64_t *times = memory_new(starts.count, sizeof *times);
        for (size_t i = 0; i < steps; i++) times[i] = sequence.calls[starts.items[i]].start;
        times[steps] = find_last_end(recording, lane, starts.items + steps - 2, period);
        for (size_t i = count_warm_up(times, steps); i <= steps; i++) ARRAY_PUSH(&found.starts, times[i]);
        found.period = period;
        free(times);
    }
    free(starts.items);
    return found;
}
