/* Matches the counters of runs with a list of events, whose metrics know each event by one name. */
#pragma once

#include <countertop/model/engine.h>
#include <countertop/model/table.h>

/* A copy with hidden columns under the names in `events`, for what perf printed as cpu/NAME/, NAME:u and the
 * like. They all cover the same privilege levels, so that no metric divides user counts by total ones. */
Table *runs_with_listed_names(const Engine *engine, const Table *runs, const Table *events);
