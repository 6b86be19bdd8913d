/* A profiler's own advice, such as that of ncu's rules. Each column of it gives a finding for each kernel. */
#include "finder.h"

#include <countertop/model/reading.h>
#include <countertop/model/schema.h>

#include <math.h>

enum { TEXT, SAVING, LOCAL_GAIN, DURATION, INPUT_COUNT };

/* One piece of advice on one call. Its figures are NaN where they are not known. */
typedef struct Remark {
    const char *text;
    double saving;     /* in percent of the call's time */
    double local_gain; /* in percent; it says nothing of the time */
    double duration;
} Remark;

/* The advice on a kernel's calls. */
typedef struct Advised {
    size_t calls;
    double stake; /* NaN unless a call has both a saving and a duration */
    Remark foremost;
} Advised;

typedef struct Gathering {
    const Grouping *grouping;
    Advised *kernels;
} Gathering;

static bool is_above(double a, double b)
{
    return a > b || (isnan(b) && !isnan(a));
}

static bool matters_more(const Remark *a, const Remark *b)
{
    const double measures[][2] = {{a->saving * a->duration, b->saving * b->duration},
                                  {a->saving, b->saving},
                                  {a->duration, b->duration}};
    for (size_t i = 0; i < COUNT_OF(measures); i++)
        if (is_above(measures[i][0], measures[i][1]) || is_above(measures[i][1], measures[i][0]))
            return is_above(measures[i][0], measures[i][1]);
    return false;
}

static bool gather(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    const Gathering *gathering = context;
    for (size_t row = 0; row < blocks[TEXT]->rows; row++) {
        if (blocks[TEXT]->tags[row] != VALUE_TEXT || !row_set_has(gathering->grouping->rows, first_row + row))
            continue;
        const Remark remark = {
            block_get(blocks[TEXT], row).text, value_or_nan(block_get(blocks[SAVING], row)),
            value_or_nan(block_get(blocks[LOCAL_GAIN], row)), value_or_nan(block_get(blocks[DURATION], row))};
        Advised *kernel = &gathering->kernels[grouping_id(gathering->grouping, first_row + row)];
        if (kernel->calls++ == 0) kernel->stake = NAN;
        if (kernel->calls == 1 || matters_more(&remark, &kernel->foremost)) kernel->foremost = remark;
        const double saved = remark.saving / 100 * remark.duration;
        if (!isnan(saved)) kernel->stake = isnan(kernel->stake) ? saved : kernel->stake + saved;
    }
    return true;
}

static void report(Findings *findings, const Column *column, size_t row, const Advised *kernel)
{
    const Remark *remark = &kernel->foremost;
    const size_t length = first_sentence_length(remark->text);
    const char *rest = remark->text + length;
    const Topic topic = {
        column->name, "kernels",
        *rest ? strings_printf(findings->strings, "%s (The advice is %s's.)", rest + 1, column->adviser)
              : NULL,
        "metrics"};
    Finding *finding = findings_add_row(findings, &topic, row, kernel->stake);
    if (!isnan(kernel->stake) && findings->times[row] > 0)
        text_printf(&finding->headline, "a fix would save %s of its time, by %s's estimate",
                    label_share(kernel->stake, findings->times[row]).text, column->adviser);
    else
        text_printf(&finding->headline, "%s has advice on %s", column->adviser,
                    label_plural(kernel->calls, "call", "calls").text);
    Text *evidence = &finding->evidence;
    const size_t calls = findings->listing.grouping->sizes.items[row];
    text_printf(evidence, "%s says: %.*s", column->adviser, (int)length, remark->text);
    if (kernel->calls > 1)
        text_printf(evidence, " That is the costliest of %s such calls, out of %s.",
                    label_count(kernel->calls).text, label_count(calls).text);
    else if (calls > 1)
        text_printf(evidence, " That is one call out of %s.", label_count(calls).text);
    if (!isnan(kernel->stake) && findings->times[row] > 0)
        text_printf(evidence, " By its estimate, a fix saves %s of the kernel's time.",
                    label_real(100 * kernel->stake / findings->times[row], UNIT_PERCENT).text);
    else if (!isnan(remark->saving))
        text_printf(evidence, " By its estimate, a fix saves %s of the call's time.",
                    label_real(remark->saving, UNIT_PERCENT).text);
    else if (!isnan(remark->local_gain))
        text_printf(evidence, " It estimates a local gain of %s, which does not tell the time saved.",
                    label_real(remark->local_gain, UNIT_PERCENT).text);
}

/* A column that never got a value is not in the table. The text stands in for it, as it has no numbers. */
static Column estimate_beside(const Findings *findings, const Column *advice, const char *suffix)
{
    const Column *column = table_find(findings->selection->table,
                                      strings_printf(findings->strings, "%s%s", advice->name, suffix));
    return column ? *column : *advice;
}

static bool report_column(Findings *findings, const Column *advice, Task *task)
{
    const Grouping *grouping = findings->listing.grouping;
    const Column columns[INPUT_COUNT] = {*advice, estimate_beside(findings, advice, SAVING_SUFFIX),
                                         estimate_beside(findings, advice, LOCAL_GAIN_SUFFIX),
                                         *table_standard(findings->selection->table, COLUMN_DURATION)};
    Gathering gathering = {grouping, memory_zeroed(grouping->count, sizeof(Advised))};
    const bool done =
        columns_scan(task, &(Scan){columns, INPUT_COUNT, grouping->rows, true, &gathering, gather});
    for (size_t row = 0; done && row < grouping->count; row++)
        if (gathering.kernels[row].calls > 0) report(findings, advice, row, &gathering.kernels[row]);
    free(gathering.kernels);
    return done;
}

bool find_advice(Findings *findings, Task *task)
{
    const ColumnArray *columns = &findings->selection->table->columns;
    bool done = true;
    for (size_t i = 0; done && i < columns->count; i++)
        done = !columns->items[i].adviser || report_column(findings, &columns->items[i], task);
    return done;
}
