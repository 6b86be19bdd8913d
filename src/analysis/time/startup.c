#include <countertop/analysis/time/startup.h>

#include <countertop/base/id_table.h>

typedef struct Calls {
    size_t count;
    double total;
    const Activity *first;
} Calls;

/* `kernels` has Calls. All ranks use one table in turn, and each leaves it zeroed. */
static int64_t find_startup_end(const Lanes *lanes, const Recording *recording, IdTable *kernels)
{
    IndexArray seen = {0};
    double total = 0;
    for (size_t i = 0; i < recording->lane_count; i++) {
        const Lane *lane = &recording->lanes[i];
        for (size_t k = 0; k < lane->activities.count; k++) {
            const Activity *call = &lane->activities.items[k];
            Calls *calls = id_table_at(kernels, call->kernel, sizeof *calls);
            if (calls->count == 0) ARRAY_PUSH(&seen, call->kernel);
            if (calls->count++ == 0 || call->start < calls->first->start) calls->first = call;
            calls->total += (double)(call->end - call->start);
            total += (double)(call->end - call->start);
        }
    }
    int64_t end = lanes->start;
    for (size_t i = 0; i < seen.count; i++) {
        Calls *calls = id_table_at(kernels, seen.items[i], sizeof *calls);
        if (calls->count > 1 && calls->total >= total / 100) end = MAX(end, calls->first->end);
        *calls = (Calls){0};
    }
    free(seen.items);
    return end;
}

/* Steps end the start-up only where they have nearly all the dispatches: what precedes a later phase is no
 * warm-up. */
static bool steps_are_the_run(const Recording *recording, const Repetition *steps)
{
    enum { LEAST_PERCENT = 80 };
    size_t all = 0;
    size_t earlier = 0;
    for (size_t i = 0; steps->starts.count > 0 && i < recording->lane_count; i++) {
        all += recording->lanes[i].activities.count;
        earlier += lane_count_before(&recording->lanes[i], steps->starts.items[0]);
    }
    return all > 0 && 100 * (all - earlier) >= LEAST_PERCENT * all;
}

typedef ARRAY(Startup) StartupArray;

static void *find_startups(Task *task, const void *context)
{
    (void)task;
    const Lanes *lanes = context;
    const size_t count = lanes->recordings.count;
    Startup *startups = memory_zeroed(count, sizeof *startups);
    IdTable kernels = {0};
    for (size_t i = 0; i < count; i++) {
        Recording *recording = &lanes->recordings.items[i];
        Startup *own = &startups[i];
        own->steps = recording_find_repetition(recording);
        own->steady_from = steps_are_the_run(recording, &own->steps) ? own->steps.starts.items[0] : 0;
        const int64_t warmed = find_startup_end(lanes, recording, &kernels);
        own->end = MAX(warmed, own->steady_from);
        recording->startup = own;
    }
    id_table_done(&kernels);
    return memory_copy(&(StartupArray){startups, count}, 1, sizeof(StartupArray));
}

static void startups_delete(void *value)
{
    StartupArray *startups = value;
    for (size_t i = 0; i < startups->count; i++) free(startups->items[i].steps.starts.items);
    free(startups->items);
    free(startups);
}

Lanes *profile_lanes_with_startups(const Engine *engine, Profile *profile, Task *task)
{
    Lanes *lanes = profile_lanes(engine, profile, task);
    return lanes && once_get(&lanes->startups, task, find_startups, lanes, startups_delete) ? lanes : NULL;
}
