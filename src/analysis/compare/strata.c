#include "strata.h"

#include "run_noise.h"

#include <countertop/analysis/compare/run_samples.h>
#include <countertop/model/reading.h>
#include <countertop/query/numbers.h>

/* A place has the device in its upper half, and the setting in its lower. */
enum { KEY_PART, KEY_PLACE, KEY_GRID, KEY_COUNT };

enum { PREFETCHED = 8 };

struct StrataDurations {
    References references;
    double *sides[SIDE_COUNT];
};

typedef struct Collector {
    const StrataRequest *request;
    Strata *strata;
    KeyTable keys;
    ARRAY(Sample) summaries[SIDE_COUNT]; /* by stratum, of a side that has only kernel statistics */
    IndexArray of_call[SIDE_COUNT];      /* the stratum of each selected dispatch */
    double *durations[SIDE_COUNT];       /* likewise */

    bool by_setting;
    KeyTable settings;

    size_t side; /* the rest is about the one being read */
    Grouping *gpus;
    uint32_t *devices;    /* by group of `gpus` */
    uint32_t *setting_of; /* by selected row; NULL unless by_setting */
    size_t rows_read;
    bool by_grid;
} Collector;

static const Column *find_on(const StrataRequest *request, size_t side, ColumnId id)
{
    const Column *column = table_standard(request->listings[side]->selection->table, id);
    return column && !column->absent ? column : NULL;
}

/* A column tells calls apart only if both sides have it. */
static const Column *find_shared(const StrataRequest *request, size_t side, ColumnId id)
{
    return !request->pools && find_on(request, 1 - side, id) ? find_on(request, side, id) : NULL;
}

typedef struct Gpu {
    Device device;
    size_t side;
    uint32_t group;
} Gpu;

typedef ARRAY(Gpu) Gpus;

static int compare_ids(const void *a, const void *b)
{
    const Device *left = &((const Gpu *)a)->device;
    const Device *right = &((const Gpu *)b)->device;
    const int by_rank = value_compare(left->rank, right->rank);
    return by_rank != 0 ? by_rank : value_compare(left->gpu, right->gpu);
}

static int compare_places(const void *a, const void *b)
{
    const Device *left = &((const Gpu *)a)->device;
    const Device *right = &((const Gpu *)b)->device;
    const int by_rank = value_compare(left->rank, right->rank);
    return by_rank != 0 ? by_rank : (left->place > right->place) - (left->place < right->place);
}

static Grouping *list_gpus(const StrataRequest *request, size_t side, Task *task, Gpus *gpus)
{
    const Column *rank = find_shared(request, side, COLUMN_RANK);
    const Column *gpu = find_shared(request, side, COLUMN_GPU);
    Column keys[2] = {{0}};
    size_t width = 0;
    if (rank) keys[width++] = *rank;
    if (gpu) keys[width++] = *gpu;
    Grouping *grouping = grouping_new(task, request->listings[side]->grouping->rows, keys, width);
    if (!grouping || grouping->count == 0) return grouping;
    const size_t first = gpus->count;
    for (uint32_t group = 0; group < grouping->count; group++)
        ARRAY_PUSH(gpus, (Gpu){{rank ? key_table_value(&grouping->keys, group, 0) : value_missing(), 0,
                                gpu ? key_table_value(&grouping->keys, group, width - 1) : value_missing()},
                               side,
                               group});
    qsort(gpus->items + first, gpus->count - first, sizeof(Gpu), compare_ids);
    for (size_t i = first + 1; i < gpus->count; i++)
        if (value_compare(gpus->items[i].device.rank, gpus->items[i - 1].device.rank) == 0)
            gpus->items[i].device.place = gpus->items[i - 1].device.place + 1;
    return grouping;
}

