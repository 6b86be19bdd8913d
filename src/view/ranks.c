/* The time of each rank of a job. */
#include <countertop/analysis/time/peers.h>
#include <countertop/formula/bounds.h>
#include <countertop/model/sources.h>
#include <countertop/query/numbers.h>
#include <countertop/view/view.h>

#include <math.h>

static bool has_ranks(const Table *table)
{
    return table_standard(table, COLUMN_RANK) != NULL;
}

static bool make_compute_column(const Listing *listing, Subject subject, Column *column, Error *error)
{
    const Attempt attempt =
        compile_peak(listing->selection->compiler,
                     &(Metric){"compute_ns",
                               .peaks = {&(Alternative){subject == SUBJECT_SUMMARIES ? COMPUTE_OF_SUMMARIES
                                                                                     : COMPUTE_OF_DISPATCHES},
                                         1}});
    if (attempt.availability != METRIC_READY && attempt.availability != METRIC_WITHHELD)
        return error_usage(error, "compute_ns %s", attempt.reason);
    *column = listing_column(listing, attempt.compiled.nodes[0]);
    column->name = "compute_ns";
    column->unit = UNIT_NANOSECONDS;
    column->meaning = "its total apart from communication, in which a rank also waits for the others";
    return true;
}

/* The times to compare: the totals, where nothing but communication is selected. */
static double *read_times(const Listing *listing, const Column *compute, Task *task)
{
    double *times = numbers_read(task, compute, 1, listing->rows);
    if (!times) return NULL;
    for (size_t i = 0; i < listing->rows->count; i++)
        if (times[i] > 0) return times;
    free(times);
    return numbers_read(task, table_standard(listing->own, COLUMN_TOTAL), 1, listing->rows);
}

/* Sets the rows of one job against each other. */
static void judge_ranks(const IndexArray *rows, const double *times, double threshold, StringPool *strings,
                        Block *excess, Block *outliers)
{
    if (rows->count == 0) return;
    double *known = memory_new(rows->count, sizeof *known);
    for (size_t i = 0; i < rows->count; i++) known[i] = times[rows->items[i]];
    double usual = NAN;
    const Balance balance = peers_balance(known, rows->count, threshold, &usual);
    for (size_t i = 0; i < rows->count; i++) {
        const uint32_t row = rows->items[i];
        block_set(excess, row, value_real(100 * (times[row] / balance.median - 1)));
        if (times[row] > balance.high || times[row] < balance.low)
            block_set(outliers, row,
                      value_text(strings_intern_text(strings, times[row] > balance.high ? "high" : "low")));
    }
    free(known);
}

/* The keys before the rank tell the jobs of a stack apart. */
static bool add_excess(Listing *listing, const Column *compute, const Query *query, Task *task)
{
    const size_t count = listing->rows->count;
    double *times = read_times(listing, compute, task);
    Grouping *jobs =
        times ? grouping_new(task, listing->rows, listing->own->columns.items, listing->key_count - 1) : NULL;
    if (!jobs) {
        free(times);
        return false;
    }
    IndexArray *members = memory_zeroed(jobs->count, sizeof *members);
    for (uint32_t row = 0; row < count; row++)
        if (!isnan(times[row]) &&
            key_table_value(&listing->grouping->keys, row, listing->key_count - 1).tag != VALUE_MISSING)
            ARRAY_PUSH(&members[grouping_id(jobs, row)], row);
    Block *excess = block_new(count);
    Block *outliers = block_new(count);
    for (size_t i = 0; i < jobs->count; i++) {
        judge_ranks(&members[i], times, query_threshold(query, USUAL_OUTLIER_PERCENT), listing->strings,
                    excess, outliers);
        free(members[i].items);
    }
    table_add_block(listing->own,
                    (Column){"above_median", .unit = UNIT_PERCENT,
                             .meaning = "its time apart from communication, against the median rank's"},
                    excess);
    table_add_block(listing->own,
                    (Column){"outlier", .type = COLUMN_TEXT,
                             .meaning = "whether that is material, and beyond the others' scatter"},
                    outliers);
    free(members);
    grouping_release(jobs);
    free(times);
    return true;
}

static bool is_time(const Column *column)
{
    return column->unit == UNIT_NANOSECONDS;
}

static bool list_ranks(Result *result, Selection *selection, Task *task)
{
    result->is_grouped = true;
    Listing listing;
    const char *profile = result->profile->stack_column;
    const char *rank = standard_name(COLUMN_RANK);
    const char *by = profile ? strings_printf(selection->strings, "%s,%s", profile, rank) : rank;
    bool done = listing_init_grouped(&listing, selection, by, task) &&
                listing_add_hidden_statistics(&listing, task, &result->total_ns);
    for (size_t i = listing.key_count; done && i < listing.own->columns.count; i++) {
        Column *column = &listing.own->columns.items[i];
        column->hidden = !column_is(column, COLUMN_CALLS) && !column_is(column, COLUMN_TOTAL);
    }
    listing.default_sort = profile ? NULL : rank; /* a stack ascends by profile and rank already */
    Column compute = {0};
    done = done && make_compute_column(&listing, result->subject, &compute, &task->error) &&
           add_excess(&listing, &compute, &result->query, task) &&
           (!table_standard(selection->table, COLUMN_HOST) ||
            listing_add(&listing, standard_name(COLUMN_HOST), &task->error));
    if (done) table_add(listing.own, compute);
    done = done && listing_shape(&listing, &result->query, task, &result->sheet);
    if (done) result->surveys = sheet_survey(&result->sheet, listing.rows, is_time, task);
    listing_done(&listing);
    return done && result->surveys;
}

const View ranks_view = {
    .name = "ranks",
    .report = {"Ranks", 32, "Ranks are compared by their time outside communication."},
    .subject = SUBJECT_DISPATCHES,
    .fallbacks = SUBJECTS(SUBJECT_SUMMARIES),
    .fits = has_ranks,
    .needs = "GPU kernels, in a folder with a file or folder for each rank; CPU ranks are in the runs "
             "and balance views",
    .rows = list_ranks,
    .takes = TAKES(QUERY_THRESHOLD),
};
