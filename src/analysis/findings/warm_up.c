/* Where a program's steps repeat, what precedes them is paid once, and would hide how the steps perform. */
#include "finder.h"

#include <countertop/analysis/time/startup.h>

enum { LEAST_PERCENT = 10 };

bool findings_find_steady_rows(Findings *findings, RowSet **steady, Task *task)
{
    const RowSet *rows = findings->selection->rows;
    *steady = NULL;
    if (findings->context->subject != SUBJECT_DISPATCHES || !table_has_times(findings->selection->table))
        return true;
    const Lanes *lanes =
        profile_lanes_with_startups(findings->context->engine, findings->context->profile, task);
    if (!lanes) return false;
    bool has_steps = false;
    for (size_t i = 0; i < lanes->recordings.count; i++)
        has_steps |= lanes->recordings.items[i].startup->steady_from > 0;
    if (!has_steps) return true;
    RowSet *kept = row_set_none(rows->row_count);
    double left_out = 0;
    int64_t longest = 0;
    for (size_t i = 0; i < lanes->lanes.count && lanes->lanes.items[i].gpu; i++) {
        const Lane *lane = &lanes->lanes.items[i];
        const int64_t from = lane->recording->startup->steady_from;
        longest = MAX(longest, from - lane->activities.items[0].start);
        for (const Activity *call = lane->activities.items; call < ARRAY_END(&lane->activities); call++) {
            if (!row_set_has(rows, call->row)) continue;
            if (call->start >= from)
                row_set_add(kept, call->row);
            else
                left_out += (double)(call->end - call->start);
        }
    }
    row_set_recount(kept);
    /* A selection that lies mostly in the warm-up asks about that. */
    if (2 * kept->count < rows->count || !(100 * left_out >= LEAST_PERCENT * findings->total)) {
        row_set_release(kept);
        return true;
    }
    *steady = kept;
    findings->warm_up = strings_printf(
        findings->strings,
        "The findings leave out the warm-up: %s before the steps repeat, with %s of the kernels' time.",
        label_duration(longest).text, label_share(left_out, findings->total).text);
    return true;
}
