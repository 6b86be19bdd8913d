/* Kernels, or the counters of runs, against a baseline. */
#include <countertop/analysis/compare/baseline.h>
#include <countertop/analysis/compare/run_samples.h>
#include <countertop/analysis/compare/verdicts.h>
#include <countertop/model/sources.h>
#include <countertop/query/numbers.h>
#include <countertop/view/view.h>

#include <math.h>

/* What the query names beyond the view's own columns must be there before the gone kernels join them. */
static bool add_named(Listing *listing, const Query *query, Error *error)
{
    Span rest = query->columns ? span_of(query->columns) : (Span){0};
    for (Span name; formula_next_name(&rest, &name);)
        if (!listing_add(listing, strings_intern(listing->strings, span_trim(name)), error))
            return error_quote(error, "--columns", query->columns);
    for (size_t i = 0; i < listing->selection->derived.count; i++)
        if (!listing_add_with_change(listing, listing->selection->derived.items[i].name, error)) return false;
    return !query->sort || listing_add(listing, query->sort + strspn(query->sort, "+-"), error) ||
           error_quote(error, "--sort", query->sort);
}

static Table *gone_kernels(const Listing *listing)
{
    static const struct {
        const char *theirs;
        const char *name;
    } renamed[] = {{"median_ns", "baseline_ns"},
                   {"baseline_calls", "baseline_calls"},
                   {"baseline_total_ns", "moved_ns"},
                   {"baseline_total_ns", "baseline_total_ns"}};
    const Baseline *baseline = listing->baseline;
    const Table *base = baseline->listing.own;
    bool *matched = memory_zeroed(base->row_count, sizeof *matched);
    for (size_t group = 0; group < listing->grouping->count; group++)
        if (baseline->matches[group] != NO_ROW) matched[baseline->matches[group]] = true;
    uint32_t *rows = memory_new(base->row_count, sizeof *rows);
    size_t count = 0;
    for (uint32_t group = 0; !baseline->one_kernel && group < base->row_count; group++)
        if (!matched[group]) rows[count++] = group;
    free(matched);
    Table *gone = table_new(count);
    ColumnSource *source = gathered_source_new(count);
    gathered_source_adopt_map(source, rows);
    for (size_t i = 0; i < baseline->listing.key_count; i++)
        table_add(gone, gathered_source_add(source, base->columns.items[i], rows));
    for (size_t i = 0; i < COUNT_OF(renamed); i++) {
        Column column = gathered_source_add(source, *table_find(base, renamed[i].theirs), rows);
        column.name = renamed[i].name;
        table_add(gone, column);
    }
    source_release(source);
    Block *verdicts = block_new(count);
    for (size_t i = 0; i < count; i++)
        block_set(verdicts, i, value_text(strings_intern_text(listing->strings, "gone")));
    table_add_block(gone, (Column){"verdict", .type = COLUMN_TEXT}, verdicts);
    return gone;
}

/* Scripts find the medians first. A screen has little room, and gives it to what the verdict is about. */
static Table *in_order(const Listing *listing, bool leads_with_totals)
{
    static const char *const orders[] = {
        "baseline_ns median_ns change_percent verdict like_change_percent p_value baseline_calls calls note "
        "baseline_total_ns total_ns",
        "baseline_total_ns total_ns change_percent verdict like_change_percent baseline_calls calls "
        "baseline_ns "
        "median_ns p_value note"};
    const Table *own = listing->own;
    Table *table = table_new(own->row_count);
    for (size_t i = 0; i < listing->key_count; i++) table_add(table, own->columns.items[i]);
    Span names = span_of(orders[leads_with_totals]);
    for (Span name; span_next_word(&names, &name);) {
        Column column = *table_find(own, strings_intern(listing->strings, name));
        column.hidden = false;
        if (!table_find(table, column.name)) table_add(table, column);
    }
    for (size_t i = 0; i < own->columns.count; i++)
        if (!table_find(table, own->columns.items[i].name)) table_add(table, own->columns.items[i]);
    return table;
}

