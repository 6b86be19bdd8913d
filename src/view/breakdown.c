/* A row for each GPU, with the parts of its time. */
#include <countertop/view/breakdown.h>

#include "host_table.h"

const PictureType time_shares_type = {free};

static Table *tabulate(const Breakdown *breakdown, const Lanes *lanes, const Result *result)
{
    const Column heads[] = {
        {"gpu", .type = COLUMN_TEXT},
        TIME_COLUMN("span_ns", "from the first start to the last end of its selected work"),
        TIME_COLUMN("compute_ns", "a fill, a graph or a kernel that is no communication ran"),
        TIME_COLUMN("exposed_communication_ns", "communication ran, and no computing"),
        TIME_COLUMN("exposed_copy_ns", "a copy ran, and nothing else"),
        TIME_COLUMN("idle_ns", "nothing ran"),
        TIME_COLUMN("unrecorded_ns", "the profiler left out what ran, as missing dispatch ids show"),
        TIME_COLUMN("idle_host_ns", "the idle time in gaps whose next work was launched after the gap began"),
        {lanes->rank_column, .unit = UNIT_LABEL}};
    SmallTable rows = {result->engine->strings, heads, COUNT_OF(heads) - !lanes->of_job};
    for (const GpuTime *gpu = breakdown->gpus.items; gpu && gpu < ARRAY_END(&breakdown->gpus); gpu++)
        rows_add(&rows, (Value[]){value_text(gpu->lane->works_on), value_integer(gpu->to - gpu->from),
                                  value_integer(gpu->parts[PART_COMPUTE]),
                                  value_integer(gpu->parts[PART_COMMUNICATION]),
                                  value_integer(gpu->parts[PART_COPY]), value_integer(gpu->parts[PART_IDLE]),
                                  value_integer(gpu->parts[PART_UNRECORDED]),
                                  gpu->has_launches ? value_integer(gpu->idle_host) : value_missing(),
                                  value_integer(gpu->lane->rank)});
    return rows_finish(&rows);
}

static TimeShares share_out(const Breakdown *breakdown)
{
    TimeShares shares = {breakdown->gpus.count};
    double spans = 0;
    for (size_t i = 0; i < breakdown->gpus.count; i++)
        spans += (double)(breakdown->gpus.items[i].to - breakdown->gpus.items[i].from);
    shares.spans_ns = spans;
    for (size_t i = 0; spans > 0 && i < breakdown->gpus.count; i++)
        for (TimePart part = 0; part < PART_COUNT; part++)
            shares.percents[part] += 100 * (double)breakdown->gpus.items[i].parts[part] / spans;
    for (size_t i = 0; spans > 0 && i < breakdown->gpus.count; i++)
        shares.idle_host_percent += 100 * (double)breakdown->gpus.items[i].idle_host / spans;
    return shares;
}

static bool list_gpus(Result *result, Selection *selection, Task *task)
{
    const Lanes *lanes = profile_lanes(result->engine, result->profile, task);
    Breakdown breakdown = {0};
    const bool done =
        lanes &&
        breakdown_find(
            &breakdown,
            &(BreakdownRequest){{result->engine, result->profile}, selection->table, selection->rows},
            task) &&
        list_table(result, tabulate(&breakdown, lanes, result), 1, NULL, task);
    TimeShares shares = share_out(&breakdown);
    shares.is_serialised = done && lanes_are_serialised(lanes, result->profile);
    result_set_picture(result, &time_shares_type, memory_copy(&shares, 1, sizeof shares));
    if (shares.is_serialised)
        result->footnote = strings_intern_text(
            selection->strings,
            "Collecting counters makes kernels run one at a time, so most idle time is the profiler's.");
    else if (breakdown.unplaced_copies > 0)
        result->footnote =
            strings_printf(selection->strings, "The trace names no GPU for %s, whose time may count as idle.",
                           label_plural(breakdown.unplaced_copies, "copy", "copies").text);
    breakdown_done(&breakdown);
    return done;
}

const View breakdown_view = {
    .name = "breakdown",
    .report =
        {"GPU time", 16,
         "What each GPU did from its first work to its last. Exposed time is not hidden behind computing.",
         -2},
    .subject = SUBJECT_DISPATCHES,
    .fits = table_has_times,
    .needs = "dispatches with usable timestamps",
    .table = timeline_table,
    .rows = list_gpus,
    .uses_lanes = true,
};
