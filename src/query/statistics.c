#include <countertop/query/statistics.h>

#include <countertop/base/averages.h>
#include <countertop/base/once.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>
#include <countertop/model/table.h>

#include <math.h>
#include <pthread.h>

enum { CALLS, TOTAL, MEAN, MEDIAN, LEAST, MOST, DEVIATION, PERCENT, FIGURE_COLUMNS };

static const struct {
    ColumnId id;
    const char *meaning;
} figure_table[FIGURE_COLUMNS] = {
    [CALLS] = {COLUMN_CALLS, "the number of dispatches"},
    [TOTAL] = {COLUMN_TOTAL, "the sum of the durations"},
    [MEAN] = {COLUMN_MEAN, "the mean duration"},
    [MEDIAN] = {COLUMN_MEDIAN, "the middle duration, or the mean of the middle two"},
    [LEAST] = {COLUMN_MIN, "the shortest duration"},
    [MOST] = {COLUMN_MAX, "the longest duration"},
    [DEVIATION] = {COLUMN_STDDEV, "the sample deviation of the durations, which needs two calls"},
    [PERCENT] = {COLUMN_PERCENT, "the share of the selection's summed durations"},
};

/* A figure belongs to a whole group, so it is not summed again as a file's statistics are. */
static Column figure_column(size_t figure)
{
    Column column = standard_column(figure_table[figure].id);
    column.kind = KIND_ATTRIBUTE;
    column.meaning = figure_table[figure].meaning;
    return column;
}

/* Fills in each group's percent, and gives the total of all. */
static Value figures_share_out(Block *const *blocks)
{
    Value total = value_missing();
    for (size_t group = 0; group < blocks[TOTAL]->rows; group++) {
        const Value own = block_get(blocks[TOTAL], group);
        if (own.tag != VALUE_MISSING) total = total.tag == VALUE_MISSING ? own : value_add(total, own);
    }
    for (size_t group = 0; group < blocks[TOTAL]->rows; group++)
        block_set(blocks[PERCENT], group,
                  value_divide(value_multiply(value_integer(100), block_get(blocks[TOTAL], group)), total));
    return total;
}

/* Takes over the blocks. */
static Table *figures_table(Block *const *blocks)
{
    Table *table = table_new(blocks[CALLS]->rows);
    for (size_t i = 0; i < FIGURE_COLUMNS; i++) table_add_block(table, figure_column(i), blocks[i]);
    return table;
}

enum { GROUPS_PER_STEP = 8, PREFETCHED = 16 };

/* Nearly all durations are below four seconds, and so take half the memory. */
#define NO_DURATION UINT32_MAX
#define LONG_DURATION (UINT32_MAX - 1)

typedef struct Summary {
    const Grouping *grouping;
    ReadPlan *plan;
    uint32_t *durations;     /* group by group, each in the order of its rows */
    uint32_t *starts;        /* of each group's */
    pthread_mutex_t lock;    /* guards the next */
    int64_t *long_durations; /* in the places of those that are LONG_DURATION; NULL while there is none */
    Block *blocks[FIGURE_COLUMNS];
} Summary;

static uint32_t keep_long(Summary *summary, uint32_t place, int64_t duration)
{
    pthread_mutex_lock(&summary->lock);
    if (!summary->long_durations)
        summary->long_durations = memory_new(summary->grouping->rows->count, sizeof duration);
    summary->long_durations[place] = duration;
    pthread_mutex_unlock(&summary->lock);
    return LONG_DURATION;
}

static void collect_block(Summary *summary, size_t first_row, const Block *block, uint32_t *places)
{
    const Grouping *grouping = summary->grouping;
    uint32_t *durations = summary->durations;
    uint16_t rows[BLOCK_ROWS];
    const size_t count = row_set_list_block(grouping->rows, first_row, rows);
    for (size_t i = 0; i < count; i++) {
        const uint32_t place = places[grouping_id(grouping, first_row + rows[i])]++;
        const Cell *cell = &block->cells[rows[i]];
        durations[place] = block->tags[rows[i]] != VALUE_INTEGER ? NO_DURATION
                           : (uint64_t)cell->integer < LONG_DURATION
                               ? (uint32_t)cell->integer
                               : keep_long(summary, place, cell->integer);
        /* The processor cannot follow so many groups by itself. */
        __builtin_prefetch(durations + place + PREFETCHED, 1);
    }
}

