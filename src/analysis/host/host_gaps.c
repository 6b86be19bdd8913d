#include <countertop/analysis/host/host_gaps.h>

enum { NEARLY_AS_MUCH_PERCENT = 80 };

/* The gaps of one thread, in order, with the time of those before each. */
typedef struct ThreadGaps {
    const HostGap *gaps;
    const int64_t *before;
    size_t count;
} ThreadGaps;

static int64_t gap_time_before(ThreadGaps own, int64_t time)
{
    size_t low = 0;
    for (size_t high = own.count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (own.gaps[middle].to <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return own.before[low] + (low < own.count ? MAX(time - own.gaps[low].from, 0) : 0);
}

static int64_t gap_time(ThreadGaps own, int64_t from, int64_t to)
{
    return from < to ? gap_time_before(own, to) - gap_time_before(own, from) : 0;
}

typedef struct NameCover {
    int64_t time;
    double length; /* of the events that cover it, which is less for an inner one */
    int64_t
        reach; /* the end of its last event on the thread at hand, so that one within another counts once */
    uint32_t thread;
} NameCover;

typedef ARRAY(NameCover) NameCovers; /* by string id */

/* Gives the time that any call or operator covers. */
static int64_t cover_thread(const Links *links, ThreadGaps own, NameCovers *names)
{
    const uint32_t thread = own.gaps[0].thread;
    int64_t traced = 0;
    int64_t reach = INT64_MIN;
    for (size_t i = links->threads.items[thread].first; i < links->threads.items[thread].end; i++) {
        const HostEvent *event = &links->events.items[i];
        if (event->kind != EVENT_CALL && event->kind != EVENT_OPERATOR) continue;
        traced += gap_time(own, MAX(event->start, reach), event->end);
        reach = MAX(reach, event->end);
        while (names->count <= event->name) ARRAY_PUSH(names, (NameCover){.thread = NO_INDEX});
        NameCover *name = &names->items[event->name];
        const int64_t from = name->thread == thread ? MAX(event->start, name->reach) : event->start;
        const int64_t time = gap_time(own, from, event->end);
        *name = (NameCover){name->time + time, name->length + (time > 0 ? (double)(event->end - from) : 0),
                            MAX(from, event->end), thread};
    }
    return traced;
}

static int compare_gaps(const void *a, const void *b)
{
    const HostGap *left = a;
    const HostGap *right = b;
    return left->thread != right->thread ? (left->thread > right->thread ? 1 : -1)
                                         : (left->from > right->from) - (left->from < right->from);
}

GapCover host_cover_gaps(const Links *links, HostGaps *gaps)
{
    GapCover cover = {0};
    if (gaps->count == 0) return cover;
    qsort(gaps->items, gaps->count, sizeof(HostGap), compare_gaps);
    int64_t *before = memory_zeroed(gaps->count + 1, sizeof *before);
    for (size_t i = 0; i < gaps->count; i++)
        before[i + 1] = before[i] + gaps->items[i].to - gaps->items[i].from;
    NameCovers names = {0};
    for (size_t first = 0, end = 0; first < gaps->count; first = end) {
        while (end < gaps->count && gaps->items[end].thread == gaps->items[first].thread) end++;
        cover.traced +=
            cover_thread(links, (ThreadGaps){gaps->items + first, before + first, end - first}, &names);
    }
    int64_t most = 0;
    for (size_t id = 0; id < names.count; id++) most = MAX(most, names.items[id].time);
    const NameCover *best = NULL;
    for (const NameCover *name = names.items; most > 0 && name < names.items + names.count; name++)
        if ((Integer)100 * name->time >= (Integer)NEARLY_AS_MUCH_PERCENT * most &&
            (!best || name->length < best->length))
            best = name;
    if (best) cover = (GapCover){strings_by_id(links->strings)[best - names.items], best->time, cover.traced};
    free(names.items);
    free(before);
    return cover;
}
