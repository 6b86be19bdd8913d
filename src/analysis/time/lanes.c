/* Sorts a profile's rows into lanes. */
#include <countertop/analysis/time/lane_parts.h>
#include <countertop/base/utf8.h>
#include <countertop/model/key_table.h>
#include <countertop/model/reading.h>

#include <inttypes.h>

/* A lane's key comes first. Only a job or a stack has ranks and origins, and only a stack has names for them.
 */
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
    free(lanes);
}

typedef struct Builder {
    StringPool *strings;
    KeyTable keys;
    Lanes *lanes;
    bool of_dispatches; /* the table at hand, whose lanes and rows follow so many others: */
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
    const size_t lead = name.length;
    if (builder->of_dispatches) {
        text_add(&name, gpu.tag == VALUE_TEXT ? "" : "gpu");
        value_append_exact(&name, gpu);
        lane.gpu = strings_intern(builder->strings, text_span(&name));
        if (queue.tag != VALUE_MISSING) text_add(&name, queue.tag == VALUE_TEXT ? " " : " q");
        value_append_exact(&name, queue);
    }
    lane.name = builder->of_dispatches ? strings_intern(builder->strings, text_span(&name)) : gpu.text;
    lane.own_name = lane.name + lead;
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

static bool collect_table(Builder *builder, const Profile *profile, Subject subject, Task *task)
{
    const Table *table = profile->tables[subject];
    if (!table) return true;
    const bool of_job = builder->lanes->of_job;
    builder->of_dispatches = subject == SUBJECT_DISPATCHES;
    builder->first_lane = builder->lanes->lanes.count;
    builder->keys.width = profile->is_stack ? RANK_NAME + 1 : of_job ? RANK + 1 : RANK;
    const ColumnId ids[INPUT_COUNT] = {[GPU] = builder->of_dispatches ? COLUMN_GPU : COLUMN_LANE,
                                       [QUEUE] = builder->of_dispatches ? COLUMN_QUEUE : COLUMN_LANE,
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
    const bool done = columns_scan(task, &(Scan){inputs, INPUT_COUNT, NULL, true, builder, collect_block});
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

/* Kernels, then copies, then the host's calls and ranges. */
static int compare_lanes(const void *a, const void *b)
{
    const Lane *lanes[] = {a, b};
    int kinds[2];
    for (size_t i = 0; i < 2; i++)
        kinds[i] = lanes[i]->gpu ? 0 : span_starts_with(span_of(lanes[i]->own_name), "copy") ? 1 : 2;
    if (kinds[0] != kinds[1]) return kinds[0] - kinds[1];
    return lanes[0]->gpu == lanes[1]->gpu ? compare_naturally(lanes[0]->name, lanes[1]->name)
                                          : compare_naturally(lanes[0]->gpu, lanes[1]->gpu);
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
    }
}

static bool finish_lanes(Task *task, Lanes *lanes)
{
    size_t kept = 0;
    for (size_t i = 0; i < lanes->lanes.count; i++)
        if (lanes->lanes.items[i].activities.count > 0) lanes->lanes.items[kept++] = lanes->lanes.items[i];
    lanes->lanes.count = kept;
    if (kept > 0) qsort(lanes->lanes.items, kept, sizeof(Lane), compare_lanes);
    assign_recordings(lanes);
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

/* By string id. Ranks share it, and each leaves it zeroed. */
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

static void find_startups(const Lanes *lanes)
{
    CallsArray kernels = {0};
    for (size_t i = 0; i < lanes->recordings.count; i++)
        lanes->recordings.items[i].startup_end =
            find_startup_end(lanes, &lanes->recordings.items[i], &kernels);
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
        collect_table(&builder, owner->profile, SUBJECT_ACTIVITIES, task) && finish_lanes(task, lanes) &&
        lanes_find_unrecorded(lanes, owner->profile->tables[SUBJECT_DISPATCHES], task) &&
        lanes_find_devices(lanes, task) && lanes_find_busiest(lanes, task)) {
        find_startups(lanes);
        return lanes;
    }
    lanes_delete(lanes);
    return NULL;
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
