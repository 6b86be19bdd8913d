/* Reads the output of perf stat as it arrives. */
#pragma once

#include <countertop/io/format.h>

typedef struct PerfReader PerfReader;

/* The input must outlive it. Only its engine, names and notices are used. */
PerfReader *perf_reader_new(const Input *input);
void perf_reader_delete(PerfReader *reader);

/* Takes the next bytes, which may end anywhere within a line. */
void perf_reader_feed(PerfReader *reader, Span bytes);
/* Says that no more will come. */
void perf_reader_finish(PerfReader *reader);

/* How many rows a snapshot would have. An interval is complete once it has as many counts as the one before
 * it, or the next one begins; the first also at a pause. */
size_t perf_reader_row_count(const PerfReader *reader);
/* A profile of those rows, partial until the reader is finished. NULL while there are none. */
Profile *perf_reader_snapshot(PerfReader *reader);
