#include <countertop/analysis/time/lanes.h>

#include <countertop/analysis/time/repetition.h>
#include <countertop/base/order.h>
#include <countertop/base/utf8.h>
#include <countertop/model/key_table.h>
#include <countertop/model/reading.h>

#include <inttypes.h>

enum {
    MARK_SPACING = 128,
    /* Each frame asks every GPU, so more GPUs than this must answer without a sweep. */
    MOST_SPARSE_DEVICES = 32,
    MOST_IDLES = 20,
};

Sweep sweep_from(const Device *device, int64_t time)
{
    const Sweep sweep = {device, memory_new(device->lane_count, sizeof(size_t))};
    for (size_t i = 0; i < device->lane_count; i++)
        sweep.next[i] = lane_count_before(&device->lanes[i], time);
    return sweep;
}

const Activity *sweep_next(Sweep *sweep)
{
    const Activity *first = NULL;
    size_t chosen = 0;
    for (size_t i = 0; i < sweep->device->lane_count; i++) {
        const Lane *lane = &sweep->device->lanes[i];
        if (sweep->next[i] == lane->activities.count ||
            (first && lane->activities.items[sweep->next[i]].start >= first->start))
            continue;
        first = &lane->activities.items[sweep->next[i]];
        chosen = i;
    }
    sweep->next[chosen] += first != NULL;
    sweep->lane = &sweep->device->lanes[chosen];
    return first;
}

static void cover(BusyMark *mark, const Activity *activity)
{
    mark->busy += MAX(activity->end - MAX(activity->start, mark->latest_end), 0);
    mark->latest_end = MAX(mark->latest_end, activity->end);
}

static int64_t busy_before(const Device *device, int64_t time)
{
    size_t low = 0;
    for (size_t high = device->marks.count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(device->marks.items[middle].time < time ? &low : &high) = middle;
    }
    BusyMark mark = device->marks.items[low];
    if (device->is_dense) return mark.busy - MAX(mark.latest_end - MAX(time, mark.time), 0);
    Sweep sweep = sweep_from(device, mark.time);
    for (const Activity *activity = NULL; (activity = sweep_next(&sweep)) && activity->start < time;)
        cover(&mark, activity);
    free(sweep.next);
    return mark.busy == 0 ? 0 : mark.busy - MAX(mark.latest_end - time, 0);
}

int64_t device_busy_between(const Device *device, int64_t from, int64_t to)
{
    if (device->lane_count == 1) return lane_busy_between(device->lanes, from, to);
    return busy_before(device, to) - busy_before(device, from);
}

static Value lane_percent_of_recorded(const Lane *lane, int64_t busy, int64_t from, int64_t to)
{
    return value_divide(value_integer((Integer)100 * busy),
                        value_integer(to - from - lane_busy_between(&lane->recording->unrecorded, from, to)));
}

Value lane_busy_percent(const Lane *lane, int64_t from, int64_t to)
{
    const int64_t busy = lane_busy_between(lane, from, to);
    return lane->gpu ? lane_percent_of_recorded(lane, busy, from, to)
                     : value_real(100 * (double)busy / (double)(to - from));
}

Value lanes_busy_percent(const Lanes *lanes, int64_t from, int64_t to)
{
    Value sum = value_integer(0);
    size_t recorded = 0;
    for (size_t i = 0; i < lanes->devices.count; i++) {
        const Device *device = &lanes->devices.items[i];
        const Value own =
            lane_percent_of_recorded(device->lanes, device_busy_between(device, from, to), from, to);
        if (own.tag == VALUE_MISSING) continue;
        sum = value_add(sum, own);
        recorded++;
    }
    return value_divide(sum, value_integer(recorded));
}

static void offer_idle(Lanes *lanes, Idle idle)
{
    size_t place = lanes->idles.count;
    while (place > 0 &&
           lanes->idles.items[place - 1].end - lanes->idles.items[place - 1].start < idle.end - idle.start)
        place--;
    if (place == MOST_IDLES || lane_busy_between(&idle.lane->recording->unrecorded, idle.start, idle.end) > 0)
        return;
    if (lanes->idles.count < MOST_IDLES) ARRAY_PUSH(&lanes->idles, idle);
    memmove(lanes->idles.items + place + 1, lanes->idles.items + place,
            (lanes->idles.count - 1 - place) * sizeof idle);
    lanes->idles.items[place] = idle;
}

static void survey_device(Lanes *lanes, Device *device)
{
    Sweep sweep = sweep_from(device, 0);
    BusyMark mark = {0};
    device->is_dense = device->lane_count > 1 && lanes->devices.count > MOST_SPARSE_DEVICES;
    size_t count = 0;
    for (const Activity *activity = NULL; (activity = sweep_next(&sweep)) != NULL; count++) {
        const bool ends_gap = count > 0 && activity->start > mark.latest_end;
        if (count == 0 || (device->is_dense ? ends_gap : count % MARK_SPACING == 0)) {
            mark.time = activity->start;
            ARRAY_PUSH(&device->marks, mark);
        }
        if (ends_gap) offer_idle(lanes, (Idle){mark.latest_end, activity->start, sweep.lane});
        cover(&mark, activity);
        if (device->is_dense) device->marks.items[device->marks.count - 1] = mark;
    }
    free(sweep.next);
}

