/* A metric of the selected rows over time, which is drawn under a timeline's lanes. */
#pragma once

#include <countertop/analysis/time/lanes.h>
#include <countertop/query/selection.h>

typedef struct BandRange {
    size_t first;
    size_t count;
} BandRange;

/* NaN stands for missing. */
typedef struct Track {
    const char *metric;
    Unit unit;
    const Lanes *lanes;
    double *values; /* by row */
    double least;
    double most;
    ARRAY(struct Peaks) peaks; /* by band */
} Track;

typedef ARRAY(Track) Tracks;

/* A track needs one number for each row. */
bool track_compile(Selection *selection, const char *formula, Compiled *compiled, Error *error);
/* Appends a track of the selection's first `row_count` rows. */
bool tracks_add(Tracks *tracks, const Lanes *lanes, Selection *selection, const char *formula,
                size_t row_count, Task *task);
void track_done(Track *track);

/* The greatest value of the activities that run between two times. */
double track_peak(const Track *track, int64_t from, int64_t to);
/* The same for some neighbouring bands. */
double track_peak_of(const Track *track, BandRange bands, int64_t from, int64_t to);
