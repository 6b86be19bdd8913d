#include <countertop/analysis/time/lane_columns.h>

#include <countertop/analysis/time/startup.h>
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
    default: return value_integer(lane->activities.items[index].start < lane->recording->startup->end);
    }
}

static bool compute_fact(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)inputs;
    const LaneColumn *column = context;
    Lanes *lanes = (column->fact == FACT_STARTUP ? profile_lanes_with_startups : profile_lanes)(
        column->owner.engine, column->owner.profile, task);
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
