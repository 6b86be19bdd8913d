#include <countertop/query/aggregate.h>

#include "side_by_side.h"

#include <countertop/base/vectors.h>
#include <countertop/model/reading.h>

#include <pthread.h>

/* Parts that are folded over the same rows. The set has a field for each part, then the two counts of a
 * Folding, and last the reason to doubt a sum. */
typedef struct FoldSet {
    Part *parts;
    Fold *asked; /* the fold that each part asked for, which is replaced where rows ran side by side */
    size_t part_count;
    uint32_t first_field;
    Block **kept; /* its results, once known, if the groups fit one block */
} FoldSet;

enum { FIELD_USED, FIELD_ROWS, FIELD_DOUBT, COUNT_FIELDS };

typedef struct AggregateSource {
    ColumnSource base;
    StringPool *strings;
    Grouping *grouping;
    Placement *placement; /* may be NULL */
    Column weights;       /* without a source if there are none */
    ARRAY(FoldSet) sets;
    HashIndex set_index;
    IndexArray fold_set_of_field;
    pthread_mutex_t lock; /* guards the results that the sets keep */
} AggregateSource;

/* One part of one group. */
typedef struct Accumulator {
    Value rest; /* the sum of all but the 64-bit integers, or the common value */
    double weighted;
    double weight;
    bool spoiled; /* values differ, a weight is missing, or the sum is beyond a double */
} Accumulator;

/* A set of parts that a read has to compute. */
typedef struct Work {
    FoldSet *set;
    size_t first_column;
    Accumulator *accumulators; /* part by part, then by group */
    Integer
        *wholes;    /* likewise the sums of the 64-bit integers, which are apart so that they fit the cache */
    uint32_t *used; /* by group */
} Work;

typedef struct Pass {
    const AggregateSource *source;
    size_t first_group;
    size_t group_count;
    ARRAY(Work) works;
    ColumnArray columns;
    bool weighs; /* the last column is the weights */
} Pass;

static void accumulate(Accumulator *accumulator, Integer *whole, Fold fold, Value value, Value weight)
{
    if (fold == FOLD_LEAST || fold == FOLD_MOST) {
        if (accumulator->rest.tag == VALUE_MISSING ||
            (value_compare(value, accumulator->rest) < 0) == (fold == FOLD_LEAST))
            accumulator->rest = value;
        return;
    }
    if (fold == FOLD_COMMON) {
        accumulator->spoiled |=
            accumulator->rest.tag != VALUE_MISSING && value_compare(accumulator->rest, value) != 0;
        accumulator->rest = value;
        return;
    }
    if (value.tag == VALUE_INTEGER && integer_fits_64(value.integer))
        *whole += value.integer;
    else
        accumulator->rest = value_add(accumulator->rest, value);
    if (fold != FOLD_WEIGHTED_MEAN) return;
    accumulator->spoiled |= !value_is_number(weight);
    if (accumulator->spoiled) return;
    accumulator->weighted += value_to_real(value) * value_to_real(weight);
    accumulator->weight += value_to_real(weight);
}

static Value result_of(const Accumulator *accumulator, Integer whole, Fold fold, uint32_t used)
{
    if (used == 0) return value_missing();
    if (fold >= FOLD_COMMON) return accumulator->spoiled ? value_missing() : accumulator->rest;
    const Value sum = value_add(value_integer(whole), accumulator->rest);
    if (fold == FOLD_SUM) return sum;
    if (fold == FOLD_WEIGHTED_MEAN && used > 1 && !accumulator->spoiled && accumulator->weight > 0)
        return value_real(accumulator->weighted / accumulator->weight);
    return value_divide(sum, value_integer(used));
}

/* The rows of a block that count, each with its group. */
typedef struct Members {
    size_t count;
    uint16_t rows[BLOCK_ROWS];
    uint16_t groups[BLOCK_ROWS];
} Members;

static void drop_missing(Members *members, const Block *block)
{
    size_t kept = 0;
    for (size_t i = 0; i < members->count; i++) {
        members->rows[kept] = members->rows[i];
        members->groups[kept] = members->groups[i];
        kept += block->tags[members->rows[i]] != VALUE_MISSING;
    }
    members->count = kept;
}

/* A sum of a block's integers that are below this does not overflow. */
#define SMALL_COUNT (UINT64_C(1) << 53)

