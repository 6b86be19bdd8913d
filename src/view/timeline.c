#include <countertop/view/timeline.h>

#include <countertop/analysis/time/lanes.h>
#include <countertop/base/utf8.h>
#include <countertop/model/reading.h>
#include <countertop/query/listing.h>
#include <countertop/view/view.h>

#include <math.h>

enum { FAN = 64, LEVELS = 2 };

/* The metric's greatest value in every 64 of a band's activities, and in every 64 of those, so that a wide
 * range is answered quickly. */
typedef struct Peaks {
    double *levels[LEVELS];
    int64_t *ends[LEVELS]; /* the latest of the same; NULL unless some overlap, as in a lane's last tier */
} Peaks;

static bool timeline_compile_metric(Selection *selection, const Query *query, const char **metric,
                                    Compiled *compiled, Error *error)
{
    *metric = query->metric;
    if (!compile_formula(selection->compiler, *metric, compiled, error)) return false;
    return (!compiled->channels && compiled->type == COLUMN_NUMBER) ||
           error_at_column(error, 1,
                           "the track needs one number for each dispatch; sum or max reduces channels");
}

typedef struct Filling {
    Track *track;
    const RowSet *rows;
    size_t end; /* of the rows that the track is of */
} Filling;

static bool fill_values(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    const Filling *filling = context;
    Track *track = filling->track;
    for (size_t row = 0; row < blocks[0]->rows && first_row + row < filling->end; row++) {
        const Value value = block_get(blocks[0], row);
        if (!value_is_number(value) || !row_set_has(filling->rows, first_row + row)) continue;
        const double real = track->values[first_row + row] = value_to_real(value);
        if (!(real >= track->least)) track->least = real;
        if (!(real <= track->most)) track->most = real;
    }
    return true;
}

static double *missing_values(size_t count)
{
    double *values = memory_new(count, sizeof *values);
    for (size_t i = 0; i < count; i++) values[i] = NAN;
    return values;
}

static void find_ends(Peaks *peaks, const Lane *band)
{
    for (size_t level = 0, size = FAN; level < LEVELS; level++, size *= FAN) {
        int64_t *ends = peaks->ends[level] = memory_new(band->activities.count / size + 1, sizeof *ends);
        for (size_t i = 0; i < band->activities.count; i++) {
            const int64_t end = band->activities.items[i].end;
            if (i % size == 0 || end > ends[i / size]) ends[i / size] = end;
        }
    }
}

static Peaks find_peaks(const Track *track, const Lane *band)
{
    const size_t count = band->activities.count;
    Peaks peaks = {{missing_values(count / FAN + 1), missing_values(count / FAN / FAN + 1)}};
    for (size_t i = 0; i < count; i++)
        peaks.levels[0][i / FAN] =
            fmax(peaks.levels[0][i / FAN], track->values[band->activities.items[i].row]);
    for (size_t i = 0; i <= count / FAN; i++)
        peaks.levels[1][i / FAN] = fmax(peaks.levels[1][i / FAN], peaks.levels[0][i]);
    if (lane_has_overlaps(band)) find_ends(&peaks, band);
    return peaks;
}

static void track_delete(Track *track)
{
    if (!track) return;
    for (size_t i = 0; i < track->peaks.count; i++)
        for (size_t level = 0; level < LEVELS; level++) {
            free(track->peaks.items[i].levels[level]);
            free(track->peaks.items[i].ends[level]);
        }
    free(track->peaks.items);
    free(track->values);
    free(track);
}

