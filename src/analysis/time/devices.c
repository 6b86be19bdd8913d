/* A GPU over all its queues: when it was busy, and when it was idle. */
#include <countertop/analysis/time/lane_parts.h>

enum {
    MARK_SPACING = 128,
    MOST_SPARSE_DEVICES = 32, /* every frame asks each, so more of them must answer without a sweep */
    MOST_IDLES = 20,
};

Sweep sweep_from(const Device *device, int64_t time)
{
    const Sweep sweep = {device, memory_new(device->lane_count, sizeof(size_t))};
    for (size_t i = 0; i < device->lane_count; i++)
        sweep.next[i] = lane_count_before(&device->lanes[i], time);
    return sweep;
}

const Activity *sweep_next(Sweep *sweep)
{
    const Activity *first = NULL;
    size_t chosen = 0;
    for (size_t i = 0; i < sweep->device->lane_count; i++) {
        const Lane *lane = &sweep->device->lanes[i];
        if (sweep->next[i] == lane->activities.count ||
            (first && lane->activities.items[sweep->next[i]].start >= first->start))
            continue;
        first = &lane->activities.items[sweep->next[i]];
        chosen = i;
    }
    sweep->next[chosen] += first != NULL;
    sweep->lane = &sweep->device->lanes[chosen];
    return first;
}

static void cover(BusyMark *mark, const Activity *activity)
{
    mark->busy += MAX(activity->end - MAX(activity->start, mark->reach), 0);
    mark->reach = MAX(mark->reach, activity->end);
}

static int64_t busy_before(const Device *device, int64_t time)
{
    size_t low = 0;
    for (size_t high = device->marks.count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(device->marks.items[middle].time < time ? &low : &high) = middle;
    }
    BusyMark mark = device->marks.items[low];
    if (device->is_dense) return mark.busy - MAX(mark.reach - MAX(time, mark.time), 0);
    Sweep sweep = sweep_from(device, mark.time);
    for (const Activity *activity = NULL; (activity = sweep_next(&sweep)) && activity->start < time;)
        cover(&mark, activity);
    free(sweep.next);
    return mark.busy == 0 ? 0 : mark.busy - MAX(mark.reach - time, 0);
}

int64_t device_busy_between(const Device *device, int64_t from, int64_t to)
{
    if (device->lane_count == 1) return lane_busy_between(device->lanes, from, to);
    return busy_before(device, to) - busy_before(device, from);
}

static Value lane_percent_of_recorded(const Lane *lane, int64_t busy, int64_t from, int64_t to)
{
    return value_divide(value_integer((Integer)100 * busy),
                        value_integer(to - from - lane_busy_between(&lane->recording->unrecorded, from, to)));
}

Value lane_busy_percent(const Lane *lane, int64_t from, int64_t to)
{
    const int64_t busy = lane_busy_between(lane, from, to);
    return lane->gpu ? lane_percent_of_recorded(lane, busy, from, to)
                     : value_real(100 * (double)busy / (double)(to - from));
}

Value lanes_busy_percent(const Lanes *lanes, int64_t from, int64_t to)
{
    Value sum = value_integer(0);
    size_t recorded = 0;
    for (size_t i = 0; i < lanes->devices.count; i++) {
        const Device *device = &lanes->devices.items[i];
        const Value own =
            lane_percent_of_recorded(device->lanes, device_busy_between(device, from, to), from, to);
        if (own.tag == VALUE_MISSING) continue;
        sum = value_add(sum, own);
        recorded++;
    }
    return value_divide(sum, value_integer(recorded));
}

static void offer_idle(Lanes *lanes, Idle idle)
{
    size_t place = lanes->idles.count;
    while (place > 0 &&
           lanes->idles.items[place - 1].end - lanes->idles.items[place - 1].start < idle.end - idle.start)
        place--;
    if (place == MOST_IDLES || lane_busy_between(&idle.lane->recording->unrecorded, idle.start, idle.end) > 0)
        return;
    if (lanes->idles.count < MOST_IDLES) ARRAY_PUSH(&lanes->idles, idle);
    memmove(lanes->idles.items + place + 1, lanes->idles.items + place,
            (lanes->idles.count - 1 - place) * sizeof idle);
    lanes->idles.items[place] = idle;
}

static void survey_device(Lanes *lanes, Device *device)
{
    Sweep sweep = sweep_from(device, 0);
    BusyMark mark = {0};
    device->is_dense = device->lane_count > 1 && lanes->devices.count > MOST_SPARSE_DEVICES;
    size_t count = 0;
    for (const Activity *activity = NULL; (activity = sweep_next(&sweep)) != NULL; count++) {
        const bool ends_gap = count > 0 && activity->start > mark.reach;
        if (count == 0 || (device->is_dense ? ends_gap : count % MARK_SPACING == 0)) {
            mark.time = activity->start;
            ARRAY_PUSH(&device->marks, mark);
        }
        if (ends_gap) offer_idle(lanes, (Idle){mark.reach, activity->start, sweep.lane});
        cover(&mark, activity);
        if (device->is_dense) device->marks.items[device->marks.count - 1] = mark;
    }
    free(sweep.next);
}

bool lanes_find_devices(Lanes *lanes, Task *task)
{
    for (size_t i = 0; i < lanes->lanes.count && lanes->lanes.items[i].gpu; i++) {
        if (i == 0 || lanes->lanes.items[i].gpu != lanes->lanes.items[i - 1].gpu)
            ARRAY_PUSH(&lanes->devices, (Device){&lanes->lanes.items[i]});
        lanes->devices.items[lanes->devices.count - 1].lane_count++;
    }
    for (size_t i = 0; i < lanes->devices.count && task_continues(task); i++)
        survey_device(lanes, &lanes->devices.items[i]);
    return task_continues(task);
}
