/* Tells the ranks of one job from those of an earlier or later one by their times. */
#include "ranks.h"

static bool is_timed(const Rank *rank)
{
    return rank->span.start < INT64_MAX;
}

static int compare_hosts_and_starts(const void *a, const void *b)
{
    const Rank *left = a;
    const Rank *right = b;
    if (is_timed(left) != is_timed(right)) return is_timed(left) ? -1 : 1;
    if (left->host != right->host)
        return compare_naturally(left->host ? left->host : "", right->host ? right->host : "");
    if (left->span.start != right->span.start) return left->span.start < right->span.start ? -1 : 1;
    return left->position < right->position ? -1 : 1;
}

WaveArray ranks_find_waves(Rank *ranks, size_t count, int64_t slack)
{
    qsort(ranks, count, sizeof *ranks, compare_hosts_and_starts);
    WaveArray waves = {0};
    for (Rank *rank = ranks; rank < ranks + count && is_timed(rank); rank++) {
        Wave *last = waves.count > 0 ? &waves.items[waves.count - 1] : NULL;
        if (last && last->ranks->host == rank->host && (Integer)rank->span.start - last->span.end < slack) {
            last->count++;
            last->span.end = MAX(last->span.end, rank->span.end);
        } else {
            ARRAY_PUSH(&waves, (Wave){rank, 1, rank->span});
        }
    }
    return waves;
}

size_t waves_on_host(const Wave *waves, size_t count)
{
    size_t length = 1;
    while (length < count && waves[length].ranks->host == waves[0].ranks->host) length++;
    return length;
}

static void mark_wave(const Wave *wave, size_t group, Parting parting)
{
    for (size_t i = 0; i < wave->count; i++) {
        wave->ranks[i].group = group;
        wave->ranks[i].parting = parting;
    }
}

/* How many waves each host has, or 0 if that differs. */
static size_t waves_for_each_host(const WaveArray *waves)
{
    const size_t each = waves_on_host(waves->items, waves->count);
    for (size_t first = 0; first < waves->count; first += each)
        if (waves_on_host(waves->items + first, waves->count - first) != each) return 0;
    return each;
}

/* Leaves out the lone processes of each host that also has processes which overlap. */
static WaveArray without_strays(const WaveArray *waves)
{
    WaveArray kept = {0};
    for (size_t first = 0, count = 0; first < waves->count; first += count) {
        const Wave *own = waves->items + first;
        count = waves_on_host(own, waves->count - first);
        bool overlaps = false;
        for (size_t i = 0; i < count; i++) overlaps |= own[i].count > 1;
        for (size_t i = 0; i < count; i++) {
            if (own[i].count > 1 || !overlaps)
                ARRAY_PUSH(&kept, own[i]);
            else
                own[i].ranks->parting = PARTING_STRAY;
        }
    }
    return kept;
}

/* Lone processes on different hosts show nothing of a job, unless their clocks turn out to agree. */
static bool make_a_job(const WaveArray *waves, size_t first, size_t step)
{
    TimeSpan span = waves->items[first].span;
    bool overlaps = false;
    for (size_t i = first; i < waves->count; i += step) overlaps |= waves->items[i].count > 1;
    size_t reached = 0;
    for (size_t before = SIZE_MAX; !overlaps && step == 1 && reached != before;) {
        before = reached;
        reached = 0;
        for (size_t i = 0; i < waves->count; i++) {
            const TimeSpan own = waves->items[i].span;
            if (i != first && (own.start >= span.end || own.end <= span.start)) continue;
            span = (TimeSpan){MIN(span.start, own.start), MAX(span.end, own.end)};
            reached++;
        }
    }
    return overlaps || reached == waves->count;
}

/* Hosts' clocks cannot be compared, so their waves go together by order. */
static void pair_waves(const WaveArray *waves, size_t jobs)
{
    const bool has_several_hosts = waves->count > jobs;
    for (size_t job = 0; job < jobs; job++) {
        const bool is_job = make_a_job(waves, job, jobs);
        /* Without a host's name, a second wave may as well be a second host of the same job. */
        const bool is_doubtful = is_job ? jobs > 1 && !waves->items[job].ranks->host : has_several_hosts;
        for (size_t i = job; i < waves->count; i += jobs)
            mark_wave(&waves->items[i], waves->items[is_job ? job : i].ranks->position,
                      is_doubtful ? PARTING_UNPAIRED : PARTING_NONE);
    }
}

void waves_group(const WaveArray *waves)
{
    if (waves->count == 0) return;
    const WaveArray kept = without_strays(waves);
    const WaveArray *paired = waves_for_each_host(&kept) > 0 ? &kept : waves;
    const size_t jobs = waves_for_each_host(paired);
    if (jobs > 0) pair_waves(paired, jobs);
    for (size_t i = 0; jobs == 0 && i < waves->count; i++)
        mark_wave(&waves->items[i], waves->items[i].ranks->position, PARTING_UNPAIRED);
    free(kept.items);
}
