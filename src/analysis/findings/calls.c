/* Calls that stand out among those of their kernel. */
#include "finder.h"

#include <countertop/base/averages.h>
#include <countertop/base/order.h>
#include <countertop/model/reading.h>

#include <math.h>

enum {
    LEAST_EXCESS_NS = 10000,
    LEAST_CALLS_FOR_FIRST = 5,
    CALLS_PER_OUTLIER = 10, /* slow calls that are more frequent than this are a second kind of call */
    CALLS_PER_DOMINANT = 20,
};

/* Multiples of the median duration. */
#define SLOW_FIRST 1.5
#define OUTLYING 2.0

static const Topic slow_first = {"slow-first-dispatch", "kernels",
                                 "It pays for loading code, first touches of memory and cold caches. Warm up "
                                 "before timing, or leave it out "
                                 "with occurrence > 1.",
                                 "dispatches"};
static const Topic outlying = {"outlying-dispatches", "kernels",
                               "See whether other work runs beside them on the timeline. Other causes are "
                               "different arguments, page migration, and another process on the GPU.",
                               "dispatches"};
static const Topic few_calls = {"few-calls-dominate", "kernels",
                                "Its mean describes none of its calls. Tune for the long ones, and find what "
                                "sets them apart, such as the grid.",
                                "dispatches"};

/* A call that communicates lasts until the last rank joins, and its grid says little about its message. */
static const char first_communication[] =
    "The first call sets up connections, and waits for the ranks that start last. Warm up before timing, or "
    "leave it out with occurrence > 1.";
static const char long_communication[] = "The long calls wait for a late rank, or carry larger messages. See "
                                         "what the other ranks do just before them.";

#define PEER_RULES "slow-first-dispatch outlying-dispatches"

/* The slow calls of one kernel. */
typedef struct Excess {
    size_t count;
    double time; /* beyond their medians */
    double worst;
    uint32_t row;  /* of the worst one */
    double median; /* of the worst one's peers, like the rest */
    double limit;
    size_t peers;
    Value grid;
    Value profile; /* missing unless in a stack */
} Excess;

typedef struct Call {
    int64_t start;
    int64_t duration;
    uint32_t row;
} Call;

/* The calls of a group that a finding may point at. */
typedef struct Notable {
    Call first;
    Call longest;
    Call second_longest;
} Notable;

/* The timed calls of some groups, one group after another. */
typedef struct Calls {
    Grouping *grouping;
    size_t *starts; /* by group, like the next three */
    uint32_t *counts;
    uint32_t *kernels; /* the listing's row */
    Notable *notable;
    int64_t *durations;
    const Grouping *by_kernel;
} Calls;

static bool collect_calls(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Calls *calls = context;
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        if (blocks[0]->tags[row] != VALUE_INTEGER || !row_set_has(calls->grouping->rows, first_row + row))
            continue;
        const uint32_t group = grouping_id(calls->grouping, first_row + row);
        const int64_t duration = blocks[0]->cells[row].integer;
        const int64_t start =
            blocks[1]->tags[row] == VALUE_INTEGER ? blocks[1]->cells[row].integer : INT64_MAX;
        const Call call = {start, duration, (uint32_t)(first_row + row)};
        Notable *notable = &calls->notable[group];
        if (calls->counts[group] == 0 || start < notable->first.start) {
            notable->first = call;
            calls->kernels[group] = grouping_id(calls->by_kernel, first_row + row);
        }
        if (duration > notable->second_longest.duration) {
            notable->second_longest = duration > notable->longest.duration ? notable->longest : call;
            if (duration > notable->longest.duration) notable->longest = call;
        }
        calls->durations[calls->starts[group] + calls->counts[group]++] = duration;
    }
    return true;
}

static bool calls_read(Calls *calls, const Findings *findings, Grouping *grouping, Task *task)
{
    const size_t count = grouping->count;
    *calls = (Calls){grouping,
                     memory_new(count, sizeof *calls->starts),
                     memory_zeroed(count, sizeof *calls->counts),
                     memory_zeroed(count, sizeof *calls->kernels),
                     memory_zeroed(count, sizeof *calls->notable),
                     memory_new(grouping->rows->count, sizeof *calls->durations),
                     findings->listing.grouping};
    for (size_t group = 0, next = 0; group < count; next += grouping->sizes.items[group++])
        calls->starts[group] = next;
    const Table *table = findings->selection->table;
    const Column columns[] = {*table_standard(table, COLUMN_DURATION), *table_standard(table, COLUMN_START)};
    return columns_scan(task,
                        &(Scan){columns, COUNT_OF(columns), grouping->rows, true, calls, collect_calls});
}

