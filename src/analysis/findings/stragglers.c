/* Ranks, threads or processes that take longer than their peers, which then wait. */
#include "contrast.h"
#include "populations.h"
#include "run_groups.h"

#include <countertop/analysis/time/peers.h>
#include <countertop/model/reading.h>

#include <math.h>

enum { LEAST_PEERS = 3 };

#define STRAGGLER_PERCENT 10.0

static const Topic straggler = {"straggler", "regions",
                                "Compare its work with the others': more calls or instructions mean an "
                                "uneven split, and the same work in "
                                "more time a slow or shared device.",
                                "runs"};

static const char slow_host[] =
    "Every rank there is slow, and no other. Unless they were given more work, check the host's "
    "clocks, power limit and binding, and for other jobs on it, or run without it.";

/* How the members of a job are compared. */
typedef struct Measure {
    const char *formula;
    const char *metric; /* to look at */
    Unit unit;
    double least_excess; /* any less is the system's noise */
} Measure;

static const Measure of_dispatches = {COMPUTE_OF_DISPATCHES, NULL, UNIT_NANOSECONDS, 1e5};
static const Measure of_summaries = {COMPUTE_OF_SUMMARIES, NULL, UNIT_NANOSECONDS, 1e5};
static const Measure by_time = {"total(1e9 * cpu_seconds)", "cpu_seconds", UNIT_NANOSECONDS, 1e7};
static const Measure by_cycles = {"cpu_cycles", "cpu_cycles", UNIT_NONE, 3e7};

/* The listing has a row for each member of each set of peers. Its last key is the member, and in a stack the
 * one before is the profile. */
typedef struct Job {
    Findings *findings;
    const Measure *measure;
    Listing listing;
    double *values;
    Block *hosts; /* by row, like the values; NULL if the job has none */
    double total;
    Counts counts; /* of runs */
} Job;

/* One set of peers, of which some are slow. */
typedef struct Lag {
    const IndexArray *rows;
    size_t slowest;
    size_t slow_count;
    double limit; /* above which one is slow */
    double usual;
    bool of_half; /* so `usual` is the median of the others */
} Lag;

static Value key_of(const Job *job, size_t group, size_t column)
{
    return key_table_value(&job->listing.grouping->keys, group, column);
}

/* Lists the hosts of the slow members. False unless those are all the members there, and several on each. */
static bool list_slow_hosts(const Job *job, const Lag *lag, NameArray *hosts)
{
    if (!job->hosts) return false;
    for (size_t i = 0; i < lag->rows->count; i++) {
        const Value host = block_get(job->hosts, lag->rows->items[i]);
        if (host.tag != VALUE_TEXT) return false;
        if (job->values[lag->rows->items[i]] > lag->limit && !names_have(hosts, host.text))
            ARRAY_PUSH(hosts, host.text);
    }
    size_t members = 0;
    for (size_t i = 0; hosts->count > 0 && i < lag->rows->count; i++)
        members += names_have(hosts, block_get(job->hosts, lag->rows->items[i]).text);
    return members == lag->slow_count && members >= 2 * hosts->count;
}

/* `hosts` is NULL to name the member of that row. */
static const char *name_subject(const Job *job, size_t row, const NameArray *hosts)
{
    const Column *keys = job->listing.own->columns.items;
    const size_t member = job->listing.key_count - 1;
    Text name = {0};
    if (hosts) {
        text_printf(&name, "host %s", block_get(job->hosts, row).text);
        if (hosts->count > 1)
            text_printf(&name, " and %s", label_plural(hosts->count - 1, "other", "others").text);
    } else {
        if (!column_is(&keys[member], COLUMN_RUN)) text_printf(&name, "%s ", keys[member].name);
        value_append_exact(&name, key_of(job, row, member));
    }
    for (size_t i = 0; i < member; i++) {
        if (!column_is(&keys[i], COLUMN_RANK) || key_of(job, row, i).tag == VALUE_MISSING) continue;
        text_add(&name, " of rank ");
        value_append_exact(&name, key_of(job, row, i));
    }
    if (column_is(&keys[0], COLUMN_REGION)) {
        text_add(&name, " in ");
        value_append_exact(&name, key_of(job, row, 0));
    }
    const bool names_profile = !hosts && column_is(&keys[member], COLUMN_RUN);
    if (job->findings->context->profile->is_stack && !names_profile)
        text_printf(&name, " of %s", key_of(job, row, member - 1).text);
    const char *interned = strings_intern(job->findings->strings, text_span(&name));
    text_done(&name);
    return interned;
}