/* Of the dispatches, or of the other activities where there are only those. NULL after a failure. */
static Track *track_new(const Profile *profile, const Lanes *lanes, Selection *selection, const Query *query,
                        Task *task)
{
    Compiled compiled;
    const char *metric = NULL;
    if (!timeline_compile_metric(selection, query, &metric, &compiled, &task->error)) {
        error_quote(&task->error, "--metric", metric);
        return NULL;
    }
    Track *track = memory_copy(
        &(Track){query->metric, compiled.unit, missing_values(selection->table->row_count), NAN, NAN}, 1,
        sizeof *track);
    const Column column = program_column(compiler_program(selection->compiler), compiled.nodes[0]);
    if (!columns_scan(task, &(Scan){&column, 1, selection->rows, true,
                                    &(Filling){track, selection->rows,
                                               profile->tables[SUBJECT_DISPATCHES]
                                                   ? profile->tables[SUBJECT_DISPATCHES]->row_count
                                                   : SIZE_MAX},
                                    fill_values})) {
        track_delete(track);
        return NULL;
    }
    for (size_t i = 0; i < lanes->bands.count; i++)
        ARRAY_PUSH(&track->peaks, find_peaks(track, lanes->bands.items[i].own));
    return track;
}

static double peak_among(const Track *track, const Lane *band, const Peaks *peaks, size_t first, size_t end)
{
    double peak = NAN;
    for (size_t i = first, step = 1; i < end; i += step) {
        step = i % ((size_t)FAN * FAN) == 0 && end - i >= (size_t)FAN * FAN ? (size_t)FAN * FAN
               : i % FAN == 0 && end - i >= FAN                             ? FAN
                                                                            : 1;
        peak = fmax(peak, step == 1 ? track->values[band->activities.items[i].row]
                                    : peaks->levels[step != FAN][i / step]);
    }
    return peak;
}

/* How many activities from `index` on can be passed over, since they end by `time` or stay below `peak`. */
static size_t count_irrelevant(const Peaks *peaks, size_t index, int64_t time, double peak)
{
    for (size_t level = LEVELS, size = (size_t)FAN * FAN; level-- > 0; size /= FAN) {
        if (index % size != 0) continue;
        const double greatest = peaks->levels[level][index / size];
        if (peaks->ends[level][index / size] <= time || isnan(greatest) || greatest <= peak) return size;
    }
    return 0;
}

/* The greatest value among the first `count` activities that are still running at `time`. */
static double peak_still_running(const Track *track, const Lane *band, const Peaks *peaks, size_t count,
                                 int64_t time)
{
    const Activity *activities = band->activities.items;
    const size_t furthest = lane_coverage(band, count).furthest;
    if (furthest == SIZE_MAX || activities[furthest].end <= time) return NAN;
    double peak = track->values[activities[furthest].row];
    for (size_t i = 0; peaks->ends[0] && i < count;) {
        const size_t irrelevant = count_irrelevant(peaks, i, time, peak);
        if (irrelevant == 0 && activities[i].end > time) peak = fmax(peak, track->values[activities[i].row]);
        i += MAX(irrelevant, 1);
    }
    return peak;
}

double track_peak(const Timeline *timeline, int64_t from, int64_t to)
{
    return track_peak_of(timeline, (BandRange){0, timeline->track->peaks.count}, from, to);
}

double track_peak_of(const Timeline *timeline, BandRange bands, int64_t from, int64_t to)
{
    const Track *track = timeline->track;
    double peak = NAN;
    for (size_t i = bands.first; i < bands.first + bands.count; i++) {
        const Lane *band = timeline_band(timeline, i);
        const size_t first = lane_count_before(band, from);
        peak = fmax(peak, peak_still_running(track, band, &track->peaks.items[i], first, from));
        peak =
            fmax(peak, peak_among(track, band, &track->peaks.items[i], first, lane_count_before(band, to)));
    }
    return peak;
}

enum { SAMPLED_ACTIVITIES = 8 };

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
    for (size_t i = first; i < MIN(end, first + SAMPLED_ACTIVITIES); i++)
        nominate(timeline, (Spot){band, i}, from, to, &slice, &longest);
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

bool timeline_seek_anywhere(const Timeline *timeline, bool forward, bool same_kernel, Spot *spot)
{
    const Spot from = *spot;
    const uint32_t kernel = timeline_activity(timeline, from)->kernel;
    bool found = false;
    for (size_t band = 0; band < timeline->lanes->bands.count; band++) {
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
    .report = {"Timeline"},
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
    .uses_lanes = true,
};
