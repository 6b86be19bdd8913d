#include <countertop/analysis/pmu/planner.h>

#include "plan.h"

#include <countertop/query/small_table.h>

static bool read_wishes(Plan *plan, const char *list, Task *task)
{
    StringPool *strings = plan->pmu->strings;
    Span rest = span_of(list);
    for (Span part; span_next_part(&rest, ',', &part);) {
        if (!task_continues(task)) return false;
        if (!wishes_add(&plan->wishes, plan->pmu, strings_intern(strings, span_trim(part)), &task->error))
            return error_usage(&task->error, "--plan: %s", strings_intern_text(strings, task->error.message));
    }
    return true;
}

static bool is_in_every_run(const Plan *plan, uint32_t event)
{
    for (size_t row = 0; row < plan->rows.count; row++)
        if (!indices_have(&plan->rows.items[row].events, event)) return false;
    return plan->rows.count > 1;
}

typedef enum EventChoice { ALL_EVENTS, OWN_EVENTS, COMMON_EVENTS } EventChoice;

static Value list_events(const Plan *plan, const IndexArray *events, EventChoice choice)
{
    Text list = {0};
    for (size_t i = 0; i < events->count; i++)
        if (choice == ALL_EVENTS || is_in_every_run(plan, events->items[i]) == (choice == COMMON_EVENTS))
            text_printf(&list, "%s%s", list.length > 0 ? " " : "",
                        plan->pmu->events.items[events->items[i]].name);
    const Value value = value_text(strings_intern_present(plan->pmu->strings, text_span(&list)));
    text_done(&list);
    return value;
}

static Table *tabulate(const Plan *plan, bool for_screen)
{
    const Column heads[] = {{"group", .unit = UNIT_LABEL},
                            {"name", .type = COLUMN_TEXT},
                            {"events", .type = COLUMN_TEXT},
                            {PLAN_COMMON_EVENTS, .type = COLUMN_TEXT, .hidden = !for_screen,
                             .meaning = "the events that every run of the plan needs"},
                            {PLAN_COMMAND, .type = COLUMN_TEXT,
                             .meaning = "counts this run, with your program for " PROGRAM_WORD}};
    SmallTable rows = {plan->pmu->strings, heads, COUNT_OF(heads)};
    for (size_t i = 0; i < plan->rows.count; i++) {
        const PlanRow *row = &plan->rows.items[i];
        rows_add(&rows, (Value[]){value_integer(row->number), value_text(row->name),
                                  list_events(plan, &row->events, for_screen ? OWN_EVENTS : ALL_EVENTS),
                                  list_events(plan, &row->events, COMMON_EVENTS), value_text(row->command)});
    }
    return rows_finish(&rows);
}

Table *plan_runs(const QueryContext *context, const Selection *selection, Shape shape, Task *task,
                 PlanNotes *notes)
{
    PmuEvents pmu;
    Plan plan = {&pmu, context, selection};
    const char *wanted = context->query->plan;
    const bool done =
        pmu_events_open(&pmu, context, task) && (!wanted || read_wishes(&plan, wanted, task)) &&
        (pmu.kind == PMU_GROUPS ? plan_from_groups(&plan, task) : plan_from_counters(&plan, task));
    Table *table = done ? tabulate(&plan, shape == SHAPE_PICTURE) : NULL;
    *notes = (PlanNotes){strings_intern_present(pmu.strings, text_span(&plan.remark)), plan.opening};
    for (size_t i = 0; i < plan.rows.count; i++) free(plan.rows.items[i].events.items);
    free(plan.rows.items);
    free(plan.wishes.items);
    text_done(&plan.remark);
    pmu_events_done(&pmu);
    return table;
}

bool plan_list_names(const QueryContext *context, Task *task, NameArray *names)
{
    PmuEvents pmu;
    const bool done = pmu_events_open(&pmu, context, task);
    if (done) wishes_list_names(&pmu, names);
    pmu_events_done(&pmu);
    return done;
}
