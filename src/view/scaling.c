/* How the time falls as one column rises: speedup, efficiency and the serial share. */
#include <countertop/view/scatter.h>

#include <countertop/analysis/model/experiment.h>
#include <countertop/analysis/model/least_squares.h>
#include <countertop/analysis/time/lanes.h>
#include <countertop/base/averages.h>
#include <countertop/model/reading.h>
#include <countertop/query/numbers.h>
#include <countertop/query/samples.h>

#include <math.h>

#define BAD_FIT_PERCENT 10.0
#define LEAST_SERIAL_SHARE 0.0005
/* Runs of one setting that are this far apart are hardly repeats. */
#define UNLIKE_RATIO 1.5

/* The executions that have one value of each --by column. The last column is the size, and those before it
 * name a series. */
typedef struct Setting {
    uint32_t group;
    uint32_t series;
    double size;
    RealArray times;
    double time; /* their median */
} Setting;

typedef struct Scaling {
    Listing listing;
    Setting *settings;  /* by group, and later in order */
    const char *metric; /* the name of the time's column */
    Unit unit;
    bool sums_ranks;   /* the time adds up over the ranks, and is to be divided among them */
    const char *basis; /* a sentence on what the time is; may be NULL */
} Scaling;

/* The rows of each execution. In a table without axes, each row is one. */
static const char *execution_keys(const Result *result, const Selection *selection, const char *by)
{
    Text keys = {0};
    text_add(&keys, by);
    ColumnArray axes = {0};
    table_list_axis(selection->table, AXIS_RUN, &axes);
    for (size_t i = 0; i < axes.count; i++) text_printf(&keys, ",%s", axes.items[i].name);
    if (result->subject == SUBJECT_RUNS && !table_has_axes(selection->table))
        text_printf(&keys, ",%s", standard_name(COLUMN_RUN));
    const char *interned = strings_intern(selection->strings, text_span(&keys));
    free(axes.items);
    text_done(&keys);
    return interned;
}

typedef struct Extent {
    int64_t from;
    int64_t to;
} Extent;

typedef struct Spans {
    const Grouping *grouping;
    Extent *extents; /* by group; `to` is 0 for none */
} Spans;

static bool widen_spans(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    const Spans *spans = context;
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        if (!row_set_has(spans->grouping->rows, first_row + row) || blocks[0]->tags[row] != VALUE_INTEGER ||
            blocks[1]->tags[row] != VALUE_INTEGER)
            continue;
        Extent *own = &spans->extents[grouping_id(spans->grouping, first_row + row)];
        const int64_t start = blocks[0]->cells[row].integer;
        *own = (Extent){own->to == 0 ? start : MIN(own->from, start),
                        MAX(own->to, time_sum(start, blocks[1]->cells[row].integer))};
    }
    return true;
}

/* The seconds from each execution's first selected start to its last end. */
static double *read_spans(const Listing *executions, Task *task)
{
    const Table *table = executions->selection->table;
    const size_t count = executions->grouping->count;
    Spans spans = {executions->grouping, memory_zeroed(count + 1, sizeof(Extent))};
    const Column columns[] = {*table_standard(table, COLUMN_TIME), *table_standard(table, COLUMN_DURATION)};
    double *times =
        columns_scan(task, &(Scan){columns, 2, executions->grouping->rows, true, &spans, widen_spans})
            ? memory_new(count, sizeof *times)
            : NULL;
    for (size_t i = 0; times && i < count; i++)
        times[i] = (double)(spans.extents[i].to - spans.extents[i].from) / 1e9;
    free(spans.extents);
    return times;
}

/* Whether each execution has all the dispatches of its profile. If it has only some, others run between its
 * first and its last. */
static bool find_if_whole(const Listing *executions, Task *task, bool *are_whole)
{
    const Table *table = executions->selection->table;
    const Grouping *own = executions->grouping;
    ColumnArray axes = {0};
    table_list_axis(table, AXIS_RUN, &axes);
    RowSet *rows = row_set_all(table->row_count);
    Grouping *profiles = grouping_new(task, rows, axes.items, axes.count);
    row_set_release(rows);
    free(axes.items);
    if (!profiles) return false;
    *are_whole = true;
    for (size_t row = 0; *are_whole && row < table->row_count; row++)
        *are_whole = !row_set_has(own->rows, row) || own->sizes.items[grouping_id(own, row)] ==
                                                         profiles->sizes.items[grouping_id(profiles, row)];
    grouping_release(profiles);
    return true;
}

