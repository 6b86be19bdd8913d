#include <countertop/analysis/time/lanes.h>

#include <countertop/base/order.h>
#include <countertop/base/utf8.h>
#include <countertop/model/key_table.h>
#include <countertop/model/reading.h>

#include <inttypes.h>

enum { PREFETCHED = 16 };

/* The ids of one recording. */
typedef struct IdRange {
    int64_t least;
    int64_t most;
    size_t count;
} IdRange;

typedef struct Numbering {
    const Recording *recordings;
    IdRange *ranges; /* by recording */
    size_t current;
} Numbering;

static bool widen_ranges(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Numbering *numbering = context;
    const size_t rows = blocks[0]->rows;
    IdRange *current = &numbering->ranges[numbering->current];
    if (current->count > 0 && first_row + rows <= numbering->recordings[numbering->current].end_row &&
        block_is_all(blocks[0], VALUE_INTEGER)) {
        IdRange range = {current->least, current->most, current->count + rows};
        for (size_t row = 0; row < rows; row++) {
            range.least = MIN(range.least, blocks[0]->cells[row].integer);
            range.most = MAX(range.most, blocks[0]->cells[row].integer);
        }
        *current = range;
        return true;
    }
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        numbering->current += first_row + row == numbering->recordings[numbering->current].end_row;
        if (blocks[0]->tags[row] != VALUE_INTEGER) continue;
        const int64_t id = blocks[0]->cells[row].integer;
        IdRange *range = &numbering->ranges[numbering->current];
        *range = range->count == 0 ? (IdRange){id, id, 1}
                                   : (IdRange){MIN(range->least, id), MAX(range->most, id), range->count + 1};
    }
    return true;
}

static bool collect_ids(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    uint64_t *ids = context;
    for (size_t row = 0; row < blocks[0]->rows; row++)
        if (blocks[0]->tags[row] == VALUE_INTEGER)
            ids[first_row + row] = key_of_integer(blocks[0]->cells[row].integer);
    return true;
}

/* Where ids jump, the missing dispatches ran between the last end before them and the first start after. */
static void find_jumps(Recording *recording, const uint64_t *ids, const uint32_t *rows, size_t count)
{
    const Activity **by_row = memory_zeroed(count, sizeof *by_row);
    for (size_t i = 0; i < recording->lane_count; i++) {
        const Lane *lane = &recording->lanes[i];
        for (size_t k = 0; k < lane->activities.count; k++)
            by_row[lane->activities.items[k].row - recording->first_row] = &lane->activities.items[k];
    }
    int64_t *next_starts = memory_new(count + 1, sizeof *next_starts);
    next_starts[count] = INT64_MAX;
    for (size_t i = count; i-- > 0;)
        next_starts[i] =
            by_row[rows[i]] ? MIN(by_row[rows[i]]->start, next_starts[i + 1]) : next_starts[i + 1];
    int64_t latest_end = -1;
    for (size_t i = 0; i < count; i++) {
        if (latest_end >= 0 && ids[i] - ids[i - 1] > 1 && latest_end < next_starts[i] &&
            next_starts[i] != INT64_MAX)
            ARRAY_PUSH(&recording->unrecorded.activities, (Activity){latest_end, next_starts[i]});
        if (by_row[rows[i]]) latest_end = MAX(latest_end, by_row[rows[i]]->end);
    }
    free(next_starts);
    free(by_row);
}

/* `ids` are the recording's dispatch ids, which this sorts. */
static bool find_gaps(Recording *recording, uint64_t *ids, Task *task)
{
    const size_t count = recording->end_row - recording->first_row;
    uint32_t *rows = indices_in_order(count);
    const bool done = order_by_keys(task, ids, rows, count);
    if (done) find_jumps(recording, ids, rows, count);
    free(rows);
    return done;
}

static bool has_jumps(const Recording *recording, const IdRange *range)
{
    return range->count > 0 && range->count == recording->end_row - recording->first_row &&
           (Integer)range->most - range->least >= range->count;
}

/* Gives each recording a lane of the times across missing dispatch ids, in which the profiler was not
 * recording. */
