#include <countertop/analysis/compare/run_samples.h>

#include <countertop/base/averages.h>
#include <countertop/query/numbers.h>

/* perf's CSV has the error of -r but not the number of repeats. Few make the test cautious. */
enum { ASSUMED_REPEATS = 3 };

static bool group_by_run(Listing *listing, Selection *selection, const char *divider, Task *task)
{
    ColumnArray keys = {0};
    table_list_axis(selection->table, AXIS_RUN, &keys);
    Text by = {0};
    if (divider) text_add(&by, divider);
    for (size_t i = 0; i < keys.count; i++)
        text_printf(&by, "%s%s", by.length > 0 ? "," : "", keys.items[i].name);
    const bool done = listing_init_grouped(listing, selection, by.length > 0 ? text_string(&by) : NULL, task);
    text_done(&by);
    free(keys.items);
    return done;
}

bool run_samples_init(RunSamples *samples, Selection *const *selections, const char *divider, bool by_row,
                      Task *task)
{
    *samples = (RunSamples){0};
    for (size_t side = 0; side < SIDE_COUNT; side++)
        if (divider && !table_find(selections[side]->table, divider)) divider = NULL;
    samples->divider = divider;
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        Listing *listing = &samples->listings[side];
        if (by_row || !table_has_axes(selections[side]->table))
            listing_init(listing, selections[side]);
        else if (!group_by_run(listing, selections[side], divider, task))
            return false;
        const Table *keys = listing->grouping ? listing->own : selections[side]->table;
        samples->parts[side] =
            numbers_of_keys(task, divider ? table_find(keys, divider) : NULL, listing->rows, &samples->names);
        if (!samples->parts[side]) return false;
    }
    samples->part_count = MAX(samples->names.count, 1);
    return true;
}

/* Whether the column has several values, of which the sides share one. A date or a commit has none to share.
 */
static bool find_shared(Selection *const *selections, const char *name, Task *task, bool *is_shared)
{
    KeyTable labels = {0};
    uint32_t *ids[SIDE_COUNT] = {0};
    size_t count_now = 0;
    bool done = true;
    for (size_t side = 0; done && side < SIDE_COUNT; side++) {
        ids[side] =
            numbers_of_keys(task, table_find(selections[side]->table, name), selections[side]->rows, &labels);
        done = ids[side] != NULL;
        if (side == NOW) count_now = labels.count;
    }
    for (size_t i = 0; done && labels.count > 1 && i < selections[BEFORE]->rows->count; i++)
        *is_shared |= ids[BEFORE][i] < count_now;
    for (size_t side = 0; side < SIDE_COUNT; side++) free(ids[side]);
    key_table_done(&labels);
    return done;
}

bool sides_share_settings(Selection *const *selections, Task *task, bool *are_shared)
{
    *are_shared = false;
    return !table_standard(selections[NOW]->table, COLUMN_SETTING) ||
           !table_standard(selections[BEFORE]->table, COLUMN_SETTING) ||
           find_shared(selections, standard_name(COLUMN_SETTING), task, are_shared);
}

bool run_samples_init_whole(RunSamples *samples, Selection *const *selections, const char *by, bool by_row,
                            Task *task)
{
    *samples = (RunSamples){0};
    const Table *table = selections[NOW]->table;
    const Table *theirs = selections[BEFORE]->table;
    if (by && (!table_find(table, by) || !table_find(theirs, by)))
        return error_usage(&task->error,
                           "--by '%s': runs are compared within one column that both sides have", by);
    const bool has_axes = table_has_axes(table) || table_has_axes(theirs);
    bool by_setting = false;
    if (!by && !sides_share_settings(selections, task, &by_setting)) return false;
    if (by_setting) by = standard_name(COLUMN_SETTING);
    if (!by && (by_row || !has_axes) && table_standard(table, COLUMN_REGION))
        by = standard_name(COLUMN_REGION);
    for (size_t i = 0; !by && i < table->columns.count; i++) {
        const Column *label = &table->columns.items[i];
        const Column *other = table_find(theirs, label->name);
        bool is_shared = false;
        if (label->type != COLUMN_TEXT || !label->searched || !other || other->type != COLUMN_TEXT ||
            column_is(label, COLUMN_RUN) || (has_axes && strcmp(label->name, "command") != 0))
            continue;
        if (!find_shared(selections, label->name, task, &is_shared)) return false;
        if (is_shared) by = label->name;
    }
    return run_samples_init(samples, selections, by, by_row, task);
}

