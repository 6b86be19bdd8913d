#include <countertop/analysis/host/links.h>

#include <countertop/base/order.h>
#include <countertop/model/activities.h>
#include <countertop/model/key_table.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>

/* The columns that are read, with a thread's key first. */
enum { RANK, PROCESS, THREAD, CORRELATION, START, DURATION, NAME, ACTIVITY, INNER, INPUT_COUNT };

/* More calls than this with one id show that the id links nothing. */
enum { MOST_CALLS_WITH_ID = 8 };
/* How far outwards the runtime's call is looked for, so that the time stays in proportion to the events. */
enum { MOST_INNER_CALLS = 64 };

typedef struct CallId {
    int64_t correlation;
    uint32_t row;
    uint32_t thread;
} CallId;

/* A thread that has ranges. */
typedef struct RangeThread {
    int64_t rank;
    uint32_t thread;
} RangeThread;

typedef struct Builder {
    Links *links;
    size_t first_row; /* of the table at hand */
    bool of_dispatches;
    KeyTable threads;
    ARRAY(CallId) calls;
    HashIndex calls_by_id;
    uint32_t *call_rows;              /* by row of GPU work, the row of the call that it names */
    ARRAY(RangeThread) range_threads; /* by rank */
} Builder;

/* ACTIVITY_KIND_COUNT for any other, such as perf's intervals. */
static ActivityKind kind_named(const char *name)
{
    ActivityKind kind = 0;
    while (kind < ACTIVITY_KIND_COUNT && strcmp(name, activity_kind_name(kind)) != 0) kind++;
    return kind;
}

typedef struct KindMemo {
    const char *name;
    ActivityKind kind;
} KindMemo;

static ActivityKind kind_at(KindMemo *memo, const Block *kinds, size_t row)
{
    if (kinds->tags[row] != VALUE_TEXT) return ACTIVITY_KIND_COUNT;
    if (kinds->cells[row].text != memo->name)
        *memo = (KindMemo){kinds->cells[row].text, kind_named(kinds->cells[row].text)};
    return memo->kind;
}

static int64_t rank_at(Block *const *blocks, size_t row)
{
    return blocks[RANK]->tags[row] == VALUE_INTEGER ? blocks[RANK]->cells[row].integer : 0;
}

static uint64_t hash_id(int64_t rank, int64_t correlation)
{
    return hash_mix(hash_mix(0, (uint64_t)rank), (uint64_t)correlation);
}

static void note_call(Builder *builder, int64_t rank, CallId call)
{
    HashProbe probe = hash_probe(&builder->calls_by_id, hash_id(rank, call.correlation));
    size_t alike = 0;
    for (uint32_t index = 0; hash_probe_next(&probe, &index);) alike++;
    if (alike > MOST_CALLS_WITH_ID) return;
    hash_index_add(&builder->calls_by_id, hash_id(rank, call.correlation), (uint32_t)builder->calls.count);
    ARRAY_PUSH(&builder->calls, call);
}

static bool collect_events(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Builder *builder = context;
    Links *links = builder->links;
    uint32_t threads[BLOCK_ROWS];
    key_table_assign(&builder->threads, blocks, NULL, first_row, threads);
    KindMemo memo = {0};
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        const ActivityKind kind = kind_at(&memo, blocks[ACTIVITY], row);
        HostEvent event = {.row = (uint32_t)(builder->first_row + first_row + row), .thread = threads[row]};
        if (kind == ACTIVITY_KIND_COUNT || activity_is_gpu_work(kind) ||
            blocks[START]->tags[row] != VALUE_INTEGER || blocks[DURATION]->tags[row] != VALUE_INTEGER ||
            blocks[NAME]->tags[row] != VALUE_TEXT ||
            __builtin_add_overflow(blocks[START]->cells[row].integer, blocks[DURATION]->cells[row].integer,
                                   &event.end))
            continue;
        event.start = blocks[START]->cells[row].integer;
        event.name = string_id(blocks[NAME]->cells[row].text);
        event.kind = kind == ACTIVITY_RANGE                      ? EVENT_RANGE
                     : kind == ACTIVITY_OPERATOR                 ? EVENT_OPERATOR
                     : blocks[INNER]->tags[row] == VALUE_INTEGER ? EVENT_INNER_CALL
                                                                 : EVENT_CALL;
        links->has_calls |= event.kind == EVENT_CALL;
        links->has_operators |= event.kind == EVENT_OPERATOR;
        ARRAY_PUSH(&links->events, event);
        if (kind == ACTIVITY_API && blocks[CORRELATION]->tags[row] == VALUE_INTEGER)
            note_call(builder, rank_at(blocks, row),
                      (CallId){blocks[CORRELATION]->cells[row].integer, event.row, event.thread});
    }
    return true;
}