static bool lanes_find_unrecorded(Lanes *lanes, const Table *dispatches, Task *task)
{
    Numbering numbering = {lanes->recordings.items, memory_zeroed(lanes->recordings.count, sizeof(IdRange))};
    const Column *column = dispatches ? table_standard(dispatches, COLUMN_DISPATCH) : NULL;
    bool done = !column || columns_scan(task, &(Scan){column, 1, NULL, true, &numbering, widen_ranges});
    uint64_t *ids = NULL;
    for (size_t i = 0; done && i < lanes->recordings.count; i++) {
        Recording *recording = &lanes->recordings.items[i];
        const bool jumps = column && has_jumps(recording, &numbering.ranges[i]);
        if (jumps && !ids) {
            ids = memory_new(dispatches->row_count, sizeof *ids);
            done = columns_scan(task, &(Scan){column, 1, .context = ids, .visit = collect_ids});
        }
        done = done && (!jumps || find_gaps(recording, ids + recording->first_row, task)) &&
               lane_summarise(&recording->unrecorded, task);
    }
    free(ids);
    free(numbering.ranges);
    return done;
}

int64_t lanes_unrecorded_between(const Lanes *lanes, int64_t from, int64_t to)
{
    int64_t most = 0;
    for (size_t i = 0; i < lanes->recordings.count; i++) {
        const int64_t own = lane_busy_between(&lanes->recordings.items[i].unrecorded, from, to);
        most = MAX(most, own);
    }
    return most;
}

/* The columns that lanes are built from, with those of a lane's key first. Only a job or a stack has ranks
 * and origins, and only a stack has names for its ranks. */
enum { GPU, QUEUE, RANK, RANK_NAME, START, DURATION, KERNEL, ORIGIN, INPUT_COUNT };

static void lanes_delete(void *value)
{
    Lanes *lanes = value;
    for (size_t i = 0; i < lanes->lanes.count; i++) lane_done(&lanes->lanes.items[i]);
    for (size_t i = 0; i < lanes->devices.count; i++) free(lanes->devices.items[i].marks.items);
    for (size_t i = 0; i < lanes->recordings.count; i++) lane_done(&lanes->recordings.items[i].unrecorded);
    free(lanes->recordings.items);
    free(lanes->busiest);
    free(lanes->lanes.items);
    free(lanes->bands.items);
    free(lanes->devices.items);
    free(lanes->idles.items);
    once_done(&lanes->by_row);
    once_done(&lanes->survey);
    once_done(&lanes->startups);
    free(lanes);
}

typedef struct Builder {
    StringPool *strings;
    KeyTable keys;
    Lanes *lanes;
    bool of_dispatches; /* the table at hand, whose lanes and rows follow so many others: */
    bool has_devices;   /* a table of activities that says which GPU each is on, in place of a queue */
    size_t first_lane;
    size_t first_row;
    size_t row_count; /* of that table */
} Builder;

static Lane name_lane(const Builder *builder, size_t id)
{
    const Value gpu = key_table_value(&builder->keys, id, GPU);
    const Value queue = key_table_value(&builder->keys, id, QUEUE);
    const bool of_job = builder->lanes->of_job;
    Lane lane = {.rank = of_job ? (int64_t)key_table_value(&builder->keys, id, RANK).integer : 0};
    Text name = {0};
    if (builder->keys.width > RANK_NAME)
        text_printf(&name, "%s ", key_table_value(&builder->keys, id, RANK_NAME).text);
    else if (of_job)
        text_printf(&name, "r%" PRId64 " ", lane.rank);
    const Value device = builder->of_dispatches ? gpu : queue;
    text_add(&name, device.tag == VALUE_TEXT ? "" : "gpu");
    value_append_exact(&name, device);
    if (builder->of_dispatches || (builder->has_devices && device.tag != VALUE_MISSING))
        lane.works_on = strings_intern(builder->strings, text_span(&name));
    if (builder->of_dispatches) {
        lane.gpu = lane.works_on;
        if (queue.tag != VALUE_MISSING) text_add(&name, queue.tag == VALUE_TEXT ? " " : " q");
        value_append_exact(&name, queue);
    }
    lane.name = builder->of_dispatches ? strings_intern(builder->strings, text_span(&name)) : gpu.text;
    text_done(&name);
    return lane;
}

static int64_t origin_at(const Lanes *lanes, Block *const *blocks, size_t row)
{
    return lanes->of_job && blocks[ORIGIN]->tags[row] == VALUE_INTEGER ? blocks[ORIGIN]->cells[row].integer
                                                                       : 0;
}

static void extend_recordings(Lanes *lanes, size_t first_row, Block *const *blocks)
{
    for (size_t row = lanes->of_job ? 0 : blocks[0]->rows - 1; row < blocks[0]->rows; row++) {
        const int64_t rank = lanes->of_job ? blocks[RANK]->cells[row].integer : 0;
        const size_t count = lanes->recordings.count;
        if (count == 0 || lanes->recordings.items[count - 1].rank != rank)
            ARRAY_PUSH(&lanes->recordings,
                       (Recording){rank, origin_at(lanes, blocks, row), count == 0 ? 0 : first_row + row});
        lanes->recordings.items[lanes->recordings.count - 1].end_row = first_row + row + 1;
    }
}

