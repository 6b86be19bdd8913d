#include "models.h"

#include <countertop/view/scatter.h>

enum { MOST_GROUPS_NAMED = 3 };

bool fit_models(Models *models, const Result *result, Selection *selection, const char *target,
                const NameArray *extra, Task *task)
{
    *models = (Models){0};
    if (!experiment_read(&models->experiment, &result->context, selection, target, extra, task)) return false;
    if (models->experiment.lack) return true;
    const size_t count = models->experiment.groups.grouping->count;
    IndexArray *groups = experiment_list_groups(&models->experiment);
    models->fits = memory_zeroed(count + 1, sizeof(Fit));
    bool done = true;
    for (; done && models->count < count; models->count++)
        done = fit_rows(&models->fits[models->count], &models->experiment, &groups[models->count],
                        selection->strings, task);
    for (size_t i = 0; i < count; i++) free(groups[i].items);
    free(groups);
    return done;
}

void models_done(Models *models)
{
    for (size_t i = 0; i < models->count; i++) fit_done(&models->fits[i]);
    free(models->fits);
    experiment_done(&models->experiment);
}

/* Begins a sentence on one group. */
static void name_model(Text *text, const Models *models, size_t group, const char *lead)
{
    const Listing *groups = &models->experiment.groups;
    text_printf(text, "%s of %s", lead, models->experiment.target);
    if (groups->key_count > 0) text_printf(text, " for %s", group_name(groups, group, groups->key_count));
}

void models_warn(Text *text, const Models *models)
{
    if (models->experiment.lack) text_printf(text, "No model. %s\n", models->experiment.lack);
    size_t warnings = 0;
    for (size_t group = 0; group < models->count; group++) {
        const Fit *fit = &models->fits[group];
        if ((!fit->lack && fit_is_good(fit)) || warnings++ >= MOST_GROUPS_NAMED) continue;
        name_model(text, models, group, fit->lack ? "No model" : "The model");
        if (fit->lack)
            text_printf(text, ": %s.\n", fit->lack);
        else if (!fit->held_out)
            text_add(text, " is untested, since --hold-out has only one value there.\n");
        else
            text_printf(
                text, " predicts badly: it is %.1f %% off on held-out rows, and their mean is %.1f %% off.\n",
                fit->held_out_error, fit->error_of_mean);
    }
    if (warnings > MOST_GROUPS_NAMED)
        text_printf(text, "The same holds for %s.\n",
                    label_plural(warnings - MOST_GROUPS_NAMED, "more group", "more groups").text);
}

void models_set_notes(Result *result, Text *warnings, Text *note)
{
    StringPool *strings = result->engine->strings;
    for (size_t i = 0; i < warnings->length; i++)
        if (warnings->bytes[i] == '\n') warnings->bytes[i] = ' ';
    result->remark = warnings->length > 0 ? strings_intern(strings, span_trim(text_span(warnings))) : NULL;
    result->footnote = note->length > 0 ? strings_intern(strings, span_trim(text_span(note))) : NULL;
    text_done(warnings);
    text_done(note);
}

static int compare_groups(const void *a, const void *b, void *context)
{
    const Listing *groups = ((const KeyedRows *)context)->groups;
    int order = 0;
    for (size_t i = 0; order == 0 && i < groups->key_count; i++)
        order = value_compare(key_table_value(&groups->grouping->keys, *(const uint32_t *)a, i),
                              key_table_value(&groups->grouping->keys, *(const uint32_t *)b, i));
    return order;
}

void keyed_rows_init(KeyedRows *keyed, const Listing *groups, StringPool *strings, const Column *heads,
                     size_t count)
{
    const size_t group_count = groups->grouping ? groups->grouping->count : 0;
    *keyed = (KeyedRows){groups, indices_in_order(group_count)};
    qsort_r(keyed->order, group_count, sizeof *keyed->order, compare_groups, keyed);
    for (size_t i = 0; i < groups->key_count; i++) ARRAY_PUSH(&keyed->heads, groups->own->columns.items[i]);
    for (size_t i = 0; i < count; i++) ARRAY_PUSH(&keyed->heads, heads[i]);
    keyed->rows = (SmallTable){strings, keyed->heads.items, keyed->heads.count};
}

void keyed_rows_add(KeyedRows *keyed, size_t group, const Value *figures)
{
    const size_t keys = keyed->groups->key_count;
    Value *cells = memory_new(keyed->heads.count, sizeof *cells);
    for (size_t i = 0; i < keyed->heads.count; i++)
        cells[i] = i < keys ? key_table_value(&keyed->groups->grouping->keys, group, i) : figures[i - keys];
    rows_add(&keyed->rows, cells);
    free(cells);
}

bool keyed_rows_list(KeyedRows *keyed, Result *result, bool filled, Task *task)
{
    const bool done = list_rows(result, &keyed->rows, filled, keyed->groups->key_count + 1, NULL, task);
    free(keyed->order);
    free(keyed->heads.items);
    return done;
}
