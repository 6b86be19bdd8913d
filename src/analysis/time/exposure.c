/* The column exposed_ns. */
#include <countertop/analysis/time/lane_columns.h>

#include <countertop/model/key_table.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>

typedef struct Exposure {
    LaneOwner owner;
    Column category;
    Once times;
} Exposure;

typedef ARRAY(const Activity *) Calls;

typedef struct ExposureSweep {
    KeyTable names;
    uint32_t *categories; /* by row, like the next */
    int64_t *times;       /* negative for a row in no lane */
    Calls ending;         /* those that run, as a heap with the first to end on top */
    Calls started;        /* by start; those that run are among them, from `oldest` on */
    size_t oldest;
    uint32_t *running; /* by category, how many */
    size_t running_categories;
    int64_t now;
} ExposureSweep;

static bool number_categories(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    ExposureSweep *state = context;
    key_table_assign(&state->names, blocks, NULL, first_row, state->categories + first_row);
    return true;
}

static void start_call(ExposureSweep *state, const Activity *call)
{
    if (state->ending.count == 0) state->started.count = state->oldest = 0;
    ARRAY_PUSH(&state->started, call);
    ARRAY_PUSH(&state->ending, call);
    const Activity **heap = state->ending.items;
    size_t place = state->ending.count - 1;
    for (; place > 0 && heap[(place - 1) / 2]->end > call->end; place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = call;
    state->running_categories += state->running[state->categories[call->row]]++ == 0;
    state->times[call->row] = 0;
}

static void end_first_call(ExposureSweep *state)
{
    const Activity **heap = state->ending.items;
    state->running_categories -= --state->running[state->categories[heap[0]->row]] == 0;
    const size_t count = --state->ending.count;
    const Activity *last = heap[count];
    size_t place = 0;
    for (size_t child = 1; child < count; place = child, child = 2 * child + 1) {
        child += child + 1 < count && heap[child + 1]->end < heap[child]->end;
        if (heap[child]->end >= last->end) break;
        heap[place] = heap[child];
    }
    heap[place] = last;
}

/* While only one category is running, the time goes to its oldest dispatch, so that no time is counted
 * twice. */
static void run_until(ExposureSweep *state, int64_t time)
{
    while (state->ending.count > 0 && state->now < time) {
        const int64_t first_end = state->ending.items[0]->end;
        const int64_t until = MIN(time, first_end);
        if (state->running_categories == 1 && until > state->now) {
            while (state->started.items[state->oldest]->end <= state->now) state->oldest++;
            state->times[state->started.items[state->oldest]->row] += until - state->now;
        }
        if (first_end == until) end_first_call(state);
        state->now = MAX(state->now, until);
    }
    state->now = time;
}

static void *find_exposure(Task *task, const void *context)
{
    const Exposure *exposure = context;
    const size_t rows = exposure->category.source->row_count;
    const Lanes *lanes = profile_lanes(exposure->owner.engine, exposure->owner.profile, task);
    ExposureSweep state = {
        {.width = 1}, memory_new(rows, sizeof(uint32_t)), memory_new(rows, sizeof(int64_t))};
    memset(state.times, 0xFF, rows * sizeof *state.times);
    const bool done =
        lanes && columns_scan(task, &(Scan){&exposure->category, 1, NULL, true, &state, number_categories});
    state.running = memory_zeroed(state.names.count, sizeof *state.running);
    for (size_t i = 0; done && i < lanes->devices.count; i++) {
        Sweep sweep = sweep_from(&lanes->devices.items[i], 0);
        for (const Activity *activity = NULL; (activity = sweep_next(&sweep)) != NULL;) {
            run_until(&state, activity->start);
            start_call(&state, activity);
        }
        run_until(&state, INT64_MAX);
        while (state.ending.count > 0) end_first_call(&state);
        sweep_done(&sweep);
    }
    key_table_done(&state.names);
    free(state.categories);
    free(state.running);
    free(state.ending.items);
    free(state.started.items);
    if (done) return state.times;
    free(state.times);
    return NULL;
}

static bool compute_exposure(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)inputs;
    Exposure *exposure = context;
    const int64_t *times = once_get(&exposure->times, task, find_exposure, exposure, free);
    for (size_t row = 0; times && row < output->rows; row++)
        if (times[first_row + row] >= 0) block_set_integer(output, row, times[first_row + row]);
    return times != NULL;
}

static void exposure_delete(void *context)
{
    Exposure *exposure = context;
    once_done(&exposure->times);
    source_release(exposure->category.source);
    free(exposure);
}

void lanes_add_exposure(Table *table, LaneOwner owner)
{
    Exposure *exposure =
        memory_copy(&(Exposure){owner, *table_standard(table, COLUMN_CATEGORY)}, 1, sizeof *exposure);
    source_retain(exposure->category.source);
    once_init(&exposure->times);
    table_add_computed(table,
                       (Column){"exposed_ns", .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS, .hidden = true,
                                .meaning = "the time in which no other category ran on the GPU"},
                       &(Computation){NULL, 0, compute_exposure, exposure, exposure_delete});
}