static bool compare_kernels(Result *result, Selection *selection, Shape shape, Task *task)
{
    const char *by = result->query.by ? result->query.by : standard_name(COLUMN_KERNEL);
    Listing listing;
    bool done = listing_init_grouped(&listing, selection, by, task) &&
                listing_add_hidden_statistics(&listing, task, &result->total_ns) &&
                listing_add_baseline(&listing, &result->context, by, task) &&
                listing_add_verdicts(&listing, &result->query, shape, task);
    if (done) {
        Table *ordered =
            in_order(&listing, shape == SHAPE_PICTURE && !comparison_method(&result->query).by_call);
        table_release(listing.own);
        listing.own = ordered;
        done = add_named(&listing, &result->query, &task->error);
    }
    if (done) {
        Table *parts[] = {listing.own, gone_kernels(&listing)};
        done = list_table(result, table_concatenate(parts, COUNT_OF(parts)), listing.key_count, "-moved_ns",
                          task);
        table_release(parts[1]);
    }
    listing_done(&listing);
    return done;
}

typedef struct RunComparison {
    Method method;
    Shape shape;
    const char *by;
    const char *pattern; /* that the counters' names must match; may be NULL */
    RunSamples by_run;
    RunSamples by_row;
    SmallTable rows;
} RunComparison;

static const char *better_or_worse(const Column *column, Trend trend)
{
    if (column->better == BETTER_UNKNOWN || (trend != TREND_HIGHER && trend != TREND_LOWER)) return NULL;
    return (trend == TREND_HIGHER) == (column->better == BETTER_HIGHER) ? "better" : "worse";
}

/* `presence` is "new" or "gone" for a column that one side lacks, and else NULL. */
static void add_counter(RunComparison *comparison, const Column *column, const char *presence,
                        const RunEvidence *judged, const Evidence *like)
{
    const Change change = change_of(&judged->all, column->is_time);
    const Trend trend = change_trend(&change, &judged->all, comparison->method.threshold);
    const char *verdict = presence ? presence : verdict_word(trend, column->is_time);
    const char *note = verdict ? NULL
                       : change.is_compared
                           ? why_no_verdict(comparison->rows.strings, &change, &judged->all, "runs")
                           : "the sides have no values to set against each other";
    if (!verdict && change.is_compared && comparison->shape == SHAPE_PICTURE)
        verdict = change.knows_noise ? "unclear" : "too few";
    const double points = (change.sums[NOW] - change.sums[BEFORE]) / judged->all.sides[NOW].calls;
    const bool in_points = column->unit == UNIT_PERCENT && change.is_compared;
    rows_add(
        &comparison->rows,
        (Value[]){value_text(column->name), value_real(judged->medians[BEFORE]),
                  value_real(judged->medians[NOW]), value_real(in_points ? points : change.percent),
                  value_text(verdict), value_real(in_points ? NAN : change_of(like, column->is_time).percent),
                  value_real(change.knows_noise || trend != TREND_UNSURE ? chance_of_change(&change) : NAN),
                  value_real(judged->runs[BEFORE]), value_real(judged->runs[NOW]),
                  value_text(in_points && !note ? "the change is in percentage points" : note),
                  value_text(better_or_worse(column, trend)),
                  value_real(trend == TREND_SAME ? 0 : fabs(in_points ? points : change.percent))});
}

/* `lacking` is the side that lacks the column, or else SIDE_COUNT. */
static bool compare_counter(RunComparison *comparison, const Column *column, size_t lacking, Task *task)
{
    /* A quotient that holds for its row alone has no value for a whole run. */
    const bool by_row = comparison->method.by_call || (column->scope == SCOPE_ROW && !column->group_formula);
    RunEvidence rows = {0};
    RunEvidence runs = {0};
    const bool done =
        run_samples_weigh(&comparison->by_row, column->name, comparison->method, task, &rows) &&
        (by_row || run_samples_weigh(&comparison->by_run, column->name, comparison->method, task, &runs));
    RunEvidence *judged = by_row ? &rows : &runs;
    /* The side that lacks cycles may still answer to the name, with cycles:u. */
    if (lacking < SIDE_COUNT) {
        judged->all = rows.all = (Evidence){0};
        judged->medians[lacking] = NAN;
        judged->runs[lacking] = 0;
    }
    const char *const presences[] = {[NOW] = "gone", [BEFORE] = "new", [SIDE_COUNT] = NULL};
    if (done) add_counter(comparison, column, presences[lacking], judged, &rows.all);
    free(rows.parts);
    free(runs.parts);
    return done;
}

static bool has_counter(const ColumnArray *counters, const char *name)
{
    for (size_t i = 0; i < counters->count; i++)
        if (span_is(span_of(name), counters->items[i].name)) return true;
    return false;
}

