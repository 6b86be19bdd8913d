#include <countertop/analysis/compare/verdicts.h>

#include "kept_strata.h"
#include "kernel_matching.h"

#include <countertop/model/sources.h>

#include <math.h>

Method comparison_method(const Query *query)
{
    return (Method){query->per && strcmp(query->per, "dispatch") == 0,
                    query_threshold(query, USUAL_CHANGE_PERCENT), .has_order = true};
}

const char *verdict_word(Trend trend, bool of_time)
{
    static const char *const words[][2] = {[TREND_SAME] = {"same", "same"},
                                           [TREND_HIGHER] = {"higher", "slower"},
                                           [TREND_LOWER] = {"lower", "faster"}};
    return words[trend][of_time];
}

static Label label_change(double percent)
{
    return label_number(value_real(percent), UNIT_CHANGE, EVERY_DIGIT);
}

const char *why_no_verdict(StringPool *strings, const Change *change, const Evidence *evidence,
                           const char *calls)
{
    if (!change->knows_noise)
        return strings_printf(strings, "too few like %s to tell a change from noise (%.0f and %.0f)", calls,
                              evidence->sides[BEFORE].calls, evidence->sides[NOW].calls);
    if (evidence_share_left_out(evidence) > 0.5)
        return "most of its time has no counterpart on the other side";
    double least = 0;
    double most = 0;
    change_bounds(change, &least, &most);
    if (isnan(least) || isnan(most)) return "noise leaves it open";
    return strings_printf(strings, "noise leaves it open: the change may lie anywhere between %s and %s",
                          label_change(least).text, label_change(most).text);
}

/* What else than the time of like calls has changed the total. */
static const char *explain_total(StringPool *strings, const Change *change, const Evidence *evidence,
                                 Method method)
{
    const double calls[] = {evidence->sides[NOW].calls, evidence->sides[BEFORE].calls};
    if (isnan(change->like_percent)) return "no grid in common";
    if (method.by_call || fabs(change->percent - change->like_percent) < method.threshold) return NULL;
    return strings_printf(strings, "%s; like calls changed by %s",
                          calls[NOW] == calls[BEFORE]  ? "other grids"
                          : calls[NOW] > calls[BEFORE] ? "more calls"
                                                       : "fewer calls",
                          label_change(change->like_percent).text);
}

enum { CHANGE, VERDICT, LIKE_CHANGE, P_VALUE, NOTE, MOVED, COLUMN_COUNT };

static void judge(StringPool *strings, const Evidence *evidence, Method method, Shape shape, Value *cells)
{
    const Change change = change_of(evidence, true);
    const Trend trend = change_trend(&change, evidence, method.threshold);
    const char *verdict = verdict_word(trend, true);
    if (!verdict && change.is_compared && shape == SHAPE_PICTURE)
        verdict = change.knows_noise ? "unclear" : "too few";
    cells[CHANGE] = value_real(change.percent);
    cells[VERDICT] = value_text(verdict);
    cells[LIKE_CHANGE] = value_real(change.like_percent);
    if (change.knows_noise || trend != TREND_UNSURE) cells[P_VALUE] = value_real(chance_of_change(&change));
    cells[NOTE] = value_text(!change.is_compared     ? "one side has no durations"
                             : trend == TREND_UNSURE ? why_no_verdict(strings, &change, evidence, "calls")
                                                     : explain_total(strings, &change, evidence, method));
    if (change.is_compared) cells[MOVED] = value_real(round(fabs(change.sums[NOW] - change.sums[BEFORE])));
}

static void add_judged(Listing *listing, const Strata *strata, Method method, Shape shape)
{
    const Column columns[COLUMN_COUNT] = {
        {"change_percent", .unit = UNIT_CHANGE,
         .meaning = method.by_call ? "the change of the time that a call takes, within like grids"
                                   : "the change of the total time"},
        {"verdict", .type = COLUMN_TEXT,
         .meaning = "slower or faster if the change is beyond noise and large enough to matter, and same if "
                    "such a change is ruled out"},
        {"like_change_percent", .unit = UNIT_CHANGE, .hidden = true,
         .meaning = "the change in time if the baseline had made the same calls with the same grids"},
        {"p_value", .hidden = true, .meaning = "the chance of so large a change if nothing had changed"},
        {"note", .type = COLUMN_TEXT, .hidden = true},
        {"moved_ns", .unit = UNIT_NANOSECONDS, .hidden = true,
         .meaning = "the time that the change, or the kernel if it is new or gone, accounts for"}};
    const size_t count = listing->grouping->count;
    Block *blocks[COLUMN_COUNT];
    for (size_t i = 0; i < COLUMN_COUNT; i++) blocks[i] = block_new(count);
    for (size_t first = 0, end = 0; first < strata->count && strata->keys[first].part < count; first = end) {
        end = strata_end_of_part(strata, first);
        const uint32_t group = strata->keys[first].part;
        const Evidence evidence = strata_weigh(strata, first, end, method);
        Value cells[COLUMN_COUNT] = {{0}};
        if (listing->baseline->matches[group] != NO_ROW) {
            judge(listing->strings, &evidence, method, shape, cells);
        } else {
            cells[VERDICT] = value_text("new");
            cells[MOVED] = value_real(round(evidence.sides[NOW].sum + evidence.left_out[NOW]));
        }
        for (size_t i = 0; i < COLUMN_COUNT; i++)
            block_set(blocks[i], group,
                      cells[i].tag == VALUE_TEXT
                          ? value_text(strings_intern_text(listing->strings, cells[i].text))
                          : cells[i]);
    }
    for (size_t i = 0; i < COLUMN_COUNT; i++) table_add_block(listing->own, columns[i], blocks[i]);
}

