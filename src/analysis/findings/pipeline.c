/* The part of the top-down tree, or of POWER5's CPI breakdown, that takes the most of a core's time. */
#include "run_groups.h"

#include <math.h>

#define LEAST_PERCENT 30.0

static const char for_memory[] =
    "The core waits for data. Walk through memory in order, block loops so that their data stays in the "
    "cache, use smaller types, and keep each thread's data on its own NUMA node.";
static const char for_units[] =
    "Break long chains of dependent operations, replace divisions, and vectorise the "
    "hot loops.";
static const char for_code[] =
    "The core waits for instructions. Make the hot code smaller and straighter, with "
    "profile-guided and link-time optimisation, and fewer indirect calls.";
static const char for_branches[] =
    "Find the mispredicted branches with perf record -e branch-misses. Sort their "
    "data, or replace them by arithmetic.";

/* The metrics of the trees. The first is the useful work, which needs no advice.
 * Their places in the trees are the catalog's. */
typedef struct Portion {
    const char *metric;
    const char *words;
    const char *advice;
} Portion;

static const Portion slots[] = {
    {"retiring_share", "retiring"},
    {"bad_speculation_share", "bad speculation", for_branches},
    {"branch_mispredicts_share", "mispredicted branches", for_branches},
    {"machine_clears_share", "machine clears",
     "Look for threads that write to the same cache line, and for code that modifies itself."},
    {"frontend_bound_share", "front-end stalls", for_code},
    {"fetch_latency_share", "fetch latency", for_code},
    {"fetch_bandwidth_share", "fetch bandwidth", for_code},
    {"backend_bound_share", "back-end stalls",
     "The core waits for memory or for its execution units. To see which, count level 2 as well, with perf "
     "stat -M TopdownL2, or -M PipelineL2 on AMD."},
    {"memory_bound_share", "memory", for_memory},
    {"core_bound_share", "execution units", for_units},
    {0},
};

static const Portion cycles[] = {
    {"cpi_completion", "completion"},
    {"cpi_empty", "an empty completion table", for_code},
    {"cpi_empty_icache", "instruction cache misses", for_code},
    {"cpi_empty_branch", "mispredicted branches", for_branches},
    {"cpi_stall", "completion stalls",
     "Count the groups 28 to 31 as well, to see which unit the core waits for."},
    {"cpi_stall_lsu", "loads and stores", for_memory},
    {"cpi_stall_fxu", "the fixed-point unit", for_units},
    {"cpi_stall_fpu", "the floating-point unit", for_units},
    {0},
};

typedef struct Tree {
    const char *rule;
    const Portion *portions;
    const char *root;  /* the metric that the top portions are under; NULL if they are percentages */
    const char *whole; /* what they are shares of */
} Tree;

static const Tree trees[] = {{"top-down", slots, NULL, "slots"},
                             {"cpi-breakdown", cycles, "cpi_breakdown", "cycles"}};

enum { MOST_PORTIONS = COUNT_OF(slots) };
_Static_assert(COUNT_OF(cycles) <= MOST_PORTIONS, "a judgement has room for every tree");

/* A tree over the groups of a listing. Its arrays are by group, with NaN for missing. */
typedef struct Judgement {
    Findings *findings;
    const Tree *tree;
    const Listing *listing;
    double *percents[MOST_PORTIONS];
    double *means[MOST_PORTIONS]; /* for groups whose rows have no cycles to be weighed by */
    double *times;
    double *busy;     /* the time on a CPU, summed over the threads */
    double *coverage; /* the part of the time that the tree is about */
} Judgement;

static bool is_weighed(const Judgement *judgement, size_t portion, size_t group)
{
    return judgement->percents[portion] && !isnan(judgement->percents[portion][group]);
}

static double percent_of(const Judgement *judgement, size_t portion, size_t group)
{
    const double *percents =
        (is_weighed(judgement, portion, group) ? judgement->percents : judgement->means)[portion];
    return percents ? percents[group] : NAN;
}

static bool lies_under(const Judgement *judgement, size_t portion, const char *parent)
{
    const char *own =
        catalog_find(judgement->findings->selection->catalog, judgement->tree->portions[portion].metric)
            ->parent;
    return own && parent ? strcmp(own, parent) == 0 : !own && !parent;
}

/* SIZE_MAX if none of the portions under the parent is known. */
static size_t greatest_under(const Judgement *judgement, const char *parent, size_t group)
{
    size_t greatest = SIZE_MAX;
    for (size_t i = 0; judgement->tree->portions[i].metric; i++)
        if (lies_under(judgement, i, parent) && percent_of(judgement, i, group) >= 0 &&
            (greatest == SIZE_MAX ||
             percent_of(judgement, i, group) > percent_of(judgement, greatest, group)))
            greatest = i;
    return greatest;
}

/* "retiring 12.0 %, back-end stalls 81.0 %". */
static void append_portions(Text *text, const Judgement *judgement, const char *parent, size_t group)
{
    const char *separator = "";
    for (size_t i = 0; judgement->tree->portions[i].metric; i++) {
        if (!lies_under(judgement, i, parent) || isnan(percent_of(judgement, i, group))) continue;
        text_printf(text, "%s%s %s", separator, judgement->tree->portions[i].words,
                    label_real(percent_of(judgement, i, group), UNIT_PERCENT).text);
        separator = ", ";
    }
    text_add_char(text, '.');
}

