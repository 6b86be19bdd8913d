#include "side_by_side.h"

#include <countertop/base/once.h>
#include <countertop/model/reading.h>

/* Where one row was counted. Each number stands for the values of one axis's columns together with those of
 * all wider axes. */
typedef struct RowPlace {
    uint32_t group;
    uint32_t run;
    uint32_t period;
    uint32_t place;
    uint32_t row;
} RowPlace;

struct Placement {
    References references;
    size_t row_count;
    ARRAY(RowPlace) row_places; /* of the grouping's rows, in ascending order of their members */
    Block *seconds;             /* by spot; NULL if the table has no elapsed time */
};

static int compare_spots(const void *a, const void *b)
{
    const RowPlace *left = a;
    const RowPlace *right = b;
    const uint32_t keys[][2] = {{left->group, right->group},
                                {left->run, right->run},
                                {left->period, right->period},
                                {left->place, right->place},
                                {left->row, right->row}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1]) return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static bool gather(Task *task, const Placement *placement, const Column *columns, size_t count,
                   Block **blocks)
{
    uint32_t *rows = memory_new(placement->row_places.count, sizeof *rows);
    for (size_t i = 0; i < placement->row_places.count; i++) rows[i] = placement->row_places.items[i].row;
    const bool done = columns_gather(task, columns, count, rows, placement->row_places.count, blocks);
    free(rows);
    return done;
}

static Placement *placement_new(const Grouping *grouping, Grouping *const *by_axis)
{
    Placement *placement = memory_zeroed(1, sizeof *placement);
    placement->references = 1;
    placement->row_count = grouping->rows->row_count;
    for (uint32_t row = 0; row < placement->row_count; row++)
        if (row_set_has(grouping->rows, row))
            ARRAY_PUSH(&placement->row_places,
                       (RowPlace){grouping_id(grouping, row), grouping_id(by_axis[AXIS_RUN], row),
                                  grouping_id(by_axis[AXIS_PERIOD], row),
                                  grouping_id(by_axis[AXIS_PLACE], row), row});
    if (placement->row_places.count > 0)
        qsort(placement->row_places.items, placement->row_places.count, sizeof(RowPlace), compare_spots);
    return placement;
}

bool placement_find(Task *task, const Table *table, Grouping *grouping, Placement **placement)
{
    *placement = NULL;
    if (!table_has_axes(table)) return true;
    Grouping *by_axis[AXIS_PLACE + 1] = {0};
    ColumnArray keys = {0};
    bool done = true;
    for (Axis axis = AXIS_RUN; done && axis <= AXIS_PLACE; axis++) {
        table_list_axis(table, axis, &keys);
        done = (by_axis[axis] = grouping_new(task, grouping->rows, keys.items, keys.count)) != NULL;
    }
    if (done) {
        *placement = placement_new(grouping, by_axis);
        const Column *seconds = table_standard(table, COLUMN_RUNTIME);
        done = !seconds || gather(task, *placement, seconds, 1, &(*placement)->seconds);
    }
    for (Axis axis = AXIS_RUN; axis <= AXIS_PLACE; axis++) grouping_release(by_axis[axis]);
    free(keys.items);
    return done;
}

void placement_release(Placement *placement)
{
    if (!placement || !references_drop(&placement->references)) return;
    free(placement->row_places.items);
    block_release(placement->seconds);
    free(placement);
}

typedef struct FoldedSource {
    ColumnSource base;
    Placement *placement;
    Part *parts;
    size_t part_count;
    Once blocks; /* one for each part, with all the table's rows, and then NULL */
} FoldedSource;

/* The rows that a fold walks over. */
typedef struct Walk {
    const RowPlace *row_places;
    const Block *seconds;
    const bool *counts; /* for each of those rows, whether it has every part that it should have */
} Walk;

/* A weighted mean that stays exact while its values agree. */
typedef struct Mean {
    double value;
    double weight;
} Mean;

static void mean_add(Mean *mean, double value, double weight)
{
    mean->weight += weight;
    mean->value += (value - mean->value) * (weight / mean->weight);
}

static size_t end_of_period(const RowPlace *row_places, size_t first, size_t end)
{
    size_t next = first;
    while (next < end && row_places[next].period == row_places[first].period &&
           row_places[next].group == row_places[first].group)
        next++;
    return next;
}

static bool is_read_by_one(Fold fold)
{
    return fold == FOLD_SOCKET || fold == FOLD_RATE;
}

/* Which rows count. A row must have every part, except those that one row reads for a whole socket, which
 * only its period must have. */
static bool *find_counting(const FoldedSource *source, Block *const *values)
{
    const size_t count = source->placement->row_places.count;
    bool *counts = memory_new(count, sizeof *counts);
    memset(counts, true, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        end = end_of_period(source->placement->row_places.items, first, count);
        for (size_t part = 0; part < source->part_count; part++) {
            const uint8_t *tags = values[part]->tags;
            bool has_any = false;
            for (size_t i = first; i < end; i++) has_any |= tags[i] != VALUE_MISSING;
            for (size_t i = first; i < end; i++)
                counts[i] &= is_read_by_one(source->parts[part].fold) ? has_any : tags[i] != VALUE_MISSING;
        }
    }
    return counts;
}

