#include <countertop/view/metric_summary.h>

#include <math.h>

enum { MOST_ROWS = 16, FEW_ROWS = 8 };

/* In percent of a peak. The findings call a kernel bound from the same share of its roof. */
#define LIMITING_FROM 50.0
/* Of the greatest among rivals. */
#define IN_USE_FROM 0.1

/* How near a resource is to its peak, in percent. NaN for any other metric, and where it is not known. */
static double load_of(const MetricRow *row)
{
    return row->metric->resource && !row->doubts[FIGURE_PERCENT] ? value_or_nan(row->figures[FIGURE_PERCENT])
                                                                 : NAN;
}

/* NULL if no load is known. */
static const MetricRow *busiest(const Metrics *metrics)
{
    const MetricRow *most = NULL;
    for (const MetricRow *row = metrics->rows.items; row < ARRAY_END(&metrics->rows); row++)
        if (load_of(row) >= 0 && (!most || load_of(row) > load_of(most))) most = row;
    return most;
}

/* Where none of the rivals has done anything, the first that was counted stands for all. */
static bool is_in_use(const Metrics *metrics, const MetricRow *row)
{
    const MetricRow *first = NULL;
    double most = 0;
    for (const MetricRow *rival = metrics->rows.items; rival < ARRAY_END(&metrics->rows); rival++) {
        if (rival->metric->rivals != row->metric->rivals || !metric_has_counters(rival)) continue;
        if (!first) first = rival;
        most = fmax(most, value_or_nan(rival->figures[FIGURE_VALUE]));
    }
    return most > 0 ? value_or_nan(row->figures[FIGURE_VALUE]) >= IN_USE_FROM * most : row == first;
}

typedef enum Tier { TIER_RATE_IN_USE, TIER_RESOURCE, TIER_OTHER, TIER_UNKNOWN } Tier;

static Tier tier_of(const MetricRow *row)
{
    if (row->figures[FIGURE_VALUE].tag == VALUE_MISSING) return TIER_UNKNOWN;
    if (row->metric->rivals && value_to_real(row->figures[FIGURE_VALUE]) > 0) return TIER_RATE_IN_USE;
    return row->metric->resource ? TIER_RESOURCE : TIER_OTHER;
}

static int compare_rows(const void *a, const void *b)
{
    const MetricRow *left = *(const MetricRow *const *)a;
    const MetricRow *right = *(const MetricRow *const *)b;
    if (tier_of(left) != tier_of(right)) return tier_of(left) < tier_of(right) ? -1 : 1;
    if (left->metric->in_summary != right->metric->in_summary) return left->metric->in_summary ? -1 : 1;
    const double loads[] = {fmax(load_of(left), -1), fmax(load_of(right), -1)};
    return loads[0] != loads[1] ? (loads[0] < loads[1] ? 1 : -1) : (left > right) - (left < right);
}

void metrics_summarise(const Metrics *metrics, MetricRows *summary)
{
    const MetricRow *const end = metrics->rows.items + metrics->rows.count;
    const MetricRow *limit = busiest(metrics);
    if (limit) ARRAY_PUSH(summary, limit);
    const size_t first = summary->count;
    for (const MetricRow *row = metrics->rows.items; row < end; row++)
        if (row != limit && row->metric->in_summary && metric_has_counters(row) &&
            (!row->metric->rivals || is_in_use(metrics, row)))
            ARRAY_PUSH(summary, row);
    /* A file with few counters has few of the usual metrics, so its others fill the space. Trees are open
     * anyway. */
    const bool has_few = summary->count < FEW_ROWS;
    for (const MetricRow *row = metrics->rows.items; has_few && row < end && summary->count < MOST_ROWS;
         row++)
        if (row != limit && !row->metric->in_summary && metric_has_counters(row) && row->depth == 0 &&
            (row + 1 == end || row[1].depth == 0))
            ARRAY_PUSH(summary, row);
    if (summary->count > first)
        qsort(summary->items + first, summary->count - first, sizeof *summary->items, compare_rows);
}

static bool knows_load(const Metrics *metrics, const char *resource)
{
    for (size_t i = 0; i < metrics->rows.count; i++)
        if (metrics->rows.items[i].metric->resource == resource && load_of(&metrics->rows.items[i]) >= 0)
            return true;
    return false;
}

/* Whether the load is known of every resource in the summary. One that is not may be the busiest. */
static bool knows_every_load(const Metrics *metrics)
{
    for (size_t i = 0; i < metrics->rows.count; i++) {
        const Metric *metric = metrics->rows.items[i].metric;
        if (metric->resource && metric->in_summary && !knows_load(metrics, metric->resource)) return false;
    }
    return true;
}

void metrics_describe_limit(const Metrics *metrics, Text *text)
{
    const MetricRow *limit = busiest(metrics);
    if (!limit) return;
    const char *lead = !knows_every_load(metrics)        ? "Busiest of those that are known:"
                       : load_of(limit) >= LIMITING_FROM ? "Limited by"
                                                         : "Nothing is near its peak. Busiest:";
    text_printf(text, "%s %s, at %s of peak.", lead, limit->metric->resource,
                label_number(limit->figures[FIGURE_PERCENT], UNIT_PERCENT, EVERY_DIGIT).text);
}