/* Some of a GPU's kernels, or those of a file without starts, count by their sum for each rank. */
static double *read_times(Scaling *scaling, const Result *result, Listing *executions, Task *task)
{
    Selection *selection = executions->selection;
    const char *formula = result->query.metric;
    Compiled compiled;
    Error lacking;
    scaling->metric = formula ? formula : standard_name(COLUMN_RUNTIME);
    bool are_whole = false;
    if (!formula && result->subject == SUBJECT_DISPATCHES && table_has_times(selection->table) &&
        !find_if_whole(executions, task, &are_whole))
        return NULL;
    if (are_whole) {
        scaling->basis = "The time is that from the first kernel's start to the last one's end.";
        return read_spans(executions, task);
    }
    if (!formula && result->subject != SUBJECT_RUNS) {
        scaling->basis = "The time is the sum of the selected kernels', for each rank.";
        scaling->sums_ranks = true;
        formula =
            result->subject == SUBJECT_DISPATCHES ? "total(duration_ns) / 1e9" : "total(total_ns) / 1e9";
    }
    if (!formula && compile_name(selection->compiler, "cpu_seconds", &compiled, &lacking))
        formula = "cpu_seconds";
    if (!formula) formula = scaling->metric = experiment_usual_target(selection);
    if (!formula) {
        error_usage(&task->error, "these runs have no runtime; name a time with --metric");
        return NULL;
    }
    if (!selection_compile_number(selection, formula, &compiled, &task->error)) {
        error_quote(&task->error, "--metric", formula);
        return NULL;
    }
    scaling->unit = formula == scaling->metric ? compiled.unit : UNIT_NONE;
    const Column column = listing_column(executions, compiled.nodes[0]);
    return numbers_read(task, &column, 1, executions->rows);
}

/* Divides each execution's time by its ranks. */
static bool share_among_ranks(const Listing *executions, double *times, Task *task)
{
    const Column *rank = table_standard(executions->selection->table, COLUMN_RANK);
    if (!rank) return true;
    ColumnArray keys = {0};
    bool done = true;
    for (size_t i = 0; done && i < executions->key_count; i++)
        done = listing_resolve(&(Listing){executions->strings, executions->selection},
                               executions->own->columns.items[i].name, &keys, &task->error);
    ARRAY_PUSH(&keys, *rank);
    Grouping *ranks = done ? grouping_new(task, executions->grouping->rows, keys.items, keys.count) : NULL;
    free(keys.items);
    if (!ranks) return false;
    size_t *counts = memory_zeroed(executions->grouping->count + 1, sizeof *counts);
    for (size_t row = 0, seen = 0; row < ranks->rows->row_count; row++)
        if (row_set_has(ranks->rows, row) && grouping_id(ranks, row) == seen)
            seen++, counts[grouping_id(executions->grouping, row)]++;
    for (size_t i = 0; i < executions->grouping->count; i++) times[i] /= (double)counts[i];
    free(counts);
    grouping_release(ranks);
    return true;
}

static bool time_settings(Scaling *scaling, const Result *result, const char *by, Task *task)
{
    Selection *selection = scaling->listing.selection;
    Listing executions;
    double *times = listing_init_grouped(&executions, selection, execution_keys(result, selection, by), task)
                        ? read_times(scaling, result, &executions, task)
                        : NULL;
    const bool done = times && (!scaling->sums_ranks || share_among_ranks(&executions, times, task));
    bool *is_seen = memory_zeroed(done ? executions.grouping->count + 1 : 1, sizeof *is_seen);
    for (size_t row = 0; done && row < selection->rows->row_count; row++) {
        if (!row_set_has(executions.grouping->rows, row) ||
            !row_set_has(scaling->listing.grouping->rows, row))
            continue;
        const uint32_t execution = grouping_id(executions.grouping, row);
        if (!is_seen[execution] && times[execution] > 0)
            ARRAY_PUSH(&scaling->settings[grouping_id(scaling->listing.grouping, row)].times,
                       times[execution]);
        is_seen[execution] = true;
    }
    free(is_seen);
    free(times);
    listing_done(&executions);
    return done;
}

static int compare_settings(const void *a, const void *b)
{
    const Setting *left = a;
    const Setting *right = b;
    return left->series != right->series ? (left->series > right->series ? 1 : -1)
                                         : (left->size > right->size) - (left->size < right->size);
}

