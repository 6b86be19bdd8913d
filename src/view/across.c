#include "across.h"

#include "divisor.h"

#include <countertop/base/order.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>
#include <countertop/query/doubts.h>
#include <countertop/query/numbers.h>
#include <countertop/view/heatmap.h>

#include <math.h>

enum { MOST_CELLS = 50000000 };

/* The cells of a heatmap across ranks or runs: one for each pair of a row's key and a rank that has data. */
typedef struct Pivot {
    Heatmap *heatmap;
    Listing cells;
    IndexArray sources; /* by cell: its row in `cells`, */
    IndexArray members; /* one of the selected rows that it stands for, */
    IndexArray places;  /* and its column */
    size_t row_count;
    Block **columns;
    Block **doubts; /* by column; NULL for one without any */
} Pivot;

static void list_cells(Pivot *pivot)
{
    const Grouping *grouping = pivot->cells.grouping;
    const RowSet *rows = grouping ? grouping->rows : pivot->cells.rows;
    for (uint32_t row = 0; row < rows->row_count; row++) {
        if (!row_set_has(rows, row) || (grouping && grouping_id(grouping, row) != pivot->sources.count))
            continue;
        ARRAY_PUSH(&pivot->sources, grouping ? grouping_id(grouping, row) : row);
        ARRAY_PUSH(&pivot->members, row);
    }
}

/* Runs are numbered as in their file, from 1. */
static bool place_cells(Pivot *pivot, Error *error)
{
    const Grouping *grouping = pivot->cells.grouping;
    IndexArray *numbers = &pivot->heatmap->channels;
    Block *keys = grouping ? grouping_key_values(grouping, pivot->cells.key_count - 1) : NULL;
    for (size_t i = 0; i < pivot->sources.count; i++) {
        const Value key = keys ? block_get(keys, i) : value_integer(pivot->sources.items[i] + 1);
        if (key.tag != VALUE_INTEGER || key.integer < 0 || key.integer >= NO_INDEX) break;
        ARRAY_PUSH(&pivot->places, (uint32_t)key.integer);
        /* A rank's cells follow each other. */
        if (i == 0 || pivot->places.items[i - 1] != key.integer) ARRAY_PUSH(numbers, (uint32_t)key.integer);
    }
    block_release(keys);
    if (pivot->places.count < pivot->sources.count)
        return error_usage(error, "%s is not a whole number, from 0 up, in every row", pivot->heatmap->axis);
    if (numbers->count == 0) ARRAY_PUSH(numbers, 0);
    indices_sort_distinct(numbers);
    const uint32_t *found = numbers->items;
    for (size_t i = 0; i < pivot->places.count; i++) {
        uint32_t *place = &pivot->places.items[i];
        if (*found != *place)
            found = bsearch(place, numbers->items, numbers->count, sizeof *place, compare_indices);
        *place = (uint32_t)(found - numbers->items);
    }
    return true;
}

static bool divide(Pivot *pivot, Selection *selection, const char *by, Task *task)
{
    const char *axis = pivot->heatmap->axis;
    if (name_is(axis, COLUMN_RUN) && table_is_of_runs(selection->table))
        listing_init(&pivot->cells, selection);
    else if (!listing_init_grouped(&pivot->cells, selection,
                                   by ? strings_printf(selection->strings, "%s,%s", by, axis) : axis, task))
        return false;
    list_cells(pivot);
    return place_cells(pivot, &task->error);
}

static bool make_room(Pivot *pivot, size_t row_count, Error *error)
{
    const size_t width = pivot->heatmap->channels.count;
    if (row_count * width > MOST_CELLS)
        return error_usage(error, "that would be more than 50 million cells; filter the rows first");
    pivot->row_count = row_count;
    pivot->doubts = memory_zeroed(width, sizeof *pivot->doubts);
    pivot->columns = memory_new(width, sizeof *pivot->columns);
    for (size_t i = 0; i < width; i++) pivot->columns[i] = block_new(row_count);
    return true;
}

/* `rows` has the row of each cell, counted from `first_row`. */
static bool fill(const Pivot *pivot, NodeId node, const uint32_t *rows, size_t first_row, Task *task)
{
    Column column = listing_column(&pivot->cells, node);
    DoubtBuilder doubt_builder = {&pivot->cells};
    column.doubt = doubt_of_column(&doubt_builder, &column, node);
    Block *read[2];
    const bool done =
        sheet_gather_with_doubts(task, &column, 1, pivot->sources.items, pivot->sources.count, read);
    for (size_t i = 0; done && i < pivot->sources.count; i++) {
        const uint32_t place = pivot->places.items[i];
        block_copy_cell(pivot->columns[place], first_row + rows[i], read[0], i);
        if (!doubt_at(read[1], i)) continue;
        if (!pivot->doubts[place]) pivot->doubts[place] = block_new(pivot->row_count);
        block_copy_cell(pivot->doubts[place], first_row + rows[i], read[1], i);
    }
    blocks_release(read, COUNT_OF(read));
    doubt_builder_done(&doubt_builder);
    return done;
}