static void calls_done(const Calls *calls)
{
    free(calls->starts);
    free(calls->counts);
    free(calls->kernels);
    free(calls->notable);
    free(calls->durations);
}

static void add_excess(Excess *excess, double duration, const Excess *peers)
{
    const size_t count = excess->count + 1;
    const double time = excess->time + duration - peers->median;
    if (excess->count == 0 || duration - peers->median > excess->worst - excess->median) {
        *excess = *peers;
        excess->worst = duration;
    }
    excess->count = count;
    excess->time = time;
}

static size_t count_above(const int64_t *durations, size_t count, double limit)
{
    size_t above = 0;
    for (size_t i = 0; i < count; i++) above += (double)durations[i] > limit;
    return above;
}

/* Most groups have no call that could stand out, which their middle shows. */
static bool may_stand_out(const Notable *notable, Middle middle)
{
    const double median = (double)middle.lower;
    return (double)notable->longest.duration > MAX(SLOW_FIRST * median, median + LEAST_EXCESS_NS);
}

/* The first key is the grid, and in a stack the last is the profile. */
static void judge_group(const Calls *calls, size_t group, bool is_stack, Excess *firsts, Excess *outliers)
{
    int64_t *durations = calls->durations + calls->starts[group];
    const size_t count = calls->counts[group];
    if (count < LEAST_CALLS_FOR_FIRST) return;
    const Middle middle = order_middle(durations, count);
    if (!may_stand_out(&calls->notable[group], middle)) return;
    double *values = memory_new(count, sizeof *values);
    for (size_t i = 0; i < count; i++) values[i] = (double)durations[i];
    const double median = (double)middle.lower / 2 + (double)middle.upper / 2;
    const double margin = outlier_margin(values, count, median, 100 * (SLOW_FIRST - 1));
    Excess peers = {.median = median,
                    .limit = median + MAX(margin, LEAST_EXCESS_NS),
                    .peers = count,
                    .grid = key_table_value(&calls->grouping->keys, group, 0)};
    const KeyTable *keys = &calls->grouping->keys;
    peers.profile = is_stack ? key_table_value(keys, group, keys->width - 1) : value_missing();
    const Notable *notable = &calls->notable[group];
    const double first = (double)notable->first.duration;
    peers.row = notable->first.row;
    bool first_is_slow =
        first > peers.limit && (count_above(durations, count, peers.limit) - 1) * CALLS_PER_OUTLIER <= count;
    if (first_is_slow) add_excess(&firsts[calls->kernels[group]], first, &peers);
    peers.row = first_is_slow && notable->longest.row == notable->first.row ? notable->second_longest.row
                                                                            : notable->longest.row;
    peers.limit = MAX(peers.limit, OUTLYING * median);
    size_t above = 0;
    for (size_t i = 0; i < count; i++)
        if (values[i] > peers.limit) values[above++] = values[i];
    sort_reals(values, above);
    for (size_t i = 0; above * CALLS_PER_OUTLIER <= count && i < above; i++) {
        if (first_is_slow && values[i] == first)
            first_is_slow = false;
        else
            add_excess(&outliers[calls->kernels[group]], values[i], &peers);
    }
    free(values);
}

static void report_excess(Findings *findings, const Topic *topic, size_t kernel, const Excess *excess)
{
    if (excess->count == 0) return;
    Finding *finding = findings_add_row(findings, topic, kernel, excess->time);
    finding->subject_share = finding->share;
    finding_narrow(finding, standard_name(COLUMN_GRID), excess->grid);
    const char *profile = findings->context->profile->stack_column;
    if (profile) finding_narrow(finding, profile, excess->profile);
    finding->place.row = value_integer(excess->row);
    finding->metric = standard_name(COLUMN_DURATION);
    Text *text = &finding->evidence;
    if (topic == &slow_first) {
        text_printf(&finding->headline, "its first call takes %s, against the usual %s",
                    label_real(excess->worst, UNIT_NANOSECONDS).text,
                    label_real(excess->median, UNIT_NANOSECONDS).text);
        text_printf(text, "The first of %s calls with one grid takes %s, against a median of %s",
                    label_count(excess->peers).text, label_real(excess->worst, UNIT_NANOSECONDS).text,
                    label_real(excess->median, UNIT_NANOSECONDS).text);
        if (excess->count > 1)
            text_printf(text, "; so with %s",
                        profile
                            ? label_plural(excess->count - 1, "more grid, GPU or profile",
                                           "more grids, GPUs or profiles")
                                  .text
                            : label_plural(excess->count - 1, "more grid or GPU", "more grids or GPUs").text);
        text_add_char(text, '.');
        return;
    }
    text_printf(&finding->headline, "%s %s, against the usual %s",
                label_plural(excess->count, "call takes", "calls take up to").text,
                label_real(excess->worst, UNIT_NANOSECONDS).text,
                label_real(excess->median, UNIT_NANOSECONDS).text);
    text_printf(&finding->where, " && duration_ns > %.0f", floor(excess->limit));
    text_printf(text,
                "%s more than twice as long as is usual for the grid; the worst takes %s, against a median "
                "of %s over %s calls.",
                label_plural(excess->count, "call takes", "calls take").text,
                label_real(excess->worst, UNIT_NANOSECONDS).text,
                label_real(excess->median, UNIT_NANOSECONDS).text, label_count(excess->peers).text);
}