/* The usual folds of one group that has the whole block. False for any other. */
VECTORISED static bool fold_whole_block(Accumulator *accumulator, Integer *whole, Fold fold, Block *block)
{
    if ((fold != FOLD_SUM && fold != FOLD_MEAN && fold != FOLD_LEAST && fold != FOLD_MOST) ||
        block_bits(block) >= SMALL_COUNT)
        return false;
    const Cell *cells = block->cells;
    const size_t rows = block->rows;
    int64_t folded = cells[0].integer;
    if (fold == FOLD_LEAST)
        for (size_t row = 1; row < rows; row++) folded = MIN(folded, cells[row].integer);
    else if (fold == FOLD_MOST)
        for (size_t row = 1; row < rows; row++) folded = MAX(folded, cells[row].integer);
    else
        for (size_t row = 1; row < rows; row++) folded += cells[row].integer;
    accumulate(accumulator, whole, fold, value_integer(folded), value_missing());
    return true;
}

/* Whether a cell leaves the least, the greatest or the common value as it is. False also where that is not
 * quick to tell. */
static inline bool changes_nothing(const Value *known, Fold fold, uint8_t tag, Cell cell)
{
    if (tag != known->tag) return false;
    if (tag == VALUE_TEXT) return cell.text == known->text;
    if (tag == VALUE_REAL)
        return fold == FOLD_LEAST  ? cell.real >= known->real
               : fold == FOLD_MOST ? cell.real <= known->real
                                   : cell.real == known->real;
    return fold == FOLD_LEAST  ? cell.integer >= known->integer
           : fold == FOLD_MOST ? cell.integer <= known->integer
                               : cell.integer == known->integer;
}

static void fold_part(Accumulator *accumulators, Integer *wholes, Fold fold, const Members *members,
                      Block *block, const Block *weights)
{
    const bool adds = fold == FOLD_SUM || fold == FOLD_MEAN;
    const bool picks = fold == FOLD_COMMON || fold == FOLD_LEAST || fold == FOLD_MOST;
    const size_t count = members->count;
    if (adds && (block_bits(block) < NOT_COUNTS || block_is_all(block, VALUE_INTEGER))) {
        for (size_t i = 0; i < count; i++)
            wholes[members->groups[i]] += block->cells[members->rows[i]].integer;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        Accumulator *accumulator = &accumulators[members->groups[i]];
        const size_t row = members->rows[i];
        if (picks && (accumulator->spoiled ||
                      changes_nothing(&accumulator->rest, fold, block->tags[row], block->cells[row])))
            continue;
        accumulate(accumulator, &wholes[members->groups[i]], fold, block_get(block, row),
                   weights ? block_get(weights, row) : value_missing());
    }
}

static void fold_work(const Pass *pass, const Work *work, const Members *all, Block *const *blocks)
{
    Block *const *own = blocks + work->first_column;
    const Members *members = all;
    Members complete;
    for (size_t part = 0; part < work->set->part_count; part++) {
        if (block_bits(own[part]) < NOT_COUNTS || !memchr(own[part]->tags, VALUE_MISSING, own[part]->rows))
            continue;
        if (block_is_all(own[part], VALUE_MISSING)) return;
        if (members == all) complete = *all;
        members = &complete;
        drop_missing(&complete, own[part]);
    }
    if (pass->group_count == 1)
        work->used[0] += (uint32_t)members->count;
    else
        for (size_t i = 0; i < members->count; i++) work->used[members->groups[i]]++;
    const bool is_whole = pass->group_count == 1 && members->count == own[0]->rows;
    for (size_t part = 0; part < work->set->part_count; part++) {
        Accumulator *accumulators = work->accumulators + part * pass->group_count;
        Integer *wholes = work->wholes + part * pass->group_count;
        const Fold fold = work->set->parts[part].fold;
        if (!is_whole || !fold_whole_block(accumulators, wholes, fold, own[part]))
            fold_part(accumulators, wholes, fold, members, own[part],
                      pass->weighs ? blocks[pass->columns.count - 1] : NULL);
    }
}

static void list_members(const Pass *pass, size_t first_row, Members *members)
{
    const Grouping *grouping = pass->source->grouping;
    const size_t selected = row_set_list_block(grouping->rows, first_row, members->rows);
    size_t count = 0;
    for (size_t i = 0; i < selected; i++) {
        const size_t group = grouping_id(grouping, first_row + members->rows[i]) - pass->first_group;
        members->rows[count] = members->rows[i];
        members->groups[count] = (uint16_t)group;
        count += group < BLOCK_ROWS;
    }
    members->count = count;
}