static void number_devices(Strata *strata, Gpus *gpus, uint32_t *const *devices)
{
    if (gpus->count > 0) qsort(gpus->items, gpus->count, sizeof(Gpu), compare_places);
    for (size_t i = 0; i < gpus->count; i++) {
        const Gpu *gpu = &gpus->items[i];
        if (i == 0 || compare_places(gpu, gpu - 1) != 0)
            ARRAY_PUSH(&strata->devices, (Device){gpu->device.rank, gpu->device.place});
        if (gpu->side == NOW) strata->devices.items[strata->devices.count - 1].gpu = gpu->device.gpu;
        devices[gpu->side][gpu->group] = (uint32_t)strata->devices.count - 1;
    }
}

/* `grids` may be NULL. Rows that are not selected get NO_INDEX. */
static void number_rows(Collector *collector, size_t first_row, size_t rows, Block *grids, uint32_t *ids)
{
    const Grouping *grouping = collector->request->listings[collector->side]->grouping;
    const uint32_t *parts = collector->request->parts[collector->side];
    Block *keys[KEY_COUNT] = {block_new(rows), block_new(rows),
                              grids ? block_retain(grids) : block_new(rows)};
    for (size_t i = 0; i < KEY_COUNT - (grids != NULL); i++) {
        memset(keys[i]->tags, VALUE_INTEGER, rows);
        memset(keys[i]->cells, 0, rows * sizeof(Cell));
    }
    uint16_t selected[BLOCK_ROWS];
    const size_t count = row_set_list_block(grouping->rows, first_row, selected);
    for (size_t i = 0; i < count; i++) {
        const size_t row = selected[i];
        keys[KEY_PART]->cells[row].integer = parts[grouping_id(grouping, first_row + row)];
        keys[KEY_PLACE]->cells[row].integer =
            (int64_t)((uint64_t)collector->devices[grouping_id(collector->gpus, first_row + row)] << 32 |
                      (collector->setting_of ? collector->setting_of[collector->rows_read++] : 0));
    }
    key_table_assign(&collector->keys, keys, grouping->rows, first_row, ids);
    blocks_release(keys, KEY_COUNT);
}

static bool collect_calls(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Collector *collector = context;
    uint32_t ids[BLOCK_ROWS];
    number_rows(collector, first_row, blocks[0]->rows, collector->by_grid ? blocks[1] : NULL, ids);
    uint32_t *of_call = collector->of_call[collector->side].items;
    double *durations = collector->durations[collector->side];
    const Block *own = blocks[0];
    size_t count = collector->of_call[collector->side].count;
    for (size_t row = 0; row < own->rows; row++) {
        if (ids[row] == NO_INDEX) continue;
        of_call[count] = ids[row];
        durations[count++] = own->tags[row] == VALUE_INTEGER ? (double)own->cells[row].integer
                                                             : value_or_nan(block_get(own, row));
    }
    collector->of_call[collector->side].count = count;
    return true;
}

/* Adds the calls of a row of statistics to those of other rows. */
static void merge_summary(Sample *sample, double calls, double total, double deviation)
{
    const double all = sample->calls + calls;
    const double shift = total / calls - sample->mean;
    const double squares = (sample->calls > 1 ? (sample->calls - 1) * pow(sample->deviation, 2) : 0) +
                           (calls > 1 ? (calls - 1) * deviation * deviation : 0) +
                           shift * shift * sample->calls * calls / all;
    *sample =
        (Sample){all, all, sample->mean + shift * calls / all, all > 1 ? sqrt(squares / (all - 1)) : NAN};
}

static bool collect_summaries(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Collector *collector = context;
    uint32_t ids[BLOCK_ROWS];
    number_rows(collector, first_row, blocks[0]->rows, NULL, ids);
    while (collector->summaries[collector->side].count < collector->keys.count)
        ARRAY_PUSH(&collector->summaries[collector->side], (Sample){0});
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        const double calls = value_or_nan(block_get(blocks[0], row));
        const double total = value_or_nan(block_get(blocks[1], row));
        if (ids[row] != NO_INDEX && calls > 0 && !isnan(total))
            merge_summary(&collector->summaries[collector->side].items[ids[row]], calls, total,
                          value_or_nan(block_get(blocks[2], row)));
    }
    return true;
}

