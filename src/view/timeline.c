#include <countertop/view/timeline.h>

#include "track.h"

#include <countertop/model/reading.h>
#include <countertop/query/listing.h>
#include <countertop/view/view.h>

static const size_t name_widths[NAME_WIDTHS] = {80, 42, 28, 18, 12};

static bool has_times(const Table *table)
{
    return !table_standard(table, COLUMN_START)->absent && !table_standard(table, COLUMN_DURATION)->absent;
}

static bool add_metric_column(Listing *listing, const Query *query, Error *error)
{
    Compiled compiled;
    const char *metric = NULL;
    if (!timeline_compile_metric(listing->selection, query, &metric, &compiled, error))
        return error_quote(error, "--metric", metric);
    Column column = listing_column(listing, compiled.nodes[0]);
    table_add(listing->own, (Column){"metric", column.source, column.field, .kind = column.kind,
                                     .unit = compiled.unit, .meaning = query->metric});
    return true;
}

static bool list_activities(Result *result, Selection *selection, Task *task)
{
    static const ColumnId names[] = {COLUMN_LANE,     COLUMN_START,    COLUMN_END,
                                     COLUMN_DURATION, COLUMN_LANE_GAP, COLUMN_KERNEL};
    static const ColumnId names_in_job[] = {COLUMN_RANK, COLUMN_HOST, COLUMN_TIME, COLUMN_PROFILE};
    Listing listing;
    listing_init(&listing, selection);
    const bool of_job = result->profile->rank_count > 0 || result->profile->is_stack;
    listing.default_sort = of_job ? standard_name(COLUMN_TIME) : standard_name(COLUMN_START);
    bool done = true;
    for (size_t i = 0; done && i < COUNT_OF(names); i++)
        done = listing_add(&listing, standard_name(names[i]), &task->error);
    for (size_t i = 0; done && of_job && i < COUNT_OF(names_in_job); i++)
        done = !table_standard(selection->table, names_in_job[i]) ||
               listing_add(&listing, standard_name(names_in_job[i]), &task->error);
    const Lanes *lanes = done ? profile_lanes(result->engine, result->profile, task) : NULL;
    done = lanes &&
           (lanes_unrecorded_between(lanes, lanes->start, lanes->end) == 0 ||
            listing_add(&listing, standard_name(COLUMN_UNRECORDED), &task->error)) &&
           (!result->query.metric || add_metric_column(&listing, &result->query, &task->error)) &&
           listing_shape(&listing, &result->query, task, &result->sheet);
    listing_done(&listing);
    return done;
}

typedef struct Overlay {
    Timeline *timeline;
    const RowSet *rows;
} Overlay;

static bool choose_in_band(Task *task, void *context, size_t step, void **product)
{
    (void)task, (void)product;
    const Overlay *overlay = context;
    const Lane *lane = timeline_band(overlay->timeline, step);
    IndexArray chosen = {0};
    ARRAY_RESERVE(&chosen, MIN(lane->activities.count, overlay->rows->count) + 1);
    IndexArray furthest = {0};
    ARRAY_RESERVE(&furthest, chosen.capacity);
    int64_t reach = INT64_MIN;

    /* Each activity is written, and only a selected one is kept: no branch depends on the selection. */
    for (uint32_t i = 0, reacher = 0; i < lane->activities.count; i++) {
        const Activity *activity = &lane->activities.items[i];
        const bool selected = row_set_has(overlay->rows, activity->row);
        const bool reaches = selected & (activity->end >= reach);
        reach = reaches ? activity->end : reach;
        reacher = reaches ? i : reacher;
        chosen.items[chosen.count] = i;
        furthest.items[chosen.count] = reacher;
        furthest.count = chosen.count += selected;
    }
    overlay->timeline->chosen[step] = chosen;
    overlay->timeline->furthest[step] = furthest;
    return true;
}

static void list_details(const Table *table, Sheet *sheet)
{
    static const ColumnId names[] = {COLUMN_DISPATCH, COLUMN_WAIT, COLUMN_LAG, COLUMN_BYTES};
    *sheet = (Sheet){table_new(table->row_count), .row_count = table->row_count};
    table_add(sheet->table, *table_standard(table, COLUMN_START));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (table_standard(table, names[i])) table_add(sheet->table, *table_standard(table, names[i]));
}

static bool find_origin(Timeline *timeline, const Table *table, Task *task)
{
    if (timeline->lanes->bands.count == 0) return true;
    const Activity *any = timeline_activity(timeline, (Spot){0});
    Block *time = NULL;
    if (!columns_gather(task, table_standard(table, COLUMN_TIME), 1, &any->row, 1, &time)) return false;
    timeline->origin =
        time->tags[0] == VALUE_INTEGER ? any->start - time->cells[0].integer : timeline->lanes->start;
    block_release(time);
    return true;
}

static bool build_timeline(Result *result, Selection *selection, Task *task)
{
    const Lanes *lanes = profile_lanes(result->engine, result->profile, task);
    if (!lanes) return false;
    Timeline *timeline = result_set_picture(
        result, &timeline_type,
        memory_copy(&(Timeline){lanes, .strings = result->engine->strings}, 1, sizeof(Timeline)));
    for (size_t i = 0; i < NAME_WIDTHS; i++) {
        timeline->names[i] = profile_abbreviations(result->engine, result->profile, task, name_widths[i]);
        if (!timeline->names[i]) return false;
    }
    list_details(selection->table, &result->sheet);
    if (!find_origin(timeline, selection->table, task) ||
        (result->query.metric &&
         !(timeline->track = track_new(result->profile, lanes, selection, &result->query, task))))
        return false;
    if (selection->rows->count == selection->rows->row_count) return true;
    timeline->chosen = memory_zeroed(lanes->bands.count, sizeof(IndexArray));
    timeline->furthest = memory_zeroed(lanes->bands.count, sizeof(IndexArray));
    Overlay overlay = {timeline, selection->rows};
    return task_run(task, &(Pipeline){lanes->bands.count, &overlay, .produce = choose_in_band});
}

static void timeline_delete(void *picture)
{
    Timeline *timeline = picture;
    for (size_t i = 0; timeline->chosen && i < timeline->lanes->bands.count; i++) {
        free(timeline->chosen[i].items);
        free(timeline->furthest[i].items);
    }
    track_delete(timeline->track);
    free(timeline->chosen);
    free(timeline->furthest);
    free(timeline);
}

const PictureType timeline_type = {timeline_delete};

const View timeline_view = {
    .name = "timeline",
    .subject = SUBJECT_DISPATCHES,
    .fallbacks = SUBJECTS(SUBJECT_ACTIVITIES),
    .fits = has_times,
    .needs = "dispatches or intervals with usable timestamps",
    .table = timeline_table,
    .rows = list_activities,
    .picture = build_timeline,
    .takes = TAKES(QUERY_METRIC),
    .compile_metric = timeline_compile_metric,
    .shows_table_columns = true,
};