static bool begin_kernels(Listing *listing, Pivot *pivot, Result *result, Selection *selection,
                          const Compiled *metric, Task *task)
{
    const char *by = result->query.by;
    if (heatmap_is_by(&result->query, standard_name(COLUMN_DISPATCH)) ||
        heatmap_is_by(&result->query, "counter"))
        return error_usage(&task->error, "across %ss, the rows are kernels or other groups",
                           pivot->heatmap->axis);
    /* The default metric is a plain sum. */
    const bool may_name_statistics = result->query.metric || !selection_durations(selection);
    if (!listing_init_grouped(listing, selection, by, task) ||
        !listing_add_hidden_statistics(listing, task, &result->total_ns) ||
        !divide(pivot, selection, by, task) ||
        (may_name_statistics && !listing_add_statistics(&pivot->cells, task, &result->total_ns)) ||
        !make_room(pivot, listing->grouping->count, &task->error))
        return false;
    IndexArray *rows = &pivot->members;
    for (size_t i = 0; i < rows->count; i++) rows->items[i] = grouping_id(listing->grouping, rows->items[i]);
    return metric->nodes && fill(pivot, metric->nodes[0], rows->items, 0, task);
}

/* Replaces each cell's member by the number of its region, and gives the regions' names. */
static void number_regions(Pivot *pivot, KeyTable *regions)
{
    const size_t count = pivot->members.count;
    if (pivot->cells.key_count < 2 || count == 0) {
        for (size_t i = 0; i < count; i++) pivot->members.items[i] = 0;
        return;
    }
    Block *names = grouping_key_values(pivot->cells.grouping, 0);
    key_table_assign(regions, &names, NULL, 0, pivot->members.items);
    block_release(names);
}

static void label_counters(Listing *listing, const ColumnArray *counters, const KeyTable *regions)
{
    const size_t each = MAX(regions->count, 1);
    Block *names = block_new(counters->count * each);
    for (size_t row = 0; row < names->rows; row++)
        block_set(names, row,
                  value_text(strings_intern_text(listing->strings, counters->items[row / each].name)));
    table_add_block(listing->own, (Column){"counter", .type = COLUMN_TEXT}, names);
    listing->key_count = 1;
    if (regions->count == 0) return;
    names = block_new(counters->count * each);
    for (size_t row = 0; row < names->rows; row++)
        block_set(names, row, key_table_value(regions, row % each, 0));
    table_add_block(listing->own, standard_column(COLUMN_REGION), names);
    listing->key_count++;
}

static bool begin_counters(Listing *listing, Pivot *pivot, const Result *result, Selection *selection,
                           const Compiled *metric, Task *task)
{
    ColumnArray counters = {0};
    if (metric->count > 0)
        ARRAY_PUSH(&counters, (Column){pivot->heatmap->metric});
    else
        numbers_list(selection, &counters);
    KeyTable regions = {.width = 1};
    bool done =
        divide(pivot, selection,
               table_standard(selection->table, COLUMN_REGION) ? standard_name(COLUMN_REGION) : NULL, task);
    if (done) number_regions(pivot, &regions);
    const size_t each = MAX(regions.count, 1);
    done = done && make_room(pivot, counters.count * each, &task->error);
    for (size_t i = 0; done && i < counters.count; i++) {
        Compiled compiled = *metric;
        const char *name = counters.items[i].name;
        done = metric->count > 0 || compile_name(selection->compiler, name, &compiled, &task->error);
        if (!done) break;
        NodeId node = compiled.nodes[0];
        const bool may_divide = metric->count > 0 || table_find(selection->table, name);
        done = (!may_divide || divisor_apply(result, selection, &node, &task->error)) &&
               fill(pivot, node, pivot->members.items, i * each, task);
    }
    listing_init_table(listing, selection->strings, table_new(counters.count * each));
    label_counters(listing, &counters, &regions);
    key_table_done(&regions);
    free(counters.items);
    return done;
}

/* Sets the spread of each row and then of the totals, before thin_out drops any rank, and gives the sum of
 * each column. Counters differ in size, so with `by_share` each cell counts there as its share of its row. */
