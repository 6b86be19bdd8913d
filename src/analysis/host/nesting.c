#include "nesting.h"

/* Of events that start together, ranges and operators hold calls, and otherwise the longer holds the shorter.
 */
static int compare_nesting(const void *a, const void *b)
{
    const HostEvent *left = a;
    const HostEvent *right = b;
    if ((left->kind >= EVENT_CALL) != (right->kind >= EVENT_CALL)) return left->kind >= EVENT_CALL ? 1 : -1;
    if (left->end != right->end) return left->end < right->end ? 1 : -1;
    if (left->kind != right->kind) return left->kind > right->kind ? 1 : -1;
    return (left->row > right->row) - (left->row < right->row);
}

static void order_ties(HostEvent *events, size_t count)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        bool is_ordered = true;
        for (end++; end < count && events[end].start == events[first].start; end++)
            is_ordered &= compare_nesting(&events[end - 1], &events[end]) < 0;
        if (!is_ordered) qsort(events + first, end - first, sizeof *events, compare_nesting);
    }
}

/* Closes the events that do not hold this one, and gives the innermost that does. */
static inline uint32_t holder(IndexArray *open, const HostEvent *events, const HostEvent *event)
{
    while (open->count > 0 && events[open->items[open->count - 1]].end < event->start) open->count--;
    if (open->count == 0) return NO_INDEX;
    if (events[open->items[open->count - 1]].end >= event->end) return open->items[open->count - 1];
    /* One that ends a little early, as rounded times do, may still hold the events after this one. The
     * open events end in order from the innermost outwards. */
    size_t low = 0;
    for (size_t high = open->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (events[open->items[middle]].end >= event->end)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? open->items[low - 1] : NO_INDEX;
}

/* An event that this one outlasts can be the innermost holder of no later one. */
static inline void open_event(IndexArray *open, const HostEvent *events, uint32_t index)
{
    while (open->count > 0 && events[open->items[open->count - 1]].end < events[index].end) open->count--;
    ARRAY_PUSH(open, index);
}

void nest_thread(Links *links, size_t index)
{
    const HostThread *thread = &links->threads.items[index];
    HostEvent *events = links->events.items;
    order_ties(events + thread->first, thread->end - thread->first);
    IndexArray all = {0};
    IndexArray operators = {0};
    IndexArray ranges = {0};
    for (uint32_t i = (uint32_t)thread->first; i < thread->end; i++) {
        HostEvent *event = &events[i];
        event->thread = index & ((1U << THREAD_BITS) - 1);
        if (event->kind == EVENT_OPERATOR) open_event(&operators, events, i);
        if (event->kind == EVENT_RANGE) open_event(&ranges, events, i);
        event->parent = holder(&all, events, event);
        event->inner_operator = holder(&operators, events, event);
        event->inner_range = holder(&ranges, events, event);
        if (event->kind != EVENT_WORK) open_event(&all, events, i);
        links->sites[event->row] = i;
    }
    free(all.items);
    free(operators.items);
    free(ranges.items);
}
