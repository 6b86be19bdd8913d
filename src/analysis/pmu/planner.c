#include <countertop/analysis/pmu/planner.h>

#include "pmu_events.h"

#include <countertop/model/reading.h>
#include <countertop/model/sources.h>
#include <countertop/query/cover.h>

enum { WORK_LIMIT = 200000000 };

/* What is read of the selected groups. A group is known by its position among them. */
enum { NUMBERS, NAMES, PROCESSORS, GROUP_COLUMNS };

typedef struct Planner {
    PmuEvents pmu;
    Block *groups[GROUP_COLUMNS];
    IndexLists needs;    /* events that must share a group */
    IndexLists holders;  /* by need: the groups that have them all */
    NameArray uncounted; /* events that no group has */
    NameArray ruled_out; /* and those that only groups outside the selection have */
    NameArray scattered; /* metrics whose events belong together, but share no group */
    Shape shape;
    bool has_metrics;
} Planner;

static void note(NameArray *names, const char *name)
{
    if (!names_have(names, name)) ARRAY_PUSH(names, name);
}

static bool holds_all(const Planner *planner, size_t group, const IndexArray *events)
{
    const uint32_t number = (uint32_t)planner->groups[NUMBERS]->cells[group].integer;
    for (size_t i = 0; i < events->count; i++)
        if (!indices_have(&planner->pmu.groups.items[events->items[i]], number)) return false;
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
    ARRAY_PUSH(&planner->holders, holders);
    ARRAY_PUSH(&planner->needs, (IndexArray){memory_copy(events->items, events->count, sizeof *events->items),
                                             events->count, events->count});
    return true;
}

static bool want_event(Planner *planner, uint32_t event)
{
    if (want_together(planner, &(IndexArray){&event, 1})) return true;
    const bool is_counted = planner->pmu.groups.items[event].count > 0;
    note(is_counted ? &planner->ruled_out : &planner->uncounted, pmu_events_name(&planner->pmu, event));
    return false;
}

static void want_runs(Planner *planner, const Metric *metric, const IndexLists *runs)
{
    IndexArray all = {0};
    for (size_t run = 0; run < runs->count; run++)
        for (size_t i = 0; i < runs->items[run].count; i++) ARRAY_PUSH(&all, runs->items[run].items[i]);
    const bool shares_one = want_together(planner, &all);
    free(all.items);
    for (size_t run = 0; !shares_one && run < runs->count; run++) {
        const IndexArray *events = &runs->items[run];
        if (want_together(planner, events)) continue;
        bool is_complete = true;
        for (size_t i = 0; i < events->count; i++) is_complete &= want_event(planner, events->items[i]);
        if (is_complete) note(&planner->scattered, metric->name);
    }
}

/* Wanting a metric also wants its children in the tree of metrics. */
static bool want_metric(Planner *planner, const Metric *metric, Error *error)
{
    const PmuEvents *pmu = &planner->pmu;
    IndexLists runs = {0};
    pmu_events_list_inputs(pmu, metric, &runs);
    bool done = runs.count > 0;
    if (done) {
        want_runs(planner, metric, &runs);
    } else {
        const char *reason = compile_metric(pmu->compiler, metric)->reason;
        error_usage(error, "%s does not come from this file's events%s%s", metric->name,
                    reason ? ": it " : "", reason ? reason : "");
    }
    index_lists_done(&runs);
    planner->has_metrics = true;
    for (size_t i = 0; done && i < pmu->catalog->metrics.count; i++) {
        const Metric *other = &pmu->catalog->metrics.items[i];
        if (other->parent == metric->name) done = want_metric(planner, other, error);
    }
    return done;
}

static bool refuse_unknown(const PmuEvents *pmu, const char *name, Error *error)
{
    NameArray names = {0};
    pmu_events_list_names(pmu, &names);
    Suggestion suggestion = {.word = span_of(name)};
    for (size_t i = 0; i < names.count; i++) suggestion_offer(&suggestion, names.items[i]);
    free(names.items);
    if (!suggestion.best) return error_usage(error, "there is no event, preset or metric '%s'", name);
    return error_usage(error, "there is no event, preset or metric '%s'; did you mean %s?", name,
                       suggestion.best);
}

static bool want_name(Planner *planner, const char *name, Error *error)
{
    if (name[0] == '\0') return error_usage(error, "a name is empty");
    const uint32_t event = pmu_events_find(&planner->pmu, name);
    if (event != NO_INDEX) {
        want_event(planner, event);
        return true;
    }
    const Metric *metric = catalog_find(planner->pmu.catalog, name);
    return metric ? want_metric(planner, metric, error) : refuse_unknown(&planner->pmu, name, error);
}

static bool want_list(Planner *planner, const char *list, Task *task)
{
    Span rest = span_of(list);
    for (Span part; span_next_part(&rest, ',', &part);) {
        if (!task_continues(task)) return false;
        if (!want_name(planner, strings_intern(planner->pmu.strings, span_trim(part)), &task->error))
            return error_usage(&task->error, "--plan: %s",
                               strings_intern_text(planner->pmu.strings, task->error.message));
    }
    return true;
}

/* For each chosen group, the events that it was chosen for. Events go to the first group that has them. */
static IndexLists share_out(const Planner *planner, const IndexArray *chosen)
{
    const IndexLists shares = {memory_zeroed(chosen->count, sizeof(IndexArray)), chosen->count,
                               chosen->count};
    for (size_t need = 0; need < planner->needs.count; need++) {
        size_t row = 0;
        while (!indices_have(&planner->holders.items[need], chosen->items[row])) row++;
        const IndexArray *events = &planner->needs.items[need];
        for (size_t i = 0; i < events->count; i++)
            if (!indices_have(&shares.items[row], events->items[i]))
                ARRAY_PUSH(&shares.items[row], events->items[i]);
    }
    return shares;
}