static bool fold_block(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    const Pass *pass = context;
    Members members;
    list_members(pass, first_row, &members);
    for (size_t i = 0; i < pass->works.count; i++) fold_work(pass, &pass->works.items[i], &members, blocks);
    return true;
}

/* Where the groups fill several blocks, a pass looks only at the stretch of rows that has its own. */
static bool scan_own_rows(const Pass *pass, const Scan *scan, Task *task)
{
    const RowRange range = pass->source->grouping->ranges.items[pass->first_group / BLOCK_ROWS];
    IndexArray blocks = {0};
    for (size_t block = range.first / BLOCK_ROWS; block < blocks_for(range.end); block++) {
        Members members;
        list_members(pass, block * BLOCK_ROWS, &members);
        if (members.count > 0) ARRAY_PUSH(&blocks, (uint32_t)block);
    }
    const bool done = columns_scan_blocks(task, scan, &blocks);
    free(blocks.items);
    return done;
}

static void plan_work(Pass *pass, FoldSet *set)
{
    const Work work = {set, pass->columns.count,
                       memory_zeroed(set->part_count * pass->group_count, sizeof(Accumulator)),
                       memory_zeroed(set->part_count * pass->group_count, sizeof(Integer)),
                       memory_zeroed(pass->group_count, sizeof(uint32_t))};
    for (size_t part = 0; part < set->part_count; part++) {
        ARRAY_PUSH(&pass->columns, set->parts[part].column);
        pass->weighs |= set->parts[part].fold == FOLD_WEIGHTED_MEAN && pass->source->weights.source;
        for (size_t group = 0; set->parts[part].fold < FOLD_COMMON && group < pass->group_count; group++)
            work.accumulators[part * pass->group_count + group].rest = value_integer(0);
    }
    ARRAY_PUSH(&pass->works, work);
}

/* Whether a sum over only some rows would be mistaken for the total, and so must be doubted. Other counts,
 * such as a lane's first gap, are missing by design. */
static bool is_total(const Column *column, Fold fold)
{
    return (column->is_counter || column->is_time) &&
           (fold == FOLD_SUM || fold == FOLD_ELAPSED || fold == FOLD_SOCKET);
}

static void keep_results(const Pass *pass, const Work *work)
{
    FoldSet *set = work->set;
    for (size_t field = 0; field < set->part_count + COUNT_FIELDS; field++)
        set->kept[field] = block_new(pass->group_count);
    for (size_t group = 0; group < pass->group_count; group++) {
        for (size_t part = 0; part < set->part_count; part++)
            block_set(set->kept[part], group,
                      result_of(&work->accumulators[part * pass->group_count + group],
                                work->wholes[part * pass->group_count + group], set->parts[part].fold,
                                work->used[group]));
        Block *const *counts = set->kept + set->part_count;
        const uint32_t used = work->used[group];
        const uint32_t size = pass->source->grouping->sizes.items[pass->first_group + group];
        block_set_integer(counts[FIELD_USED], group, used);
        block_set_integer(counts[FIELD_ROWS], group, size);
        if (used > 0 && used < size && is_total(&set->parts[0].column, set->asked[0]))
            block_set(
                counts[FIELD_DOUBT], group,
                value_text(strings_printf(pass->source->strings,
                                          "It was counted in only %s of %s rows, so this is not their total",
                                          label_count(used).text, label_count(size).text)));
    }
}

static FoldSet *fold_set_of(const AggregateSource *source, uint32_t field)
{
    return &source->sets.items[source->fold_set_of_field.items[field]];
}