/* Sets the devices and the idles, once the lanes and their unrecorded times are there. */
static bool lanes_find_devices(Lanes *lanes, Task *task)
{
    for (size_t i = 0; i < lanes->lanes.count && lanes->lanes.items[i].gpu; i++) {
        if (i == 0 || lanes->lanes.items[i].gpu != lanes->lanes.items[i - 1].gpu)
            ARRAY_PUSH(&lanes->devices, (Device){&lanes->lanes.items[i]});
        lanes->devices.items[lanes->devices.count - 1].lane_count++;
    }
    for (size_t i = 0; i < lanes->devices.count && task_continues(task); i++)
        survey_device(lanes, &lanes->devices.items[i]);
    return task_continues(task);
}

static bool has_counters(const Table *table)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].is_counter) return true;
    return false;
}

static bool dispatches_overlap(const Lanes *lanes, const Device *devices, size_t count)
{
    double summed = 0;
    double busy = 0;
    for (const Device *device = devices; count > 0 && device < devices + count; device++) {
        for (const Lane *lane = device->lanes; lane < device->lanes + device->lane_count; lane++)
            for (size_t k = 0; k < lane->activities.count; k++)
                summed += (double)(lane->activities.items[k].end - lane->activities.items[k].start);
        busy += (double)device_busy_between(device, lanes->start, lanes->end);
    }
    return summed > 1.01 * busy;
}

/* In a stack, the overlap in one profile says nothing of how another was recorded. */
static bool ran_one_at_a_time(const Lanes *lanes, bool is_stack)
{
    if (!is_stack) return !dispatches_overlap(lanes, lanes->devices.items, lanes->devices.count);
    for (size_t i = 0; i < lanes->devices.count; i++)
        if (!dispatches_overlap(lanes, &lanes->devices.items[i], 1)) return true;
    return false;
}

bool lanes_are_serialised(const Lanes *lanes, const Profile *profile)
{
    const Table *dispatches = profile->tables[SUBJECT_DISPATCHES];
    return dispatches && has_counters(dispatches) && ran_one_at_a_time(lanes, profile->is_stack);
}

enum { MOST_ASKED = 32, SLICES = 1000 };

/* In a profile without dispatches, each lane counts as a GPU. */
static size_t count_devices(const Lanes *lanes)
{
    return lanes->devices.count > 0 ? lanes->devices.count : lanes->lanes.count;
}

static Device device_at(const Lanes *lanes, size_t index)
{
    return lanes->devices.count > 0 ? lanes->devices.items[index] : (Device){&lanes->lanes.items[index], 1};
}

/* Where a time lies between the profile's start and end, from 0 to SLICES. */
static double place_of(const Lanes *lanes, int64_t time)
{
    const double place = (double)(time - lanes->start) * SLICES / (double)MAX(lanes->end - lanes->start, 1);
    return MAX(MIN(place, SLICES), 0);
}

static double overlap(size_t slice, double from, double to)
{
    return MIN(to, (double)slice + 1) - MAX(from, (double)slice);
}

static void raise_to_device(const Lanes *lanes, const Device *device)
{
    double shares[SLICES] = {0};
    double latest_end = 0;
    Sweep sweep = sweep_from(device, 0);
    for (const Activity *activity = NULL; (activity = sweep_next(&sweep)) != NULL;) {
        const double from = MAX(place_of(lanes, activity->start), latest_end);
        latest_end = MAX(place_of(lanes, activity->end), latest_end);
        for (size_t slice = (size_t)from; (double)slice < latest_end; slice++)
            shares[slice] += overlap(slice, from, latest_end);
    }
    free(sweep.next);
    for (size_t slice = 0; slice < SLICES; slice++)
        lanes->busiest[slice] = MAX(lanes->busiest[slice], (float)shares[slice]);
}

/* Finds how busy the busiest GPU was in each slice, so that an overview costs the same for any number of
 * ranks. */
static bool lanes_find_busiest(Lanes *lanes, Task *task)
{
    if (count_devices(lanes) <= MOST_ASKED) return true;
    lanes->busiest = memory_zeroed(SLICES, sizeof *lanes->busiest);
    for (size_t i = 0; i < count_devices(lanes) && task_continues(task); i++) {
        const Device device = device_at(lanes, i);
        raise_to_device(lanes, &device);
    }
    return task_continues(task);
}