/* Whether some kernel meets a condition on its figures alone, which spares a pass over the file. */
static bool any_kernel(const Findings *findings, const char *condition, Task *task, bool *any)
{
    double *truths = findings_evaluate(findings, &findings->listing, condition, task);
    if (!truths) return false;
    *any = false;
    for (size_t i = 0; i < findings->listing.rows->count; i++) *any |= truths[i] == 1;
    free(truths);
    return true;
}

/* Only calls of one kernel and grid, on one GPU of one profile, are alike. Adds each kernel's excess to
 * `explained`. */
static bool find_outliers(Findings *findings, double *explained, Task *task)
{
    const char *profile = findings->context->profile->stack_column;
    const char *const names[] = {standard_name(COLUMN_GRID), standard_name(COLUMN_KERNEL),
                                 standard_name(COLUMN_GPU), standard_name(COLUMN_RANK), profile};
    const Table *table = findings->selection->table;
    const char *may_have_excess = strings_printf(
        findings->strings, "calls >= %d && (missing(max_ns) || max_ns > max(%g * min_ns, min_ns + %d))",
        LEAST_CALLS_FOR_FIRST, SLOW_FIRST, LEAST_EXCESS_NS);
    bool any = false;
    if (!any_kernel(findings, may_have_excess, task, &any)) return false;
    if (!any) return true;
    if (findings->context->subject != SUBJECT_DISPATCHES) {
        findings_skip_totals(findings, PEER_RULES);
        return true;
    }
    if (table_standard(table, COLUMN_GRID)->absent) {
        findings_skip(findings, PEER_RULES, "It needs grid, since only calls of one size are alike.",
                      "Open a trace that has the grids, as rocprofv3's does.");
        return true;
    }
    Column keys[COUNT_OF(names)];
    size_t width = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i] && table_find(table, names[i])) keys[width++] = *table_find(table, names[i]);
    Grouping *grouping = grouping_new(task, findings->selection->rows, keys, width);
    if (!grouping) return false;
    const size_t kernels = findings->listing.rows->count;
    Excess *excesses = memory_zeroed(2 * kernels, sizeof *excesses);
    Calls calls;
    bool done = calls_read(&calls, findings, grouping, task);
    for (size_t group = 0; done && group < grouping->count; group++) {
        judge_group(&calls, group, profile != NULL, excesses, excesses + kernels);
        done = task_continues(task);
    }
    for (size_t i = 0; done && i < 2 * kernels; i++) {
        report_excess(findings, i < kernels ? &slow_first : &outlying, i < kernels ? i : i - kernels,
                      &excesses[i]);
        explained[i < kernels ? i : i - kernels] += excesses[i].time;
    }
    calls_done(&calls);
    free(excesses);
    grouping_release(grouping);
    return done;
}

/* The longest calls of a kernel. */
typedef struct Longest {
    size_t count;
    double time;
    double shortest;
    Value row; /* of the longest of all; missing in a file of totals */
} Longest;