static bool collect_side(Collector *collector, Task *task)
{
    const Listing *listing = collector->request->listings[collector->side];
    const Table *table = listing->selection->table;
    const Column *durations = selection_durations(listing->selection);
    if (collector->by_setting) {
        free(collector->setting_of);
        collector->rows_read = 0;
        collector->setting_of = numbers_of_keys(task, table_standard(table, COLUMN_SETTING),
                                                listing->grouping->rows, &collector->settings);
        if (!collector->setting_of) return false;
    }
    if (!durations) {
        const Column columns[] = {*table_standard(table, COLUMN_CALLS), *table_standard(table, COLUMN_TOTAL),
                                  *table_standard(table, COLUMN_STDDEV)};
        return columns_scan(task, &(Scan){columns, COUNT_OF(columns), listing->grouping->rows, true,
                                          collector, collect_summaries});
    }
    const Column *grid = find_shared(collector->request, collector->side, COLUMN_GRID);
    const Column columns[] = {*durations, grid ? *grid : *durations};
    collector->by_grid = grid != NULL;
    ARRAY_RESERVE(&collector->of_call[collector->side], listing->grouping->rows->count);
    collector->durations[collector->side] = memory_new(listing->grouping->rows->count, sizeof(double));
    return columns_scan(
        task, &(Scan){columns, grid ? 2 : 1, listing->grouping->rows, true, collector, collect_calls});
}

typedef struct Numbered {
    Stratum stratum;
    uint32_t id;
} Numbered;

static int compare_numbered(const void *a, const void *b)
{
    const Numbered *left = a;
    const Numbered *right = b;
    if (left->stratum.part != right->stratum.part) return left->stratum.part < right->stratum.part ? -1 : 1;
    if (left->stratum.device != right->stratum.device)
        return left->stratum.device < right->stratum.device ? -1 : 1;
    return (left->id > right->id) - (left->id < right->id);
}

/* Sorts a side's durations by stratum, and keeps their order within each. */
static void take_samples(Collector *collector, size_t side, const Numbered *order)
{
    Strata *strata = collector->strata;
    const IndexArray *of_call = &collector->of_call[side];
    size_t *ends = memory_zeroed(strata->count + 1, sizeof *ends);
    for (size_t i = 0; i < of_call->count; i++) ends[of_call->items[i] + 1]++;
    for (size_t id = 0; id < strata->count; id++) ends[id + 1] += ends[id];
    double *durations = strata->durations->sides[side] =
        memory_new(of_call->count + PREFETCHED, sizeof *durations);
    for (size_t i = 0; i < of_call->count; i++) {
        double *place = durations + ends[of_call->items[i]]++;
        *place = collector->durations[side][i];
        __builtin_prefetch(place + PREFETCHED, 1); /* the processor cannot follow so many strata by itself */
    }
    for (size_t i = 0; i < strata->count; i++) {
        const uint32_t id = order[i].id;
        const size_t start = id > 0 ? ends[id - 1] : 0;
        strata->samples[i][side] = id < collector->summaries[side].count
                                       ? collector->summaries[side].items[id]
                                       : sample_of(durations + start, ends[id] - start);
    }
    free(ends);
}

static void finish(Collector *collector)
{
    Strata *strata = collector->strata;
    strata->count = collector->keys.count;
    Numbered *order = memory_new(strata->count, sizeof *order);
    for (uint32_t id = 0; id < strata->count; id++)
        order[id] = (Numbered){{(uint32_t)key_table_value(&collector->keys, id, KEY_PART).integer,
                                (uint32_t)(key_table_value(&collector->keys, id, KEY_PLACE).integer >> 32),
                                (uint32_t)key_table_value(&collector->keys, id, KEY_PLACE).integer},
                               id};
    qsort(order, strata->count, sizeof *order, compare_numbered);
    strata->keys = memory_new(strata->count, sizeof *strata->keys);
    strata->samples = memory_new(strata->count, sizeof *strata->samples);
    for (size_t i = 0; i < strata->count; i++) strata->keys[i] = order[i].stratum;
    for (size_t side = 0; side < SIDE_COUNT; side++) take_samples(collector, side, order);
    free(order);
}