static bool are_other_processes(Value a, Value b)
{
    return a.tag != VALUE_MISSING && b.tag != VALUE_MISSING && value_compare(a, b) != 0;
}

/* An id is unique only in its process. Work that does not say which that is has no call if several processes
 * use its id. */
static uint32_t find_call(const Builder *builder, int64_t rank, Value process, int64_t correlation)
{
    HashProbe probe = hash_probe(&builder->calls_by_id, hash_id(rank, correlation));
    uint32_t found = NO_INDEX;
    Value caller = value_missing();
    size_t alike = 0;
    for (uint32_t index = 0; hash_probe_next(&probe, &index); alike++) {
        const CallId *call = &builder->calls.items[index];
        if (call->correlation != correlation || builder->links->threads.items[call->thread].rank != rank)
            continue;
        const Value own = key_table_value(&builder->threads, call->thread, PROCESS);
        if (are_other_processes(own, process)) continue;
        if (are_other_processes(own, caller)) return NO_INDEX;
        if (own.tag != VALUE_MISSING) caller = own;
        found = MIN(found, call->row);
    }
    return alike > MOST_CALLS_WITH_ID ? NO_INDEX : found;
}

static int compare_ranks(const void *a, const void *b)
{
    const int64_t ranks[] = {((const RangeThread *)a)->rank, ((const RangeThread *)b)->rank};
    return (ranks[0] > ranks[1]) - (ranks[0] < ranks[1]);
}

static void list_threads(Builder *builder)
{
    Links *links = builder->links;
    bool *has_ranges = memory_zeroed(builder->threads.count, sizeof *has_ranges);
    for (size_t i = 0; i < links->events.count; i++)
        has_ranges[links->events.items[i].thread] |= links->events.items[i].kind == EVENT_RANGE;
    for (uint32_t thread = 0; thread < builder->threads.count; thread++) {
        const Value rank = key_table_value(&builder->threads, thread, RANK);
        const HostThread own = {rank.tag == VALUE_INTEGER ? (int64_t)rank.integer : 0};
        ARRAY_PUSH(&links->threads, own);
        if (has_ranges[thread]) ARRAY_PUSH(&builder->range_threads, (RangeThread){own.rank, thread});
    }
    if (builder->range_threads.count > 0)
        qsort(builder->range_threads.items, builder->range_threads.count, sizeof(RangeThread), compare_ranks);
    free(has_ranges);
}

/* NO_INDEX unless exactly one of the rank's threads has ranges. */
static uint32_t only_range_thread(const Builder *builder, int64_t rank)
{
    const RangeThread *all = builder->range_threads.items;
    const size_t count = builder->range_threads.count;
    const RangeThread *own =
        count > 0 ? bsearch(&(RangeThread){rank}, all, count, sizeof *all, compare_ranks) : NULL;
    const bool is_alone =
        own && (own == all || own[-1].rank != rank) && (own + 1 == all + count || own[1].rank != rank);
    return is_alone ? own->thread : NO_INDEX;
}

static bool link_work(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Builder *builder = context;
    KindMemo memo = {0};
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        if (!builder->of_dispatches && !activity_is_gpu_work(kind_at(&memo, blocks[ACTIVITY], row))) continue;
        const uint32_t own = (uint32_t)(builder->first_row + first_row + row);
        if (blocks[CORRELATION]->tags[row] == VALUE_INTEGER)
            builder->call_rows[own] =
                find_call(builder, rank_at(blocks, row), block_get(blocks[PROCESS], row),
                          blocks[CORRELATION]->cells[row].integer);
        if (builder->call_rows[own] != NO_INDEX || blocks[START]->tags[row] != VALUE_INTEGER) continue;
        const int64_t start = blocks[START]->cells[row].integer;
        const uint32_t thread = only_range_thread(builder, rank_at(blocks, row));
        if (thread != NO_INDEX)
            ARRAY_PUSH(&builder->links->events,
                       (HostEvent){start, start, own, .thread = thread, .kind = EVENT_WORK});
    }
    return true;
}

