/* Counts that cannot be right, because they are negative or have wrapped. Looking for them reads every
 * column of numbers. */
#include "finder.h"

#include <countertop/formula/bounds.h>
#include <countertop/model/reading.h>
#include <countertop/model/schema.h>
#include <countertop/query/doubts.h>

#include <math.h>

static const struct {
    Topic topic;
    const char *words; /* between the number of such values and the farthest */
    const char *where; /* follows the counter's name */
    const char *reduction;
    const char *state; /* for the headline */
} faults[COUNT_FAULT_COUNT] = {
    [COUNT_NEGATIVE] = {{"negative-count", "counters",
                         "A counter that wrapped or was reset gives this, and totals include it. Leave those "
                         "rows out, or measure again.",
                         NULL, true},
                        "negative, down to",
                        "< 0",
                        "min",
                        "negative"},
    [COUNT_WRAPPED] = {{"wrapped-count", "counters",
                        "A counter that was reset or overflowed while it was read gives this, and totals "
                        "include it. Leave those rows out, or measure again.",
                        NULL, true},
                       "as large as a counter that has wrapped below zero, up to",
                       "> 2.8e14",
                       "max",
                       "wrapped around"},
};

/* What one column, or all the channels of a counter, hold on the selected rows. */
typedef struct CountTally {
    size_t values;
    size_t faulty[COUNT_FAULT_COUNT];
    double farthest[COUNT_FAULT_COUNT]; /* from zero */
    size_t rows[COUNT_FAULT_COUNT];     /* where that is */
} CountTally;

typedef struct Counting {
    const RowSet *rows;
    ColumnArray columns;
    CountTally *all;      /* one for each column of the table, and then one for each channel set */
    CountTally **tallies; /* by column; NULL for one that is no hardware count */
} Counting;

static void tally_add(CountTally *tally, Block *block, size_t first_row, const uint16_t *rows, size_t count)
{
    if (block_bits(block) <= SURELY_SOUND_COUNT) {
        tally->values += count;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const uint8_t tag = block->tags[rows[i]];
        if (tag == VALUE_MISSING || tag == VALUE_TEXT) continue;
        const double value = tag == VALUE_INTEGER ? (double)block->cells[rows[i]].integer
                                                  : value_to_real(block_get(block, rows[i]));
        const CountFault fault = count_fault(value);
        tally->values++;
        if (fault == COUNT_SOUND) continue;
        tally->faulty[fault]++;
        if (fabs(value) <= fabs(tally->farthest[fault])) continue;
        tally->farthest[fault] = value;
        tally->rows[fault] = first_row + rows[i];
    }
}

static bool count_block(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Counting *counting = context;
    uint16_t rows[BLOCK_ROWS];
    const size_t count = row_set_list_block(counting->rows, first_row, rows);
    for (size_t i = 0; i < counting->columns.count; i++)
        if (counting->tallies[i]) tally_add(counting->tallies[i], blocks[i], first_row, rows, count);
    return true;
}

static void report_faults(Findings *findings, const CountTally *tally, const char *name, bool has_channels)
{
    for (CountFault fault = COUNT_NEGATIVE; fault < COUNT_FAULT_COUNT; fault++) {
        const size_t count = tally->faulty[fault];
        if (count == 0) continue;
        Finding *finding = findings_add_counter(findings, &faults[fault].topic,
                                                strings_intern_text(findings->strings, name));
        finding->share = (double)count / (double)tally->values;
        finding->place.row = value_integer(tally->rows[fault]);
        text_printf(&finding->headline, "%s in %s of %s", faults[fault].state, label_count(count).text,
                    label_plural(tally->values, "value", "values").text);
        if (has_channels)
            text_printf(&finding->where, "%s(%s[*]) %s", faults[fault].reduction, finding->metric,
                        faults[fault].where);
        else
            text_printf(&finding->where, "%s %s", finding->metric, faults[fault].where);
        text_printf(&finding->evidence, "%s of its %s %s %s %s.", label_count(count).text,
                    label_plural(tally->values, "value", "values").text, count == 1 ? "is" : "are",
                    faults[fault].words, label_real(tally->farthest[fault], UNIT_NONE).text);
    }
}

/* Reads the profile's other tables too, so that every notice is known once the findings are. */
static bool check_other_tables(const QueryContext *context, Task *task)
{
    Profile others = {0};
    for (Subject subject = 0; subject < SUBJECT_COUNT; subject++)
        if (subject != context->subject) others.tables[subject] = context->profile->tables[subject];
    return profile_check(&others, task);
}

static bool finish(Findings *findings, void *context, bool scanned, Task *task)
{
    Counting *counting = context;
    const Table *table = findings->selection->table;
    const size_t width = table->columns.count;
    const bool done = scanned && check_other_tables(findings->context, task);
    for (size_t i = 0; done && i < width; i++)
        report_faults(findings, &counting->all[i], table->columns.items[i].name, false);
    for (size_t i = 0; done && i < table->channel_sets.count; i++)
        report_faults(findings, &counting->all[width + i], table->channel_sets.items[i].name, true);
    free(counting->columns.items);
    free(counting->tallies);
    free(counting->all);
    free(counting);
    return done;
}

Inspection inspect_counts(const Findings *findings)
{
    const Table *table = findings->selection->table;
    const size_t width = table->columns.count;
    CountTally *all = memory_zeroed(width + table->channel_sets.count, sizeof *all);
    CountTally **owners = memory_new(width, sizeof *owners);
    for (size_t i = 0; i < width; i++) owners[i] = &all[i];
    for (size_t i = 0; i < table->channel_sets.count; i++)
        for (size_t k = 0; k < table->channel_sets.items[i].channels.count; k++)
            owners[table->channel_sets.items[i].channels.items[k].column] = &all[width + i];
    Counting *counting = memory_copy(&(Counting){findings->selection->rows, .all = all, .tallies = owners}, 1,
                                     sizeof *counting);
    for (size_t i = 0; i < width; i++) {
        const Column *column = &table->columns.items[i];
        if (column->hidden || column->type == COLUMN_TEXT ||
            (column_is_checked(column) && !is_hardware_count(column)))
            continue;
        owners[counting->columns.count] = is_hardware_count(column) ? owners[i] : NULL;
        ARRAY_PUSH(&counting->columns, *column);
    }
    return (Inspection){{counting->columns.items, counting->columns.count, NULL, true, counting, count_block},
                        finish};
}