/* What the rows of one period give together. */
typedef struct Period {
    bool counts;
    Value sum;
    Value longest; /* of the places' sums */
    double rate;   /* the sum of the places' means */
    double seconds;
} Period;

static void add_place(Period *period, const Walk *walk, const Block *values, size_t first, size_t end)
{
    Value sum = value_integer(0);
    Mean rate = {0};
    for (size_t i = first; i < end; i++) {
        const Value value = block_get(values, i);
        if (!walk->counts[i] || !value_is_number(value)) continue;
        const double seconds = walk->seconds ? value_or_nan(block_get(walk->seconds, i)) : NAN;
        sum = value_add(sum, value);
        mean_add(&rate, value_to_real(value), seconds > 0 ? seconds : 1);
    }
    if (rate.weight == 0) return;
    if (!period->counts || value_compare(sum, period->longest) > 0) period->longest = sum;
    period->counts = true;
    period->sum = value_add(period->sum, sum);
    period->rate += rate.value;
    period->seconds = MAX(period->seconds, rate.weight);
}

static Period fold_period(const Walk *walk, const Block *values, size_t first, size_t end)
{
    Period period = {.sum = value_integer(0)};
    for (size_t next = first; first < end; first = next) {
        while (next < end && walk->row_places[next].place == walk->row_places[first].place) next++;
        add_place(&period, walk, values, first, next);
    }
    return period;
}

static Value fold_group(const Walk *walk, Fold fold, const Block *values, size_t first, size_t end)
{
    Value total = value_integer(0);
    Mean rate = {0};
    size_t runs = 0;
    for (uint32_t last_run = NO_INDEX; first < end;) {
        const size_t next = end_of_period(walk->row_places, first, end);
        const Period period = fold_period(walk, values, first, next);
        if (period.counts) {
            total = value_add(total, fold == FOLD_ELAPSED ? period.longest : period.sum);
            mean_add(&rate, period.rate, period.seconds);
            runs += walk->row_places[first].run != last_run;
            last_run = walk->row_places[first].run;
        }
        first = next;
    }
    if (runs == 0) return value_missing();
    if (fold == FOLD_RATE) return value_real(rate.value);
    return fold == FOLD_PER_RUN ? value_divide(total, value_integer(runs)) : total;
}

static Block *fold_part(const Placement *placement, const Walk *walk, Fold fold, const Block *values)
{
    Block *folded = block_new(placement->row_count);
    const size_t count = placement->row_places.count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && walk->row_places[end].group == walk->row_places[first].group) end++;
        const bool is_own = !fold_needs_placement(fold);
        const Value value = is_own ? value_missing() : fold_group(walk, fold, values, first, end);
        for (size_t i = first; i < end; i++)
            if (walk->counts[i])
                block_set(folded, walk->row_places[i].row, is_own ? block_get(values, i) : value);
    }
    return folded;
}

static void *fold_all(Task *task, const void *context)
{
    const FoldedSource *source = context;
    Column *columns = memory_new(source->part_count, sizeof *columns);
    for (size_t i = 0; i < source->part_count; i++) columns[i] = source->parts[i].column;
    Block **blocks = memory_zeroed(source->part_count + 1, sizeof *blocks);
    const bool done = gather(task, source->placement, columns, source->part_count, blocks);
    free(columns);
    if (!done) {
        free(blocks);
        return NULL;
    }
    bool *counts = find_counting(source, blocks);
    const Walk walk = {source->placement->row_places.items, source->placement->seconds, counts};
    for (size_t i = 0; i < source->part_count; i++) {
        Block *values = blocks[i];
        blocks[i] = fold_part(source->placement, &walk, source->parts[i].fold, values);
        block_release(values);
    }
    free(counts);
    return blocks;
}

static void delete_blocks(void *blocks)
{
    for (Block **block = blocks; *block; block++) block_release(*block);
    free(blocks);
}

static bool read_folded(ColumnSource *base, Task *task, const BlockRequest *request)
{
    FoldedSource *source = (FoldedSource *)base;
    Block *const *blocks = once_get(&source->blocks, task, fold_all, source, delete_blocks);
    for (size_t i = 0; blocks && i < request->field_count; i++) {
        request->outputs[i] = block_new(request->rows);
        for (size_t row = 0; row < request->rows; row++)
            block_copy_cell(request->outputs[i], row, blocks[request->fields[i]], request->first_row + row);
    }
    return blocks != NULL;
}

static void folded_done(ColumnSource *base)
{
    FoldedSource *source = (FoldedSource *)base;
    once_done(&source->blocks);
    placement_release(source->placement);
    free(source->parts);
}

ColumnSource *placement_fold(Placement *placement, const Part *parts, size_t count)
{
    static const SourceClass class = {.read = read_folded, .done = folded_done};
    FoldedSource *source = source_new(sizeof *source, &class, placement->row_count);
    references_add(&placement->references);
    source->placement = placement;
    source->parts = memory_copy(parts, count, sizeof *parts);
    source->part_count = count;
    once_init(&source->blocks);
    for (size_t i = 0; i < count; i++) source_depend(&source->base, parts[i].column.source);
    return &source->base;
}
