/* A profile's lanes, with the query's selection laid over them. */
#pragma once

#include <countertop/view/abbreviations.h>
#include <countertop/view/lanes.h>
#include <countertop/view/view.h>

enum { NAME_WIDTHS = 5 };

struct Timeline {
    const Lanes *lanes;
    IndexArray *chosen; /* by lane, the activities that are selected; NULL when all are */
    const Abbreviations *names[NAME_WIDTHS]; /* widest first */
    const StringPool *strings;
    IndexArray *furthest; /* beside each of `chosen`, the one that ends last of those up to it */
};

void timeline_delete(Timeline *timeline);

/* An activity, by lane and index. */
typedef struct Spot {
    size_t lane;
    size_t index;
} Spot;

static inline const Activity *timeline_activity(const Timeline *timeline, Spot spot)
{
    return &timeline->lanes->lanes.items[spot.lane].activities.items[spot.index];
}

const char *timeline_kernel(const Timeline *timeline, const Activity *activity);
/* The longest abbreviation that suits `width`; the narrowest may still need cutting. */
const char *timeline_short_name(const Timeline *timeline, const Activity *activity, size_t width);
bool timeline_is_chosen(const Timeline *timeline, Spot spot);

/* Moves to the lane's first selected activity at or after the spot, or its last one before it. */
bool timeline_seek_forward(const Timeline *timeline, Spot *spot);
bool timeline_seek_back(const Timeline *timeline, Spot *spot);
/* Moves to the lane's selected activity that starts nearest to `time`. False if it has none. */
bool timeline_seek_near(const Timeline *timeline, int64_t time, Spot *spot);

/* One lane between two times. */
typedef struct Stretch {
    size_t activity; /* the one that best stands for it; SIZE_MAX if it is idle */
    bool chosen;     /* some activity in it is selected, and `activity` is such a one */
    size_t starts;   /* how many start in it */
    int64_t busy;
} Stretch;

Stretch timeline_stretch(const Timeline *timeline, size_t lane, int64_t from, int64_t to);
