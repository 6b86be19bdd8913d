/* The lazy columns that place a row among its neighbours in time. */
#pragma once

#include <countertop/analysis/time/lanes.h>

/* Adds the hidden columns lane, gap_ns, unrecorded_ns and startup to a copy of the dispatches or
 * activities. */
void lanes_add_columns(Table *table, LaneOwner owner, Subject subject);
/* Adds the hidden column exposed_ns to a copy of the dispatches that has `category`. */
void lanes_add_exposure(Table *table, LaneOwner owner);
