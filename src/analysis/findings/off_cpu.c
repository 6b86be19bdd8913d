/* Programs and regions that spend much of their elapsed time on no CPU. */
#include "run_groups.h"

#include <math.h>

#define LEAST_OFF_SHARE 0.2
#define LEAST_OFF_SECONDS 0.1

/* The time in the intervals in which less than a quarter of a CPU was used. */
#define ASLEEP "total(4 * cpu_busy_seconds < cpu_seconds ? cpu_seconds : 0)"

static const Topic off_cpu = {
    "off-cpu", "measurements or regions",
    "Faster code will not shorten this time. Look for sleeps, I/O, locks and waits for other "
    "processes or a GPU, and for other jobs on the same cores.",
    "metrics"};

enum { ELAPSED, LONGEST, CPUS, SLEEP, SWITCHES, FIGURE_COUNT };

static void report(Findings *findings, const Listing *listing, size_t group, double *const *figures,
                   bool in_intervals)
{
    const double elapsed = figures[ELAPSED][group];
    const double off = elapsed * (1 - figures[CPUS][group]);
    if (!(off >= LEAST_OFF_SECONDS && off >= LEAST_OFF_SHARE * elapsed)) return;
    Finding *finding = findings_add_group(findings, &off_cpu, listing, group, listing->key_count, 1e9 * off);
    finding->subject_share = 1e9 * elapsed / findings->total;
    finding->metric = "cpus_used";
    if (in_intervals)
        finding->topic.view = "timeline";
    else if (finding->where.length > 0)
        finding->topic.view = "runs";
    text_printf(&finding->headline, "off the CPU for %s of the time", label_share(off, elapsed).text);
    text_printf(&finding->evidence, "%s ran for %s of the %s that passed.",
                elapsed > 1.01 * figures[LONGEST][group] ? "Summed over the threads and ranks, it" : "It",
                label_seconds(elapsed - off).text, label_seconds(elapsed).text);
    if (in_intervals && figures[SLEEP][group] > 0)
        text_printf(&finding->evidence, " It hardly ran at all in intervals that add up to %s.",
                    label_seconds(figures[SLEEP][group]).text);
    if (figures[SWITCHES][group] > 1)
        text_printf(&finding->evidence, " It left a CPU %s times.",
                    label_count((uint64_t)fmin(figures[SWITCHES][group], 1e18)).text);
}

bool find_time_off_cpu(Findings *findings, Task *task)
{
    if (!findings_compile(findings, "cpus_used", &(Compiled){0})) return true;
    const Table *table = findings->selection->table;
    const size_t places = count_places(table);
    const bool in_intervals = findings->context->profile->tables[SUBJECT_ACTIVITIES] && places == 0;
    /* Each thread times its own regions and each rank its own run, while perf's threads and CPUs share one
     * elapsed time. */
    const bool is_summed =
        table_standard(table, COLUMN_REGION) || (places == 1 && table_standard(table, COLUMN_RANK));
    const char *const formulas[FIGURE_COUNT] = {
        is_summed ? "total(cpu_seconds)" : "cpu_seconds", "cpu_seconds",
        is_summed ? "total(cpu_busy_seconds) / total(cpu_seconds)" : "cpus_used", ASLEEP,
        "`context-switches`"};
    double *figures[FIGURE_COUNT] = {0};
    Listing listing;
    bool done = list_like_runs(&listing, findings, NULL, task);
    for (size_t i = 0; done && i < FIGURE_COUNT; i++)
        done = (figures[i] = findings_evaluate(findings, &listing, formulas[i], task)) != NULL;
    for (size_t group = 0; done && group < listing.rows->count; group++)
        report(findings, &listing, group, figures, in_intervals);
    for (size_t i = 0; i < FIGURE_COUNT; i++) free(figures[i]);
    listing_done(&listing);
    return done;
}