/* Reads the first `count` inputs. One that the table lacks has no values. */
static bool scan_table(Builder *builder, const Profile *profile, Subject subject, size_t count, Task *task,
                       bool (*visit)(Task *task, void *context, size_t first_row, Block *const *blocks))
{
    const Table *table = profile->tables[subject];
    if (!table) return true;
    const ColumnId rank = profile->is_stack         ? COLUMN_RECORDING
                          : profile->rank_count > 0 ? COLUMN_RANK
                                                    : COLUMN_NONE;
    builder->of_dispatches = subject == SUBJECT_DISPATCHES;
    const Table *dispatches = profile->tables[SUBJECT_DISPATCHES];
    builder->first_row = dispatches && !builder->of_dispatches ? dispatches->row_count : 0;
    const ColumnId ids[INPUT_COUNT] = {rank,
                                       COLUMN_PROCESS,
                                       builder->of_dispatches ? COLUMN_NONE : COLUMN_THREAD,
                                       COLUMN_CORRELATION,
                                       COLUMN_START,
                                       COLUMN_DURATION,
                                       COLUMN_KERNEL,
                                       COLUMN_ACTIVITY,
                                       COLUMN_INNER_CALL};
    Table *inputs = table_new(table->row_count);
    for (size_t i = 0; i < count; i++) {
        const Column *own = ids[i] == COLUMN_NONE ? NULL : table_standard(table, ids[i]);
        table_add_as(inputs, (Column){"input", .type = own ? own->type : COLUMN_NUMBER}, own);
    }
    const bool done = columns_scan(task, &(Scan){inputs->columns.items, count, NULL, true, builder, visit});
    table_release(inputs);
    return done;
}

/* Of events that start together, ranges and operators hold calls, and otherwise the longer holds the shorter.
 */
static int compare_nesting(const void *a, const void *b)
{
    const HostEvent *left = a;
    const HostEvent *right = b;
    if ((left->kind >= EVENT_CALL) != (right->kind >= EVENT_CALL)) return left->kind >= EVENT_CALL ? 1 : -1;
    if (left->end != right->end) return left->end < right->end ? 1 : -1;
    if (left->kind != right->kind) return left->kind > right->kind ? 1 : -1;
    return (left->row > right->row) - (left->row < right->row);
}

static bool sort_events(Links *links, Task *task)
{
    const size_t count = links->events.count;
    HostEvent *events = links->events.items;
    uint64_t *keys = memory_new(count, sizeof *keys);
    uint32_t *order = indices_in_order(count);
    for (size_t i = 0; i < count; i++) keys[i] = key_of_integer(events[i].start);
    const bool done = order_by_keys(task, keys, order, count);
    free(keys);
    HostThread *threads = links->threads.items;
    for (size_t i = 0; i < count; i++) threads[events[i].thread].end++;
    for (size_t thread = 0, first = 0; thread < links->threads.count; thread++) {
        threads[thread].first = first;
        first += threads[thread].end;
        threads[thread].end = threads[thread].first;
    }
    HostEvent *sorted = memory_new(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++) sorted[threads[events[order[i]].thread].end++] = events[order[i]];
    free(order);
    free(events);
    links->events.items = sorted;
    links->events.capacity = count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sorted[end].start == sorted[first].start &&
               sorted[end].thread == sorted[first].thread)
            end++;
        if (end - first > 1) qsort(sorted + first, end - first, sizeof *sorted, compare_nesting);
    }
    return done;
}

