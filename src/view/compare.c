/* Kernels, or the counters of runs, against a baseline. */
#include "baseline.h"
#include "numbers.h"
#include "small_table.h"
#include "views.h"

#include <countertop/model/sources.h>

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
    static const char *const renamed[][2] = {
        {"median_ns", "baseline_ns"}, {"calls", "baseline_calls"}, {"total_ns", "moved_ns"}};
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
        Column column = gathered_source_add(source, *table_find(base, renamed[i][0]), rows);
        column.name = renamed[i][1];
        table_add(gone, column);
    }
    source_release(source);
    Block *verdicts = block_new(count);
    for (size_t i = 0; i < count; i++)
        block_set(verdicts, i, value_text(strings_intern_text(listing->strings, "gone")));
    table_add_block(gone, (Column){"verdict", .type = COLUMN_TEXT}, verdicts);
    return gone;
}

static Table *in_contract_order(const Listing *listing)
{
    static const char *const names[] = {
        "baseline_ns", "median_ns",      "change_percent", "verdict", "like_change_percent",
        "p_value",     "baseline_calls", "calls",          "note"};
    const Table *own = listing->own;
    Table *table = table_new(own->row_count);
    for (size_t i = 0; i < listing->key_count + COUNT_OF(names); i++) {
        const char *name =
            i < listing->key_count ? own->columns.items[i].name : names[i - listing->key_count];
        Column column = table_find(own, name)
                            ? *table_find(own, name)
                            : baseline_column(listing, *table_find(own, "calls"),
                                              *table_find(listing->baseline->listing.own, "calls"), false);
        column.name = name;
        column.hidden = false;
        table_add(table, column);
    }
    for (size_t i = 0; i < own->columns.count; i++)
        if (!table_find(table, own->columns.items[i].name)) table_add(table, own->columns.items[i]);
    return table;
}

static bool compare_kernels(Result *result, Selection *selection, const char *too_few, Task *task)
{
    const char *by = result->query.by ? result->query.by : "kernel";
    Listing listing;
    bool done = listing_init_grouped(&listing, selection, by, task) &&
                listing_add_hidden_statistics(&listing, task, &result->total_ns) &&
                listing_add_baseline(&listing, result, by, task) &&
                listing_add_verdicts(&listing, &result->query, too_few, task);
    if (done) {
        Table *ordered = in_contract_order(&listing);
        table_release(listing.own);
        listing.own = ordered;
        done = add_named(&listing, &result->query, &task->error);
    }
    if (done) {
        Table *parts[] = {listing.own, gone_kernels(&listing)};
        done = list_closed(result, table_concatenate(parts, COUNT_OF(parts)), listing.key_count, "-moved_ns",
                           task);
        table_release(parts[1]);
    }
    listing_done(&listing);
    return done;
}

typedef struct RunSide {
    Selection *selection;
    ColumnArray counters;
    uint32_t *regions;
} RunSide;

