#include "kernel_summary.h"

#include <countertop/analysis/compare/baseline.h>
#include <countertop/model/reading.h>
#include <countertop/view/view.h>

static bool raise_longest(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task, (void)first_row;
    Value *longest = context;
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        const Value share = block_get(blocks[0], row);
        if (share.tag != VALUE_MISSING &&
            (longest->tag == VALUE_MISSING || value_compare(share, *longest) > 0))
            *longest = share;
    }
    return true;
}

static bool add_changes(const Result *result, Listing *listing, const char *by, Shape shape, Task *task)
{
    bool done = listing_add_baseline(listing, &result->context, by, task) &&
                listing_add_verdicts(listing, &result->query, shape, task);
    for (size_t i = 0; done && i < listing->selection->derived.count; i++)
        done = listing_add_with_change(listing, listing->selection->derived.items[i].name, &task->error);
    return done;
}

static bool build(Result *result, Selection *selection, Task *task, Shape shape)
{
    const char *by = result->query.by ? result->query.by : standard_name(COLUMN_KERNEL);
    if (result->query.per && !has_baseline(&result->context))
        return error_usage(&task->error, "the kernels view takes --per only with a baseline");
    result->is_grouped = true;
    Listing listing;
    const bool done = listing_init_grouped(&listing, selection, by, task) &&
                      listing_add_statistics(&listing, task, &result->total_ns) &&
                      columns_scan(task, &(Scan){table_standard(listing.own, COLUMN_PERCENT), 1, NULL, true,
                                                 &result->longest_percent, raise_longest}) &&
                      (!has_baseline(&result->context) || result->query.detailed ||
                       add_changes(result, &listing, by, shape, task)) &&
                      (shape == SHAPE_ROWS || summarise_kernels(result, &listing, task)) &&
                      listing_shape(&listing, &result->query, task, &result->sheet);
    listing_done(&listing);
    return done;
}

static bool list_kernels(Result *result, Selection *selection, Task *task)
{
    return build(result, selection, task, SHAPE_ROWS);
}

static bool picture_kernels(Result *result, Selection *selection, Task *task)
{
    return build(result, selection, task, SHAPE_PICTURE);
}

const View kernels_view = {
    .name = "kernels",
    .subject = SUBJECT_DISPATCHES,
    .fallbacks = SUBJECTS(SUBJECT_SUMMARIES),
    .rows = list_kernels,
    .picture = picture_kernels,
    .takes = TAKES(QUERY_BY) | TAKES(QUERY_THRESHOLD),
    .shows_table_columns = true,
    .shows_changes = true,
    .gives_verdicts = true,
};
