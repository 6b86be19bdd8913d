/* Events that shared a counter with others, so that their counts were scaled up from a small part of the
 * time. */
#include "finder.h"

#include <countertop/model/schema.h>

#include <math.h>

/* Two groups of events that take turns each get half of the time, give or take a tick. */
enum { HEAVY_MULTIPLEXING_PERCENT = 45 };

static const Topic multiplexing = {"multiplexing", "events",
                                   "If the program has phases, these counts and their ratios may be far off. "
                                   "Count fewer events in each run.",
                                   "runs", true};

/* The event without the kind of core, as "/cycles/" for "cpu_atom/cycles/". */
static const char *without_core(const char *name)
{
    const Span pmu = {name, strcspn(name, "/")};
    return span_is_among(pmu, "cpu_core cpu_atom cpu_lowpower") ? name + pmu.length : name;
}

/* The mean share of the time in which an event was counted. The kinds of core of a hybrid processor take
 * turns, so theirs add up. NaN for all but the first column of an event. */
static double counted_share(const ColumnArray *columns, const double *values, size_t rows, size_t column)
{
    double share = 0;
    for (size_t i = 0; i < columns->count; i++) {
        if (strcmp(without_core(columns->items[i].name), without_core(columns->items[column].name)) != 0)
            continue;
        if (i < column) return NAN;
        double sum = 0;
        size_t known = 0;
        for (const double *value = values + i * rows; value < values + (i + 1) * rows; value++) {
            sum += isnan(*value) ? 0 : *value;
            known += isnan(*value) ? 0 : 1;
        }
        share += known > 0 ? sum / (double)known : 0;
    }
    return share > 0 ? share : NAN;
}

bool find_multiplexing(Findings *findings, Task *task)
{
    const Table *table = findings->selection->table;
    const RowSet *rows = findings->selection->rows;
    ColumnArray columns = {0}; /* the shares, under the names of their events */
    for (size_t i = 0; i < table->columns.count; i++) {
        const char *event = table->columns.items[i].name;
        const Column *share =
            table_find(table, strings_printf(findings->strings, "%s" COUNTED_SUFFIX, event));
        if (!share || share->hidden || !share->is_annotation) continue;
        ARRAY_PUSH(&columns, *share);
        columns.items[columns.count - 1].name = event;
    }
    double *values = numbers_read(task, columns.items, columns.count, rows);
    const bool done = values != NULL;
    size_t heavy = 0;
    const char *rarest = NULL;
    double least = HEAVY_MULTIPLEXING_PERCENT;
    for (size_t i = 0; done && i < columns.count; i++) {
        const double share = counted_share(&columns, values, rows->count, i);
        heavy += share < HEAVY_MULTIPLEXING_PERCENT;
        if (share < least) rarest = columns.items[i].name;
        least = fmin(least, share);
    }
    if (rarest) {
        Finding *finding =
            findings_add_counter(findings, &multiplexing, strings_intern_text(findings->strings, rarest));
        finding->share = 1 - least / 100;
        text_printf(&finding->headline, "counted for only %s of the time, and scaled up",
                    label_real(least, UNIT_PERCENT).text);
        text_printf(&finding->evidence, "%s scaled up from less than half of the time; this one from %s.",
                    label_plural(heavy, "event's count is", "events' counts are").text,
                    label_real(least, UNIT_PERCENT).text);
    }
    free(values);
    free(columns.items);
    return done;
}
