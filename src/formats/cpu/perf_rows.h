/* Gathers perf stat's counts into rows: one for each measurement, interval and place. A measurement is one
 * call of perf stat, of which a file may hold several. */
#pragma once

#include "perf_metric.h"
#include "run_table.h"

typedef enum PerfTime { PERF_ELAPSED, PERF_USER, PERF_SYSTEM } PerfTime;

typedef struct PerfRow {
    uint32_t measurement; /* from 1 */
    const char *lane;     /* "CPU3", "S0"; NULL for the whole */
    Value start_ns;
    Value end_ns;
} PerfRow;

typedef struct PerfEvent PerfEvent;

/* A moment is one interval, or all of a measurement that has none. */
typedef struct PerfRows {
    RunTable table;
    ARRAY(PerfRow) rows;
    ARRAY(PerfEvent) events; /* by column */
    uint32_t measurement;
    const char *command;
    Value repeats;
    bool is_open;      /* the measurement has rows, and can take more */
    bool is_announced; /* a line marked its start, so a repeated event does not start the next */
    size_t measurement_start;
    size_t moment_start;
    size_t moment_number; /* within the measurement, from 1 */
    Value period_ns;      /* the length of the latest ordinary interval */
    Value moment_start_ns;
    size_t latest_column; /* of the latest count */
    size_t latest_row;
    HashIndex moment_lanes;
    size_t moment_counts;
    size_t earlier_counts;  /* of the moment before */
    TableBuilder intervals; /* the columns of activities, for the same rows */
    size_t described_rows;  /* whose names and intervals are up to date */
    size_t gaps;            /* places where intervals were lost */
    bool omits_msec;        /* a clock without a unit has had a fraction */
    bool has_intervals;
} PerfRows;

void perf_rows_init(PerfRows *rows, const Input *input);
void perf_rows_done(PerfRows *rows);

/* The next count starts a measurement. `command` may be NULL, and the repeats of -r missing. */
void perf_rows_announce(PerfRows *rows, const char *command, Value repeats);
void perf_rows_add(PerfRows *rows, const PerfReading *reading, uint64_t line);
/* The reading gives the time and the place. `core_kind` is the PMU of a hybrid processor, or NULL. A metric
 * that `stands_alone` belongs to no count, so it starts the next measurement wherever a repeated event would.
 */
void perf_rows_add_metric(PerfRows *rows, const PerfReading *reading, const PerfMetric *metric,
                          const char *core_kind, bool stands_alone, uint64_t line);
/* Whether the count may be the total of the latest measurement's intervals, as those of --summary are. */
bool perf_rows_add_up_to(PerfRows *rows, const PerfReading *reading);
/* Gives the latest count the reading's share and deviation, where it has them. */
void perf_rows_set_figures(PerfRows *rows, const PerfReading *reading);
/* Of the latest measurement. Under -r, `error` is the standard error in seconds; otherwise it is missing. */
void perf_rows_set_time(PerfRows *rows, PerfTime which, Value seconds, Value error);
bool perf_rows_in_intervals(const PerfRows *rows);

/* How many rows will get no more counts, as far as can be told. perf writes a moment in one go, so a
 * pause ends one whose length is not known. */
size_t perf_rows_complete(const PerfRows *rows, bool is_paused);
/* Sets the profile's runs to the first rows, and its activities to those of them that are intervals. */
void perf_rows_fill(PerfRows *rows, size_t row_count, Profile *profile);
