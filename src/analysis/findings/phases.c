/* Intervals in which a program behaves in two distinct ways, each for a while. */
#include "contrast.h"
#include "run_groups.h"

#include <countertop/base/averages.h>

#include <math.h>

enum { LEAST_IN_PHASE = 3, MOST_SIGNALS = 16 };

#define LEAST_RATIO 1.5
#define LEAST_SCATTERS 4.0
#define LEAST_MINORITY 0.1 /* of the intervals */
#define LEAST_STEADY 0.85  /* the share of the intervals that lie in phases, and not in short bursts */
#define LEAST_RATE 1e5     /* events a second; rarer ones say little about the program */

static const Topic phase_change = {
    "phase-change", "measurements",
    "Totals and their ratios mix these phases. Judge each one apart, by selecting it on "
    "the timeline or with a condition on time_s.",
    "timeline"};

/* A figure of each row of the listing, with NaN for missing. */
typedef struct Signal {
    const char *name;
    const double *values;
    bool is_rate;
    double least; /* that its higher level must reach */
} Signal;

/* The listing has a row for each interval of each execution, and the time is its last key. */
typedef struct Intervals {
    Findings *findings;
    Listing listing;
    Counts counts;
    double *seconds;
    ARRAY(Signal) signals;
} Intervals;

/* The intervals of one execution, divided at a signal's threshold. */
typedef struct Phases {
    IndexArray rows; /* that have the signal, in order */
    double threshold;
    IndexArray sides[2]; /* below it and above */
    size_t changes;
    size_t first; /* the places in `rows` of the phase that the first change begins */
    size_t end;
} Phases;

/* Otsu's threshold, which leaves the least variance on its two sides. NaN unless their levels are distinct.
 */
static double find_threshold(double *values, size_t count, double least)
{
    sort_reals(values, count);
    double total = 0;
    for (size_t i = 0; i < count; i++) total += values[i];
    size_t cut = 1;
    double best = 0;
    double below = 0;
    for (size_t i = 1; i < count; i++) {
        below += values[i - 1];
        const double distance = (total - below) / (double)(count - i) - below / (double)i;
        const double between = (double)i * (double)(count - i) * distance * distance;
        if (between > best) cut = i;
        best = fmax(best, between);
    }
    const double threshold = values[cut];
    const double low = median_of(values, cut);
    const double high = median_of(values + cut, count - cut);
    for (size_t i = 0; i < count; i++) values[i] = fabs(values[i] - (i < cut ? low : high));
    const double scatter =
        SCATTER_PER_DEVIATION * fmax(median_of(values, cut), median_of(values + cut, count - cut));
    return (double)MIN(cut, count - cut) >= LEAST_MINORITY * (double)count && high > least &&
                   high >= LEAST_RATIO * low && high - low > LEAST_SCATTERS * scatter
               ? threshold
               : NAN;
}

static bool is_high(const Phases *phases, const Signal *signal, size_t place)
{
    return signal->values[phases->rows.items[place]] >= phases->threshold;
}

/* Whether the signal changes between phases that last. */
static bool find_changes(Phases *phases, const Signal *signal)
{
    const size_t count = phases->rows.count;
    size_t steady = 0;
    bool was_high = false;
    for (size_t first = 0, end = 0; first < count; first = end) {
        const bool high = is_high(phases, signal, first);
        for (; end < count && is_high(phases, signal, end) == high; end++)
            ARRAY_PUSH(&phases->sides[high], phases->rows.items[end]);
        if (end - first < LEAST_IN_PHASE) continue;
        if (steady > 0 && high != was_high && phases->changes++ == 0) {
            phases->first = first;
            phases->end = end;
        }
        steady += end - first;
        was_high = high;
    }
    return phases->changes > 0 && (double)steady >= LEAST_STEADY * (double)count;
}

static double end_of(const Intervals *intervals, size_t row)
{
    const Listing *listing = &intervals->listing;
    return value_or_nan(key_table_value(&listing->grouping->keys, row, listing->key_count - 1));
}

static Label label_level(const Signal *signal, double level)
{
    return signal->is_rate ? label_number(value_real(round(level)), UNIT_NONE, SHORTEN_LARGE)
                           : label_rough(level);
}

static void report(const Intervals *intervals, const Signal *signal, const Phases *phases)
{
    const size_t row = phases->rows.items[phases->first];
    const bool rises = is_high(phases, signal, phases->first);
    const IndexArray *after = &phases->sides[rises];
    const IndexArray *before = &phases->sides[!rises];
    const double start = end_of(intervals, phases->rows.items[phases->first - 1]);
    const double end = end_of(intervals, phases->rows.items[phases->end - 1]);
    double seconds = 0;
    for (size_t i = 0; i < after->count; i++) seconds += intervals->seconds[after->items[i]];
    Finding *finding = findings_add_group(intervals->findings, &phase_change, &intervals->listing, row,
                                          intervals->listing.key_count - 1, NAN);
    finding_point_at(finding, signal->name, intervals->findings->strings);
    finding->place.from = value_integer(llround(1e9 * start));
    finding->place.to = value_integer(llround(1e9 * end));
    const char *per = signal->is_rate ? " a second" : "";
    text_printf(&finding->headline, "%s %s from %s to %s%s at %s", signal->name, rises ? "rises" : "falls",
                label_level(signal, median_at(signal->values, before)).text,
                label_level(signal, median_at(signal->values, after)).text, per, label_seconds(start).text);
    text_printf(
        &finding->evidence,
        "From %s to %s, %s is %s. Its median is %s%s in %s of %s intervals (%s), and %s in the others.",
        label_seconds(start).text, label_seconds(end).text, signal->name, rises ? "high" : "low",
        label_level(signal, median_at(signal->values, after)).text, per, label_count(after->count).text,
        label_count(phases->rows.count).text, label_seconds(seconds).text,
        label_level(signal, median_at(signal->values, before)).text);
    if (phases->changes > 1)
        text_printf(&finding->evidence, " The phase changes %s times.", label_count(phases->changes).text);
    const Contrast contrast = contrast_rows(&intervals->counts, after, before, signal->name);
    contrast_append(&finding->evidence, &contrast,
                    rises ? "Per second, the high phase has" : "Per second, the low phase has");
}