static bool collect_stripe(Task *task, void *context, size_t step, void **product)
{
    (void)product;
    Summary *summary = context;
    const Grouping *grouping = summary->grouping;
    const Stripe *stripe = &grouping->stripes.items[step];
    const size_t end = step + 1 < grouping->stripes.count ? stripe[1].first_row : grouping->rows->row_count;
    uint32_t *places = memory_copy(summary->starts, grouping->count, sizeof *places);
    for (size_t group = 0; group < stripe->group_count; group++) places[group] += stripe->sizes[group];
    task->streaming = true;
    bool done = true;
    for (size_t index = stripe->first_row / BLOCK_ROWS; done && index < blocks_for(end); index++) {
        if (!row_set_touches_block(grouping->rows, index)) continue;
        Block *block = NULL;
        done = task_continues(task) && read_plan_run(summary->plan, task, index, &block);
        if (done) collect_block(summary, index * BLOCK_ROWS, block, places);
        block_release(block);
    }
    free(places);
    return done;
}

/* `values` has room for its calls. */
static void summarise_group(const Summary *summary, size_t group, int64_t *values)
{
    const size_t start = summary->starts[group];
    size_t count = 0;
    Integer total = 0;
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (size_t i = 0, calls = summary->grouping->sizes.items[group]; i < calls; i++) {
        const uint32_t own = summary->durations[start + i];
        if (own == NO_DURATION) continue;
        const int64_t value = own == LONG_DURATION ? summary->long_durations[start + i] : own;
        values[count++] = value;
        total += value;
        least = MIN(least, value);
        most = MAX(most, value);
    }
    if (count == 0) return;
    block_set(summary->blocks[TOTAL], group, value_integer(total));
    block_set(summary->blocks[MEAN], group, value_divide(value_integer(total), value_integer(count)));
    block_set_integer(summary->blocks[LEAST], group, least);
    block_set_integer(summary->blocks[MOST], group, most);
    block_set(summary->blocks[DEVIATION], group, deviation_of_integers(values, count, total));
    block_set(summary->blocks[MEDIAN], group, median_of_integers(values, count));
}

static bool summarise_groups(Task *task, void *context, size_t step, void **product)
{
    (void)task, (void)product;
    const Summary *summary = context;
    ARRAY(int64_t) values = {0};
    for (size_t group = step * GROUPS_PER_STEP;
         group < MIN((step + 1) * GROUPS_PER_STEP, summary->grouping->count); group++)
        summarise_group(summary, group, ARRAY_RESERVE(&values, summary->grouping->sizes.items[group]));
    free(values.items);
    return true;
}

/* Sets FIGURE_COLUMNS blocks, or none. */
static bool summarise(Task *task, const Grouping *grouping, const Column *durations, Block **blocks,
                      Value *total)
{
    Summary summary = {grouping, read_plan_new(durations, 1),
                       memory_new(grouping->rows->count + PREFETCHED, sizeof(uint32_t)),
                       memory_new(grouping->count, sizeof(uint32_t)), PTHREAD_MUTEX_INITIALIZER};
    for (uint32_t group = 0, next = 0; group < grouping->count; next += grouping->sizes.items[group++])
        summary.starts[group] = next;
    for (size_t i = 0; i < FIGURE_COLUMNS; i++)
        blocks[i] = summary.blocks[i] = i == CALLS ? grouping_sizes(grouping) : block_new(grouping->count);
    const size_t steps = (grouping->count + GROUPS_PER_STEP - 1) / GROUPS_PER_STEP;
    Workers *workers = task->workers;
    if (grouping->rows->count <= BLOCK_ROWS) task->workers = NULL; /* starting a thread would take longer */
    const bool done =
        task_run(task, &(Pipeline){grouping->stripes.count, &summary, .produce = collect_stripe}) &&
        task_run(task, &(Pipeline){steps, &summary, .produce = summarise_groups});
    task->workers = workers;
    if (done)
        *total = figures_share_out(blocks);
    else
        blocks_release(blocks, FIGURE_COLUMNS);
    free(summary.durations);
    free(summary.long_durations);
    pthread_mutex_destroy(&summary.lock);
    free(summary.starts);
    read_plan_delete(summary.plan);
    return done;
}

