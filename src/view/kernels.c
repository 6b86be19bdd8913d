#include <countertop/view/kernels.h>

#include <countertop/analysis/compare/baseline.h>
#include <countertop/analysis/compare/verdicts.h>
#include <countertop/analysis/names/name_columns.h>
#include <countertop/model/reading.h>
#include <countertop/query/listing.h>
#include <countertop/view/view.h>

#include <math.h>

enum { LEAST_LOGARITHMIC_RATIO = 20 };

static void kernel_summary_delete(void *picture)
{
    KernelSummary *summary = picture;
    free(summary->categories.items);
    free(summary->distribution);
    free(summary);
}

const PictureType kernel_summary_type = {kernel_summary_delete};

static CategoryShare *share_named(KernelSummary *summary, const char *name)
{
    for (size_t i = 0; i < summary->categories.count; i++)
        if (summary->categories.items[i].name == name) return &summary->categories.items[i];
    ARRAY_PUSH(&summary->categories, (CategoryShare){name});
    return &summary->categories.items[summary->categories.count - 1];
}

static bool add_totals(Task *task, void *summary, size_t first_row, Block *const *blocks)
{
    (void)task, (void)first_row;
    for (size_t row = 0; row < blocks[0]->rows; row++)
        if (block_get(blocks[1], row).tag == VALUE_INTEGER && blocks[0]->tags[row] == VALUE_TEXT)
            share_named(summary, blocks[0]->cells[row].text)->total_ns += block_get(blocks[1], row).integer;
    return true;
}

static bool add_exposed(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task, (void)first_row;
    CategoryShare *share = context;
    for (size_t row = 0; row < blocks[0]->rows; row++)
        if (blocks[0]->cells[row].text == share->name && blocks[1]->tags[row] != VALUE_MISSING)
            share->exposed_ns = share->exposed_ns.tag == VALUE_MISSING
                                    ? block_get(blocks[1], row)
                                    : value_add(share->exposed_ns, block_get(blocks[1], row));
    return true;
}

static int compare_shares(const void *a, const void *b)
{
    const CategoryShare *left = a;
    const CategoryShare *right = b;
    return left->total_ns != right->total_ns ? (left->total_ns < right->total_ns ? 1 : -1)
                                             : compare_naturally(left->name, right->name);
}

/* A single category is not worth a bar, except for communication, whose exposed time is shown there. */
static bool is_worth_showing(const KernelSummary *summary)
{
    if (summary->categories.count == 1)
        return strcmp(summary->categories.items[0].name, CATEGORY_COMMUNICATION) == 0;
    Integer all = 0;
    Integer named = 0;
    for (size_t i = 0; i < summary->categories.count; i++) {
        all += summary->categories.items[i].total_ns;
        if (strcmp(summary->categories.items[i].name, CATEGORY_OTHER) != 0)
            named += summary->categories.items[i].total_ns;
    }
    return named > 0 && named * 100 >= all;
}

/* The listing is by kernel, so a category is looked up once for each and not once for each dispatch. */
static bool split_kernels(Result *result, const Listing *listing, Task *task)
{
    KernelSummary *summary = result_kernel_summary(result);
    Table *kernels = table_copy(listing->own);
    bool done = names_add_category(kernels, listing->strings, &result->query.criteria.categories,
                                   &(const char *){NULL}, &task->error);
    Column columns[] = {kernels->columns.items[kernels->columns.count - 1],
                        *table_standard(kernels, COLUMN_TOTAL)};
    done = done && columns_scan(task, &(Scan){columns, 2, NULL, true, summary, add_totals});
    if (!is_worth_showing(summary)) summary->categories.count = 0;
    for (size_t i = 0; done && i < summary->categories.count; i++) {
        CategoryShare *share = &summary->categories.items[i];
        Compiled exposed;
        Error no_dispatches;
        if (strcmp(share->name, CATEGORY_COMMUNICATION) != 0 || result->profile->partial ||
            !compile_name(listing->selection->compiler, "exposed_ns", &exposed, &no_dispatches))
            continue;
        columns[1] = listing_column(listing, exposed.nodes[0]);
        done = columns_scan(task, &(Scan){columns, 2, NULL, true, share, add_exposed});
    }
    if (summary->categories.count > 0)
        qsort(summary->categories.items, summary->categories.count, sizeof(CategoryShare), compare_shares);
    table_release(kernels);
    return done;
}

static bool split_by_category(Result *result, const Listing *listing, Task *task)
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
    if (!result->query.detailed) return split_by_category(result, listing, task);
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
    .shows_changes = true,
    .gives_verdicts = true,
};
