/* What a plan can be asked for other than events, with the events behind each. */
#include "wishes.h"

#include <countertop/analysis/pmu/planner.h>
#include <countertop/query/small_table.h>

/* Adds nothing if the wishes need no event. */
static void add_preset(SmallTable *rows, const PmuEvents *pmu, const Wishes *wishes, const char *name,
                       const char *about, const char *section)
{
    IndexLists runs = {0};
    IndexArray events = {0};
    for (size_t i = 0; i < wishes->count; i++) {
        if (wishes->items[i].metric)
            pmu_events_list_inputs(pmu, wishes->items[i].metric, &runs);
        else
            indices_unite(&events, &(IndexArray){&wishes->items[i].event, 1});
    }
    for (size_t run = 0; run < runs.count; run++) indices_unite(&events, &runs.items[run]);
    Text list = {0};
    for (size_t i = 0; i < events.count; i++)
        text_printf(&list, "%s%s", i > 0 ? " " : "", pmu->events.items[events.items[i]].name);
    if (events.count > 0)
        rows_add(rows, (Value[]){value_text(name), value_text(about), value_text(section),
                                 value_text(strings_intern(pmu->strings, text_span(&list)))});
    text_done(&list);
    free(events.items);
    index_lists_done(&runs);
}

static void add_several(SmallTable *rows, const PmuEvents *pmu, const char *name, const char *about,
                        const char *section)
{
    Wishes wishes = {0};
    if (wishes_add(&wishes, pmu, name, &(Error){0})) add_preset(rows, pmu, &wishes, name, about, section);
    free(wishes.items);
}

/* A GPU's list has a row for each bundle and section, so that those can be marked. */
static void add_metrics(SmallTable *rows, const PmuEvents *pmu)
{
    const bool is_gpu = pmu->kind == PMU_AMD_GPU;
    for (size_t i = 0; is_gpu && bundle_at(i); i++)
        add_several(rows, pmu, bundle_at(i)->name, bundle_at(i)->about, NULL);
    NameArray sections = {0};
    for (size_t i = 0; pmu_metric_at(pmu, i); i++) {
        const Metric *metric = pmu_metric_at(pmu, i);
        if (metric->is_part) continue;
        if (is_gpu && metric->section && !names_have(&sections, metric->section) &&
            pmu_events_give(pmu, metric)) {
            ARRAY_PUSH(&sections, metric->section);
            add_several(rows, pmu, metric->section, "Every metric of this section.", metric->section);
        }
        add_preset(rows, pmu, &(Wishes){&(Wish){metric}, 1}, metric->name, metric->about, metric->section);
    }
    free(sections.items);
}

static void add_untranslated(SmallTable *rows, const char *lines)
{
    Span rest = span_of(lines);
    for (Span line, name; span_next_line(&rest, &line) && span_next_part(&line, '\t', &name);)
        rows_add(rows, (Value[]){value_text(strings_intern(rows->strings, name)),
                                 value_text(strings_intern(rows->strings, line)),
                                 value_text("Not translated"), value_missing()});
}

Table *presets_table(const QueryContext *context, const char **faulty, Error *error)
{
    static const Column heads[] = {{"metric", .type = COLUMN_TEXT, .searched = true},
                                   {"about", .type = COLUMN_TEXT, .searched = true},
                                   {"section", .type = COLUMN_TEXT, .searched = true},
                                   {"events", .type = COLUMN_TEXT}};
    *faulty = NULL;
    Task task = {0};
    PmuEvents pmu;
    SmallTable rows = {context->engine->strings, heads, COUNT_OF(heads)};
    const bool done = pmu_events_open(&pmu, context, &task);
    if (done) add_metrics(&rows, &pmu);
    if (done && context->profile->untranslated) add_untranslated(&rows, context->profile->untranslated);
    if (!done) *error = task.error;
    pmu_events_done(&pmu);
    return done ? rows_finish(&rows) : NULL;
}
