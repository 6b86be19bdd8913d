/* The fewest of a POWER processor's fixed groups. */
#include "commands.h"
#include "plan.h"

#include <countertop/model/reading.h>
#include <countertop/query/cover.h>

enum { WORK_LIMIT = 200000000 };

/* What is read of the selected groups. A group is known by its position among them. */
enum { NUMBERS, NAMES, PROCESSORS, GROUP_COLUMNS };

typedef struct Planner {
    const PmuEvents *pmu;
    Block *groups[GROUP_COLUMNS];
    IndexLists needs;    /* events that must share a group */
    IndexLists holders;  /* by need: the groups that have them all */
    NameArray uncounted; /* events that no group has */
    NameArray ruled_out; /* and those that only groups outside the selection have */
    NameArray scattered; /* metrics whose events belong together, but share no group */
    bool has_metrics;
} Planner;

static bool holds_all(const Planner *planner, size_t group, const IndexArray *events)
{
    const uint32_t number = (uint32_t)planner->groups[NUMBERS]->cells[group].integer;
    for (size_t i = 0; i < events->count; i++)
        if (!indices_have(&planner->pmu->events.items[events->items[i]].groups, number)) return false;
    return true;
}

/* Records that the events must share a group. If no group has them all, it records nothing and gives
 * false. */
static bool want_together(Planner *planner, const IndexArray *events)
{
    IndexArray holders = {0};
    for (uint32_t group = 0; group < planner->groups[NUMBERS]->rows; group++)
        if (holds_all(planner, group, events)) ARRAY_PUSH(&holders, group);
    if (holders.count == 0) return false;
    IndexArray need = {0};
    indices_unite(&need, events);
    ARRAY_PUSH(&planner->holders, holders);
    ARRAY_PUSH(&planner->needs, need);
    return true;
}

static bool want_event(Planner *planner, uint32_t event)
{
    if (want_together(planner, &(IndexArray){&event, 1})) return true;
    const PmuEvent *own = &planner->pmu->events.items[event];
    names_add_once(own->groups.count > 0 ? &planner->ruled_out : &planner->uncounted, own->name);
    return false;
}

static void want_metric(Planner *planner, const Metric *metric)
{
    IndexLists runs = {0};
    pmu_events_list_inputs(planner->pmu, metric, &runs);
    IndexArray all = {0};
    for (size_t run = 0; run < runs.count; run++) indices_unite(&all, &runs.items[run]);
    const bool shares_one = want_together(planner, &all);
    for (size_t run = 0; !shares_one && run < runs.count; run++) {
        const IndexArray *events = &runs.items[run];
        if (want_together(planner, events)) continue;
        bool is_complete = true;
        for (size_t i = 0; i < events->count; i++) is_complete &= want_event(planner, events->items[i]);
        if (is_complete) names_add_once(&planner->scattered, metric->name);
    }
    planner->has_metrics = true;
    free(all.items);
    index_lists_done(&runs);
}

static const char *command_for(const Plan *plan, const PlanRow *row, size_t index)
{
    PlannedRun run = {index, plan->rows.count, .profile = plan->context->profile};
    for (size_t i = 0; i < row->events.count; i++)
        ARRAY_PUSH(&run.events, plan->pmu->events.items[row->events.items[i]].spelling);
    Text command = {0};
    append_power_command(&command, &run, (uint32_t)row->number);
    const char *interned = strings_intern_present(plan->pmu->strings, text_span(&command));
    text_done(&command);
    free(run.events.items);
    return interned;
}

/* Events go to the first group that has them. */
static void add_rows(Plan *plan, const Planner *planner, const IndexArray *chosen)
{
    for (size_t i = 0; i < chosen->count; i++) {
        const Value name = block_get(planner->groups[NAMES], chosen->items[i]);
        ARRAY_PUSH(&plan->rows, (PlanRow){planner->groups[NUMBERS]->cells[chosen->items[i]].integer,
                                          name.tag == VALUE_TEXT ? name.text : NULL});
    }
    for (size_t need = 0; need < planner->needs.count; need++) {
        size_t row = 0;
        while (!indices_have(&planner->holders.items[need], chosen->items[row])) row++;
        indices_unite(&plan->rows.items[row].events, &planner->needs.items[need]);
    }
    for (size_t i = 0; i < plan->rows.count; i++)
        plan->rows.items[i].command = command_for(plan, &plan->rows.items[i], i);
}

static void remark_on(Plan *plan, const Planner *planner, const Cover *cover)
{
    if (!cover->is_minimal) plan_remark(plan, MAY_NOT_BE_MINIMAL);
    plan_remark_on(plan, "no group counts", &planner->uncounted, SIZE_MAX);
    plan_remark_on(plan, "no selected group counts", &planner->ruled_out, SIZE_MAX);
    plan_remark_on(plan, "it takes more than one run to count", &planner->scattered, SIZE_MAX);
    if (planner->has_metrics && cover->sets.count > 0 &&
        planner->groups[PROCESSORS]->tags[0] == VALUE_MISSING)
        plan_remark(plan, "presets and metrics are defined for POWER5, and may differ on this processor");
}

static bool read_groups(Planner *planner, const Selection *selection, Task *task)
{
    const Table *table = selection->table;
    const Column columns[GROUP_COLUMNS] = {*table_standard(table, COLUMN_GROUP), *table_find(table, "name"),
                                           *table_standard(table, COLUMN_PROCESSOR)};
    uint32_t *rows = row_set_list(selection->rows);
    const bool done =
        columns_gather(task, columns, GROUP_COLUMNS, rows, selection->rows->count, planner->groups);
    free(rows);
    return done;
}

bool plan_from_groups(Plan *plan, Task *task)
{
    Planner planner = {plan->pmu};
    bool done = read_groups(&planner, plan->selection, task);
    for (size_t i = 0; done && i < plan->wishes.count; i++) {
        const Wish *wish = &plan->wishes.items[i];
        if (wish->metric)
            want_metric(&planner, wish->metric);
        else
            want_event(&planner, wish->event);
    }
    Cover cover = {0};
    done = done && cover_find(&(CoverProblem){planner.holders.items, planner.holders.count,
                                              planner.groups[NUMBERS]->rows, WORK_LIMIT},
                              task, &cover);
    if (done) {
        add_rows(plan, &planner, &cover.sets);
        remark_on(plan, &planner, &cover);
    }
    free(cover.sets.items);
    blocks_release(planner.groups, GROUP_COLUMNS);
    index_lists_done(&planner.needs);
    index_lists_done(&planner.holders);
    free(planner.uncounted.items);
    free(planner.ruled_out.items);
    free(planner.scattered.items);
    return done;
}
