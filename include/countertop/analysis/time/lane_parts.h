/* What the files that build and use lanes share. */
#pragma once

#include <countertop/analysis/time/lanes.h>

/* Sorts a lane's activities, and sets what is looked up in it. */
bool lane_summarise(Lane *lane, Task *task);
bool lane_has_overlaps(const Lane *lane);
/* Gives a summarised lane tiers, if it needs them. */
bool lane_stack(Lane *lane, Task *task);
void lane_done(Lane *lane);

/* Sets each recording's unrecorded lane. */
bool lanes_find_unrecorded(Lanes *lanes, const Table *dispatches, Task *task);
/* Sets the devices and the idles, once the lanes and that are there. */
bool lanes_find_devices(Lanes *lanes, Task *task);
/* Sets `busiest`, once the devices are there. */
bool lanes_find_busiest(Lanes *lanes, Task *task);

/* The activities of a GPU's lanes, by start. */
typedef struct Sweep {
    const Device *device;
    size_t *next;     /* by lane; the caller frees it */
    const Lane *lane; /* of the one last given */
} Sweep;

Sweep sweep_from(const Device *device, int64_t time);
/* NULL after the last. */
const Activity *sweep_next(Sweep *sweep);

/* Whose lanes a column is computed from. It does not keep the snapshot, which outlives its columns. */
typedef struct LaneOwner {
    const Engine *engine;
    Profile *profile;
} LaneOwner;

/* Adds the hidden columns lane, gap_ns, unrecorded_ns and startup to a copy of the dispatches or activities.
 */
void lanes_add_columns(Table *table, LaneOwner owner, Subject subject);
/* Adds the hidden column exposed_ns to a copy of the dispatches that has `category`. */
void lanes_add_exposure(Table *table, LaneOwner owner);
