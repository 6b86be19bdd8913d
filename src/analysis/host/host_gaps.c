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
    int64_t reach; /* the end of its last event on the thread, so that one within another counts once */
    uint32_t thread;
} NameCover;

typedef ARRAY(NameCover) NameCovers; /* by string id */

/* Gives the time that any call or operator covers. Unless `outer` is NO_INDEX, only the events of that name
 * and those within them count. */
static int64_t cover_thread(const Links *links, ThreadGaps own, uint32_t outer, NameCovers *names)
{
    const uint32_t thread = own.gaps[0].thread;
    int64_t traced = 0;
    int64_t reach = INT64_MIN;
    int64_t outer_end = outer == NO_INDEX ? INT64_MAX : INT64_MIN;
    for (size_t i = links->threads.items[thread].first; i < links->threads.items[thread].end; i++) {
        const HostEvent *event = &links->events.items[i];
        if (event->kind != EVENT_CALL && event->kind != EVENT_OPERATOR) continue;
        if (event->name == outer) outer_end = MAX(outer_end, event->end);
        if (event->end > outer_end) continue;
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

/* Does that for each thread. The gaps are in order. */
static int64_t cover_threads(const Links *links, const HostGaps *gaps, uint32_t outer, NameCovers *names)
{
    int64_t *before = memory_zeroed(gaps->count + 1, sizeof *before);
    for (size_t i = 0; i < gaps->count; i++)
        before[i + 1] = before[i] + gaps->items[i].to - gaps->items[i].from;
    int64_t traced = 0;
    names->count = 0;
    for (size_t first = 0, end = 0; first < gaps->count; first = end) {
        while (end < gaps->count && gaps->items[end].thread == gaps->items[first].thread) end++;
        traced +=
            cover_thread(links, (ThreadGaps){gaps->items + first, before + first, end - first}, outer, names);
    }
    free(before);
    return traced;
}

/* For ties, since the order of the ids follows the threads' timing. */
static bool sorts_before(const Links *links, uint32_t name, uint32_t other)
{
    return strcmp(strings_by_id(links->strings)[name], strings_by_id(links->strings)[other]) < 0;
}

GapCover host_cover_gaps(const Links *links, HostGaps *gaps)
{
    if (gaps->count == 0) return (GapCover){0};
    qsort(gaps->items, gaps->count, sizeof(HostGap), compare_gaps);
    NameCovers names = {0};
    GapCover cover = {.traced = cover_threads(links, gaps, NO_INDEX, &names)};
    uint32_t best = NO_INDEX;
    int64_t most = 0;
    for (uint32_t id = 0; id < names.count; id++)
        if (names.items[id].time > most ||
            (most > 0 && names.items[id].time == most && sorts_before(links, id, best)))
            most = names.items[best = id].time;
    if (best != NO_INDEX) {
        const uint32_t outer = best;
        cover_threads(links, gaps, outer, &names);
        for (uint32_t id = 0; id < names.count; id++)
            if ((Integer)100 * names.items[id].time >= (Integer)NEARLY_AS_MUCH_PERCENT * most &&
                (names.items[id].length < names.items[best].length ||
                 (best != outer && names.items[id].length == names.items[best].length &&
                  sorts_before(links, id, best))))
                best = id;
        cover.name = strings_by_id(links->strings)[best];
        cover.named = names.items[best].time;
    }
    free(names.items);
    return cover;
}