/* Leaves the settings that have a size and a time, in order, and gives their number. */
static size_t order_settings(Scaling *scaling, Scatter *scatter)
{
    const Listing *listing = &scaling->listing;
    size_t count = 0;
    for (uint32_t group = 0; group < listing->grouping->count; group++) {
        Setting own = scaling->settings[group];
        scaling->settings[group] = (Setting){0};
        own = (Setting){
            group, 0, value_or_nan(key_table_value(&listing->grouping->keys, group, listing->key_count - 1)),
            own.times, median_of(own.times.items, own.times.count)};
        if (!(own.size > 0) || own.times.count == 0) {
            free(own.times.items);
            continue;
        }
        const char *name = group_name(listing, group, listing->key_count - 1);
        while (own.series < scatter->series.count && scatter->series.items[own.series] != name) own.series++;
        if (own.series == scatter->series.count) ARRAY_PUSH(&scatter->series, name);
        scaling->settings[count++] = own;
    }
    if (scatter->series.count == 1) scatter->series.count = 0;
    qsort(scaling->settings, count, sizeof(Setting), compare_settings);
    return count;
}

/* Amdahl's law has the time as a + b / size, and so a / (a + b) of the work on one processor as serial. */
static double serial_percent(const Setting *first, const Setting *own)
{
    const double parallel = (first->time - own->time) / (1 / first->size - 1 / own->size);
    const double serial = first->time - parallel / first->size;
    return parallel > 0 && serial >= 0 ? 100 * serial / (serial + parallel) : NAN;
}

/* Fits that law to a series, by relative errors. */
static void describe_law(Text *note, const Setting *settings, size_t count)
{
    double *values = memory_new(3 * count, sizeof *values);
    uint32_t *rows = indices_in_order(count);
    for (size_t i = 0; i < count; i++) {
        values[i] = 1 / settings[i].time;
        values[count + i] = 1 / (settings[i].time * settings[i].size);
        values[2 * count + i] = 1;
    }
    double parts[2];
    least_squares_non_negative((const double *[]){values, values + count}, 2, values + 2 * count, rows, count,
                               parts);
    double worst = 0;
    for (size_t i = 0; i < count; i++)
        worst = fmax(worst, 100 * fabs(parts[0] * values[i] + parts[1] * values[count + i] - 1));
    const double serial = parts[0] / (parts[0] + parts[1]);
    if (worst > BAD_FIT_PERCENT)
        text_printf(note,
                    "Amdahl's law misses these times by up to %.0f %%, so they have no one serial share.\n",
                    worst);
    else if (serial < LEAST_SERIAL_SHARE)
        text_add(note, "The serial share is too small to measure.\n");
    else
        text_printf(note, "The serial share is %s by Amdahl's law, which limits the speedup to %.3g.\n",
                    label_number(value_real(100 * serial), UNIT_PERCENT, EVERY_DIGIT).text,
                    settings[0].time / parts[0]);
    free(rows);
    free(values);
}

static void add_series(SmallTable *rows, Scatter *scatter, const Listing *listing, const Setting *settings,
                       size_t count)
{
    Value *cells = memory_new(rows->width, sizeof *cells);
    for (const Setting *own = settings; own < settings + count; own++) {
        const double speedup = settings->time / own->time;
        for (size_t i = 0; i < listing->key_count; i++)
            cells[i] = key_table_value(&listing->grouping->keys, own->group, i);
        const Value figures[] = {value_integer(own->times.count), value_real(own->time), value_real(speedup),
                                 value_real(100 * speedup * settings->size / own->size),
                                 value_real(own == settings ? NAN : serial_percent(settings, own))};
        memcpy(cells + listing->key_count, figures, sizeof figures);
        ARRAY_PUSH(&scatter->points,
                   (ScatterPoint){own->size, speedup, own->series, (uint32_t)scatter->points.count});
        rows_add(rows, cells);
    }
    if (settings->series == 0) scatter->slope = 1 / settings->size;
    if (scatter->slope != 1 / settings->size) scatter->diagonal = NULL;
    free(cells);
}