static bool judge_signal(const Intervals *intervals, const Signal *signal, const IndexArray *rows)
{
    Phases phases = {.threshold = NAN};
    RealArray values = {0};
    for (size_t i = 0; i < rows->count; i++) {
        if (!(signal->values[rows->items[i]] >= 0 && intervals->seconds[rows->items[i]] > 0)) continue;
        ARRAY_PUSH(&phases.rows, rows->items[i]);
        ARRAY_PUSH(&values, signal->values[rows->items[i]]);
    }
    if (values.count >= (size_t)2 * LEAST_IN_PHASE)
        phases.threshold = find_threshold(values.items, values.count, signal->least);
    const bool changes = !isnan(phases.threshold) && find_changes(&phases, signal);
    if (changes) report(intervals, signal, &phases);
    free(values.items);
    free(phases.rows.items);
    free(phases.sides[0].items);
    free(phases.sides[1].items);
    return changes;
}

/* An execution gets one finding, for the first signal that shows phases. */
static bool judge_executions(const Intervals *intervals, Task *task)
{
    const Listing *listing = &intervals->listing;
    Grouping *executions =
        grouping_new(task, listing->rows, listing->own->columns.items, listing->key_count - 1);
    if (!executions) return false;
    IndexArray *rows = memory_zeroed(executions->count, sizeof *rows);
    for (uint32_t row = 0; row < listing->rows->count; row++)
        if (fabs(end_of(intervals, row)) < 1e9) ARRAY_PUSH(&rows[grouping_id(executions, row)], row);
    for (size_t i = 0; i < executions->count; i++) {
        for (size_t k = 0; k < intervals->signals.count; k++)
            if (judge_signal(intervals, &intervals->signals.items[k], &rows[i])) break;
        free(rows[i].items);
    }
    free(rows);
    grouping_release(executions);
    return true;
}

/* The ratios that say most, and then the rates that the profiler worked out, as likwid does. */
static void list_levels(const Table *runs, NameArray *names)
{
    ARRAY_PUSH(names, "cpus_used");
    ARRAY_PUSH(names, "ipc");
    ARRAY_PUSH(names, "retiring_share");
    for (size_t i = 0; i < runs->columns.count && names->count < MOST_SIGNALS; i++)
        if (runs->columns.items[i].scope == SCOPE_ADDITIVE && !runs->columns.items[i].hidden)
            ARRAY_PUSH(names, runs->columns.items[i].name);
}

bool find_phases(Findings *findings, Task *task)
{
    if (!findings->context->profile->tables[SUBJECT_ACTIVITIES] ||
        !table_find(findings->selection->table, "time_s"))
        return true;
    Intervals intervals = {findings};
    const Listing *listing = &intervals.listing;
    Counts *counts = &intervals.counts;
    NameArray names = {0};
    list_levels(findings->selection->table, &names);
    double *levels[MOST_SIGNALS] = {0};
    bool done = list_like_runs(&intervals.listing, findings, "time_s", task) &&
                counts_read(counts, findings, listing, task) &&
                (intervals.seconds = findings_evaluate(findings, listing, "cpu_seconds", task));
    for (size_t i = 0; done && i < names.count; i++) {
        Text formula = {0};
        formula_append_name(&formula, names.items[i]);
        levels[i] = findings_evaluate(findings, listing,
                                      strings_intern(findings->strings, text_span(&formula)), task);
        text_done(&formula);
        done = levels[i] != NULL;
        ARRAY_PUSH(&intervals.signals,
                   (Signal){strings_intern_text(findings->strings, names.items[i]), levels[i], false, 0.1});
    }
    if (done) counts_make_rates(counts);
    for (size_t i = 0; done && i < counts->columns.count && intervals.signals.count < MOST_SIGNALS; i++)
        if (counts->columns.items[i].is_counter)
            ARRAY_PUSH(&intervals.signals,
                       (Signal){counts->columns.items[i].name, counts->values + i * counts->row_count, true,
                                LEAST_RATE});
    done = done && judge_executions(&intervals, task);
    for (size_t i = 0; i < MOST_SIGNALS; i++) free(levels[i]);
    free(names.items);
    free(intervals.signals.items);
    free(intervals.seconds);
    counts_done(counts);
    listing_done(&intervals.listing);
    return done;
}