/* Gives the baseline's groups their calls and totals for as many profiles as there are now. */
static void add_even_sums(Listing *base, const Strata *strata, const uint32_t *parts, size_t part_count)
{
    Column columns[] = {*table_standard(base->own, COLUMN_CALLS), *table_standard(base->own, COLUMN_TOTAL)};
    columns[0].name = "baseline_calls";
    columns[1].name = "baseline_total_ns";
    double(*sums)[2] = memory_zeroed(strata->is_evened ? part_count : 1, sizeof *sums);
    for (size_t i = 0; strata->is_evened && i < strata->count; i++) {
        const Sample *sample = &strata->samples[i][BEFORE];
        sums[strata->keys[i].part][0] += sample->calls;
        if (sample->measured > 0) sums[strata->keys[i].part][1] += sample->calls * sample->mean;
    }
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (!strata->is_evened) {
            table_add(base->own, columns[i]);
            continue;
        }
        Block *block = block_new(base->grouping->count);
        for (size_t group = 0; group < block->rows; group++) {
            const double sum = sums[parts[group]][i];
            if (sum > 0) block_set(block, group, value_real(i == 0 ? sum : round(sum)));
        }
        table_add_block(base->own,
                        (Column){columns[i].name, .kind = columns[i].kind, .unit = columns[i].unit}, block);
    }
    free(sums);
}

/* The baseline's side is its column of the described name, if it has one. */
static void add_compared(Listing *listing, const char *figure, bool as_change, Column described)
{
    const Table *base = listing->baseline->listing.own;
    const Column *theirs = table_find(base, described.name);
    Column column = baseline_column(listing, *table_find(listing->own, figure),
                                    theirs ? *theirs : *table_find(base, figure), as_change);
    column.name = described.name;
    column.meaning = described.meaning;
    column.hidden = described.hidden;
    table_add(listing->own, column);
}

bool listing_add_verdicts(Listing *listing, const Query *query, Shape shape, Task *task)
{
    Baseline *baseline = listing->baseline;
    Method method = comparison_method(query);
    method.by_call |= baseline->one_kernel;
    uint32_t *parts[SIDE_COUNT];
    match_number_parts(listing, parts);
    Strata strata;
    const bool done = strata_recall_or_collect(
        &strata,
        &(StrataRequest){
            {listing, &baseline->listing}, {parts[NOW], parts[BEFORE]}, method.by_call, baseline->one_kernel},
        task);
    /* The marked kernel is the last stratum, and stands for every other's baseline. */
    for (size_t i = 0; done && baseline->one_kernel && i < strata.count; i++)
        strata.samples[i][BEFORE] = strata.samples[strata.count - 1][BEFORE];
    if (done) {
        strata.is_evened &= !baseline->one_kernel;
        add_even_sums(&baseline->listing, &strata, parts[BEFORE],
                      listing->grouping->count + baseline->listing.grouping->count);
        add_compared(listing, standard_name(COLUMN_MEDIAN), false,
                     (Column){"baseline_ns", .meaning = "the median duration in the baseline"});
        add_judged(listing, &strata, method, shape);
        add_compared(
            listing, standard_name(COLUMN_CALLS), false,
            (Column){"baseline_calls", .hidden = true,
                     .meaning = "the dispatches in the baseline, for as many profiles as there are now"});
        add_compared(
            listing, standard_name(COLUMN_TOTAL), false,
            (Column){"baseline_total_ns", .hidden = true,
                     .meaning = "the total time in the baseline, for as many profiles as there are now"});
        add_compared(listing, standard_name(COLUMN_MEDIAN), true,
                     (Column){"median_change_percent", .hidden = true,
                              .meaning = "the change of the median duration"});
    }
    strata_done(&strata);
    for (size_t side = 0; side < SIDE_COUNT; side++) free(parts[side]);
    return done;
}