/* Stacks of unequal height are compared by their mean profile, within each setting. */
static bool even_out_runs(Collector *collector, Task *task)
{
    Strata *strata = collector->strata;
    size_t *runs[SIDE_COUNT] = {0};
    bool done = true;
    for (size_t side = 0; done && side < SIDE_COUNT; side++) {
        runs[side] =
            measure_runs(collector->request->listings[side]->selection, collector->request->by_call,
                         collector->by_setting ? &collector->settings : NULL, task, &strata->run_noise[side]);
        done = runs[side] != NULL;
    }
    for (size_t i = 0; done && i < strata->count; i++) {
        const size_t now = runs[NOW][strata->keys[i].setting];
        const size_t before = runs[BEFORE][strata->keys[i].setting];
        if (now == before || now == 0 || before == 0) continue;
        strata->samples[i][BEFORE].calls *= (double)now / (double)before;
        strata->is_evened = true;
    }
    for (size_t side = 0; side < SIDE_COUNT; side++) free(runs[side]);
    return done;
}

bool strata_collect(Strata *strata, const StrataRequest *request, Task *task)
{
    *strata = (Strata){.durations = memory_zeroed(1, sizeof(StrataDurations))};
    atomic_init(&strata->durations->references, 1);
    Collector collector = {request, strata, {.width = KEY_COUNT}};
    Gpus gpus = {0};
    Grouping *by_gpu[SIDE_COUNT] = {0};
    uint32_t *devices[SIDE_COUNT] = {0};
    bool done = request->pools || sides_share_settings((Selection *[]){request->listings[NOW]->selection,
                                                                       request->listings[BEFORE]->selection},
                                                       task, &collector.by_setting);
    for (size_t side = 0; done && side < SIDE_COUNT; side++) {
        done = (by_gpu[side] = list_gpus(request, side, task, &gpus)) != NULL;
        if (done) devices[side] = memory_new(by_gpu[side]->count, sizeof(uint32_t));
    }
    if (done) number_devices(strata, &gpus, devices);
    for (; done && collector.side < SIDE_COUNT; collector.side++) {
        collector.gpus = by_gpu[collector.side];
        collector.devices = devices[collector.side];
        done = collect_side(&collector, task);
    }
    if (done) finish(&collector);
    done = done && even_out_runs(&collector, task);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        grouping_release(by_gpu[side]);
        free(devices[side]);
        free(collector.summaries[side].items);
        free(collector.of_call[side].items);
        free(collector.durations[side]);
    }
    key_table_done(&collector.keys);
    key_table_done(&collector.settings);
    free(collector.setting_of);
    free(gpus.items);
    return done;
}

void strata_done(Strata *strata)
{
    free(strata->keys);
    free(strata->samples);
    free(strata->devices.items);
    if (!strata->durations || !references_drop(&strata->durations->references)) return;
    for (size_t side = 0; side < SIDE_COUNT; side++) free(strata->durations->sides[side]);
    free(strata->durations);
}

Strata strata_copy(const Strata *strata)
{
    Strata copy = *strata;
    copy.keys = memory_copy(strata->keys, strata->count, sizeof *strata->keys);
    copy.samples = memory_copy(strata->samples, strata->count, sizeof *strata->samples);
    copy.devices.items = memory_copy(strata->devices.items, strata->devices.count, sizeof(Device));
    copy.devices.capacity = copy.devices.count;
    references_add(&copy.durations->references);
    return copy;
}

size_t strata_end_of_part(const Strata *strata, size_t first)
{
    size_t end = first;
    while (end < strata->count && strata->keys[end].part == strata->keys[first].part) end++;
    return end;
}

Evidence strata_weigh(const Strata *strata, size_t first, size_t end, Method method)
{
    Evidence evidence =
        evidence_of((const Sample(*)[SIDE_COUNT])strata->samples + first, end - first, method);
    memcpy(evidence.run_noise, strata->run_noise, sizeof evidence.run_noise);
    return evidence;
}
