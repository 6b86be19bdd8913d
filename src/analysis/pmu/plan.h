/* The runs that grant some wishes, and the two ways of finding them. */
#pragma once

#include "wishes.h"

typedef struct PlanRow {
    int64_t number;
    const char *name;
    IndexArray events;   /* that it is needed for */
    const char *command; /* may be NULL */
} PlanRow;

typedef struct Plan {
    const PmuEvents *pmu;
    const QueryContext *context;
    const Selection *selection;
    Wishes wishes;
    ARRAY(PlanRow) rows;
    Text remark;         /* on what it lacks */
    const char *opening; /* the command that opens the results; may be NULL */
} Plan;

/* Chooses among the selected groups, each of which is fixed. */
bool plan_from_groups(Plan *plan, Task *task);
/* Fills the counters of as few runs as it can. */
bool plan_from_counters(Plan *plan, Task *task);

#define MAY_NOT_BE_MINIMAL "the search stopped at its work limit, so the plan may not be minimal"

static inline void plan_remark(Plan *plan, const char *clause)
{
    text_printf(&plan->remark, "%s%s", plan->remark.length > 0 ? "; " : "", clause);
}

/* The clause and the first names, if there are any. */
static inline void plan_remark_on(Plan *plan, const char *clause, const NameArray *names, size_t most)
{
    if (names->count > 0) plan_remark(plan, clause);
    for (size_t i = 0; i < MIN(names->count, most); i++)
        text_printf(&plan->remark, "%s %s", i > 0 ? "," : "", names->items[i]);
    if (names->count > most) text_printf(&plan->remark, " and %zu more", names->count - most);
}

static inline void names_add_once(NameArray *names, const char *name)
{
    if (!names_have(names, name)) ARRAY_PUSH(names, name);
}