static double *weigh_columns(const Pivot *pivot, bool by_share)
{
    Heatmap *heatmap = pivot->heatmap;
    const size_t width = heatmap->channels.count;
    Spread *margins = memory_new(pivot->row_count + 1, sizeof *margins);
    double *totals = memory_zeroed(width, sizeof *totals);
    double *weights = memory_zeroed(width, sizeof *weights);
    double *values = memory_new(width, sizeof *values);
    for (size_t row = 0; row < pivot->row_count; row++) {
        heatmap_row_values(heatmap, pivot->columns, row, values);
        margins[row] = heatmap_margin(heatmap, row, values);
        for (size_t i = 0; i < width; i++) totals[i] += isnan(values[i]) ? 0 : values[i];
        scale_score(by_share ? SCALE_SHARE : SCALE_LINEAR, values, width);
        for (size_t i = 0; i < width; i++) weights[i] += isnan(values[i]) ? 0 : values[i];
    }
    for (size_t i = 0; i < width; i++)
        if (block_is_all(pivot->columns[i], VALUE_MISSING)) totals[i] = NAN;
    margins[pivot->row_count] = heatmap_margin(heatmap, pivot->row_count, totals);
    heatmap->margins = margins;
    free(values);
    free(totals);
    return weights;
}

/* Keeps at most `most` columns: of each few neighbours, the one with the highest values. Columns are not
 * merged, so a straggler keeps its number and its values. */
static void thin_out(const Pivot *pivot, size_t most, bool by_share)
{
    Heatmap *heatmap = pivot->heatmap;
    const size_t width = heatmap->channels.count;
    const size_t stretch = heatmap->stretch = (width + most - 1) / most;
    double *weights = weigh_columns(pivot, by_share);
    heatmap->channels.count = 0;
    for (size_t first = 0; first < width; first += stretch) {
        const size_t count = MIN(stretch, width - first);
        const size_t best = first + spread_of(weights + first, count).hottest;
        for (size_t i = first; i < first + count; i++) {
            if (i == best) continue;
            block_release(pivot->columns[i]);
            block_release(pivot->doubts[i]);
        }
        pivot->doubts[heatmap->channels.count] = pivot->doubts[best];
        pivot->columns[heatmap->channels.count] = pivot->columns[best];
        heatmap->channels.items[heatmap->channels.count++] = heatmap->channels.items[best];
    }
    free(weights);
}

static bool name_runs(Heatmap *heatmap, const Table *table, Task *task)
{
    const size_t count = heatmap->channels.count;
    uint32_t *rows = memory_new(count, sizeof *rows);
    for (size_t i = 0; i < count; i++) rows[i] = heatmap->channels.items[i] - 1;
    const bool done =
        columns_gather(task, table_standard(table, COLUMN_RUN), 1, rows, count, &heatmap->run_names);
    free(rows);
    return done;
}

bool across_begin(Listing *listing, Result *result, Selection *selection, size_t most_columns, Task *task)
{
    Heatmap *heatmap = result_heatmap(result);
    const bool of_runs = result->subject == SUBJECT_RUNS;
    Compiled metric;
    if (!heatmap_compile_metric(selection, &result->query, &heatmap->metric, &metric, &task->error))
        return error_quote(&task->error, "--metric", heatmap->metric);
    if (result->query.fold_xcds) return error_usage(&task->error, "%ss have no XCDs", heatmap->axis);
    if (of_runs && result->query.by && !heatmap_is_by(&result->query, "counter"))
        return error_usage(&task->error, "the rows of a heatmap of runs are their counters");
    heatmap_take_metric(heatmap, selection, &metric);
    heatmap->rows_differ = !heatmap->metric;
    Pivot pivot = {heatmap};
    bool done = of_runs ? begin_counters(listing, &pivot, result, selection, &metric, task)
                        : begin_kernels(listing, &pivot, result, selection, &metric, task);
    if (done && pivot.columns && heatmap->channels.count > most_columns)
        thin_out(&pivot, most_columns, of_runs);
    if (done && !pivot.cells.grouping && pivot.sources.count > 0)
        done = name_runs(heatmap, selection->table, task);
    heatmap->label_count = listing->key_count;
    for (size_t i = 0; pivot.columns && i < heatmap->channels.count; i++) {
        table_add_block(
            listing->own,
            (Column){strings_printf(selection->strings, "%s %u", heatmap->axis, heatmap->channels.items[i]),
                     .unit = heatmap->unit, .meaning = heatmap->metric},
            pivot.columns[i]);
        if (pivot.doubts[i]) table_set_doubts(listing->own, listing->own->columns.count - 1, pivot.doubts[i]);
    }
    free(pivot.doubts);
    free(pivot.columns);
    free(pivot.sources.items);
    free(pivot.members.items);
    free(pivot.places.items);
    listing_done(&pivot.cells);
    return done;
}
