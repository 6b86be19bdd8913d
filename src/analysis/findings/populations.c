#include "populations.h"

#include "run_groups.h"

#include <countertop/base/averages.h>

#include <math.h>

enum { LEAST_MEMBERS = 2, GAP_PER_RANGE = 3, MOST_NAMED = 4 };

#define LEAST_MEMBER_SHARE 0.125
#define LEAST_RATIO 1.25

static const Topic by_time = {
    "two-populations", "regions",
    "The faster group waits for the slower. See whether the groups follow the sockets, the "
    "hosts or the kinds of core, or else how the work is divided.",
    "runs"};

static const Topic by_instructions = {
    "two-populations", "regions",
    "They take about the same time for different work. One group may spin while it "
    "waits for the other, or run on slower cores: check the split and the binding.",
    "runs"};

/* Divides the rows at the widest gap in their values. False unless that leaves two tight groups far apart. */
static bool split(const double *values, const IndexArray *rows, double noise, IndexArray *lesser,
                  IndexArray *greater)
{
    const size_t count = rows->count;
    double *sorted = memory_new(count, sizeof *sorted);
    bool are_known = true;
    for (size_t i = 0; i < count; i++) {
        sorted[i] = values[rows->items[i]];
        are_known &= sorted[i] > 0;
    }
    if (are_known) sort_reals(sorted, count);
    size_t cut = 1;
    for (size_t i = 2; i < count; i++)
        if (sorted[i] - sorted[i - 1] > sorted[cut] - sorted[cut - 1]) cut = i;
    const double gap = sorted[cut] - sorted[cut - 1];
    const bool is_split =
        are_known &&
        (double)MIN(cut, count - cut) >= fmax(LEAST_MEMBERS, LEAST_MEMBER_SHARE * (double)count) &&
        gap > noise && sorted[cut] >= LEAST_RATIO * sorted[cut - 1] &&
        gap > GAP_PER_RANGE * fmax(sorted[cut - 1] - sorted[0], sorted[count - 1] - sorted[cut]);
    for (size_t i = 0; is_split && i < count; i++) {
        IndexArray *side = values[rows->items[i]] < sorted[cut] ? lesser : greater;
        ARRAY_PUSH(side, rows->items[i]);
    }
    free(sorted);
    return is_split;
}

/* "rank 0, 1, 2, 3 and 4 more". */
static void append_members(Text *text, const Listing *listing, const IndexArray *rows)
{
    const size_t member = listing->key_count - 1;
    text_printf(text, "%ss ", listing->own->columns.items[member].name);
    for (size_t i = 0; i < MIN(rows->count, MOST_NAMED); i++) {
        if (i > 0) text_add(text, i + 1 == rows->count ? " and " : ", ");
        value_append_exact(text, key_table_value(&listing->grouping->keys, rows->items[i], member));
    }
    if (rows->count > MOST_NAMED)
        text_printf(text, " and %s more", label_count(rows->count - MOST_NAMED).text);
}

static void report(Findings *findings, const Peers *peers, bool of_time, const IndexArray *lesser,
                   const IndexArray *greater)
{
    const Listing *listing = peers->listing;
    const double *values = of_time ? peers->times : peers->counts->instructions;
    const Unit unit = of_time ? peers->unit : UNIT_NONE;
    const double less = median_at(values, lesser);
    const double more = median_at(values, greater);
    const Column *member = &listing->own->columns.items[listing->key_count - 1];
    Finding *finding = findings_add_group(
        findings, of_time ? &by_time : &by_instructions, listing, lesser->items[0], listing->key_count - 1,
        unit == UNIT_NANOSECONDS ? (more - less) * (double)lesser->count : NAN);
    finding->subject_share = finding->share;
    finding->metric = of_time ? peers->metric : "cpu_instructions";
    finding->sort = strings_printf(findings->strings, "-%s", finding->metric);
    if (!column_is(member, COLUMN_RUN)) finding->by = member->name;
    const char *measure = !of_time ? "instructions" : unit == UNIT_NONE ? "cycles" : "time";
    text_printf(&finding->headline, "%s %ss %s %s times the %s of the other %s",
                label_count(greater->count).text, member->name, of_time ? "take" : "run",
                label_rough(more / less).text, measure, label_count(lesser->count).text);
    Text *evidence = &finding->evidence;
    text_printf(evidence, "The median %s: %s for ", measure,
                label_number(value_real(more), unit, SHORTEN_LARGE).text);
    append_members(evidence, listing, greater);
    text_printf(evidence, ", but %s for ", label_number(value_real(less), unit, SHORTEN_LARGE).text);
    append_members(evidence, listing, lesser);
    text_add(evidence, ". None lies between.");
    const Contrast contrast = contrast_rows(peers->counts, greater, lesser, NULL);
    if (of_time || contrast.count > 0) contrast_append(evidence, &contrast, "The first group has");
}

static bool take_one_time(const Peers *peers, const IndexArray *lesser, const IndexArray *greater)
{
    const double times[] = {median_at(peers->times, lesser), median_at(peers->times, greater)};
    return fmax(times[0], times[1]) < LEAST_RATIO * fmin(times[0], times[1]);
}

static bool judge(Findings *findings, const Peers *peers, bool of_time)
{
    if (peers->rows->count < (size_t)2 * LEAST_MEMBERS) return false;
    IndexArray lesser = {0};
    IndexArray greater = {0};
    const bool is_split = of_time ? split(peers->times, peers->rows, peers->noise, &lesser, &greater)
                                  : split(peers->counts->instructions, peers->rows, 0, &lesser, &greater) &&
                                        take_one_time(peers, &lesser, &greater);
    if (is_split) report(findings, peers, of_time, &lesser, &greater);
    free(lesser.items);
    free(greater.items);
    return is_split;
}

bool judge_populations_by_time(Findings *findings, const Peers *peers)
{
    return judge(findings, peers, true);
}

void judge_populations_by_work(Findings *findings, const Peers *peers)
{
    judge(findings, peers, false);
}
