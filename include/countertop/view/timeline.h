/* A profile's lanes, with the query's selection laid over them. The result's sheet has every row, in the
 * table's order, with what the lanes do not hold. */
#pragma once

#include <countertop/analysis/names/abbreviations.h>
#include <countertop/analysis/time/work.h>
#include <countertop/view/track.h>
#include <countertop/view/view.h>

enum { NAME_WIDTHS = 5 };

typedef struct Timeline {
    const Lanes *lanes;
    IndexArray *chosen; /* by band, the activities that are selected; NULL when all are */
    const Abbreviations *names[NAME_WIDTHS]; /* widest first */
    const StringPool *strings;
    IndexArray *furthest; /* for each entry of `chosen`, the activity that ends last among those up to it */
    int64_t origin;       /* where `time` is 0 */
    Tracks tracks;        /* of the query's metrics, or else of the counters of intervals */
    const Legend *legend;
    TimeRange opening; /* what to show first: what the query's conditions select, or else where the work is */
} Timeline;

extern const PictureType timeline_type;

/* NULL if the result has none. */
static inline Timeline *result_timeline(const Result *result)
{
    return result_picture(result, &timeline_type);
}

/* An activity, by band and index. */
typedef struct Spot {
    size_t band;
    size_t index;
} Spot;

static inline const Lane *timeline_band(const Timeline *timeline, size_t band)
{
    return timeline->lanes->bands.items[band].own;
}

static inline const Activity *timeline_activity(const Timeline *timeline, Spot spot)
{
    return &timeline_band(timeline, spot.band)->activities.items[spot.index];
}

const char *timeline_kernel(const Timeline *timeline, const Activity *activity);
/* The longest abbreviation that suits `width`; the narrowest may still need cutting. */
const char *timeline_short_name(const Timeline *timeline, const Activity *activity, size_t width);
bool timeline_is_chosen(const Timeline *timeline, Spot spot);
/* Moves to the band's first selected activity at or after the spot, or its last one before it. */
bool timeline_seek_forward(const Timeline *timeline, Spot *spot);
bool timeline_seek_back(const Timeline *timeline, Spot *spot);
/* Moves to the band's selected activity that starts nearest to `time`. False if it has none. */
bool timeline_seek_near(const Timeline *timeline, int64_t time, Spot *spot);

/* A job may have so many bands that a key cannot wait for a search of all. So a search takes them in
 * stretches of this many, starts with the cursor's, and ends with the first stretch in which it finds
 * something. */
enum { SEARCHED_BANDS = 1024 };

/* Which activities a step may go to. */
typedef enum StepAmong { AMONG_ALL, AMONG_SAME_NAME, AMONG_SAME_LANE } StepAmong;

/* Moves to the next or previous selected activity by start, in whichever band or tier it is. */
bool timeline_step(const Timeline *timeline, bool forward, StepAmong among, Spot *spot);
/* The legend's entry for an activity's colour. */
LegendEntry timeline_entry(const Timeline *timeline, Spot spot);
/* Whether the lanes hold only the intervals in which counters were read, so that the tracks are the picture.
 */
bool timeline_is_of_intervals(const Timeline *timeline);

/* What one band has between two times, which is what a cell of the timeline shows. */
typedef struct BandSlice {
    size_t activity; /* the one that best stands for it; SIZE_MAX if it is idle */
    bool chosen;     /* some activity in it is selected, and `activity` is such a one */
    size_t starts;   /* how many start in it */
    int64_t busy;
} BandSlice;

BandSlice timeline_slice(const Timeline *timeline, size_t band, int64_t from, int64_t to);

enum { RANGE_KERNELS = 3 };

/* The selected dispatches that start between two times. */
typedef struct RangeSummary {
    size_t count;
    int64_t total_ns;
    struct {
        Activity sample;
        int64_t total_ns;
    } top[RANGE_KERNELS]; /* longest first; the unused have no time */
} RangeSummary;

RangeSummary timeline_summarise(const Timeline *timeline, int64_t from, int64_t to);
