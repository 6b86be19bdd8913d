/* Makes lazy columns of rocpd's counter values, which have a row for each dispatch, counter and instance.
 *
 * Which columns there are depends on every row, so opening notes where each dispatch's values of each counter
 * lie. The values themselves are read when a column is. */
#pragma once

#include "rocpd_tables.h"

typedef struct RocpdCounters RocpdCounters;

RocpdCounters *rocpd_counters_new(const Input *input);
void rocpd_counters_delete(RocpdCounters *counters);

/* What ties a process's values to its dispatches. Zeroed if it has none. */
typedef struct DispatchEvents {
    const Column *events;        /* of the rows of its table of dispatches */
    const uint32_t *dispatch_of; /* each of those rows; NULL if each is a dispatch of its own */
    size_t dispatch_count;
} DispatchEvents;

/* Call it for each process in turn, then rocpd_counters_finish once. */
bool rocpd_counters_read(RocpdCounters *counters, const RocpdProcess *process, const DispatchEvents *events);
void rocpd_counters_finish(RocpdCounters *counters);
/* Adds the columns of the whole file to the dispatches of the process with that place. */
void rocpd_counters_add(const RocpdCounters *counters, size_t process, Table *dispatches);
