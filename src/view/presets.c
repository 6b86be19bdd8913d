/* The presets and metrics that a POWER processor's events can give, to choose from for a plan. */
#include <countertop/analysis/pmu/planner.h>
#include <countertop/view/view.h>

static Table *presets_table(const QueryContext *context, const char **faulty, Error *error)
{
    (void)faulty;
    static const Column heads[] = {{"metric", .type = COLUMN_TEXT, .searched = true},
                                   {"about", .type = COLUMN_TEXT, .searched = true},
                                   {"section", .type = COLUMN_TEXT, .searched = true}};
    const Engine *engine = context->engine;
    Task task = {0};
    SmallTable rows = {engine->strings, heads, COUNT_OF(heads)};
    NameArray names = {0};
    const Catalog *catalog = engine_catalog(engine);
    const bool done = plan_list_names(engine, context->profile, &task, &names);
    for (size_t i = 0; done && i < names.count; i++) {
        const Metric *metric = catalog_find(catalog, names.items[i]);
        if (metric)
            rows_add(&rows, (Value[]){value_text(metric->name), value_text(metric->about),
                                      value_text(metric->section)});
    }
    free(names.items);
    if (!done) *error = task.error;
    return done ? rows_finish(&rows) : NULL;
}

const View presets_view = {
    .name = "presets",
    .report = {"Presets and metrics", 100},
    .subject = SUBJECT_GROUPS,
    .table = presets_table,
    .rows = list_selected_rows,
    .shows_table_columns = true,
};
