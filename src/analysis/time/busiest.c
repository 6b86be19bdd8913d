/* How busy the busiest GPU was, at a cost that does not grow with the ranks of a job. */
#include <countertop/analysis/time/lane_parts.h>

enum { MOST_ASKED = 32, SLICES = 1000 };

/* Without any GPU, each lane stands for one. */
static size_t count_devices(const Lanes *lanes)
{
    return lanes->devices.count > 0 ? lanes->devices.count : lanes->lanes.count;
}

static Device device_at(const Lanes *lanes, size_t index)
{
    return lanes->devices.count > 0 ? lanes->devices.items[index] : (Device){&lanes->lanes.items[index], 1};
}

/* Where a time lies in the run, from 0 to SLICES. */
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
    double reach = 0;
    Sweep sweep = sweep_from(device, 0);
    for (const Activity *activity = NULL; (activity = sweep_next(&sweep)) != NULL;) {
        const double from = MAX(place_of(lanes, activity->start), reach);
        reach = MAX(place_of(lanes, activity->end), reach);
        for (size_t slice = (size_t)from; (double)slice < reach; slice++)
            shares[slice] += overlap(slice, from, reach);
    }
    free(sweep.next);
    for (size_t slice = 0; slice < SLICES; slice++)
        lanes->busiest[slice] = MAX(lanes->busiest[slice], (float)shares[slice]);
}

bool lanes_find_busiest(Lanes *lanes, Task *task)
{
    if (count_devices(lanes) <= MOST_ASKED) return true;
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