static void append_evidence(Text *text, const Job *job, const Lag *lag, bool of_hosts)
{
    const Unit unit = job->measure->unit;
    const bool of_runs = job->findings->context->subject == SUBJECT_RUNS;
    const double most = job->values[lag->slowest];
    const bool is_far = most >= 10 * lag->usual; /* a percentage would be hard to read */
    if (of_hosts)
        text_printf(text, "All %s ranks there lag. %s", label_count(lag->slow_count).text,
                    of_runs ? "The slowest takes"
                            : "Apart from communication, the slowest one's kernels take");
    else
        text_add(text, of_runs ? "It takes" : "Apart from communication, its kernels take");
    text_printf(text, " %s%s, %s %s the median of %s%s (%s)", label_real(most, unit).text,
                unit == UNIT_NONE ? " cycles" : "",
                (is_far ? label_rough(most / lag->usual) : label_share(most - lag->usual, lag->usual)).text,
                is_far ? "times" : "more than", lag->of_half ? "the faster " : "",
                label_count(lag->rows->count - (lag->of_half ? lag->slow_count : 0)).text,
                label_real(lag->usual, unit).text);
    if (job->measure == &by_time && most > 1.01e9 * job->counts.seconds[lag->slowest])
        text_add(text, ", summed over the threads");
    if (lag->slow_count > 1 && !of_hosts)
        text_printf(text, "; %s too", label_plural(lag->slow_count - 1, "other lags", "others lag").text);
    text_add_char(text, '.');
}

/* What the counters say of a slow run, against the peers that do not lag. */
static void explain(Finding *finding, const Job *job, const Lag *lag, bool of_hosts)
{
    IndexArray others = {0};
    for (size_t i = 0; i < lag->rows->count; i++)
        if (job->values[lag->rows->items[i]] <= lag->limit) ARRAY_PUSH(&others, lag->rows->items[i]);
    uint32_t slowest = (uint32_t)lag->slowest;
    const Contrast contrast = contrast_rows(&job->counts, &(IndexArray){&slowest, 1}, &others, NULL);
    free(others.items);
    contrast_append(&finding->evidence, &contrast, "Against its peers, it has");
    if (contrast.count > 0) {
        text_add(&finding->headline, "; ");
        difference_append(&finding->headline, &contrast.differences[0]);
    }
    const char *advice = contrast_advice(&contrast, job->values[lag->slowest] / lag->usual);
    if (advice && !of_hosts) finding->topic.advice = advice;
}

