#include <countertop/view/timeline.h>

#include <countertop/analysis/host/host_columns.h>
#include <countertop/base/utf8.h>
#include <countertop/model/reading.h>
#include <countertop/query/listing.h>
#include <countertop/view/view.h>

enum { SAMPLED_ACTIVITIES = 8, MOST_COUNTER_TRACKS = 16 };

const char *timeline_kernel(const Timeline *timeline, const Activity *activity)
{
    return strings_by_id(timeline->strings)[activity->kernel];
}

const char *timeline_short_name(const Timeline *timeline, const Activity *activity, size_t width)
{
    const char *name = NULL;
    for (size_t i = 0; i < NAME_WIDTHS && (!name || utf8_width(span_of(name)) > width); i++)
        name = abbreviation_of(timeline->names[i], timeline_kernel(timeline, activity));
    return name;
}

/* How many of the band's selected activities precede the spot. */
static size_t rank_of(const Timeline *timeline, Spot spot)
{
    if (!timeline->chosen) return MIN(spot.index, timeline_band(timeline, spot.band)->activities.count);
    const IndexArray *chosen = &timeline->chosen[spot.band];
    size_t low = 0;
    for (size_t high = chosen->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (chosen->items[middle] < spot.index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Moves to the band's selected activity of that rank, if there is one. */
static bool go_to_rank(const Timeline *timeline, size_t rank, Spot *spot)
{
    const IndexArray *chosen = timeline->chosen ? &timeline->chosen[spot->band] : NULL;
    if (rank >= (chosen ? chosen->count : timeline_band(timeline, spot->band)->activities.count))
        return false;
    spot->index = chosen ? chosen->items[rank] : rank;
    return true;
}

bool timeline_seek_forward(const Timeline *timeline, Spot *spot)
{
    return go_to_rank(timeline, rank_of(timeline, *spot), spot);
}

bool timeline_seek_back(const Timeline *timeline, Spot *spot)
{
    return go_to_rank(timeline, rank_of(timeline, *spot) - 1, spot);
}

bool timeline_is_chosen(const Timeline *timeline, Spot spot)
{
    Spot next = spot;
    return timeline_seek_forward(timeline, &next) && next.index == spot.index;
}

bool timeline_seek_near(const Timeline *timeline, int64_t time, Spot *spot)
{
    Spot after = {spot->band, lane_count_before(timeline_band(timeline, spot->band), time)};
    Spot before = after;
    const bool has_after = timeline_seek_forward(timeline, &after);
    const bool has_before = timeline_seek_back(timeline, &before);
    if (!has_after && !has_before) return false;
    const bool earlier = !has_after || (has_before && time - timeline_activity(timeline, before)->start <
                                                          timeline_activity(timeline, after)->start - time);
    *spot = earlier ? before : after;
    return true;
}

/* Makes an activity the one shown for the slice if it is better than the present one: a selected one wins,
 * and then the one that fills more. */
static void nominate(const Timeline *timeline, Spot spot, int64_t from, int64_t to, BandSlice *slice,
                     int64_t *longest)
{
    const Activity *activity = timeline_activity(timeline, spot);
    const int64_t overlap = MIN(activity->end, to) - MAX(activity->start, from);
    const bool chosen = timeline_is_chosen(timeline, spot);
    if (chosen < slice->chosen || (chosen == slice->chosen && overlap <= *longest)) return;
    slice->activity = spot.index;
    slice->chosen = chosen;
    *longest = overlap;
}

/* Of the selected activities before the spot, the one that ends last; SIZE_MAX without one, or a filter. */
static size_t furthest_chosen(const Timeline *timeline, Spot spot)
{
    const size_t rank = timeline->chosen ? rank_of(timeline, spot) : 0;
    return rank > 0 ? timeline->furthest[spot.band].items[rank - 1] : SIZE_MAX;
}

BandSlice timeline_slice(const Timeline *timeline, size_t band, int64_t from, int64_t to)
{
    const Lane *lane = timeline_band(timeline, band);
    const size_t first = lane_count_before(lane, from);
    const size_t end = lane_count_before(lane, to);
    BandSlice slice = {SIZE_MAX, false, end - first, lane_busy_between(lane, from, to)};
    int64_t longest = -1;
    const size_t running[] = {lane_coverage(lane, first).furthest,
                              furthest_chosen(timeline, (Spot){band, first})};
    for (size_t i = 0; i < COUNT_OF(running); i++)
        if (running[i] != SIZE_MAX && lane->activities.items[running[i]].end > from)
            nominate(timeline, (Spot){band, running[i]}, from, to, &slice, &longest);
    /* In a crowd, an activity that fills most of the slice is the one that runs at its middle. */
    const size_t stride = (slice.starts + SAMPLED_ACTIVITIES - 1) / SAMPLED_ACTIVITIES;
    for (size_t i = first; i < end; i += stride)
        nominate(timeline, (Spot){band, i}, from, to, &slice, &longest);
    const size_t middle = stride > 1 ? lane_count_before(lane, from + (to - from) / 2) : first;
    if (middle > first) nominate(timeline, (Spot){band, middle - 1}, from, to, &slice, &longest);
    Spot chosen = {band, first};
    if (!slice.chosen && timeline_seek_forward(timeline, &chosen) && chosen.index < end)
        nominate(timeline, chosen, from, to, &slice, &longest);
    return slice;
}

/* The order of all activities: by start, and then by band and place. */
static bool precedes(const Timeline *timeline, Spot a, Spot b)
{
    const int64_t starts[] = {timeline_activity(timeline, a)->start, timeline_activity(timeline, b)->start};
    return starts[0] != starts[1] ? starts[0] < starts[1]
           : a.band != b.band     ? a.band < b.band
                                  : a.index < b.index;
}

/* How many of the band's activities precede the spot, or with `inclusive` are it. */
static size_t count_preceding(const Timeline *timeline, size_t band, Spot spot, bool inclusive)
{
    if (band == spot.band) return spot.index + inclusive;
    const int64_t start = timeline_activity(timeline, spot)->start;
    return lane_count_before(timeline_band(timeline, band), start + (band < spot.band && start < INT64_MAX));
}

/* The tiers of a band's lane. */
static BandRange tiers_of(const Lanes *lanes, size_t band)
{
    const Band *own = &lanes->bands.items[band];
    const size_t tiers = own->whole->tiers.count;
    return tiers > 0 ? (BandRange){band - (size_t)(own->own - own->whole->tiers.items), tiers}
                     : (BandRange){band, 1};
}

bool timeline_step(const Timeline *timeline, bool forward, StepAmong among, Spot *spot)
{
    const Spot from = *spot;
    const bool same_kernel = among == AMONG_SAME_NAME;
    const BandRange bands = among == AMONG_SAME_LANE ? tiers_of(timeline->lanes, from.band)
                                                     : (BandRange){0, timeline->lanes->bands.count};
    const uint32_t kernel = timeline_activity(timeline, from)->kernel;
    bool found = false;
    const size_t start = (from.band - bands.first) / SEARCHED_BANDS * SEARCHED_BANDS;
    for (size_t i = 0; i < bands.count; i++) {
        const size_t band = bands.first + (start + i) % bands.count;
        if (found && (band - bands.first) % SEARCHED_BANDS == 0) break;
        if (same_kernel && lane_first_call(timeline_band(timeline, band), kernel) == NO_INDEX) continue;
        Spot next = {band};
        size_t rank =
            rank_of(timeline, (Spot){band, count_preceding(timeline, band, from, forward)}) - !forward;
        for (; go_to_rank(timeline, rank, &next) && (!found || precedes(timeline, next, *spot) == forward);
             rank += forward ? 1 : SIZE_MAX) {
            if (same_kernel && timeline_activity(timeline, next)->kernel != kernel) continue;
            *spot = next;
            found = true;
            break;
        }
    }
    return found;
}

LegendEntry timeline_entry(const Timeline *timeline, Spot spot)
{
    switch (timeline_band(timeline, spot.band)->kind) {
    case LANE_KERNELS: return legend_entry(timeline->legend, timeline_activity(timeline, spot)->kernel);
    case LANE_COPIES:
    case LANE_FILLS: return LEGEND_COPY;
    case LANE_GRAPHS:
    case LANE_OTHER: return LEGEND_OTHER;
    default: return LEGEND_HOST;
    }
}

bool timeline_is_of_intervals(const Timeline *timeline)
{
    const Lanes *lanes = timeline->lanes;
    return lanes->lanes.count > 0 && lanes->lanes.items[0].kind == LANE_OTHER;
}

static void offer_kernel(RangeSummary *summary, const Activity *sample, int64_t total)
{
    size_t place = RANGE_KERNELS;
    for (; place > 0 &&
           (summary->top[place - 1].total_ns < total ||
            (summary->top[place - 1].total_ns == total && sample->row < summary->top[place - 1].sample.row));
         place--)
        if (place < RANGE_KERNELS) summary->top[place] = summary->top[place - 1];
    if (place == RANGE_KERNELS) return;
    summary->top[place].sample = *sample;
    summary->top[place].total_ns = total;
}

typedef struct KernelTotal {
    const Activity *sample;
    int64_t total;
} KernelTotal;

RangeSummary timeline_summarise(const Timeline *timeline, int64_t from, int64_t to)
{
    RangeSummary summary = {0};
    ARRAY(KernelTotal) kernels = {0};
    for (size_t band = 0; band < timeline->lanes->bands.count; band++) {
        const Lane *lane = timeline_band(timeline, band);
        if (!lane->gpu && timeline->lanes->devices.count > 0) break;
        Spot spot = {band};
        const size_t end = rank_of(timeline, (Spot){band, lane_count_before(lane, to)});
        for (size_t rank = rank_of(timeline, (Spot){band, lane_count_before(lane, from)});
             rank < end && go_to_rank(timeline, rank, &spot); rank++) {
            const Activity *activity = timeline_activity(timeline, spot);
            while (kernels.count <= activity->kernel) ARRAY_PUSH(&kernels, (KernelTotal){0});
            const int64_t duration = MIN(activity->end - activity->start, INT64_MAX - summary.total_ns);
            kernels.items[activity->kernel] =
                (KernelTotal){activity, kernels.items[activity->kernel].total + duration};
            summary.total_ns += duration;
            summary.count++;
        }
    }
    for (size_t i = 0; i < kernels.count; i++)
        if (kernels.items[i].total > 0)
            offer_kernel(&summary, kernels.items[i].sample, kernels.items[i].total);
    free(kernels.items);
    return summary;
}

typedef struct Naming {
    Timeline *timeline;
    Profile *profile;
} Naming;

static bool shorten_names(Task *task, void *context, size_t step, void **product)
{
    (void)product;
    static const size_t widths[NAME_WIDTHS] = {80, 42, 28, 18, 12};
    const Naming *naming = context;
    naming->timeline->names[step] = profile_abbreviations(naming->profile, task, widths[step]);
    return naming->timeline->names[step] != NULL;
}

/* Checks each of the query's tracks. */
static bool compile_tracks(Selection *selection, const Query *query, const char **metric, Compiled *compiled,
                           Error *error)
{
    NameArray formulas = {0};
    formula_split_list(selection->strings, query->metric, &formulas);
    bool done = true;
    for (size_t i = 0; done && i < formulas.count; i++)
        done = track_compile(selection, *metric = formulas.items[i], compiled, error);
    free(formulas.items);
    return done;
}

/* The tracks are the columns metric, metric2 and so on. */
static bool add_metric_columns(Listing *listing, const Query *query, Error *error)
{
    NameArray formulas = {0};
    formula_split_list(listing->strings, query->metric, &formulas);
    bool done = true;
    for (size_t i = 0; done && i < formulas.count; i++) {
        Compiled compiled;
        done = track_compile(listing->selection, formulas.items[i], &compiled, error) ||
               error_quote(error, "--metric", formulas.items[i]);
        if (!done) break;
        const Column column = listing_column(listing, compiled.nodes[0]);
        table_add(listing->own,
                  (Column){i == 0 ? "metric" : strings_printf(listing->strings, "metric%zu", i + 1),
                           column.source, column.field, .kind = column.kind, .unit = compiled.unit,
                           .meaning = formulas.items[i]});
    }
    free(formulas.items);
    return done;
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
           add_metric_columns(&listing, &result->query, &task->error) &&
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
    int64_t latest_end = INT64_MIN;

    /* Each activity is written, and only a selected one is kept: no branch depends on the selection. */
    for (uint32_t i = 0, last_to_end = 0; i < lane->activities.count; i++) {
        const Activity *activity = &lane->activities.items[i];
        const bool selected = row_set_has(overlay->rows, activity->row);
        const bool ends_last = selected & (activity->end >= latest_end);
        latest_end = ends_last ? activity->end : latest_end;
        last_to_end = ends_last ? i : last_to_end;
        chosen.items[chosen.count] = i;
        furthest.items[chosen.count] = last_to_end;
        furthest.count = chosen.count += selected;
    }
    overlay->timeline->chosen[step] = chosen;
    overlay->timeline->furthest[step] = furthest;
    return true;
}

static void list_details(const Table *table, Result *result)
{
    Sheet *sheet = &result->sheet;
    static const ColumnId names[] = {COLUMN_DISPATCH, COLUMN_WAIT, COLUMN_LAG, COLUMN_BYTES};
    *sheet = (Sheet){table_new(table->row_count), .row_count = table->row_count};
    table_add(sheet->table, *table_standard(table, COLUMN_START));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (table_standard(table, names[i])) table_add(sheet->table, *table_standard(table, names[i]));
    if (!profile_has_host_events(result->profile)) return;
    table_add(sheet->table, *table_standard(table, COLUMN_OPERATOR));
    table_add(sheet->table, *table_standard(table, COLUMN_LAUNCH_DELAY));
    host_add_counterpart(sheet->table, (LaneOwner){result->engine, result->profile},
                         table_standard(table, COLUMN_START));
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

/* The usual metrics of runs, and then the counts that they are made of. */
static void list_counters(Selection *selection, NameArray *formulas)
{
    Compiled compiled;
    Error lacking;
    for (size_t i = 0; runs_metric_at(i); i++)
        if (track_compile(selection, runs_metric_at(i), &compiled, &lacking))
            ARRAY_PUSH(formulas, runs_metric_at(i));
    Text formula = {0};
    for (size_t i = 0; i < selection->table->columns.count; i++) {
        const Column *column = &selection->table->columns.items[i];
        if (column->kind != KIND_COUNT || column->hidden || column->is_annotation ||
            column_is(column, COLUMN_DURATION) || column_is(column, COLUMN_RUNTIME))
            continue;
        text_clear(&formula);
        formula_append_name(&formula, column->name);
        ARRAY_PUSH(formulas, strings_intern(selection->strings, text_span(&formula)));
    }
    text_done(&formula);
}

/* Tracks are of the dispatches, or of the other activities where there are only those. A counter that never
 * counted gets none. */
static bool add_tracks(Timeline *timeline, const Result *result, Selection *selection, Task *task)
{
    const Table *dispatches = result->profile->tables[SUBJECT_DISPATCHES];
    NameArray formulas = {0};
    formula_split_list(selection->strings, result->query.metric, &formulas);
    const bool of_counters = formulas.count == 0 && timeline_is_of_intervals(timeline);
    if (of_counters) list_counters(selection, &formulas);
    Tracks *tracks = &timeline->tracks;
    bool done = true;
    for (size_t i = 0; done && i < formulas.count && (!of_counters || tracks->count < MOST_COUNTER_TRACKS);
         i++) {
        done = tracks_add(tracks, timeline->lanes, selection, formulas.items[i],
                          dispatches ? dispatches->row_count : SIZE_MAX, task);
        if (done && of_counters && !(tracks->items[tracks->count - 1].most > 0))
            track_done(&tracks->items[--tracks->count]);
    }
    free(formulas.items);
    return done;
}

/* From the first start to the last end of the selected kernels, or of the other activities if no kernel is
 * selected. It is empty if nothing is. */
static TimeRange find_selected_span(const Timeline *timeline)
{
    TimeRange span = {INT64_MAX, 0};
    for (size_t band = 0; band < timeline->lanes->bands.count; band++) {
        const Lane *lane = timeline_band(timeline, band);
        if (!lane->gpu && band > 0 && timeline_band(timeline, band - 1)->gpu && span.from <= span.to) break;
        Spot first = {band};
        if (!timeline_seek_forward(timeline, &first)) continue;
        const size_t last = timeline->chosen ? furthest_chosen(timeline, (Spot){band, SIZE_MAX})
                                             : lane_coverage(lane, lane->activities.count).furthest;
        span.from = MIN(span.from, timeline_activity(timeline, first)->start);
        span.to = MAX(span.to, lane->activities.items[last].end);
    }
    return span;
}

static bool choose_activities(Timeline *timeline, const RowSet *rows, Task *task)
{
    if (rows->count == rows->row_count) return true;
    const size_t bands = timeline->lanes->bands.count;
    timeline->chosen = memory_zeroed(bands, sizeof(IndexArray));
    timeline->furthest = memory_zeroed(bands, sizeof(IndexArray));
    return task_run(task, &(Pipeline){bands, &(Overlay){timeline, rows}, .produce = choose_in_band});
}

static bool build_timeline(Result *result, Selection *selection, Task *task)
{
    Lanes *lanes = profile_lanes(result->engine, result->profile, task);
    if (!lanes || !lanes_survey(lanes, task)) return false;
    Timeline *timeline = result_set_picture(
        result, &timeline_type,
        memory_copy(&(Timeline){lanes, .strings = result->engine->strings, .legend = result->legend}, 1,
                    sizeof(Timeline)));
    if (!task_run(task, &(Pipeline){NAME_WIDTHS, &(Naming){timeline, result->profile}, shorten_names}))
        return false;
    list_details(selection->table, result);
    if (!find_origin(timeline, selection->table, task) || !add_tracks(timeline, result, selection, task) ||
        !choose_activities(timeline, selection->rows, task))
        return false;
    if (result->query.criteria.conditions.count > 0) timeline->opening = find_selected_span(timeline);
    if (timeline->opening.from >= timeline->opening.to)
        timeline->opening = lanes_find_work(lanes, result->legend);
    return true;
}

static void timeline_delete(void *picture)
{
    Timeline *timeline = picture;
    for (size_t i = 0; timeline->chosen && i < timeline->lanes->bands.count; i++) {
        free(timeline->chosen[i].items);
        free(timeline->furthest[i].items);
    }
    for (size_t i = 0; i < timeline->tracks.count; i++) track_done(&timeline->tracks.items[i]);
    free(timeline->tracks.items);
    free(timeline->chosen);
    free(timeline->furthest);
    free(timeline);
}

const PictureType timeline_type = {timeline_delete};

const View timeline_view = {
    .name = "timeline",
    .report = {"Timeline"},
    .subject = SUBJECT_DISPATCHES,
    .fallbacks = SUBJECTS(SUBJECT_ACTIVITIES),
    .fits = table_has_times,
    .needs = "dispatches or intervals with usable timestamps",
    .table = timeline_table,
    .rows = list_activities,
    .picture = build_timeline,
    .takes = TAKES(QUERY_METRIC),
    .compile_metric = compile_tracks,
    .shows_table_columns = true,
    .colours_kernels = true,
    .uses_lanes = true,
};