/* Closes the events that do not hold this one, and gives the innermost that does. */
static uint32_t holder(IndexArray *open, const HostEvent *events, const HostEvent *event)
{
    while (open->count > 0 && events[open->items[open->count - 1]].end < event->start) open->count--;
    /* One that ends a little early, as rounded times do, may still hold the events after this one. The
     * open events end in order from the innermost outwards. */
    size_t low = 0;
    for (size_t high = open->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (events[open->items[middle]].end >= event->end)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? open->items[low - 1] : NO_INDEX;
}

/* An event that this one outlasts can be the innermost holder of no later one. */
static void open_event(IndexArray *open, const HostEvent *events, uint32_t index)
{
    while (open->count > 0 && events[open->items[open->count - 1]].end < events[index].end) open->count--;
    ARRAY_PUSH(open, index);
}

static void nest_thread(Links *links, const HostThread *thread)
{
    HostEvent *events = links->events.items;
    IndexArray all = {0};
    IndexArray operators = {0};
    IndexArray ranges = {0};
    for (uint32_t i = (uint32_t)thread->first; i < thread->end; i++) {
        HostEvent *event = &events[i];
        if (event->kind == EVENT_OPERATOR) open_event(&operators, events, i);
        if (event->kind == EVENT_RANGE) open_event(&ranges, events, i);
        event->parent = holder(&all, events, event);
        event->inner_operator = holder(&operators, events, event);
        event->inner_range = holder(&ranges, events, event);
        if (event->kind != EVENT_WORK) open_event(&all, events, i);
        links->sites[event->row] = i;
    }
    free(all.items);
    free(operators.items);
    free(ranges.items);
}

/* Work names the innermost traced call, and its launch is the runtime's call around that. */
static void place_work(Links *links, const uint32_t *call_rows, size_t rows)
{
    for (size_t row = 0; row < rows; row++) {
        if (call_rows[row] == NO_INDEX) continue;
        const HostEvent *call = links_site(links, call_rows[row]);
        const HostEvent *outer = call;
        for (size_t depth = 0; outer && outer->kind == EVENT_INNER_CALL && depth < MOST_INNER_CALLS; depth++)
            outer = links_event(links, outer->parent);
        links->sites[row] =
            (uint32_t)((outer && outer->kind == EVENT_CALL ? outer : call) - links->events.items);
    }
}

static uint32_t *no_indices(size_t count)
{
    return memset(memory_new(count, sizeof(uint32_t)), 0xFF, count * sizeof(uint32_t));
}

static void links_delete(void *value)
{
    Links *links = value;
    free(links->events.items);
    free(links->threads.items);
    free(links->sites);
    free(links);
}

static bool link_profile(Builder *builder, const Profile *profile, Task *task)
{
    Links *links = builder->links;
    if (!scan_table(builder, profile, SUBJECT_ACTIVITIES, INPUT_COUNT, task, collect_events)) return false;
    if (links->events.count == 0) return true;
    const size_t rows = builder->first_row + profile->tables[SUBJECT_ACTIVITIES]->row_count;
    list_threads(builder);
    builder->call_rows = no_indices(rows);
    if (!scan_table(builder, profile, SUBJECT_DISPATCHES, START + 1, task, link_work) ||
        !scan_table(builder, profile, SUBJECT_ACTIVITIES, ACTIVITY + 1, task, link_work) ||
        !sort_events(links, task))
        return false;
    links->sites = no_indices(rows);
    for (size_t i = 0; i < links->threads.count; i++) nest_thread(links, &links->threads.items[i]);
    place_work(links, builder->call_rows, rows);
    return true;
}

bool profile_has_host_events(const Profile *profile)
{
    const Table *activities = profile->tables[SUBJECT_ACTIVITIES];
    return activities && !profile->tables[SUBJECT_RUNS] && table_standard(activities, COLUMN_THREAD);
}

static void *build_links(Task *task, const void *context)
{
    const LaneOwner *owner = context;
    Builder builder = {memory_copy(&(Links){owner->engine->strings}, 1, sizeof(Links)),
                       .threads = {.width = THREAD + 1}};
    const bool done =
        !profile_has_host_events(owner->profile) || link_profile(&builder, owner->profile, task);
    key_table_done(&builder.threads);
    hash_index_done(&builder.calls_by_id);
    free(builder.calls.items);
    free(builder.call_rows);
    free(builder.range_threads.items);
    if (done) return builder.links;
    links_delete(builder.links);
    return NULL;
}

const Links *profile_links(const Engine *engine, Profile *profile, Task *task)
{
    return once_get(&profile->links, task, build_links, &(LaneOwner){engine, profile}, links_delete);
}

const char *event_name(const Links *links, const HostEvent *event)
{
    return event ? strings_by_id(links->strings)[event->name] : NULL;
}

const HostEvent *links_launch(const Links *links, size_t row)
{
    const HostEvent *site = links_site(links, row);
    return site && site->kind == EVENT_CALL && site->row != row ? site : NULL;
}

const HostEvent *links_operator(const Links *links, size_t row)
{
    const HostEvent *site = links_site(links, row);
    if (!site || (site->kind == EVENT_WORK && links->has_calls)) return NULL;
    const HostEvent *owner =
        links_event(links, links->has_operators ? site->inner_operator : site->inner_range);
    return owner ? owner : links_launch(links, row);
}

int64_t *links_self_times(const Links *links)
{
    const HostEvent *events = links->events.items;
    int64_t *times = memory_new(links->events.count, sizeof *times);
    int64_t *reaches = memory_new(links->events.count, sizeof *reaches); /* of each one's children so far */
    for (size_t i = 0; i < links->events.count; i++) {
        times[i] = events[i].end - events[i].start;
        reaches[i] = events[i].start;
        const uint32_t parent = events[i].parent;
        if (parent == NO_INDEX) continue;
        times[parent] -= MAX(events[i].end - MAX(events[i].start, reaches[parent]), 0);
        reaches[parent] = MAX(reaches[parent], events[i].end);
    }
    free(reaches);
    return times;
}