static bool keep_matching(const RunComparison *comparison, ColumnArray *counters, Error *error)
{
    if (!comparison->pattern || filter_is_blank(comparison->pattern)) return true;
    bool inverted = false;
    Regex *regex = regex_new_filter(comparison->pattern, &inverted, error);
    bool done = regex != NULL;
    size_t kept = 0;
    for (size_t i = 0; done && i < counters->count; i++) {
        const char *name = strings_intern_text(comparison->rows.strings, counters->items[i].name);
        bool matches = false;
        done = regex_match_names(regex, &name, 1, &matches, error);
        if (matches != inverted) counters->items[kept++] = counters->items[i];
    }
    counters->count = kept;
    regex_delete(regex);
    return done || error_quote(error, "--match-metrics", comparison->pattern);
}

static bool compare_counters(RunComparison *comparison, Selection *const *selections, Task *task)
{
    ColumnArray counters[SIDE_COUNT] = {{0}};
    for (size_t side = 0; side < SIDE_COUNT; side++) numbers_list(selections[side], &counters[side]);
    bool done = keep_matching(comparison, &counters[NOW], &task->error) &&
                keep_matching(comparison, &counters[BEFORE], &task->error) &&
                run_samples_init_whole(&comparison->by_run, selections, comparison->by, false, task) &&
                run_samples_init_whole(&comparison->by_row, selections, comparison->by, true, task);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; done && i < counters[side].count; i++) {
            const Column *column = &counters[side].items[i];
            if (!has_counter(&counters[1 - side], column->name))
                done = compare_counter(comparison, column, 1 - side, task);
            else if (side == NOW)
                done = compare_counter(comparison, column, SIDE_COUNT, task);
        }
    }
    for (size_t side = 0; side < SIDE_COUNT; side++) free(counters[side].items);
    run_samples_done(&comparison->by_run);
    run_samples_done(&comparison->by_row);
    return done;
}

static bool compare_runs(Result *result, Selection *selection, Shape shape, Task *task)
{
    static const Column heads[] = {
        {"counter", .type = COLUMN_TEXT},
        {"baseline", .is_mixed = true, .meaning = "the median run of the baseline"},
        {"median", .is_mixed = true},
        {"change_percent", .unit = UNIT_CHANGE,
         .meaning = "the change of the mean run; of a percentage, in points"},
        {"verdict", .type = COLUMN_TEXT},
        {"like_change_percent", .unit = UNIT_CHANGE,
         .meaning = "the change of one row, such as an interval, a thread or a call, within like regions"},
        {"p_value"},
        {"baseline_runs"},
        {"runs"},
        {"note", .type = COLUMN_TEXT},
        {"outcome", .type = COLUMN_TEXT,
         .meaning = "better or worse, where the counter is known to have such a side"},
        {"moved", .hidden = true}};
    RunComparison comparison = {comparison_method(&result->query), shape, result->query.by,
                                result->query.metric_pattern,
                                .rows = {selection->strings, heads, COUNT_OF(heads)}};
    Selection base;
    const bool done = baseline_select(&base, &result->context, task) &&
                      compare_counters(&comparison, (Selection *[]){selection, &base}, task);
    selection_done(&base);
    return list_rows(result, &comparison.rows, done, 1, "-moved", task);
}

static bool compare(Result *result, Selection *selection, Shape shape, Task *task)
{
    result->is_grouped = result->subject != SUBJECT_RUNS;
    if (result->query.metric_pattern && result->subject != SUBJECT_RUNS)
        return error_usage(&task->error,
                           "the compare view takes --match-metrics only for the counters of runs");
    return baseline_require(&result->context, &task->error) &&
           (result->subject == SUBJECT_RUNS ? compare_runs(result, selection, shape, task)
                                            : compare_kernels(result, selection, shape, task));
}

static bool list_changes(Result *result, Selection *selection, Task *task)
{
    return compare(result, selection, SHAPE_ROWS, task);
}

static bool picture_changes(Result *result, Selection *selection, Task *task)
{
    return compare(result, selection, SHAPE_PICTURE, task);
}

const View compare_view = {
    .name = "compare",
    .report = {"Against the baseline", 15, "What changed, with the greatest change first.", -2,
               .needs_baseline = true},
    .subject = SUBJECT_DISPATCHES,
    .fallbacks = COMPARED_FALLBACKS,
    .rows = list_changes,
    .picture = picture_changes,
    .takes = TAKES(QUERY_BY) | TAKES(QUERY_THRESHOLD) | TAKES(QUERY_MATCH_METRICS),
    .shows_changes = true,
    .gives_verdicts = true,
    .opens_with_baseline = true,
};