static bool measures_time(const char *name)
{
    static const char *const words[] = {"_s", "cyc", "cycles", "cycles/", "clock", "_nsec", "unhalted_core"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (span_ends_with(span_of(name), words[i])) return true;
    return false;
}

/* `columns` has the counter on each side, or NULL. */
static bool compare_counter(const Result *result, const RunSide *sides, const char *name,
                            const Column *const *columns, Task *task, Rows *rows)
{
    ARRAY(Observation) observations = {0};
    bool done = true;
    for (size_t i = 0; done && i < 2; i++) {
        double *values = columns[i] ? numbers_read(task, columns[i], 1, sides[i].selection->rows) : NULL;
        done = values || !columns[i];
        for (size_t row = 0; values && row < sides[i].selection->rows->count; row++)
            if (!isnan(values[row]))
                ARRAY_PUSH(&observations, (Observation){values[row], sides[i].regions[row], i == 1});
        free(values);
    }
    const Comparison comparison = compare_observations(observations.items, observations.count);
    free(observations.items);

    const char *verdict = !columns[0]   ? "gone"
                          : !columns[1] ? "new"
                                        : verdict_on(&comparison, &result->query, measures_time(name));
    const Value medians[] = {value_real(comparison.medians[0]), value_real(comparison.medians[1])};
    rows_add(rows,
             (Value[]){value_text(name), medians[1], medians[0], value_change(medians[0], medians[1]),
                       value_text(verdict), value_real(comparison.change),
                       value_real(comparison.too_few ? NAN : comparison.p_value),
                       value_integer(comparison.counts[1]), value_integer(comparison.counts[0]),
                       value_text(verdict ? NULL : "too few runs to tell"),
                       value_real(verdict && strcmp(verdict, "same") == 0 ? 0 : fabs(comparison.change))});
    return done;
}

static const Column *find_counter(const ColumnArray *counters, const char *name)
{
    for (size_t i = 0; i < counters->count; i++)
        if (span_is(span_of(name), counters->items[i].name)) return &counters->items[i];
    return NULL;
}

static bool compare_runs(Result *result, Selection *selection, Task *task)
{
    static const Column heads[] = {{"counter", .type = COLUMN_TEXT},
                                   {"baseline", .meaning = "the median run of the baseline"},
                                   {"median"},
                                   {"change_percent", .unit = UNIT_CHANGE},
                                   {"verdict", .type = COLUMN_TEXT},
                                   {"like_change_percent", .unit = UNIT_CHANGE,
                                    .meaning = "the change between the medians of like regions"},
                                   {"p_value"},
                                   {"baseline_runs"},
                                   {"runs"},
                                   {"note", .type = COLUMN_TEXT},
                                   {"moved", .hidden = true}};
    if (result->query.by)
        return error_usage(&task->error,
                           "runs are compared counter by counter, within their regions, so --by has no use");
    Selection base;
    RunSide sides[] = {{selection}, {&base}};
    KeyTable regions = {0};
    Rows rows = {selection->strings, heads, COUNT_OF(heads)};
    bool done = baseline_select(&base, result, task);
    for (size_t i = 0; done && i < 2; i++) {
        numbers_list(sides[i].selection, &sides[i].counters);
        done = (sides[i].regions = numbers_regions(task, sides[i].selection, &regions)) != NULL;
    }
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; done && i < sides[side].counters.count; i++) {
            const char *name = sides[side].counters.items[i].name;
            const Column *const columns[] = {find_counter(&sides[0].counters, name),
                                             find_counter(&sides[1].counters, name)};
            if (side == 0 || !columns[0]) done = compare_counter(result, sides, name, columns, task, &rows);
        }
    }
    for (size_t i = 0; i < 2; i++) {
        free(sides[i].counters.items);
        free(sides[i].regions);
    }
    key_table_done(&regions);
    selection_done(&base);
    return list_rows(result, &rows, done, 1, "-moved", task);
}

static bool compare(Result *result, Selection *selection, const char *too_few, Task *task)
{
    const Profile *baseline = result->profile->baseline;
    if (!baseline) return error_usage(&task->error, "the compare view needs --baseline");
    if (!has_baseline(result))
        return error_input(&task->error, baseline->path, 0, "the baseline has no %s to compare with",
                           subject_words(result->subject)->many);
    return result->subject == SUBJECT_RUNS ? compare_runs(result, selection, task)
                                           : compare_kernels(result, selection, too_few, task);
}

static bool list_changes(Result *result, Selection *selection, Task *task)
{
    return compare(result, selection, NULL, task);
}

/* On a screen the note is out of sight, so the verdict's cell says it. */
static bool picture_changes(Result *result, Selection *selection, Task *task)
{
    return compare(result, selection, "too few", task);
}

const View compare_view = {"compare", SUBJECT_DISPATCHES, .rows = list_changes, .picture = picture_changes,
                           .other_subjects = OF(SUBJECT_RUNS)};