Table *statistics_table(Task *task, const Grouping *grouping, const Column *durations, Value *total)
{
    Block *blocks[FIGURE_COLUMNS];
    return summarise(task, grouping, durations, blocks, total) ? figures_table(blocks) : NULL;
}

typedef struct KernelSource {
    ColumnSource base;
    Column kernels;
    Column durations;
    RowSet *rows;
    Once figures;
} KernelSource;

typedef struct FigureBlocks {
    Grouping *grouping;
    Block *blocks[FIGURE_COLUMNS];
} FigureBlocks;

static void figures_delete(void *value)
{
    FigureBlocks *known = value;
    grouping_release(known->grouping);
    blocks_release(known->blocks, FIGURE_COLUMNS);
    free(known);
}

static void *figures_new(Task *task, const void *context)
{
    const KernelSource *source = context;
    FigureBlocks *known = memory_zeroed(1, sizeof *known);
    known->grouping = grouping_new(task, source->rows, &source->kernels, 1);
    Value total;
    if (known->grouping && summarise(task, known->grouping, &source->durations, known->blocks, &total))
        return known;
    figures_delete(known);
    return NULL;
}

static bool read_figures(ColumnSource *base, Task *task, const BlockRequest *request)
{
    KernelSource *source = (KernelSource *)base;
    const FigureBlocks *known = once_get(&source->figures, task, figures_new, source, figures_delete);
    for (size_t i = 0; known && i < request->field_count; i++) {
        request->outputs[i] = block_new(request->rows);
        for (size_t row = 0; row < request->rows; row++)
            if (row_set_has(source->rows, request->first_row + row))
                block_copy_cell(request->outputs[i], row, known->blocks[request->fields[i]],
                                grouping_id(known->grouping, request->first_row + row));
    }
    return known != NULL;
}

static void kernel_source_done(ColumnSource *base)
{
    once_done(&((KernelSource *)base)->figures);
    row_set_release(((KernelSource *)base)->rows);
}

static const SourceClass kernel_class = {.read = read_figures, .done = kernel_source_done};

Table *kernel_statistics_new(const Column *kernels, const Column *durations)
{
    KernelSource *source = source_new(sizeof *source, &kernel_class, kernels->source->row_count);
    source->kernels = *kernels;
    source->durations = *durations;
    source_depend(&source->base, kernels->source);
    source_depend(&source->base, durations->source);
    once_init(&source->figures);
    Table *table = table_new(source->base.row_count);
    for (uint32_t i = 0; i < FIGURE_COLUMNS; i++) {
        Column column = figure_column(i);
        column.source = &source->base;
        column.field = i;
        table_add(table, column);
    }
    source_release(&source->base);
    return table;
}

void kernel_statistics_cover(Table *table, RowSet *rows)
{
    ((KernelSource *)table->columns.items[0].source)->rows = row_set_retain(rows);
}

static const size_t given[] = {CALLS, TOTAL, MEDIAN, LEAST, MOST, DEVIATION};
enum { IN_CALLS, IN_TOTAL, IN_MEDIAN, IN_LEAST, IN_MOST, IN_DEVIATION, INPUT_COUNT };

typedef struct Merged {
    Value values[INPUT_COUNT]; /* for the deviation, the sum of squared distances from the mean */
    size_t rows;
} Merged;

typedef struct Merging {
    const Grouping *grouping;
    Merged *groups;
} Merging;

