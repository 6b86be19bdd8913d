/* The presets and metrics that a POWER processor's events can give, to choose from for a plan. */
#include "small_table.h"
#include "views.h"

#include <countertop/view/pmu.h>

Table *presets_table(const Engine *engine, const Profile *profile, Task *task)
{
    static const Column heads[] = {{"metric", .type = COLUMN_TEXT, .searched = true},
                                   {"about", .type = COLUMN_TEXT, .searched = true},
                                   {"section", .type = COLUMN_TEXT, .searched = true}};
    Rows rows = {engine->strings, heads, COUNT_OF(heads)};
    NameArray names = {0};
    const Catalog *catalog = engine_catalog(engine);
    const bool done = plan_list_names(engine, profile, task, &names);
    for (size_t i = 0; done && i < names.count; i++) {
        const Metric *metric = catalog_find(catalog, names.items[i]);
        if (metric)
            rows_add(&rows, (Value[]){value_text(metric->name), value_text(metric->about),
                                      value_text(metric->section)});
    }
    free(names.items);
    return done ? rows_finish(&rows) : NULL;
}

const View presets_view = {"presets", SUBJECT_GROUPS, .rows = list_selected_rows};