/* Doubling a long lane again and again would copy it and touch new pages each time. So after a table's first
 * blocks, its lanes get room for their share of the rest. A job's first lanes have none of the rest. */
static void reserve_shares(const Builder *builder, size_t rows_so_far)
{
    enum { SAMPLED_ROWS = 32 * BLOCK_ROWS };
    if (rows_so_far != SAMPLED_ROWS || builder->lanes->of_job) return;
    for (size_t i = builder->first_lane; i < builder->lanes->lanes.count; i++) {
        Lane *lane = &builder->lanes->lanes.items[i];
        const size_t share = lane->activities.count * builder->row_count / SAMPLED_ROWS;
        ARRAY_RESERVE(&lane->activities, share + share / 8);
    }
}

static bool collect_block(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Builder *builder = context;
    Lanes *lanes = builder->lanes;
    uint32_t ids[BLOCK_ROWS];
    key_table_assign(&builder->keys, blocks, NULL, first_row, ids);
    for (size_t id = lanes->lanes.count - builder->first_lane; id < builder->keys.count; id++)
        ARRAY_PUSH(&lanes->lanes, name_lane(builder, id));
    if (builder->of_dispatches) extend_recordings(lanes, first_row, blocks);
    reserve_shares(builder, first_row);
    const Block *starts = blocks[START];
    const Block *durations = blocks[DURATION];
    const Cell *kernels = blocks[KERNEL]->cells;
    Lane *own = lanes->lanes.items + builder->first_lane;
    first_row += builder->first_row;
    for (size_t row = 0, rows = starts->rows; row < rows; row++) {
        int64_t start = 0;
        int64_t end = 0;
        if (starts->tags[row] != VALUE_INTEGER || durations->tags[row] != VALUE_INTEGER ||
            __builtin_sub_overflow(starts->cells[row].integer, origin_at(lanes, blocks, row), &start) ||
            start < 0 || __builtin_add_overflow(start, durations->cells[row].integer, &end) ||
            start == INT64_MAX) /* a window is at least 1 ns long */
            continue;
        Lane *lane = &own[ids[row]];
        ARRAY_PUSH(&lane->activities,
                   (Activity){start, end, (uint32_t)(first_row + row), string_id(kernels[row].text)});
        __builtin_prefetch(
            lane->activities.items + MIN(lane->activities.count + PREFETCHED, lane->activities.capacity), 1);
    }
    return true;
}

/* Sets the kind and the thread of each lane of the activities' table from the lane's first row. */
static bool find_kinds(const Builder *builder, const Table *activities, Task *task)
{
    Lane *lanes = builder->lanes->lanes.items;
    const size_t end = builder->lanes->lanes.count;
    IndexArray rows = {0};
    for (size_t i = builder->first_lane; i < end; i++)
        if (lanes[i].activities.count > 0)
            ARRAY_PUSH(&rows, lanes[i].activities.items[0].row - (uint32_t)builder->first_row);
    if (rows.count == 0) return true;
    const Column *thread = table_standard(activities, COLUMN_THREAD);
    const Column columns[] = {*table_standard(activities, COLUMN_ACTIVITY),
                              thread ? *thread : *table_standard(activities, COLUMN_ACTIVITY)};
    Block *blocks[COUNT_OF(columns)] = {0};
    const bool done = columns_gather(task, columns, COUNT_OF(columns), rows.items, rows.count, blocks);
    for (size_t i = builder->first_lane, place = 0; done && i < end; i++) {
        if (lanes[i].activities.count == 0) continue;
        if (blocks[1]->tags[place] == VALUE_INTEGER) lanes[i].thread = blocks[1]->cells[place].integer;
        const Value name = block_get(blocks[0], place++);
        lanes[i].kind = LANE_OTHER;
        for (LaneKind kind = 0; name.tag == VALUE_TEXT && kind < LANE_KIND_COUNT; kind++)
            if (lane_kind_name(kind) && strcmp(name.text, lane_kind_name(kind)) == 0) lanes[i].kind = kind;
    }
    blocks_release(blocks, COUNT_OF(blocks));
    free(rows.items);
    return done;
}

