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
    const size_t rows =
        rows_of(owner->profile, SUBJECT_DISPATCHES) + rows_of(owner->profile, SUBJECT_ACTIVITIES);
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

typedef struct Crediting {
    KeyTable names;
    uint32_t *categories;            /* by row, like the next */
    int64_t *times;                  /* negative for a row in no lane */
    ARRAY(const Activity *) running; /* by start */
    int64_t now;
} Crediting;

static bool number_categories(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Crediting *crediting = context;
    key_table_assign(&crediting->names, blocks, NULL, first_row, crediting->categories + first_row);
    return true;
}

/* While one category runs alone, the time goes to its oldest dispatch, so that none is counted twice. */
static void run_until(Crediting *crediting, int64_t time)
{
    while (crediting->running.count > 0 && crediting->now < time) {
        const Activity **running = crediting->running.items;
        int64_t until = time;
        bool alone = true;
        for (size_t i = 0; i < crediting->running.count; i++) {
            until = MIN(until, running[i]->end);
            alone &= crediting->categories[running[i]->row] == crediting->categories[running[0]->row];
        }
        if (alone) crediting->times[running[0]->row] += until - crediting->now;
        size_t kept = 0;
        for (size_t i = 0; i < crediting->running.count; i++)
            if (running[i]->end > until) running[kept++] = running[i];
        crediting->running.count = kept;
        crediting->now = until;
    }
    crediting->now = time;
}

static void *find_exposure(Task *task, const void *context)
{
    const Exposure *exposure = context;
    const size_t rows = exposure->category.source->row_count;
    const Lanes *lanes = profile_lanes(exposure->owner.engine, exposure->owner.profile, task);
    Crediting crediting = {
        {.width = 1}, memory_new(rows, sizeof(uint32_t)), memory_new(rows, sizeof(int64_t))};
    memset(crediting.times, 0xFF, rows * sizeof *crediting.times);
    const bool done = lanes && columns_scan(task, &(Scan){&exposure->category, 1, NULL, true, &crediting,
                                                          number_categories});
    for (size_t i = 0; done && i < lanes->devices.count; i++) {
        Sweep sweep = sweep_from(&lanes->devices.items[i], 0);
        for (const Activity *activity = NULL; (activity = sweep_next(&sweep)) != NULL;) {
            run_until(&crediting, activity->start);
            crediting.times[activity->row] = 0;
            ARRAY_PUSH(&crediting.running, activity);
        }
        run_until(&crediting, INT64_MAX);
        free(sweep.next);
    }
    key_table_done(&crediting.names);
    free(crediting.categories);
    free(crediting.running.items);
    if (done) return crediting.times;
    free(crediting.times);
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