static void report(const Job *job, const Lag *lag)
{
    const Unit unit = job->measure->unit;
    const size_t row = lag->slowest;
    const bool of_runs = job->findings->context->subject == SUBJECT_RUNS;
    const double waiting = (job->values[row] - lag->usual) * (double)lag->rows->count;
    NameArray hosts = {0};
    const bool of_hosts = list_slow_hosts(job, lag, &hosts);
    Finding *finding =
        findings_add(job->findings, &straggler, name_subject(job, row, of_hosts ? &hosts : NULL),
                     unit == UNIT_NANOSECONDS ? waiting : NAN);
    free(hosts.items);
    if (of_hosts) finding->topic.advice = slow_host;
    if (unit != UNIT_NANOSECONDS) finding->share = waiting / job->total;
    finding->subject_share = finding->share;
    finding->metric = job->measure->metric;
    if (!of_runs) finding->topic.view = "ranks";
    finding->sort =
        of_runs ? strings_printf(job->findings->strings, "-%s", finding->metric) : "-above_median";
    const Column *keys = job->listing.own->columns.items;
    const size_t member = job->listing.key_count - 1;
    if (column_is(&keys[member], COLUMN_RANK)) finding->place.rank = key_of(job, row, member);
    if (of_runs && !column_is(&keys[member], COLUMN_RUN)) finding->by = keys[member].name;
    for (size_t i = 0; i < member; i++) finding_narrow(finding, keys[i].name, key_of(job, row, i));
    const double ratio = job->values[row] / lag->usual;
    if (ratio < 2)
        text_printf(&finding->headline, "%s slower than its peers, which wait for it",
                    label_share(ratio - 1, 1).text);
    else
        text_printf(&finding->headline, "%s times as slow as its peers, which wait for it",
                    label_rough(ratio).text);
    append_evidence(&finding->evidence, job, lag, of_hosts);
    if (of_runs) explain(finding, job, lag, of_hosts);
}

static double percent_apart(const double *values, const IndexArray *rows)
{
    double least = INFINITY;
    double most = 0;
    for (size_t i = 0; i < rows->count; i++) {
        least = fmin(least, values[rows->items[i]]);
        most = fmax(most, values[rows->items[i]]);
    }
    return 100 * (most / least - 1);
}

/* Ranks that end together wait for nobody, even if some sum up the time of more threads. */
static bool differ_only_in_threads(const Job *job, const IndexArray *rows)
{
    return job->measure == &by_time && percent_apart(job->counts.seconds, rows) < STRAGGLER_PERCENT / 2 &&
           percent_apart(job->values, rows) > STRAGGLER_PERCENT;
}

static bool lags_by_host(const Job *job, const Lag *lag)
{
    NameArray hosts = {0};
    const bool by_host = list_slow_hosts(job, lag, &hosts);
    free(hosts.items);
    return by_host;
}

/* Half of the peers are a population rather than stragglers, unless their host explains them. */
static void judge_runs(const Job *job, const Lag *lag, bool lags)
{
    const Peers peers = {&job->listing,
                         &job->counts,
                         lag->rows,
                         job->values,
                         job->measure->metric,
                         job->measure->unit,
                         job->measure->least_excess};
    if ((!lags || (lag->of_half && !lags_by_host(job, lag))) &&
        judge_populations_by_time(job->findings, &peers))
        return;
    if (lags)
        report(job, lag);
    else
        judge_populations_by_work(job->findings, &peers);
}

static void judge_peers(const Job *job, const IndexArray *rows)
{
    if (rows->count < 2 || differ_only_in_threads(job, rows)) return;
    double *values = memory_new(rows->count, sizeof *values);
    Lag lag = {rows, rows->items[0]};
    for (size_t i = 0; i < rows->count; i++) {
        values[i] = job->values[rows->items[i]];
        if (values[i] > job->values[lag.slowest]) lag.slowest = rows->items[i];
    }
    const Balance balance = peers_balance(values, rows->count, STRAGGLER_PERCENT, &lag.usual);
    lag.of_half = lag.usual < balance.median;
    lag.limit = MAX(balance.high, lag.usual + job->measure->least_excess);
    for (size_t i = 0; i < rows->count; i++) lag.slow_count += values[i] > lag.limit;
    const bool lags = rows->count >= LEAST_PEERS && lag.slow_count > 0 && lag.usual > 0;
    if (job->findings->context->subject == SUBJECT_RUNS && balance.most > job->measure->least_excess)
        judge_runs(job, &lag, lags);
    else if (lags)
        report(job, &lag);
    if (rows->count < LEAST_PEERS &&
        balance.most - balance.least >
            MAX(balance.least * STRAGGLER_PERCENT / 100, job->measure->least_excess))
        findings_skip(job->findings, straggler.rule,
                      "Two peers differ, and it takes three to tell which is unusual.",
                      "Compare the two with --by rank, or --by thread.");
    free(values);
}

