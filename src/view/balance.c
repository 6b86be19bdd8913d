#include <countertop/view/balance.h>

#include "divisor.h"

#include <countertop/query/numbers.h>
#include <countertop/view/view.h>

#include <math.h>

/* A larger list of runs marks no outliers, because their values would have to be held in memory. */
enum { MOST_PICTURED_CELLS = 20000000 };

static double threshold_of(const Query *query)
{
    return query_threshold(query, USUAL_OUTLIER_PERCENT);
}

static void balances_delete(void *picture)
{
    Balances *balances = picture;
    for (size_t i = 0; i < balances->column_count; i++) free(balances->columns[i]);
    free(balances->columns);
    free(balances->regions);
    free(balances);
}

const PictureType balances_type = {balances_delete};

const Balance *balance_at(const Result *result, size_t position, size_t column)
{
    const Balances *balances = result_balances(result);
    if (!balances || !balances->columns[column] || position >= result->sheet.row_count) return NULL;
    const Balance *balance =
        &balances->columns[column][balances->regions[sheet_row(&result->sheet, position)]];
    return balance->count > 0 ? balance : NULL;
}

void balance_append_verdict(Text *text, const Balance *balance, double threshold)
{
    if (balance->count == 1)
        text_add(text, "one value, so nothing to compare");
    else if (balance->balanced)
        text_printf(text, "balanced: all within %g %% of the median", threshold);
    else if (balance->outliers == 0)
        text_printf(text, "spread beyond %g %% of the median, but none stands out", threshold);
    else
        text_printf(text, "%s more than %g %% from the median",
                    label_plural(balance->outliers, "outlier", "outliers").text, threshold);
}

/* A Balance for each region. Its count is 0 where the region has no values. */
static Balance *balance_regions(const double *values, const uint32_t *regions, size_t count,
                                size_t region_count, double threshold)
{
    RealArray *samples = memory_zeroed(region_count, sizeof *samples);
    Balance *balances = memory_zeroed(region_count, sizeof *balances);
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i])) ARRAY_PUSH(&samples[regions[i]], values[i]);
    for (size_t i = 0; i < region_count; i++) {
        if (samples[i].count > 0) balances[i] = balance_of(samples[i].items, samples[i].count, threshold);
        free(samples[i].items);
    }
    free(samples);
    return balances;
}

bool balance_sheet(Result *result, const Selection *selection, Task *task)
{
    const ColumnArray *columns = &result->sheet.table->columns;
    const RowSet *rows = selection->rows;
    if (rows->count * columns->count > MOST_PICTURED_CELLS) return true;
    KeyTable names = {0};
    uint32_t *regions = numbers_regions(task, selection, &names);
    Balances *balances = result_set_picture(result, &balances_type, memory_new(1, sizeof *balances));
    *balances = (Balances){MAX(names.count, 1), memory_zeroed(rows->row_count, sizeof(uint32_t)),
                           memory_zeroed(columns->count, sizeof(Balance *)), columns->count,
                           threshold_of(&result->query)};
    key_table_done(&names);
    bool done = regions != NULL;
    for (size_t row = 0, place = 0; done && row < rows->row_count; row++)
        balances->regions[row] = row_set_has(rows, row) ? regions[place++] : NO_INDEX;
    for (size_t i = 0; done && i < columns->count; i++) {
        const Column *column = &columns->items[i];
        if (column->type != COLUMN_NUMBER || (column->kind != KIND_COUNT && column->kind != KIND_LEVEL) ||
            column->is_annotation)
            continue;
        double *values = numbers_read(task, column, 1, rows);
        done = values != NULL;
        if (done)
            balances->columns[i] =
                balance_regions(values, regions, rows->count, balances->region_count, balances->threshold);
        free(values);
    }
    free(regions);
    return done;
}

static void add_balance(SmallTable *rows, const char *counter, Value region, const Balance *balance,
                        double threshold)
{
    static const char *const bars[] = {"_", ".", ":", "|"};
    Text verdict = {0};
    Text histogram = {0};
    balance_append_verdict(&verdict, balance, threshold);
    uint32_t most = 1;
    for (size_t i = 0; i < BALANCE_BINS; i++) most = MAX(most, balance->bins[i]);
    for (size_t i = 0; i < BALANCE_BINS; i++)
        text_add(&histogram, bars[((size_t)balance->bins[i] * 3 + most - 1) / most]);
    rows_add(rows, (Value[]){value_text(counter), region, value_integer(balance->count),
                             value_real(balance->least), value_real(balance->mean), value_real(balance->most),
                             value_real(balance->imbalance), value_integer(balance->outliers),
                             value_text(text_string(&verdict)), value_text(text_string(&histogram))});
    text_done(&verdict);
    text_done(&histogram);
}

static bool list_balances(Result *result, Selection *selection, Task *task)
{
    const bool has_regions = table_standard(selection->table, COLUMN_REGION) != NULL;
    const Column heads[] = {{"counter", .type = COLUMN_TEXT},
                            {"region", .type = COLUMN_TEXT, .hidden = !has_regions},
                            {"runs"},
                            {"min", .is_mixed = true},
                            {"mean", .is_mixed = true},
                            {"max", .is_mixed = true},
                            {"imbalance", .meaning = "the greatest over the mean"},
                            {"outliers"},
                            {"verdict", .type = COLUMN_TEXT},
                            {"histogram", .type = COLUMN_TEXT, .meaning = "the runs from min to max"}};
    SmallTable rows = {selection->strings, heads, COUNT_OF(heads)};
    ColumnArray counters = {0};
    numbers_list(selection, &counters);
    KeyTable names = {0};
    uint32_t *regions = numbers_regions(task, selection, &names);
    bool done = regions != NULL;
    for (size_t i = 0; done && i < counters.count; i++) {
        double *values = divisor_apply_to_column(result, selection, &counters.items[i], &task->error)
                             ? numbers_read(task, &counters.items[i], 1, selection->rows)
                             : NULL;
        done = values != NULL;
        Balance *balances = done ? balance_regions(values, regions, selection->rows->count,
                                                   MAX(names.count, 1), threshold_of(&result->query))
                                 : NULL;
        for (size_t k = 0; done && k < MAX(names.count, 1); k++)
            if (balances[k].count > 0)
                add_balance(&rows, counters.items[i].name,
                            has_regions ? key_table_value(&names, k, 0) : value_missing(), &balances[k],
                            threshold_of(&result->query));
        free(balances);
        free(values);
    }
    key_table_done(&names);
    free(regions);
    free(counters.items);
    return list_rows(result, &rows, done, has_regions ? 2 : 1, NULL, task);
}

const View balance_view = {
    .name = "balance",
    .report = {"Balance", 24, "How evenly each counter is spread over the runs.", .omitted = "histogram",
               .needs_several = true},
    .subject = SUBJECT_RUNS,
    .rows = list_balances,
    .takes = TAKES(QUERY_PER) | TAKES(QUERY_THRESHOLD),
    .divides_counts = true,
};
