/* How busy each GPU is, with all its queues together. */
#include <countertop/analysis/time/lanes.h>

enum {
    MARK_SPACING = 128,
    /* Each frame asks every GPU, so more GPUs than this, or queues of one, must answer without a sweep. */
    MOST_SPARSE = 32,
    MOST_IDLES = 20,
};

Sweep sweep_from(const Device *device, int64_t time)
{
    Sweep sweep = {0};
    for (size_t i = 0; i < device->lane_count; i++) sweep_add(&sweep, &device->lanes[i], time);
    sweep_begin(&sweep);
    return sweep;
}

static void cover(BusyMark *mark, const Activity *activity)
{
    mark->busy += MAX(activity->end - MAX(activity->start, mark->latest_end), 0);
    mark->latest_end = MAX(mark->latest_end, activity->end);
}

static int64_t busy_before(const Device *device, int64_t time)
{
    size_t low = 0;
    for (size_t high = device->marks.count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(device->marks.items[middle].time < time ? &low : &high) = middle;
    }
    BusyMark mark = device->marks.items[low];
    if (device->is_dense) return mark.busy - MAX(mark.latest_end - MAX(time, mark.time), 0);
    Sweep sweep = sweep_from(device, mark.time);
    for (const Activity *activity = NULL; (activity = sweep_next(&sweep)) && activity->start < time;)
        cover(&mark, activity);
    sweep_done(&sweep);
    return mark.busy == 0 ? 0 : mark.busy - MAX(mark.latest_end - time, 0);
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
    device->marks.count = 0;
    device->is_dense = device->lane_count > 1 && MAX(lanes->devices.count, device->lane_count) > MOST_SPARSE;
    size_t count = 0;
    for (const Activity *activity = NULL; (activity = sweep_next(&sweep)) != NULL; count++) {
        const bool ends_gap = count > 0 && activity->start > mark.latest_end;
        if (count == 0 || (device->is_dense ? ends_gap : count % MARK_SPACING == 0)) {
            mark.time = activity->start;
            ARRAY_PUSH(&device->marks, mark);
        }
        if (ends_gap) offer_idle(lanes, (Idle){mark.latest_end, activity->start, sweep.lane});
        cover(&mark, activity);
        if (device->is_dense) device->marks.items[device->marks.count - 1] = mark;
    }
    sweep_done(&sweep);
}

static bool has_counters(const Table *table)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].is_counter) return true;
    return false;
}

static bool dispatches_overlap(const Device *devices, size_t count)
{
    double summed = 0;
    double busy = 0;
    for (const Device *device = devices; count > 0 && device < devices + count; device++) {
        Sweep sweep = sweep_from(device, 0);
        BusyMark mark = {0};
        for (const Activity *activity = NULL; (activity = sweep_next(&sweep)) != NULL; cover(&mark, activity))
            summed += (double)(activity->end - activity->start);
        busy += (double)mark.busy;
        sweep_done(&sweep);
    }
    return summed > 1.01 * busy;
}

/* In a stack, the overlap in one profile says nothing of how another was recorded. */
static bool ran_one_at_a_time(const Lanes *lanes, bool is_stack)
{
    if (!is_stack) return !dispatches_overlap(lanes->devices.items, lanes->devices.count);
    for (size_t i = 0; i < lanes->devices.count; i++)
        if (!dispatches_overlap(&lanes->devices.items[i], 1)) return true;
    return false;
}

bool lanes_are_serialised(const Lanes *lanes, const Profile *profile)
{
    const Table *dispatches = profile->tables[SUBJECT_DISPATCHES];
    return dispatches && has_counters(dispatches) && ran_one_at_a_time(lanes, profile->is_stack);
}

enum { MOST_ASKED = 32, SLICES = 1000 };

/* In a profile without dispatches, each lane counts as a GPU. */
static size_t count_devices(const Lanes *lanes)
{
    return lanes->devices.count > 0 ? lanes->devices.count : lanes->lanes.count;
}

static Device device_at(const Lanes *lanes, size_t index)
{
    return lanes->devices.count > 0 ? lanes->devices.items[index] : (Device){&lanes->lanes.items[index], 1};
}

/* Where a time lies between the profile's start and end, from 0 to SLICES. */
static double place_of(const Lanes *lanes, int64_t time)
{
    const double place = (double)(time - lanes->start) * SLICES / (double)MAX(lanes->end - lanes->start, 1);
    return MAX(MIN(place, SLICES), 0);
}

static double overlap(size_t slice, double from, double to)
{
    return MIN(to, (double)slice + 1) - MAX(from, (double)slice);
}

static void raise_to_device(const Lanes *lanes, const Device *device)
{
    double shares[SLICES] = {0};
    double latest_end = 0;
    Sweep sweep = sweep_from(device, 0);
    for (const Activity *activity = NULL; (activity = sweep_next(&sweep)) != NULL;) {
        const double from = MAX(place_of(lanes, activity->start), latest_end);
        latest_end = MAX(place_of(lanes, activity->end), latest_end);
        for (size_t slice = (size_t)from; (double)slice < latest_end; slice++)
            shares[slice] += overlap(slice, from, latest_end);
    }
    sweep_done(&sweep);
    for (size_t slice = 0; slice < SLICES; slice++)
        lanes->busiest[slice] = MAX(lanes->busiest[slice], (float)shares[slice]);
}

/* Finds how busy the busiest GPU was in each slice, so that an overview costs the same for any number of
 * ranks. */
static bool lanes_find_busiest(Lanes *lanes, Task *task)
{
    if (count_devices(lanes) <= MOST_ASKED) return true;
    free(lanes->busiest);
    lanes->busiest = memory_zeroed(SLICES, sizeof *lanes->busiest);
    for (size_t i = 0; i < count_devices(lanes) && task_continues(task); i++) {
        const Device device = device_at(lanes, i);
        raise_to_device(lanes, &device);
    }
    return task_continues(task);
}

double lanes_busiest_share(const Lanes *lanes, int64_t from, int64_t to)
{
    if (lanes->busiest) {
        const double first = place_of(lanes, from);
        const double last = place_of(lanes, to);
        double sum = 0;
        for (size_t slice = (size_t)first; (double)slice < last; slice++)
            sum += lanes->busiest[slice] * overlap(slice, first, last);
        return last > first ? sum / (last - first) : 0;
    }
    int64_t most = 0;
    for (size_t i = 0; i < count_devices(lanes); i++) {
        const Device device = device_at(lanes, i);
        const int64_t own = device_busy_between(&device, from, to);
        most = MAX(most, own);
    }
    return (double)most / (double)(to - from);
}

static void *survey_devices(Task *task, const void *context)
{
    Lanes *lanes = *(Lanes *const *)context;
    lanes->idles.count = 0; /* an earlier survey may have been cancelled */
    for (size_t i = 0; i < lanes->devices.count && task_continues(task); i++)
        survey_device(lanes, &lanes->devices.items[i]);
    return lanes_find_busiest(lanes, task) && task_continues(task) ? lanes : NULL;
}

static void leave_to_lanes(void *survey)
{
    (void)survey;
}

bool lanes_survey(Lanes *lanes, Task *task)
{
    return once_get(&lanes->survey, task, survey_devices, &lanes, leave_to_lanes) != NULL;
}