static bool collect_table(Builder *builder, const Profile *profile, Subject subject, Task *task)
{
    const Table *table = profile->tables[subject];
    if (!table) return true;
    const bool of_job = builder->lanes->of_job;
    builder->of_dispatches = subject == SUBJECT_DISPATCHES;
    builder->has_devices = table_standard(table, COLUMN_GPU) && !profile->tables[SUBJECT_RUNS];
    builder->first_lane = builder->lanes->lanes.count;
    builder->row_count = table->row_count;
    builder->keys.width = profile->is_stack ? RANK_NAME + 1 : of_job ? RANK + 1 : RANK;
    const ColumnId ids[INPUT_COUNT] = {[GPU] = builder->of_dispatches ? COLUMN_GPU : COLUMN_LANE,
                                       [QUEUE] = builder->of_dispatches ? COLUMN_QUEUE
                                                 : builder->has_devices ? COLUMN_GPU
                                                                        : COLUMN_LANE,
                                       [RANK] = profile->is_stack ? COLUMN_RECORDING
                                                : of_job          ? COLUMN_RANK
                                                                  : COLUMN_KERNEL,
                                       [RANK_NAME] =
                                           profile->is_stack ? COLUMN_RECORDING_NAME : COLUMN_KERNEL,
                                       [START] = COLUMN_START,
                                       [DURATION] = COLUMN_DURATION,
                                       [KERNEL] = COLUMN_KERNEL,
                                       [ORIGIN] = of_job ? COLUMN_CLOCK_ORIGIN : COLUMN_KERNEL};
    Column inputs[INPUT_COUNT];
    for (size_t i = 0; i < INPUT_COUNT; i++) inputs[i] = *table_standard(table, ids[i]);
    const bool done = columns_scan(task, &(Scan){inputs, INPUT_COUNT, NULL, true, builder, collect_block}) &&
                      (builder->of_dispatches || find_kinds(builder, table, task));
    key_table_done(&builder->keys);
    builder->first_row += table->row_count;
    return done;
}

static bool summarise_lane(Task *task, void *context, size_t step, void **product)
{
    (void)product;
    Lane *lane = &((Lanes *)context)->lanes.items[step];
    return lane_summarise(lane, task) && lane_stack(lane, task);
}

/* The lanes of a thread stack as its events nest. */
static int depth_on_host(const Lane *lane)
{
    return lane->kind == LANE_RANGES ? 0 : lane->kind == LANE_OPERATORS ? 1 : 2;
}

/* Kernels, then the GPUs' other work, then the host's threads. */
static int compare_lanes(const void *a, const void *b)
{
    const Lane *lanes[] = {a, b};
    int kinds[2];
    for (size_t i = 0; i < 2; i++) kinds[i] = lanes[i]->gpu ? 0 : lane_is_gpu_work(lanes[i]) ? 1 : 2;
    if (kinds[0] != kinds[1]) return kinds[0] - kinds[1];
    if (lanes[0]->gpu != lanes[1]->gpu) return compare_naturally(lanes[0]->gpu, lanes[1]->gpu);
    if (kinds[0] == 2 && lanes[0]->rank != lanes[1]->rank) return lanes[0]->rank > lanes[1]->rank ? 1 : -1;
    if (kinds[0] == 2 && lanes[0]->thread != lanes[1]->thread)
        return lanes[0]->thread > lanes[1]->thread ? 1 : -1;
    if (kinds[0] == 2 && lanes[0]->kind != lanes[1]->kind)
        return depth_on_host(lanes[0]) - depth_on_host(lanes[1]);
    if (lanes[0]->name != lanes[1]->name) return compare_naturally(lanes[0]->name, lanes[1]->name);
    return compare_naturally(lanes[0]->works_on ? lanes[0]->works_on : "",
                             lanes[1]->works_on ? lanes[1]->works_on : "");
}

/* Several GPUs each have a lane for one direction of copies. */
static void tell_lanes_apart(Lanes *lanes, StringPool *strings)
{
    const char *before = NULL;
    for (size_t i = 0; i < lanes->lanes.count; i++) {
        Lane *lane = &lanes->lanes.items[i];
        const bool is_shared =
            lane->name == before || (i + 1 < lanes->lanes.count && lane[1].name == lane->name);
        before = lane->name;
        if (is_shared && !lane->gpu && lane->works_on)
            lane->name = strings_printf(strings, "%s %s", lane->name, lane->works_on);
    }
}

static int compare_ranks(const void *rank, const void *recording)
{
    const int64_t other = ((const Recording *)recording)->rank;
    return (*(const int64_t *)rank > other) - (*(const int64_t *)rank < other);
}