/* The percentage that the top portions make up; 100 unless all are known. On AMD, the slots of the core's
 * other thread are in none of them. */
static double own_percent(const Judgement *judgement, size_t group)
{
    double sum = 0;
    for (size_t i = 0; judgement->tree->portions[i].metric; i++)
        if (lies_under(judgement, i, judgement->tree->root)) sum += percent_of(judgement, i, group);
    return sum > 0 && sum < 100 ? sum : 100;
}

static void judge_group(const Judgement *judgement, size_t group)
{
    const Tree *tree = judgement->tree;
    const size_t top = greatest_under(judgement, tree->root, group);
    const double coverage = isnan(judgement->coverage[group]) ? 1 : judgement->coverage[group];
    if (coverage < 0.5) {
        findings_skip(judgement->findings, tree->rule,
                      "The program ran mostly on efficiency cores, and the tree is of the performance cores.",
                      "Bind it to the performance cores, with taskset.");
        return;
    }
    if (top == SIZE_MAX || !tree->portions[top].advice ||
        percent_of(judgement, top, group) < LEAST_PERCENT * own_percent(judgement, group) / 100)
        return;
    const Portion *outer = &tree->portions[top];
    const double percent = percent_of(judgement, top, group);
    const size_t below = greatest_under(judgement, outer->metric, group);
    const bool has_cause = below != SIZE_MAX && percent_of(judgement, below, group) >= percent / 2;
    const Portion *cause = has_cause ? &tree->portions[below] : outer;
    const Topic topic = {tree->rule, "measurements or regions", cause->advice, "metrics"};
    const double lost = coverage * fmin(percent, 100) / 100;
    Findings *findings = judgement->findings;
    /* A program that sleeps has no slots to lose. */
    const double running =
        judgement->busy[group] < judgement->times[group] ? judgement->busy[group] : judgement->times[group];
    Finding *finding = findings_add_group(findings, &topic, judgement->listing, group,
                                          judgement->listing->key_count, lost * running);
    finding->subject_share = running / findings->total;
    if (isnan(finding->share) && judgement->listing->rows->count == 1) finding->share = lost;
    finding->metric = cause->metric;
    text_printf(&finding->headline, "%s of the %s lost to %s", label_real(percent, UNIT_PERCENT).text,
                tree->whole, outer->words);
    if (has_cause)
        text_printf(&finding->headline, ", %s to %s",
                    label_real(percent_of(judgement, below, group), UNIT_PERCENT).text, cause->words);
    text_printf(&finding->evidence, "The core loses most to %s. Of the %s%s%s: ", cause->words,
                coverage < 1 ? "performance cores' " : "", tree->whole,
                is_weighed(judgement, top, group) ? "" : ", as a mean over the runs");
    append_portions(&finding->evidence, judgement, tree->root, group);
    if (below == SIZE_MAX) return;
    text_printf(&finding->evidence, " Within %s: ", outer->words);
    append_portions(&finding->evidence, judgement, outer->metric, group);
}

static bool judge_tree(Findings *findings, const Tree *tree, Task *task)
{
    Listing listing;
    Judgement judgement = {findings, tree, &listing};
    /* POWER5's events take several runs, which only make a tree together. */
    bool done =
        (tree->root ? listing_init_grouped(&listing, findings->selection,
                                           findings->context->profile->stack_column, task)
                    : list_like_runs(&listing, findings, NULL, task)) &&
        (judgement.times =
             findings_evaluate(findings, &listing, runtime_formula(findings->selection->table), task)) &&
        (judgement.busy = findings_evaluate(findings, &listing, "total(1e9 * cpu_busy_seconds)", task)) &&
        (judgement.coverage = findings_evaluate(findings, &listing, "cpu_performance_share", task));
    for (size_t i = 0; done && tree->portions[i].metric; i++) {
        const char *metric = tree->portions[i].metric;
        const char *percent =
            tree->root ? strings_printf(findings->strings, "100 * %s / %s", metric, tree->root) : metric;
        const char *mean = strings_printf(findings->strings, "average(%s)", percent);
        done = (judgement.percents[i] = findings_evaluate(findings, &listing, percent, task)) &&
               (judgement.means[i] = findings_evaluate(findings, &listing, mean, task));
    }
    for (size_t group = 0; done && group < listing.rows->count; group++) judge_group(&judgement, group);
    for (size_t i = 0; i < MOST_PORTIONS; i++) {
        free(judgement.percents[i]);
        free(judgement.means[i]);
    }
    free(judgement.times);
    free(judgement.busy);
    free(judgement.coverage);
    listing_done(&listing);
    return done;
}

/* Without the useful work, no other portion is known to be the greatest. */
bool find_pipeline_bounds(Findings *findings, Task *task)
{
    for (size_t i = 0; i < COUNT_OF(trees); i++)
        if (findings_compile(findings, trees[i].portions[0].metric, &(Compiled){0}))
            return judge_tree(findings, &trees[i], task);
    if (findings_compile(findings, "cpu_cycles", &(Compiled){0}))
        findings_skip(
            findings, trees[0].rule, "It needs top-down metrics, to judge how well the cores are used.",
            "Record them with perf stat -M TopdownL1 (PipelineL1 on AMD), or likwid-perfctr -g TMA.");
    return true;
}
