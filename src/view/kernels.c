#include <countertop/view/kernels.h>

#include <countertop/analysis/compare/baseline.h>
#include <countertop/analysis/compare/verdicts.h>
#include <countertop/model/reading.h>
#include <countertop/query/listing.h>
#include <countertop/view/view.h>

#include <math.h>

enum { LEAST_LOGARITHMIC_RATIO = 20 };

static void kernel_summary_delete(void *picture)
{
    KernelSummary *summary = picture;
    free(summary->distribution);
    free(summary);
}

const PictureType kernel_summary_type = {kernel_summary_delete};

static bool add_totals(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task, (void)first_row;
    const Result *result = context;
    KernelSummary *summary = result_kernel_summary(result);
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        if (blocks[0]->tags[row] != VALUE_TEXT) continue;
        const LegendEntry entry = legend_entry(result->legend, string_id(blocks[0]->cells[row].text));
        summary->has_entry[entry] = true;
        if (block_get(blocks[1], row).tag == VALUE_INTEGER)
            summary->totals_ns[entry] += block_get(blocks[1], row).integer;
    }
    return true;
}

/* The listing is by kernel, so an entry is looked up once for each and not once for each dispatch. */
static bool split_kernels(Result *result, const Listing *listing, Task *task)
{
    const Column columns[] = {listing->own->columns.items[0], *table_standard(listing->own, COLUMN_TOTAL)};
    return columns_scan(task, &(Scan){columns, COUNT_OF(columns), NULL, true, result, add_totals});
}

static bool split_by_legend(Result *result, const Listing *listing, Task *task)
{
    if (listing->key_count == 1 && column_is(&listing->own->columns.items[0], COLUMN_KERNEL))
        return split_kernels(result, listing, task);
    Listing kernels;
    Value total;
    const bool done =
        listing_init_grouped(&kernels, listing->selection, standard_name(COLUMN_KERNEL), task) &&
        listing_add_statistics(&kernels, task, &total) && split_kernels(result, &kernels, task);
    listing_done(&kernels);
    return done;
}

typedef struct Durations {
    const RowSet *rows;
    ARRAY(int64_t) values;
} Durations;

static bool collect_durations(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Durations *durations = context;
    for (size_t row = 0; row < blocks[0]->rows; row++)
        if (blocks[0]->tags[row] == VALUE_INTEGER && row_set_has(durations->rows, first_row + row))
            ARRAY_PUSH(&durations->values, blocks[0]->cells[row].integer);
    return true;
}

static Distribution *distribute(const int64_t *values, size_t count)
{
    Distribution *all = memory_copy(
        &(Distribution){count, INT64_MAX, .point_count = MIN(count, SPARKLINE_POINTS)}, 1, sizeof *all);
    for (size_t i = 0; i < count; i++) {
        int64_t *point = &all->points[i * all->point_count / count];
        *point = MAX(*point, values[i]);
        all->least = MIN(all->least, values[i]);
        all->most = MAX(all->most, values[i]);
    }
    all->logarithmic = all->least > 0 && all->most / all->least >= LEAST_LOGARITHMIC_RATIO;
    for (size_t i = 0; i < count; i++) {
        const double place =
            all->logarithmic
                ? log((double)values[i] / (double)all->least) / log((double)all->most / (double)all->least)
                : (double)(values[i] - all->least) / (double)MAX(all->most - all->least, 1);
        all->bins[MIN((size_t)(place * HISTOGRAM_BINS), HISTOGRAM_BINS - 1)]++;
    }
    return all;
}

/* Sets the result's summary, given its listing with the statistics. */
static bool summarise_kernels(Result *result, const Listing *listing, Task *task)
{
    result_set_picture(result, &kernel_summary_type, memory_zeroed(1, sizeof(KernelSummary)));
    if (!result->query.detailed) return split_by_legend(result, listing, task);
    Durations durations = {listing->selection->rows};
    const bool done = columns_scan(task, &(Scan){selection_durations(listing->selection), 1, durations.rows,
                                                 true, &durations, collect_durations});
    if (done && durations.values.count > 0)
        result_kernel_summary(result)->distribution =
            distribute(durations.values.items, durations.values.count);
    free(durations.values.items);
    return done;
}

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
    .report = {"Kernels", 25,
               "Where the GPU's time goes. Shares are of the summed time of the selected kernels.", -1},
    .subject = SUBJECT_DISPATCHES,
    .fallbacks = SUBJECTS(SUBJECT_SUMMARIES),
    .rows = list_kernels,
    .picture = picture_kernels,
    .takes = TAKES(QUERY_BY) | TAKES(QUERY_THRESHOLD),
    .shows_table_columns = true,
    .colours_kernels = true,
    .shows_changes = true,
    .gives_verdicts = true,
    .ignores_activities = true,
};