double lanes_busiest_share(const Lanes *lanes, int64_t from, int64_t to)
{
    if (lanes->busiest) {
        const double first = place_of(lanes, from);
        const double last = place_of(lanes, to);
        double sum = 0;
        for (size_t slice = (size_t)first; (double)slice < last; slice++)
            sum += lanes->busiest[slice] * overlap(slice, first, last);
        return last > first ? sum / (last - first) : 0;
    }
    int64_t most = 0;
    for (size_t i = 0; i < count_devices(lanes); i++) {
        const Device device = device_at(lanes, i);
        const int64_t own = device_busy_between(&device, from, to);
        most = MAX(most, own);
    }
    return (double)most / (double)(to - from);
}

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
    for (size_t i = 0; i < lanes->recordings.count; i++) {
        lane_done(&lanes->recordings.items[i].unrecorded);
        free(lanes->recordings.items[i].step_starts.items);
    }
    free(lanes->recordings.items);
    free(lanes->busiest);
    free(lanes->lanes.items);
    free(lanes->bands.items);
    free(lanes->devices.items);
    free(lanes->idles.items);
    once_done(&lanes->by_row);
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
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        if (blocks[START]->tags[row] != VALUE_INTEGER || blocks[DURATION]->tags[row] != VALUE_INTEGER)
            continue;
        Activity activity = {.row = (uint32_t)(builder->first_row + first_row + row),
                             .kernel = string_id(blocks[KERNEL]->cells[row].text)};
        if (!__builtin_sub_overflow(blocks[START]->cells[row].integer, origin_at(lanes, blocks, row),
                                    &activity.start) &&
            activity.start >= 0 &&
            !__builtin_add_overflow(activity.start, blocks[DURATION]->cells[row].integer, &activity.end) &&
            activity.start < INT64_MAX) /* a window is at least 1 ns long */
            ARRAY_PUSH(&lanes->lanes.items[builder->first_lane + ids[row]].activities, activity);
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

typedef struct Calls {
    size_t count;
    double total;
    const Activity *first;
} Calls;

/* Indexed by a kernel's string id. All ranks use one array in turn, and each leaves it zeroed. */
typedef ARRAY(Calls) CallsArray;

static int64_t find_startup_end(const Lanes *lanes, const Recording *recording, CallsArray *kernels)
{
    IndexArray seen = {0};
    double total = 0;
    for (size_t i = 0; i < recording->lane_count; i++) {
        const Lane *lane = &recording->lanes[i];
        for (size_t k = 0; k < lane->activities.count; k++) {
            const Activity *call = &lane->activities.items[k];
            while (kernels->count <= call->kernel) ARRAY_PUSH(kernels, (Calls){0});
            Calls *calls = &kernels->items[call->kernel];
            if (calls->count == 0) ARRAY_PUSH(&seen, call->kernel);
            if (calls->count++ == 0 || call->start < calls->first->start) calls->first = call;
            calls->total += (double)(call->end - call->start);
            total += (double)(call->end - call->start);
        }
    }
    int64_t end = lanes->start;
    for (size_t i = 0; i < seen.count; i++) {
        Calls *calls = &kernels->items[seen.items[i]];
        if (calls->count > 1 && calls->total >= total / 100) end = MAX(end, calls->first->end);
        *calls = (Calls){0};
    }
    free(seen.items);
    return end;
}

/* Steps end the start-up only where they have nearly all the dispatches: what precedes a later phase is no
 * warm-up. */
static bool steps_are_the_run(const Recording *recording)
{
    enum { LEAST_PERCENT = 80 };
    size_t all = 0;
    size_t earlier = 0;
    for (size_t i = 0; recording->step_starts.count > 0 && i < recording->lane_count; i++) {
        all += recording->lanes[i].activities.count;
        earlier += lane_count_before(&recording->lanes[i], recording->step_starts.items[0]);
    }
    return all > 0 && 100 * (all - earlier) >= LEAST_PERCENT * all;
}

static void find_startups(const Lanes *lanes)
{
    CallsArray kernels = {0};
    for (Recording *own = lanes->recordings.items; own < ARRAY_END(&lanes->recordings); own++) {
        own->startup_end = find_startup_end(lanes, own, &kernels);
        recording_find_repetition(own);
        own->steady_from = steps_are_the_run(own) ? own->step_starts.items[0] : 0;
        own->startup_end = MAX(own->startup_end, own->steady_from);
    }
    free(kernels.items);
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
    if (collect_table(&builder, owner->profile, SUBJECT_DISPATCHES, task) &&
        collect_table(&builder, owner->profile, SUBJECT_ACTIVITIES, task) &&
        finish_lanes(task, lanes, builder.strings) &&
        lanes_find_unrecorded(lanes, owner->profile->tables[SUBJECT_DISPATCHES], task) &&
        lanes_find_devices(lanes, task) && lanes_find_busiest(lanes, task)) {
        find_startups(lanes);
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
