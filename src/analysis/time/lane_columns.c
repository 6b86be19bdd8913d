#include <countertop/analysis/time/lane_columns.h>

#include <countertop/model/key_table.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>

/* Where each row lies in the lanes. */
typedef struct Place {
    uint32_t lane; /* NO_INDEX for none */
    uint32_t index;
} Place;

static size_t rows_of(const Profile *profile, Subject subject)
{
    return profile->tables[subject] ? profile->tables[subject]->row_count : 0;
}

static void *find_places(Task *task, const void *context)
{
    const LaneOwner *owner = context;
    const Lanes *lanes = profile_lanes(owner->engine, owner->profile, task);
    if (!lanes) return NULL;
    const size_t rows = profile_timeline_rows(owner->profile);
    Place *places = memory_new(rows, sizeof *places);
    memset(places, 0xFF, rows * sizeof *places);
    for (uint32_t lane = 0; lane < lanes->lanes.count; lane++)
        for (uint32_t i = 0; i < lanes->lanes.items[lane].activities.count; i++)
            places[lanes->lanes.items[lane].activities.items[i].row] = (Place){lane, i};
    return places;
}

typedef enum Fact { FACT_LANE, FACT_GAP, FACT_UNRECORDED, FACT_STARTUP, FACT_COUNT } Fact;

typedef struct LaneColumn {
    LaneOwner owner;
    size_t first_row; /* of its table, among the timeline's */
    Fact fact;
} LaneColumn;

static Value fact_of(const Lane *lane, size_t index, Fact fact)
{
    switch (fact) {
    case FACT_LANE: return value_text(lane->name);
    case FACT_GAP: return lane_gap(lane, index);
    case FACT_UNRECORDED:
        return index == 0 ? value_missing() : value_integer(lane_unrecorded_gap(lane, index));
    default: return value_integer(lane->activities.items[index].start < lane->recording->startup_end);
    }
}

static bool compute_fact(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)inputs;
    const LaneColumn *column = context;
    Lanes *lanes = profile_lanes(column->owner.engine, column->owner.profile, task);
    const Place *places = lanes ? once_get(&lanes->by_row, task, find_places, &column->owner, free) : NULL;
    for (size_t row = 0; places && row < output->rows; row++) {
        const Place place = places[column->first_row + first_row + row];
        if (place.lane != NO_INDEX)
            block_set(output, row, fact_of(&lanes->lanes.items[place.lane], place.index, column->fact));
    }
    return places != NULL;
}

void lanes_add_columns(Table *table, LaneOwner owner, Subject subject)
{
    Column columns[FACT_COUNT] = {standard_column(COLUMN_LANE), standard_column(COLUMN_LANE_GAP),
                                  standard_column(COLUMN_UNRECORDED), standard_column(COLUMN_STARTUP)};
    columns[FACT_LANE].hidden = true;
    columns[FACT_LANE].meaning = "the GPU and queue";
    for (Fact fact = subject == SUBJECT_DISPATCHES ? FACT_LANE : FACT_GAP; fact < FACT_COUNT; fact++) {
        const LaneColumn column = {
            owner, subject == SUBJECT_DISPATCHES ? 0 : rows_of(owner.profile, SUBJECT_DISPATCHES), fact};
        table_add_computed(
            table, columns[fact],
            &(Computation){NULL, 0, compute_fact, memory_copy(&column, 1, sizeof column), free});
    }
}

typedef struct Exposure {
    LaneOwner owner;
    Column category;
    Once times;
} Exposure;

typedef struct ExposureSweep {
    KeyTable names;
    uint32_t *categories;            /* by row, like the next */
    int64_t *times;                  /* negative for a row in no lane */
    ARRAY(const Activity *) running; /* by start */
    int64_t now;
} ExposureSweep;

static bool number_categories(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    ExposureSweep *state = context;
    key_table_assign(&state->names, blocks, NULL, first_row, state->categories + first_row);
    return true;
}

/* While only one category is running, the time goes to its oldest dispatch, so that no time is counted
 * twice. */
static void run_until(ExposureSweep *state, int64_t time)
{
    while (state->running.count > 0 && state->now < time) {
        const Activity **running = state->running.items;
        int64_t until = time;
        bool alone = true;
        for (size_t i = 0; i < state->running.count; i++) {
            until = MIN(until, running[i]->end);
            alone &= state->categories[running[i]->row] == state->categories[running[0]->row];
        }
        if (alone) state->times[running[0]->row] += until - state->now;
        size_t kept = 0;
        for (size_t i = 0; i < state->running.count; i++)
            if (running[i]->end > until) running[kept++] = running[i];
        state->running.count = kept;
        state->now = until;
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
    for (size_t i = 0; done && i < lanes->devices.count; i++) {
        Sweep sweep = sweep_from(&lanes->devices.items[i], 0);
        for (const Activity *activity = NULL; (activity = sweep_next(&sweep)) != NULL;) {
            run_until(&state, activity->start);
            state.times[activity->row] = 0;
            ARRAY_PUSH(&state.running, activity);
        }
        run_until(&state, INT64_MAX);
        free(sweep.next);
    }
    key_table_done(&state.names);
    free(state.categories);
    free(state.running.items);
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
