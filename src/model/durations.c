#include <countertop/model/durations.h>

#include <countertop/base/hash.h>
#include <countertop/base/vectors.h>
#include <countertop/model/sources.h>

/* A start of zero is the origin of relative times, unless the end lies later than this: then it was never
 * set. */
#define HOUR_NS INT64_C(3600000000000)

uint64_t origin_line(const Origin *origin, size_t row)
{
    if (!origin->records) return 0;
    return source_line_of(origin->records, origin->record_map ? origin->record_map[row] : row);
}

Tally faults_tally(const Faults *faults, const Origin *origin, size_t first_row, const char *topic)
{
    return (Tally){origin->file, topic, first_row / BLOCK_ROWS, faults->count,
                   origin_line(origin, first_row + faults->first)};
}

/* A block's faults are counted only once, so a block that may still grow is not counted until a later
 * snapshot. Its times tell it from the block of that number in another of the file's tables. */
static void faults_report(const Faults *faults, const Origin *origin, size_t first_row, const Block *times,
                          const char *message)
{
    if (faults->count == 0 || (times->rows < BLOCK_ROWS && origin->partial)) return;
    Tally tally = faults_tally(faults, origin, first_row, message);
    for (size_t row = 0; !origin->records && row < times->rows; row++)
        if (times->tags[row] == VALUE_INTEGER)
            tally.mark = hash_mix(tally.mark, (uint64_t)times->cells[row].integer);
    notices_tally(origin->notices, tally, "%s", message);
}

/* The fast path, for a block in which every row starts after zero and ends no earlier. */
VECTORISED static bool subtract_quickly(const Block *starts, const Block *ends, Block *output)
{
    if (!block_is_all(starts, VALUE_INTEGER) || !block_is_all(ends, VALUE_INTEGER)) return false;
    uint64_t signs = 0;
    for (size_t row = 0, rows = output->rows; row < rows; row++) {
        const uint64_t start = (uint64_t)starts->cells[row].integer;
        const uint64_t end = (uint64_t)ends->cells[row].integer;
        output->cells[row].integer = (int64_t)(end - start);
        signs |= start | (start - 1) | end | (end - start);
    }
    if (signs >> 63) return false;
    memset(output->tags, VALUE_INTEGER, output->rows);
    return true;
}

typedef struct Subtraction {
    Origin origin;
    const char *when_reversed;
} Subtraction;

static bool subtract_times(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task;
    const Subtraction *subtraction = context;
    const Origin *origin = &subtraction->origin;
    const Block *starts = inputs[0];
    const Block *ends = inputs[1];
    if (subtract_quickly(starts, ends, output)) return true;
    Faults unset = {0};
    Faults reversed = {0};
    for (size_t row = 0, rows = output->rows; row < rows; row++) {
        if (starts->tags[row] != VALUE_INTEGER || ends->tags[row] != VALUE_INTEGER) continue;
        const int64_t start = starts->cells[row].integer;
        const int64_t end = ends->cells[row].integer;
        if (start < 0 || end <= 0 || (start == 0 && end > HOUR_NS))
            faults_add(&unset, row);
        else if (end < start)
            faults_add(&reversed, row);
        else
            block_set_integer(output, row, end - start);
    }
    faults_report(&unset, origin, first_row, starts,
                  "the timestamps are zero or negative, so the duration is missing");
    faults_report(&reversed, origin, first_row, starts, subtraction->when_reversed);
    return true;
}

static bool drop_negative(Task *task, void *origin, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task;
    Faults negative = {0};
    for (size_t row = 0; row < output->rows; row++) {
        if (inputs[0]->tags[row] == VALUE_INTEGER && inputs[0]->cells[row].integer < 0)
            faults_add(&negative, row);
        else
            block_copy_cell(output, row, inputs[0], row);
    }
    faults_report(&negative, origin, first_row, inputs[0],
                  "the duration is negative, so it counts as missing");
    return true;
}

void table_add_duration(Table *table, const Timing *timing, const Origin *origin)
{
    Column duration = standard_column(COLUMN_DURATION);
    if (timing->start && timing->end && !timing->is_rounded) {
        const Column times[] = {*timing->start, *timing->end};
        const Subtraction subtraction = {*origin, timing->when_reversed};
        duration.meaning = "end_ns - start_ns";
        table_add_computed(table, duration,
                           &(Computation){times, COUNT_OF(times), subtract_times,
                                          memory_copy(&subtraction, 1, sizeof subtraction), free});
    } else if (timing->duration) {
        table_add_computed(
            table, duration,
            &(Computation){timing->duration, 1, drop_negative, memory_copy(origin, 1, sizeof *origin), free});
    } else {
        if (timing->is_rounded) duration.meaning = "the file's timestamps are too coarsely rounded";
        table_add_as(table, duration, NULL);
    }
}