/* Runs the `others` in the same pass. There are none unless the groups fit one block. */
static bool run_pass(Pass *pass, Task *task, const Scan *others, size_t other_count)
{
    if (pass->works.count + other_count == 0) return true;
    if (pass->weighs) ARRAY_PUSH(&pass->columns, pass->source->weights);
    const Grouping *grouping = pass->source->grouping;
    Scan *scans = memory_new(other_count + 1, sizeof *scans);
    scans[other_count] =
        (Scan){pass->columns.items, pass->columns.count, grouping->rows, true, pass, fold_block};
    for (size_t i = 0; i < other_count; i++) scans[i] = others[i];
    Task whole = *task;
    whole.nested = false; /* this pass is what the user waits for */
    const bool done = grouping->count > BLOCK_ROWS ? scan_own_rows(pass, scans, &whole)
                                                   : columns_scan_together(&whole, scans, other_count + 1);
    task->error = whole.error;
    for (size_t i = 0; done && i < pass->works.count; i++) keep_results(pass, &pass->works.items[i]);
    free(scans);
    return done;
}

static void pass_done(const Pass *pass)
{
    for (size_t i = 0; i < pass->works.count; i++) {
        const Work *work = &pass->works.items[i];
        if (pass->source->base.row_count > BLOCK_ROWS)
            blocks_release(work->set->kept, work->set->part_count + COUNT_FIELDS);
        free(work->accumulators);
        free(work->wholes);
        free(work->used);
    }
    free(pass->works.items);
    free(pass->columns.items);
}

static bool read_aggregate(ColumnSource *base, Task *task, const BlockRequest *request)
{
    AggregateSource *source = (AggregateSource *)base;
    Pass pass = {source, request->first_row, request->rows};
    pthread_mutex_lock(&source->lock);
    for (size_t i = 0; i < request->field_count; i++) {
        FoldSet *set = fold_set_of(source, request->fields[i]);
        if (!set->kept[0] && (i == 0 || set != fold_set_of(source, request->fields[i - 1])))
            plan_work(&pass, set);
    }
    const bool done = run_pass(&pass, task, NULL, 0);
    for (size_t i = 0; done && i < request->field_count; i++) {
        const FoldSet *set = fold_set_of(source, request->fields[i]);
        request->outputs[i] = block_retain(set->kept[request->fields[i] - set->first_field]);
    }
    pass_done(&pass);
    pthread_mutex_unlock(&source->lock);
    return done;
}

bool aggregate_source_fold_beside(ColumnSource *base, Task *task, const Scan *scans, size_t count)
{
    AggregateSource *source = (AggregateSource *)base;
    if (base->row_count == 0 || base->row_count > BLOCK_ROWS)
        return columns_scan_together(task, scans, count);
    Pass pass = {source, 0, base->row_count};
    pthread_mutex_lock(&source->lock);
    for (size_t i = 0; i < source->sets.count; i++)
        if (!source->sets.items[i].kept[0]) plan_work(&pass, &source->sets.items[i]);
    const bool done = run_pass(&pass, task, scans, count);
    pass_done(&pass);
    pthread_mutex_unlock(&source->lock);
    return done;
}

static void aggregate_done(ColumnSource *base)
{
    AggregateSource *source = (AggregateSource *)base;
    for (size_t i = 0; i < source->sets.count; i++) {
        const FoldSet *set = &source->sets.items[i];
        blocks_release(set->kept, set->part_count + COUNT_FIELDS);
        free(set->kept);
        free(set->parts);
        free(set->asked);
    }
    free(source->sets.items);
    hash_index_done(&source->set_index);
    free(source->fold_set_of_field.items);
    placement_release(source->placement);
    grouping_release(source->grouping);
    pthread_mutex_destroy(&source->lock);
}

static const SourceClass aggregate_class = {.read = read_aggregate, .done = aggregate_done};

ColumnSource *aggregate_source_new(StringPool *strings, Grouping *grouping, const Column *weights)
{
    AggregateSource *source = source_new(sizeof *source, &aggregate_class, grouping->count);
    source->strings = strings;
    source->grouping = grouping_retain(grouping);
    if (weights) {
        source->weights = *weights;
        source_depend(&source->base, weights->source);
    }
    pthread_mutex_init(&source->lock, NULL);
    return &source->base;
}

bool aggregate_source_place(ColumnSource *source, const Table *runs, Task *task)
{
    AggregateSource *aggregate = (AggregateSource *)source;
    return placement_find(task, runs, aggregate->grouping, &aggregate->placement);
}