static const char *warn_of_unlike_runs(const Scaling *scaling, size_t count)
{
    double ratio = 1;
    for (const Setting *own = scaling->settings; own < scaling->settings + count; own++) {
        const Spread spread = spread_of(own->times.items, own->times.count);
        ratio = fmax(ratio, spread.most / spread.least);
    }
    return ratio < UNLIKE_RATIO ? NULL
                                : strings_printf(scaling->listing.strings,
                                                 "The runs of one row differ by a factor of up to %.1f. If "
                                                 "something else varies among them, name it first in --by.",
                                                 ratio);
}

static Table *tabulate(Scaling *scaling, Result *result)
{
    const Listing *listing = &scaling->listing;
    Scatter *scatter = scatter_begin(result);
    const size_t count = order_settings(scaling, scatter);
    const Column *size = &listing->own->columns.items[listing->key_count - 1];
    *scatter = (Scatter){{size->name, UNIT_NONE, 2},
                         {"speedup", UNIT_NONE, 2},
                         .series = scatter->series,
                         .is_joined = true,
                         .diagonal = "ideal"};
    ColumnArray heads = {0};
    for (size_t i = 0; i < listing->key_count; i++) ARRAY_PUSH(&heads, listing->own->columns.items[i]);
    ARRAY_PUSH(&heads, (Column){"runs", .kind = KIND_COUNT});
    ARRAY_PUSH(&heads, (Column){scaling->metric, .unit = scaling->unit, .meaning = "that of the median run"});
    ARRAY_PUSH(&heads, (Column){"speedup", .meaning = "against the least value"});
    ARRAY_PUSH(&heads,
               (Column){"efficiency", .unit = UNIT_PERCENT, .meaning = "the speedup against the ideal one"});
    ARRAY_PUSH(&heads, (Column){"serial_percent", .unit = UNIT_PERCENT,
                                .meaning = "the serial share that would give this speedup, by Amdahl's law"});
    SmallTable rows = {listing->strings, heads.items, heads.count};
    Text note = {0};
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && scaling->settings[end].series == scaling->settings[first].series) end++;
        add_series(&rows, scatter, listing, scaling->settings + first, end - first);
        if (scatter->series.count > 0)
            text_printf(&note, "%s: ", scatter->series.items[scaling->settings[first].series]);
        if (end - first > 1)
            describe_law(&note, scaling->settings + first, end - first);
        else
            text_printf(&note, "Only one value of %s was run.\n", size->name);
    }
    if (count < listing->grouping->count)
        text_printf(&note, "%s left out, with no time or with no positive value of %s.\n",
                    label_plural(listing->grouping->count - count, "group is", "groups are").text,
                    size->name);
    text_add(&note, scaling->basis ? scaling->basis : "");
    result->footnote = strings_intern(listing->strings, span_trim(text_span(&note)));
    result->remark = warn_of_unlike_runs(scaling, count);
    text_done(&note);
    Table *table = rows_finish(&rows);
    free(heads.items);
    return table;
}

static bool list_scaling(Result *result, Selection *selection, Task *task)
{
    const char *by = result->query.by ? result->query.by : result->profile->first_parameter;
    if (!by)
        return error_usage(&task->error, "the scaling view needs --by with a column such as threads, which "
                                         "--parameter can take from the files' names");
    Scaling scaling = {0};
    bool done = listing_init_grouped(&scaling.listing, selection, by, task);
    const size_t groups = done ? scaling.listing.grouping->count : 0;
    scaling.settings = memory_zeroed(groups + 1, sizeof(Setting));
    done = done &&
           (scaling.listing.own->columns.items[scaling.listing.key_count - 1].type == COLUMN_NUMBER ||
            error_usage(&task->error, "the last column of --by must be a number, such as the threads")) &&
           time_settings(&scaling, result, by, task) &&
           list_table(result, tabulate(&scaling, result), scaling.listing.key_count, NULL, task);
    for (size_t i = 0; i < groups; i++) free(scaling.settings[i].times.items);
    free(scaling.settings);
    listing_done(&scaling.listing);
    return done;
}

static bool has_parameter(const Profile *profile)
{
    return profile->first_parameter != NULL;
}

const View scaling_view = {
    .name = "scaling",
    .report = {"Scaling", 16, "The speedup against the ideal one.", -4, .is_wanted = has_parameter},
    .subject = SUBJECT_DISPATCHES,
    .fallbacks = SUBJECTS(SUBJECT_RUNS, SUBJECT_SUMMARIES),
    .rows = list_scaling,
    .takes = TAKES(QUERY_BY) | TAKES(QUERY_METRIC),
};