static void report_longest(Findings *findings, size_t kernel, double calls, Longest longest, double explained)
{
    const double total = findings->times[kernel];
    const double others = (total - longest.time) / (calls - (double)longest.count);
    const double stake = longest.time - others * (double)longest.count;
    if (!(calls >= CALLS_PER_DOMINANT && 2 * longest.time >= total && stake > 2 * explained)) return;
    Topic topic = few_calls;
    if (findings->context->subject == SUBJECT_SUMMARIES) topic.view = "kernels";
    Finding *finding = findings_add_row(findings, &topic, kernel, stake);
    finding->place.row = longest.row;
    finding->metric =
        standard_name(findings->context->subject == SUBJECT_SUMMARIES ? COLUMN_MAX : COLUMN_DURATION);
    text_printf(&finding->headline, "%s of %s calls %s %s of its time", label_count(longest.count).text,
                label_real(calls, UNIT_NONE).text, longest.count == 1 ? "takes" : "take",
                label_share(longest.time, total).text);
    if (finding->where.length > 0) text_printf(&finding->where, " && duration_ns >= %.0f", longest.shortest);
    text_printf(&finding->evidence, "%s of its %s calls %s %s of its %s (%s); the others average %s.",
                label_count(longest.count).text, label_real(calls, UNIT_NONE).text,
                longest.count == 1 ? "takes" : "take", label_real(longest.time, UNIT_NANOSECONDS).text,
                label_real(total, UNIT_NANOSECONDS).text,
                label_real(100 * longest.time / total, UNIT_PERCENT).text,
                label_real(others, UNIT_NANOSECONDS).text);
}

/* The fewest calls that take half of the total, but no more than one call in CALLS_PER_DOMINANT. */
static Longest find_longest(const Calls *calls, size_t kernel, double total)
{
    int64_t *durations = calls->durations + calls->starts[kernel];
    const size_t count = calls->counts[kernel];
    const size_t few = count / CALLS_PER_DOMINANT;
    Longest longest = {.row = value_integer(calls->notable[kernel].longest.row)};
    if (few == 0) return longest;
    order_select(durations, count, count - few);
    durations += count - few;
    order_sort(durations, few);
    for (; longest.count < few && 2 * longest.time < total; longest.count++) {
        longest.shortest = (double)durations[few - 1 - longest.count];
        longest.time += longest.shortest;
    }
    return longest;
}

static bool find_in_dispatches(Findings *findings, Task *task)
{
    double *explained = memory_zeroed(findings->listing.rows->count, sizeof *explained);
    Calls calls = {0};
    const char *may_dominate =
        strings_printf(findings->strings, "calls >= %d && 2 * max_ns * calls >= %d * total_ns",
                       CALLS_PER_DOMINANT, CALLS_PER_DOMINANT);
    bool any = false;
    const bool done = find_outliers(findings, explained, task) &&
                      any_kernel(findings, may_dominate, task, &any) &&
                      (!any || calls_read(&calls, findings, findings->listing.grouping, task));
    for (size_t i = 0; done && any && i < findings->listing.rows->count; i++)
        report_longest(findings, i, calls.counts[i], find_longest(&calls, i, findings->times[i]),
                       explained[i]);
    calls_done(&calls);
    free(explained);
    return done;
}

static bool find_in_summaries(Findings *findings, Task *task)
{
    const Listing *listing = &findings->listing;
    const size_t count = listing->rows->count;
    const Column columns[] = {*table_standard(listing->own, COLUMN_CALLS),
                              *table_standard(listing->own, COLUMN_MAX)};
    double *figures = numbers_read(task, columns, COUNT_OF(columns), listing->rows);
    if (!figures) return false;
    for (size_t i = 0; i < count; i++) {
        if (figures[i] >= CALLS_PER_DOMINANT && isnan(figures[count + i]))
            findings_skip_totals(findings, few_calls.rule);
        report_longest(findings, i, figures[i], (Longest){1, figures[count + i]}, 0);
    }
    free(figures);
    return find_outliers(findings, NULL, task);
}

/* Gives the findings from `first` on that are about communication the advice that fits it. */
static bool advise_communication(Findings *findings, size_t first, Task *task)
{
    if (first == findings->list.count) return true;
    double *communicates = findings_evaluate(findings, &findings->listing, IS_COMMUNICATION, task);
    if (!communicates) return false;
    for (size_t i = first; i < findings->list.count; i++) {
        Finding *finding = &findings->list.items[i];
        if (communicates[finding->row] != 1) continue;
        finding->topic.advice =
            strcmp(finding->topic.rule, slow_first.rule) == 0 ? first_communication : long_communication;
    }
    free(communicates);
    return true;
}

bool find_odd_calls(Findings *findings, Task *task)
{
    if (!findings_require_times(findings, PEER_RULES " few-calls-dominate")) return true;
    const size_t first = findings->list.count;
    return (findings->context->subject == SUBJECT_DISPATCHES ? find_in_dispatches
                                                             : find_in_summaries)(findings, task) &&
           advise_communication(findings, first, task);
}