/* Replaces the folds of rows that ran side by side with plain folds over precomputed columns. */
static void settle_side_by_side(AggregateSource *source, Part *parts, size_t count)
{
    bool is_needed = false;
    for (size_t i = 0; i < count; i++) is_needed |= fold_needs_placement(parts[i].fold);
    ColumnSource *placed =
        is_needed && source->placement ? placement_fold(source->placement, parts, count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        const Fold fold = parts[i].fold;
        if (placed) {
            parts[i].column.source = placed;
            parts[i].column.field = i;
        }
        if (fold_needs_placement(fold))
            parts[i].fold = placed                                        ? FOLD_COMMON
                            : fold == FOLD_ELAPSED || fold == FOLD_SOCKET ? FOLD_SUM
                                                                          : FOLD_MEAN;
        source_depend(&source->base, parts[i].column.source);
    }
    source_release(placed);
}

static bool folds_the_same(const FoldSet *set, const Part *parts, size_t count)
{
    bool is_same = set->part_count == count && is_total(&set->parts[0].column, set->asked[0]) ==
                                                   is_total(&parts[0].column, parts[0].fold);
    for (size_t i = 0; is_same && i < count; i++)
        is_same = set->parts[i].column.source == parts[i].column.source &&
                  set->parts[i].column.field == parts[i].column.field && set->asked[i] == parts[i].fold;
    return is_same;
}

/* Gives the first field of the set for these parts, which many formulas may share. */
static uint32_t find_or_add_set(AggregateSource *source, const Part *parts, size_t count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = hash_mix(hash, (uint64_t)parts[i].column.field << 8 | parts[i].fold);
    HashProbe probe = hash_probe(&source->set_index, hash);
    for (uint32_t i = 0; !source->placement && hash_probe_next(&probe, &i);)
        if (folds_the_same(&source->sets.items[i], parts, count)) return source->sets.items[i].first_field;
    hash_index_add(&source->set_index, hash, (uint32_t)source->sets.count);
    const FoldSet set = {memory_copy(parts, count, sizeof *parts), memory_new(count, sizeof(Fold)), count,
                         (uint32_t)source->fold_set_of_field.count,
                         memory_zeroed(count + COUNT_FIELDS, sizeof(Block *))};
    for (size_t i = 0; i < count; i++) set.asked[i] = parts[i].fold;
    for (size_t i = 0; i < count + COUNT_FIELDS; i++)
        ARRAY_PUSH(&source->fold_set_of_field, (uint32_t)source->sets.count);
    ARRAY_PUSH(&source->sets, set);
    settle_side_by_side(source, set.parts, count);
    return set.first_field;
}

void aggregate_source_fold(void *context, const Part *parts, size_t count, Column *folded)
{
    AggregateSource *source = context;
    const uint32_t first_field = find_or_add_set(source, parts, count);
    for (uint32_t i = 0; i < count; i++) {
        folded[i] = parts[i].column;
        folded[i].source = &source->base;
        folded[i].field = first_field + i;
        folded[i].doubt = count == 1 && is_total(&parts[i].column, parts[i].fold)
                              ? (Doubt){&source->base, first_field + 1 + FIELD_DOUBT}
                              : (Doubt){0};
    }
}

bool aggregate_describe(const Column *column, Folding *folding)
{
    static const char *const methods[] = {
        [FOLD_SUM] = "sum",
        [FOLD_MEAN] = "mean",
        [FOLD_WEIGHTED_MEAN] = "mean, weighted by duration where known",
        [FOLD_COMMON] = "common value",
        [FOLD_LEAST] = "least",
        [FOLD_MOST] = "greatest",
        [FOLD_ELAPSED] = "sum over time, of the longest of the rows that ran side by side",
        [FOLD_SOCKET] = "sum",
        [FOLD_RATE] = "mean over time, of the sum of the rows that ran side by side",
        [FOLD_PER_RUN] = "mean over the runs, of their sums"};
    if (column->source->class != &aggregate_class) return false;
    const AggregateSource *source = (const AggregateSource *)column->source;
    const FoldSet *set = fold_set_of(source, column->field);
    const uint32_t part = column->field - set->first_field;
    if (part >= set->part_count) return false;
    const Fold fold = source->placement ? set->asked[part] : set->parts[part].fold;
    const uint32_t counts = set->first_field + (uint32_t)set->part_count;
    *folding = (Folding){methods[fold == FOLD_WEIGHTED_MEAN && !source->weights.source ? FOLD_MEAN : fold],
                         {"rows used", column->source, counts + FIELD_USED},
                         {"rows", column->source, counts + FIELD_ROWS}};
    return true;
}
