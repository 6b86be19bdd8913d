/* Timestamps that give no duration. */
#include "finder.h"

#include <countertop/model/reading.h>

#include <math.h>

typedef enum Flaw { FLAW_ZERO, FLAW_REVERSED, FLAW_ROUNDED, FLAW_EQUAL, FLAW_COUNT } Flaw;

static const struct {
    Topic topic;
    const char *predicate;
    const char *where;
} flaws[FLAW_COUNT] = {
    [FLAW_ZERO] =
        {{"zero-timestamps", "files",
          "Totals and rates leave these out. Profile with timestamps on, and let the program exit normally.",
          "dispatches", true},
         "a timestamp is zero or negative, so there is no duration",
         "missing(duration_ns) && min(start_ns, end_ns) <= 0"},
    [FLAW_REVERSED] =
        {{"reversed-timestamps", "files",
          "Totals and rates leave these out. Check that the columns were not swapped or edited.",
          "dispatches", true},
         "the end lies before the start, so there is no duration",
         "end_ns > 0 && end_ns < start_ns"},
    [FLAW_ROUNDED] = {{"rounded-timestamps", "files",
                       "A spreadsheet does this when it saves. Use the file as the profiler wrote it.",
                       "dispatches", true},
                      "the timestamps have too few digits for a duration, so there are no times or rates"},
    [FLAW_EQUAL] = {{"equal-timestamps", "files",
                     "The timestamps were rounded or never set, so totals are too low and rates too high.",
                     "dispatches", true},
                    "the end equals the start, though no kernel takes no time",
                    "duration_ns == 0"},
};

enum { START, END, DURATION, INPUT_COUNT };

typedef struct Timing {
    const RowSet *rows;
    bool is_rounded;
    size_t counts[FLAW_COUNT];
} Timing;

static bool count_flaws(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Timing *timing = context;
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        if (blocks[START]->tags[row] != VALUE_INTEGER || blocks[END]->tags[row] != VALUE_INTEGER ||
            !row_set_has(timing->rows, first_row + row))
            continue;
        if (blocks[DURATION]->tags[row] == VALUE_INTEGER)
            timing->counts[FLAW_EQUAL] += blocks[DURATION]->cells[row].integer == 0;
        else if (timing->is_rounded)
            timing->counts[FLAW_ROUNDED]++;
        else if (MIN(blocks[START]->cells[row].integer, blocks[END]->cells[row].integer) <= 0)
            timing->counts[FLAW_ZERO]++;
        else
            timing->counts[FLAW_REVERSED] +=
                blocks[END]->cells[row].integer < blocks[START]->cells[row].integer;
    }
    return true;
}

static const char *timing_file(const Profile *profile)
{
    for (size_t i = 0; i < profile->files.count; i++)
        if (profile->files.items[i].use && strstr(profile->files.items[i].use, "times"))
            return profile->files.items[i].path;
    return table_standard(profile->tables[SUBJECT_DISPATCHES], COLUMN_RANK) ? profile->name : profile->path;
}

bool find_odd_times(Findings *findings, Task *task)
{
    const Table *table = findings->selection->table;
    const Column columns[INPUT_COUNT] = {*table_standard(table, COLUMN_START),
                                         *table_standard(table, COLUMN_END),
                                         *table_standard(table, COLUMN_DURATION)};
    /* A file with both timestamps lacks the column only if they are rounded. */
    Timing timing = {findings->selection->rows, columns[DURATION].absent};
    if (!columns_scan(task, &(Scan){columns, INPUT_COUNT, timing.rows, true, &timing, count_flaws}))
        return false;
    for (Flaw flaw = 0; flaw < FLAW_COUNT; flaw++) {
        if (timing.counts[flaw] == 0) continue;
        Finding *finding =
            findings_add(findings, &flaws[flaw].topic, timing_file(findings->context->profile), NAN);
        finding->share = (double)timing.counts[flaw] / (double)timing.rows->count;
        finding->metric = standard_name(COLUMN_END);
        if (flaws[flaw].where) text_add(&finding->where, flaws[flaw].where);
        text_printf(&finding->headline, "no usable duration for %s of %s",
                    label_count(timing.counts[flaw]).text,
                    label_plural(timing.rows->count, "dispatch", "dispatches").text);
        text_printf(&finding->evidence, "In %s of %s %s.", label_count(timing.counts[flaw]).text,
                    label_plural(timing.rows->count, "dispatch", "dispatches").text, flaws[flaw].predicate);
    }
    return true;
}