static bool read_hosts(Job *job, Task *task)
{
    const Listing *listing = &job->listing;
    Compiled host;
    if (!findings_compile(job->findings, standard_name(COLUMN_HOST), &host)) return true;
    const Column column = listing_column(listing, host.nodes[0]);
    uint32_t *rows = indices_in_order(listing->rows->count);
    const bool done = columns_gather(task, &column, 1, rows, listing->rows->count, &job->hosts);
    free(rows);
    return done;
}

static bool judge_job(Job *job, Task *task)
{
    const Listing *listing = &job->listing;
    job->values = findings_evaluate(job->findings, listing, job->measure->formula, task);
    Grouping *sets =
        job->values && read_hosts(job, task) &&
                (job->findings->context->subject != SUBJECT_RUNS ||
                 counts_read(&job->counts, job->findings, listing, task))
            ? grouping_new(task, listing->rows, listing->own->columns.items, listing->key_count - 1)
            : NULL;
    if (!sets) return false;
    IndexArray *peers = memory_zeroed(sets->count, sizeof *peers);
    for (uint32_t row = 0; row < listing->rows->count; row++) {
        if (isnan(job->values[row]) || key_of(job, row, listing->key_count - 1).tag == VALUE_MISSING)
            continue;
        ARRAY_PUSH(&peers[grouping_id(sets, row)], row);
        job->total += job->values[row];
    }
    if (job->total <= 0 && isnan(job->findings->total) && listing->rows->count > 1)
        findings_skip(job->findings, straggler.rule, "It needs the peers' times, or their cycles.",
                      "Record times or cycles too.");
    for (size_t i = 0; i < sets->count; i++) {
        judge_peers(job, &peers[i]);
        free(peers[i].items);
    }
    free(peers);
    grouping_release(sets);
    return true;
}

/* Peers agree in the column `within`, which may be NULL. */
static bool compare_members(Findings *findings, const char *within, const char *member, Task *task)
{
    const Subject subject = findings->context->subject;
    Job job = {findings, subject == SUBJECT_DISPATCHES  ? &of_dispatches
                         : subject == SUBJECT_SUMMARIES ? &of_summaries
                         : isnan(findings->total)       ? &by_cycles
                                                        : &by_time};
    Text by = {0};
    if (subject == SUBJECT_RUNS) append_keys_of_like_runs(&by, findings->selection->table);
    if (within) text_printf(&by, "%s,", within);
    const char *profile = findings->context->profile->stack_column;
    if (profile) text_printf(&by, "%s,", profile);
    text_add(&by, member);
    const bool done = listing_init_grouped(&job.listing, findings->selection, text_string(&by), task) &&
                      judge_job(&job, task);
    text_done(&by);
    free(job.values);
    counts_done(&job.counts);
    block_release(job.hosts);
    listing_done(&job.listing);
    return done;
}

bool find_stragglers(Findings *findings, Task *task)
{
    const Table *table = findings->selection->table;
    const char *rank = table_standard(table, COLUMN_RANK) ? standard_name(COLUMN_RANK) : NULL;
    const char *thread = table_standard(table, COLUMN_THREAD) ? standard_name(COLUMN_THREAD) : NULL;
    if (findings->context->subject != SUBJECT_RUNS)
        return !rank || compare_members(findings, NULL, rank, task);
    /* Beside a host, a thread may be a CPU of that host, and ranks on different CPUs are still peers. */
    if (rank && !compare_members(findings, table_standard(table, COLUMN_HOST) ? NULL : thread, rank, task))
        return false;
    /* Only in a region does each thread have a time of its own. */
    if (thread && table_standard(table, COLUMN_REGION)) return compare_members(findings, rank, thread, task);
    return rank || !table_find(table, "papiaid") ||
           compare_members(findings, NULL, standard_name(COLUMN_RUN), task);
}
