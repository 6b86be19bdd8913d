#include <countertop/view/track.h>

#include <countertop/model/reading.h>

#include <math.h>

enum { FAN = 64, LEVELS = 2 };

/* The metric's greatest value in every 64 of a band's activities, and in every 64 of those, so that a wide
 * range is answered quickly. */
typedef struct Peaks {
    double *levels[LEVELS];
    int64_t *ends[LEVELS]; /* the latest of the same; NULL unless some overlap, as in a lane's last tier */
} Peaks;

bool track_compile(Selection *selection, const char *formula, Compiled *compiled, Error *error)
{
    if (!compile_formula(selection->compiler, formula, compiled, error)) return false;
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
    if (band->has_overlaps) find_ends(&peaks, band);
    return peaks;
}

void track_done(Track *track)
{
    for (size_t i = 0; i < track->peaks.count; i++)
        for (size_t level = 0; level < LEVELS; level++) {
            free(track->peaks.items[i].levels[level]);
            free(track->peaks.items[i].ends[level]);
        }
    free(track->peaks.items);
    free(track->values);
}

bool tracks_add(Tracks *tracks, const Lanes *lanes, Selection *selection, const char *formula,
                size_t row_count, Task *task)
{
    Compiled compiled;
    if (!track_compile(selection, formula, &compiled, &task->error))
        return error_quote(&task->error, "--metric", formula);
    ARRAY_PUSH(tracks,
               (Track){formula, compiled.unit, lanes, missing_values(selection->table->row_count), NAN, NAN});
    Track *track = &tracks->items[tracks->count - 1];
    const Column column = program_column(compiler_program(selection->compiler), compiled.nodes[0]);
    if (!columns_scan(task, &(Scan){&column, 1, selection->rows, true,
                                    &(Filling){track, selection->rows, row_count}, fill_values}))
        return false;
    for (size_t i = 0; i < lanes->bands.count; i++)
        ARRAY_PUSH(&track->peaks, find_peaks(track, lanes->bands.items[i].own));
    return true;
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

double track_peak(const Track *track, int64_t from, int64_t to)
{
    return track_peak_of(track, (BandRange){0, track->peaks.count}, from, to);
}

double track_peak_of(const Track *track, BandRange bands, int64_t from, int64_t to)
{
    double peak = NAN;
    for (size_t i = bands.first; i < bands.first + bands.count; i++) {
        const Lane *band = track->lanes->bands.items[i].own;
        const size_t first = lane_count_before(band, from);
        peak = fmax(peak, peak_still_running(track, band, &track->peaks.items[i], first, from));
        peak =
            fmax(peak, peak_among(track, band, &track->peaks.items[i], first, lane_count_before(band, to)));
    }
    return peak;
}