static bool is_in_every_share(const IndexLists *shares, uint32_t event)
{
    for (size_t row = 0; row < shares->count; row++)
        if (!indices_have(&shares->items[row], event)) return false;
    return shares->count > 1;
}

typedef enum EventChoice { ALL_EVENTS, OWN_EVENTS, COMMON_EVENTS } EventChoice;

static Block *list_events(const Planner *planner, const IndexLists *shares, EventChoice choice)
{
    Block *events = block_new(shares->count);
    Text list = {0};
    for (size_t row = 0; row < shares->count; row++) {
        text_clear(&list);
        for (size_t i = 0; i < shares->items[row].count; i++) {
            const uint32_t event = shares->items[row].items[i];
            if (choice == ALL_EVENTS || is_in_every_share(shares, event) == (choice == COMMON_EVENTS))
                text_printf(&list, "%s%s", list.length > 0 ? " " : "", pmu_events_name(&planner->pmu, event));
        }
        if (list.length > 0)
            block_set(events, row, value_text(strings_intern(planner->pmu.strings, text_span(&list))));
    }
    text_done(&list);
    return events;
}

static Table *tabulate(const Planner *planner, const IndexArray *chosen)
{
    Block *numbers = block_new(chosen->count);
    Block *names = block_new(chosen->count);
    for (size_t row = 0; row < chosen->count; row++) {
        block_copy_cell(numbers, row, planner->groups[NUMBERS], chosen->items[row]);
        block_copy_cell(names, row, planner->groups[NAMES], chosen->items[row]);
    }
    IndexLists shares = share_out(planner, chosen);
    const bool for_screen = planner->shape == SHAPE_PICTURE;
    Table *table = table_new(chosen->count);
    table_add_block(table, (Column){"group", .unit = UNIT_LABEL}, numbers);
    table_add_block(table, (Column){"name", .type = COLUMN_TEXT}, names);
    table_add_block(table, (Column){"events", .type = COLUMN_TEXT},
                    list_events(planner, &shares, for_screen ? OWN_EVENTS : ALL_EVENTS));
    table_add_block(table,
                    (Column){PLAN_COMMON_EVENTS, .type = COLUMN_TEXT, .hidden = !for_screen,
                             .meaning = "the events that every run of the plan needs"},
                    list_events(planner, &shares, COMMON_EVENTS));
    index_lists_done(&shares);
    return table;
}

static void add_clause(Text *remark, const char *clause)
{
    text_printf(remark, "%s%s", remark->length > 0 ? "; " : "", clause);
}

static void add_names(Text *remark, const char *clause, const NameArray *names)
{
    if (names->count > 0) add_clause(remark, clause);
    for (size_t i = 0; i < names->count; i++) text_printf(remark, "%s %s", i > 0 ? "," : "", names->items[i]);
}

static const char *remark_on(const Planner *planner, const Cover *cover)
{
    Text text = {0};
    if (!cover->is_minimal)
        add_clause(&text, "the search stopped at its work limit, so the plan may not be minimal");
    add_names(&text, "no group counts", &planner->uncounted);
    add_names(&text, "no selected group counts", &planner->ruled_out);
    add_names(&text, "it takes more than one run to count", &planner->scattered);
    if (planner->has_metrics && cover->sets.count > 0 &&
        planner->groups[PROCESSORS]->tags[0] == VALUE_MISSING)
        add_clause(&text, "presets and metrics are defined for POWER5, and may differ on this processor");
    const char *remark = text.length > 0 ? strings_intern(planner->pmu.strings, text_span(&text)) : NULL;
    text_done(&text);
    return remark;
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

static Table *solve(const Planner *planner, Task *task, const char **remark)
{
    const CoverProblem problem = {planner->holders.items, planner->holders.count,
                                  planner->groups[NUMBERS]->rows, WORK_LIMIT};
    Cover cover;
    Table *plan = cover_find(&problem, task, &cover) ? tabulate(planner, &cover.sets) : NULL;
    if (plan) *remark = remark_on(planner, &cover);
    free(cover.sets.items);
    return plan;
}

Table *plan_groups(const QueryContext *context, const Selection *selection, Shape shape, Task *task,
                   const char **remark)
{
    Planner planner = {.shape = shape};
    const char *wanted = context->query->plan;
    const bool done = pmu_events_open(&planner.pmu, context->engine, context->profile, task) &&
                      read_groups(&planner, selection, task) &&
                      (!wanted || want_list(&planner, wanted, task));
    Table *plan = done ? solve(&planner, task, remark) : NULL;
    pmu_events_done(&planner.pmu);
    blocks_release(planner.groups, GROUP_COLUMNS);
    index_lists_done(&planner.needs);
    index_lists_done(&planner.holders);
    free(planner.uncounted.items);
    free(planner.ruled_out.items);
    free(planner.scattered.items);
    return plan;
}

bool plan_list_names(const Engine *engine, const Profile *profile, Task *task, NameArray *names)
{
    PmuEvents pmu;
    const bool done = pmu_events_open(&pmu, engine, profile, task);
    if (done) pmu_events_list_names(&pmu, names);
    pmu_events_done(&pmu);
    return done;
}