static Value squares_of(const Value *row)
{
    if (value_compare(row[IN_CALLS], value_integer(1)) == 0) return value_integer(0);
    return value_multiply(value_multiply(row[IN_DEVIATION], row[IN_DEVIATION]),
                          value_subtract(row[IN_CALLS], value_integer(1)));
}

static Value extreme(Value a, Value b, int sign)
{
    if (a.tag == VALUE_MISSING || b.tag == VALUE_MISSING) return value_missing();
    return value_compare(a, b) * sign >= 0 ? a : b;
}

/* The squares of two sets add up to those of their union, but for the distance between their means. */
static void merge(Value *into, const Value *row)
{
    const Value calls = value_add(into[IN_CALLS], row[IN_CALLS]);
    const Value distance = value_divide(value_subtract(value_multiply(into[IN_TOTAL], row[IN_CALLS]),
                                                       value_multiply(row[IN_TOTAL], into[IN_CALLS])),
                                        value_multiply(into[IN_CALLS], row[IN_CALLS]));
    const Value between = value_multiply(value_multiply(distance, distance),
                                         value_divide(value_multiply(into[IN_CALLS], row[IN_CALLS]), calls));
    into[IN_DEVIATION] = value_add(value_add(into[IN_DEVIATION], row[IN_DEVIATION]), between);
    into[IN_CALLS] = calls;
    into[IN_TOTAL] = value_add(into[IN_TOTAL], row[IN_TOTAL]);
    into[IN_MEDIAN] = value_missing();
    into[IN_LEAST] = extreme(into[IN_LEAST], row[IN_LEAST], -1);
    into[IN_MOST] = extreme(into[IN_MOST], row[IN_MOST], 1);
}

static bool merge_block(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    const Merging *merging = context;
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        if (!row_set_has(merging->grouping->rows, first_row + row)) continue;
        Merged *group = &merging->groups[grouping_id(merging->grouping, first_row + row)];
        Value values[INPUT_COUNT];
        for (size_t i = 0; i < INPUT_COUNT; i++) values[i] = block_get(blocks[i], row);
        if (group->rows++ == 0) {
            memcpy(group->values, values, sizeof values);
            continue;
        }
        if (group->rows == 2) group->values[IN_DEVIATION] = squares_of(group->values);
        values[IN_DEVIATION] = squares_of(values);
        merge(group->values, values);
    }
    return true;
}

static void set_figures(Merged *merged, size_t group, Block *const *blocks)
{
    Value *values = merged->values;
    if (merged->rows > 1) {
        const Value variance =
            value_divide(values[IN_DEVIATION], value_subtract(values[IN_CALLS], value_integer(1)));
        values[IN_DEVIATION] =
            value_is_number(variance) ? value_real(sqrt(value_to_real(variance))) : variance;
    }
    for (size_t i = 0; i < INPUT_COUNT; i++) block_set(blocks[given[i]], group, values[i]);
    block_set(blocks[MEAN], group, value_divide(values[IN_TOTAL], values[IN_CALLS]));
}

Table *statistics_merge(Task *task, const Grouping *grouping, const Table *summaries, Value *total)
{
    Table *inputs = table_new(summaries->row_count);
    for (size_t i = 0; i < INPUT_COUNT; i++) {
        const Column *column = table_standard(summaries, figure_table[given[i]].id);
        if (column)
            table_add(inputs, *column);
        else
            table_add_block(inputs, figure_column(given[i]), block_new(summaries->row_count));
    }
    Merging merging = {grouping, memory_zeroed(grouping->count, sizeof(Merged))};
    Table *table = NULL;
    if (columns_scan(
            task, &(Scan){inputs->columns.items, INPUT_COUNT, grouping->rows, true, &merging, merge_block})) {
        Block *blocks[FIGURE_COLUMNS];
        for (size_t i = 0; i < FIGURE_COLUMNS; i++) blocks[i] = block_new(grouping->count);
        for (size_t group = 0; group < grouping->count; group++)
            set_figures(&merging.groups[group], group, blocks);
        *total = figures_share_out(blocks);
        table = figures_table(blocks);
    }
    free(merging.groups);
    table_release(inputs);
    return table;
}