void run_samples_done(RunSamples *samples)
{
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        listing_done(&samples->listings[side]);
        free(samples->parts[side]);
    }
    key_table_done(&samples->names);
}

/* NaN for every row if there is no such column. */
static double *read_column(Listing *listing, const char *name, Task *task)
{
    Error lacking;
    const Column *column = listing_add(listing, name, &lacking) ? table_find(listing->own, name) : NULL;
    if (column) return numbers_read(task, column, 1, listing->rows);
    double *values = memory_new(listing->rows->count, sizeof *values);
    for (size_t i = 0; i < listing->rows->count; i++) values[i] = NAN;
    return values;
}

/* perf stat -r gives one mean with its standard error, which stands for all the repeats. */
static bool expand_repeats(RunSamples *samples, size_t side, const char *name, Task *task,
                           Sample (*strata)[SIDE_COUNT])
{
    Listing *listing = &samples->listings[side];
    double *errors = read_column(listing, strings_printf(listing->strings, "%s" STDDEV_SUFFIX, name), task);
    double *repeats = errors ? read_column(listing, "repeats", task) : NULL;
    const bool done = repeats != NULL;
    for (size_t i = 0; done && i < listing->rows->count; i++) {
        Sample *sample = &strata[samples->parts[side][i]][side];
        if (sample->calls != 1 || isnan(errors[i])) continue;
        const double count = repeats[i] > 1 ? repeats[i] : ASSUMED_REPEATS;
        *sample = (Sample){count, count, sample->mean, fabs(sample->mean) * errors[i] / 100 * sqrt(count)};
    }
    free(errors);
    free(repeats);
    return done;
}

/* Sets a sample for each part, whose values lie in `kept`. */
static bool read_side(RunSamples *samples, size_t side, const char *name, Task *task, RealArray *kept,
                      Sample (*strata)[SIDE_COUNT], double *median)
{
    Listing *listing = &samples->listings[side];
    double *values = read_column(listing, name, task);
    if (!values) return false;
    for (size_t i = 0; i < listing->rows->count; i++)
        if (!isnan(values[i])) ARRAY_PUSH(&kept[samples->parts[side][i]], values[i]);
    *median = median_of(values, listing->rows->count);
    free(values);
    for (size_t part = 0; part < samples->part_count; part++)
        strata[part][side] = sample_of(kept[part].items, kept[part].count);
    return expand_repeats(samples, side, name, task, strata);
}

bool run_samples_weigh(RunSamples *samples, const char *name, Method method, Task *task,
                       RunEvidence *evidence)
{
    const size_t count = samples->part_count;
    method.by_call = true;
    method.has_order = false;
    *evidence = (RunEvidence){.parts = memory_zeroed(count, sizeof(Evidence))};
    Sample(*strata)[SIDE_COUNT] = memory_zeroed(count, sizeof *strata);
    RealArray *kept = memory_zeroed(SIDE_COUNT * count, sizeof *kept);
    bool done = true;
    for (size_t side = 0; done && side < SIDE_COUNT; side++)
        done = read_side(samples, side, name, task, kept + side * count, strata, &evidence->medians[side]);
    for (size_t part = 0; done && part < count; part++) {
        evidence->parts[part] = evidence_of((const Sample(*)[SIDE_COUNT])strata + part, 1, method);
        for (size_t side = 0; side < SIDE_COUNT; side++) evidence->runs[side] += strata[part][side].calls;
    }
    if (done) evidence->all = evidence_of((const Sample(*)[SIDE_COUNT])strata, count, method);
    for (size_t i = 0; i < SIDE_COUNT * count; i++) free(kept[i].items);
    free(kept);
    free(strata);
    return done;
}