static void assign_recordings(Lanes *lanes)
{
    const size_t count = lanes->recordings.count;
    ARRAY_PUSH(&lanes->recordings, (Recording){0});
    for (size_t i = 0; i < lanes->lanes.count; i++) {
        Lane *lane = &lanes->lanes.items[i];
        Recording *own = bsearch(&lane->rank, lanes->recordings.items, count, sizeof *own, compare_ranks);
        lane->recording = own ? own : &lanes->recordings.items[count];
        if (own && lane->gpu && own->lane_count++ == 0) own->lanes = lane;
        if (!lane_is_gpu_work(lane)) lane->works_on = NULL;
        if (own && !lane->works_on && lane_is_gpu_work(lane) && own->lane_count > 0 &&
            own->lanes[0].gpu == own->lanes[own->lane_count - 1].gpu)
            lane->works_on = own->lanes[0].gpu;
    }
}

static bool finish_lanes(Task *task, Lanes *lanes, StringPool *strings)
{
    size_t kept = 0;
    for (size_t i = 0; i < lanes->lanes.count; i++)
        if (lanes->lanes.items[i].activities.count > 0) lanes->lanes.items[kept++] = lanes->lanes.items[i];
    lanes->lanes.count = kept;
    if (kept > 0) qsort(lanes->lanes.items, kept, sizeof(Lane), compare_lanes);
    assign_recordings(lanes);
    tell_lanes_apart(lanes, strings);
    if (!task_run(task, &(Pipeline){kept, lanes, .produce = summarise_lane})) return false;
    for (size_t i = 0; i < kept; i++) {
        const Lane *lane = &lanes->lanes.items[i];
        const int64_t end = lane->activities.items[lane_coverage(lane, lane->activities.count).furthest].end;
        lanes->start =
            i == 0 ? lane->activities.items[0].start : MIN(lanes->start, lane->activities.items[0].start);
        lanes->end = MAX(lanes->end, end);
        const size_t width = utf8_width(span_of(lane->name));
        lanes->name_width = MAX(lanes->name_width, width);
        if (lane->tiers.count == 0) ARRAY_PUSH(&lanes->bands, (Band){lane, lane});
        for (size_t tier = 0; tier < lane->tiers.count; tier++)
            ARRAY_PUSH(&lanes->bands, (Band){&lane->tiers.items[tier], lane});
    }
    return true;
}

static void list_devices(Lanes *lanes)
{
    for (size_t i = 0; i < lanes->lanes.count && lanes->lanes.items[i].gpu; i++) {
        if (i == 0 || lanes->lanes.items[i].gpu != lanes->lanes.items[i - 1].gpu)
            ARRAY_PUSH(&lanes->devices, (Device){&lanes->lanes.items[i]});
        lanes->devices.items[lanes->devices.count - 1].lane_count++;
    }
}

static void *build_lanes(Task *task, const void *context)
{
    const LaneOwner *owner = context;
    Lanes *lanes = memory_zeroed(1, sizeof *lanes);
    Builder builder = {owner->engine->strings, {0}, lanes};
    lanes->of_job = owner->profile->rank_count > 0 || owner->profile->is_stack;
    lanes->rank_column =
        owner->profile->is_stack ? standard_name(COLUMN_RECORDING) : standard_name(COLUMN_RANK);
    once_init(&lanes->by_row);
    once_init(&lanes->survey);
    once_init(&lanes->startups);
    if (collect_table(&builder, owner->profile, SUBJECT_DISPATCHES, task) &&
        collect_table(&builder, owner->profile, SUBJECT_ACTIVITIES, task) &&
        finish_lanes(task, lanes, builder.strings) &&
        lanes_find_unrecorded(lanes, owner->profile->tables[SUBJECT_DISPATCHES], task)) {
        list_devices(lanes);
        return lanes;
    }
    lanes_delete(lanes);
    return NULL;
}

bool table_has_times(const Table *table)
{
    return !table_standard(table, COLUMN_START)->absent && !table_standard(table, COLUMN_DURATION)->absent;
}

Lanes *profile_lanes(const Engine *engine, Profile *profile, Task *task)
{
    return once_get(&profile->timeline, task, build_lanes, &(LaneOwner){engine, profile}, lanes_delete);
}

const char *lanes_start_formula(const Lanes *lanes)
{
    return lanes->of_job ? standard_name(COLUMN_TIME) : standard_name(COLUMN_START);
}

const char *lanes_end_formula(const Lanes *lanes)
{
    return lanes->of_job ? "time + duration_ns" : standard_name(COLUMN_END);
}
