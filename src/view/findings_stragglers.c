/* Ranks, threads or processes that take longer than their peers, which then wait. */
#include "findings.h"

#include <math.h>

enum { LEAST_PEERS = 3 };

#define STRAGGLER_PERCENT 10.0

static const Topic straggler = {"straggler", "regions",
                                "Compare its work with the others': more calls or instructions mean an "
                                "uneven split, and the same work in "
                                "more time a slow or shared device.",
                                "runs"};

/* How the members of a job are compared. */
typedef struct Measure {
    const char *formula;
    const char *metric; /* to look at */
    Unit unit;
    double least_excess; /* any less is the system's noise */
} Measure;

/* The others wait for a straggler inside their collectives, which evens out the totals. */
static const Measure of_dispatches = {"total(category != 'communication' ? duration_ns : 0)", NULL,
                                      UNIT_NANOSECONDS, 1e5};
static const Measure of_summaries = {"total(category != 'communication' ? total_ns : 0)", NULL,
                                     UNIT_NANOSECONDS, 1e5};
static const Measure by_time = {"total(1e9 * cpu_seconds)", "cpu_seconds", UNIT_NANOSECONDS, 1e7};
static const Measure by_cycles = {"cpu_cycles", "cpu_cycles", UNIT_NONE, 3e7};

/* The listing has a row for each member of each set of peers. Its last key is the member. */
typedef struct Job {
    Findings *findings;
    const Measure *measure;
    Listing listing;
    double *values;
    double total;
} Job;

static Value key_of(const Job *job, size_t group, size_t column)
{
    return key_table_value(&job->listing.grouping->keys, group, column);
}

static const char *name_member(const Job *job, size_t row)
{
    const Column *keys = job->listing.own->columns.items;
    const size_t member = job->listing.key_count - 1;
    Text name = {0};
    if (strcmp(keys[member].name, "run") != 0) text_printf(&name, "%s ", keys[member].name);
    value_append_exact(&name, key_of(job, row, member));
    if (strcmp(keys[0].name, "region") == 0) {
        text_add(&name, " in ");
        value_append_exact(&name, key_of(job, row, 0));
    }
    const char *interned = strings_intern(job->findings->strings, text_span(&name));
    text_done(&name);
    return interned;
}

static void report(const Job *job, size_t row, const Balance *balance, size_t slow_count)
{
    const Unit unit = job->measure->unit;
    const bool of_runs = job->findings->result->subject == SUBJECT_RUNS;
    const double waiting = (balance->most - balance->median) * (double)balance->count;
    Finding *finding = findings_add(job->findings, &straggler, name_member(job, row),
                                    unit == UNIT_NANOSECONDS ? waiting : NAN);
    if (unit != UNIT_NANOSECONDS) finding->share = waiting / job->total;
    finding->reach = finding->share;
    finding->metric = job->measure->metric;
    if (!of_runs) finding->topic.view = "ranks";
    const Column *keys = job->listing.own->columns.items;
    const size_t member = job->listing.key_count - 1;
    if (strcmp(keys[member].name, "rank") == 0) finding->rank = key_of(job, row, member);
    if (of_runs && strcmp(keys[member].name, "run") != 0) finding->by = keys[member].name;
    for (size_t i = 0; i < member; i++) finding_narrow(finding, keys[i].name, key_of(job, row, i));
    text_printf(&finding->evidence, "%s %s%s, %s more than the median of %s (%s)",
                of_runs ? "It takes" : "Apart from communication, its kernels take",
                label_real(balance->most, unit).text, unit == UNIT_NONE ? " cycles" : "",
                label_real(100 * (balance->most / balance->median - 1), UNIT_PERCENT).text,
                label_count(balance->count).text, label_real(balance->median, unit).text);
    if (slow_count > 1)
        text_printf(&finding->evidence, "; %s too",
                    label_plural(slow_count - 1, "other lags", "others lag").text);
    text_add_char(&finding->evidence, '.');
}

static void judge_peers(const Job *job, const IndexArray *rows)
{
    if (rows->count < LEAST_PEERS) return;
    double *values = memory_new(rows->count, sizeof *values);
    size_t slowest = rows->items[0];
    for (size_t i = 0; i < rows->count; i++) {
        values[i] = job->values[rows->items[i]];
        if (values[i] > job->values[slowest]) slowest = rows->items[i];
    }
    const Balance balance = balance_of(values, rows->count, STRAGGLER_PERCENT);
    size_t slow_count = 0;
    for (size_t i = 0; i < rows->count; i++)
        slow_count += values[i] > MAX(balance.high, balance.median + job->measure->least_excess);
    if (slow_count > 0 && balance.median > 0) report(job, slowest, &balance, slow_count);
    free(values);
}

static bool judge_job(Job *job, Task *task)
{
    const Listing *listing = &job->listing;
    job->values = findings_evaluate(job->findings, listing, job->measure->formula, task);
    Grouping *sets =
        job->values ? grouping_new(task, listing->rows, listing->own->columns.items, listing->key_count - 1)
                    : NULL;
    if (!sets) return false;
    IndexArray *peers = memory_zeroed(sets->count, sizeof *peers);
    for (uint32_t row = 0; row < listing->rows->count; row++) {
        if (isnan(job->values[row]) || key_of(job, row, listing->key_count - 1).tag == VALUE_MISSING)
            continue;
        ARRAY_PUSH(&peers[grouping_id(sets, row)], row);
        job->total += job->values[row];
    }
    for (size_t i = 0; i < sets->count; i++) {
        judge_peers(job, &peers[i]);
        free(peers[i].items);
    }
    free(peers);
    grouping_release(sets);
    return true;
}

/* What tells the members of a job apart; NULL where runs are no job, as perf's intervals are not. */
static const char *member_column(const Table *runs)
{
    if (table_find(runs, "rank")) return "rank";
    if (table_find(runs, "region") && table_find(runs, "thread")) return "thread";
    return table_find(runs, "papiaid") ? "run" : NULL;
}

bool find_stragglers(Findings *findings, Task *task)
{
    static const char *const alike[] = {"region",     "group",     "application", "system",
                                        "processors", "frequency", "thread"};
    const Table *table = findings->selection->table;
    const Subject subject = findings->result->subject;
    const char *member = subject == SUBJECT_RUNS     ? member_column(table)
                         : table_find(table, "rank") ? "rank"
                                                     : NULL;
    if (!member) return true;
    Job job = {findings, subject == SUBJECT_DISPATCHES  ? &of_dispatches
                         : subject == SUBJECT_SUMMARIES ? &of_summaries
                         : isnan(findings->total)       ? &by_cycles
                                                        : &by_time};
    Text by = {0};
    for (size_t i = 0; subject == SUBJECT_RUNS && i < COUNT_OF(alike); i++)
        if (table_find(table, alike[i]) && strcmp(alike[i], member) != 0) text_printf(&by, "%s,", alike[i]);
    text_add(&by, member);
    const bool done = listing_init_grouped(&job.listing, findings->selection, text_string(&by), task) &&
                      judge_job(&job, task);
    text_done(&by);
    free(job.values);
    listing_done(&job.listing);
    return done;
}
