/* The activities are read twice: first for the order of the events, and then into their places. Sorting whole
 * events would take room for two of each. */
#include <countertop/analysis/host/links.h>

#include "keyed_rows.h"
#include "nesting.h"

#include <countertop/model/activities.h>
#include <countertop/model/id_map.h>
#include <countertop/model/key_table.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>

/* The columns that are read, with a thread's key first. */
enum { RANK, PROCESS, THREAD, CORRELATION, START, DURATION, NAME, ACTIVITY, INNER, INPUT_COUNT };

/* More calls than this with one id show that the id links nothing. */
enum { MOST_CALLS_WITH_ID = 8 };
/* How far outwards the runtime's call is looked for, so that the time stays in proportion to the events. */
enum { MOST_INNER_CALLS = 64 };

/* A thread that has ranges. */
typedef struct RangeThread {
    int64_t rank;
    uint32_t thread;
} RangeThread;

/* What is gathered for each of Links.threads. */
typedef struct ThreadRows {
    KeyedRows starts;
    uint32_t rank; /* its place in `Builder.calls` */
    bool has_ranges;
} ThreadRows;

/* Work, and the call that it names. */
typedef struct Launch {
    uint32_t row;
    uint32_t call_row;
} Launch;

typedef struct Builder {
    Links *links;
    Subject subject; /* of the table at hand */
    size_t first_row;
    KeyTable threads;
    ARRAY(ThreadRows) thread_rows;
    IdMap ranks;
    ARRAY(KeyedRows) calls; /* of each rank, by correlation */
    size_t last_call;       /* where the latest search among those ended */
    RowSet *transfers;      /* the activities that are GPU work */
    ARRAY(Launch) launches;
    KeyedRows strays;                 /* the starts of work that has no launch, but a thread */
    ARRAY(RangeThread) range_threads; /* by rank */
} Builder;

static int64_t rank_at(Block *const *blocks, size_t row)
{
    return blocks[RANK]->tags[row] == VALUE_INTEGER ? blocks[RANK]->cells[row].integer : 0;
}

static void add_thread(Builder *builder)
{
    const Value own = key_table_value(&builder->threads, builder->thread_rows.count, RANK);
    const Value rank = own.tag == VALUE_INTEGER && integer_fits_64(own.integer) ? own : value_integer(0);
    if (id_map_get(&builder->ranks, rank) == NO_INDEX) {
        id_map_set(&builder->ranks, rank, builder->calls.count);
        ARRAY_PUSH(&builder->calls, (KeyedRows){0});
    }
    ARRAY_PUSH(&builder->thread_rows, (ThreadRows){.rank = id_map_get(&builder->ranks, rank)});
    ARRAY_PUSH(&builder->links->threads, (HostThread){(int64_t)rank.integer});
}

/* Sets the times and the kind. False if the row is no event of the host. */
static inline bool read_event(Block *const *blocks, size_t row, ActivityKind kind, HostEvent *event)
{
    if (kind == ACTIVITY_KIND_COUNT || activity_is_gpu_work(kind) ||
        blocks[START]->tags[row] != VALUE_INTEGER || blocks[DURATION]->tags[row] != VALUE_INTEGER ||
        blocks[NAME]->tags[row] != VALUE_TEXT)
        return false;
    event->start = blocks[START]->cells[row].integer;
    event->kind = kind == ACTIVITY_RANGE                      ? EVENT_RANGE
                  : kind == ACTIVITY_OPERATOR                 ? EVENT_OPERATOR
                  : blocks[INNER]->tags[row] == VALUE_INTEGER ? EVENT_INNER_CALL
                                                              : EVENT_CALL;
    return !__builtin_add_overflow(event->start, blocks[DURATION]->cells[row].integer, &event->end);
}

static bool collect_starts(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    Builder *builder = context;
    Links *links = builder->links;
    uint32_t threads[BLOCK_ROWS];
    key_table_assign(&builder->threads, blocks, NULL, first_row, threads);
    if (builder->threads.count >> THREAD_BITS)
        return error_input(&task->error, NULL, 0, "the trace has too many threads");
    while (builder->thread_rows.count < builder->threads.count) add_thread(builder);
    KindMemo memo = {0};
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        const ActivityKind kind = activity_kind_at(&memo, blocks[ACTIVITY], row);
        if (activity_is_gpu_work(kind)) row_set_add(builder->transfers, first_row + row);
        HostEvent event = {0};
        if (!read_event(blocks, row, kind, &event)) continue;
        const uint32_t own = (uint32_t)(builder->first_row + first_row + row);
        ThreadRows *thread = &builder->thread_rows.items[threads[row]];
        thread->has_ranges |= event.kind == EVENT_RANGE;
        links->has_calls |= event.kind == EVENT_CALL;
        links->has_operators |= event.kind == EVENT_OPERATOR;
        row_set_add(links->host_rows, own);
        ARRAY_PUSH(&thread->starts, (KeyedRow){event.start, own});
        if (kind == ACTIVITY_API && blocks[CORRELATION]->tags[row] == VALUE_INTEGER)
            ARRAY_PUSH(&builder->calls.items[thread->rank],
                       (KeyedRow){blocks[CORRELATION]->cells[row].integer, own, threads[row]});
    }
    return true;
}

static bool are_other_processes(Value a, Value b)
{
    return a.tag != VALUE_MISSING && b.tag != VALUE_MISSING && value_compare(a, b) != 0;
}

/* An id is unique only in its process. Work that does not say which that is has no call if several processes
 * use its id. */
static uint32_t find_call(Builder *builder, int64_t rank, Value process, int64_t correlation)
{
    const uint32_t place = id_map_get(&builder->ranks, value_integer(rank));
    if (place == NO_INDEX) return NO_INDEX;
    const KeyedRows *calls = &builder->calls.items[place];
    const size_t first = builder->last_call = keyed_rows_find(calls, correlation, builder->last_call);
    uint32_t found = NO_INDEX;
    Value caller = value_missing();
    for (size_t i = first; i < calls->count && calls->items[i].key == correlation; i++) {
        if (i - first == MOST_CALLS_WITH_ID) return NO_INDEX;
        const Value own = key_table_value(&builder->threads, calls->items[i].thread, PROCESS);
        if (are_other_processes(own, process)) continue;
        if (are_other_processes(own, caller)) return NO_INDEX;
        if (own.tag != VALUE_MISSING) caller = own;
        found = MIN(found, calls->items[i].row);
    }
    return found;
}

static int compare_ranks(const void *a, const void *b)
{
    const int64_t ranks[] = {((const RangeThread *)a)->rank, ((const RangeThread *)b)->rank};
    return (ranks[0] > ranks[1]) - (ranks[0] < ranks[1]);
}

static void list_range_threads(Builder *builder)
{
    for (uint32_t i = 0; i < builder->thread_rows.count; i++)
        if (builder->thread_rows.items[i].has_ranges)
            ARRAY_PUSH(&builder->range_threads, (RangeThread){builder->links->threads.items[i].rank, i});
    if (builder->range_threads.count > 0)
        qsort(builder->range_threads.items, builder->range_threads.count, sizeof(RangeThread), compare_ranks);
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
    const bool of_dispatches = builder->subject == SUBJECT_DISPATCHES;
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        if (!of_dispatches && !row_set_has(builder->transfers, first_row + row)) continue;
        const uint32_t own = (uint32_t)(builder->first_row + first_row + row);
        const uint32_t call = blocks[CORRELATION]->tags[row] != VALUE_INTEGER
                                  ? NO_INDEX
                                  : find_call(builder, rank_at(blocks, row), block_get(blocks[PROCESS], row),
                                              blocks[CORRELATION]->cells[row].integer);
        if (call != NO_INDEX) ARRAY_PUSH(&builder->launches, (Launch){own, call});
        if (call != NO_INDEX || blocks[START]->tags[row] != VALUE_INTEGER) continue;
        const KeyedRow stray = {blocks[START]->cells[row].integer, own,
                                only_range_thread(builder, rank_at(blocks, row))};
        if (stray.thread == NO_INDEX) continue;
        ARRAY_PUSH(&builder->strays, stray);
        ARRAY_PUSH(&builder->thread_rows.items[stray.thread].starts, stray);
    }
    return true;
}

static bool fill_events(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    const Builder *builder = context;
    KindMemo memo = {0};
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        HostEvent event = {.row = (uint32_t)(builder->first_row + first_row + row)};
        const uint32_t site = builder->links->sites[event.row];
        if (site == NO_INDEX ||
            !read_event(blocks, row, activity_kind_at(&memo, blocks[ACTIVITY], row), &event))
            continue;
        event.name = string_id(blocks[NAME]->cells[row].text);
        builder->links->events.items[site] = event;
    }
    return true;
}

/* One reading of a table. */
typedef struct Pass {
    size_t first_input; /* the others have no values, like those that the table lacks */
    size_t last_input;
    bool in_order;
    bool (*visit)(Task *task, void *context, size_t first_row, Block *const *blocks);
} Pass;

/* `rows` may be NULL. */
static bool scan_table(Builder *builder, const Profile *profile, Subject subject, const RowSet *rows,
                       Pass pass, Task *task)
{
    const Table *table = profile->tables[subject];
    if (!table) return true;
    const ColumnId rank = profile->is_stack         ? COLUMN_RECORDING
                          : profile->rank_count > 0 ? COLUMN_RANK
                                                    : COLUMN_NONE;
    builder->subject = subject;
    const Table *dispatches = profile->tables[SUBJECT_DISPATCHES];
    builder->first_row = dispatches && subject != SUBJECT_DISPATCHES ? dispatches->row_count : 0;
    const ColumnId ids[INPUT_COUNT] = {rank,
                                       COLUMN_PROCESS,
                                       subject == SUBJECT_DISPATCHES ? COLUMN_NONE : COLUMN_THREAD,
                                       COLUMN_CORRELATION,
                                       COLUMN_START,
                                       COLUMN_DURATION,
                                       COLUMN_KERNEL,
                                       COLUMN_ACTIVITY,
                                       COLUMN_INNER_CALL};
    Table *inputs = table_new(table->row_count);
    for (size_t i = 0; i <= pass.last_input; i++) {
        const Column *own =
            ids[i] == COLUMN_NONE || i < pass.first_input ? NULL : table_standard(table, ids[i]);
        table_add_as(inputs, (Column){"input", .type = own ? own->type : COLUMN_NUMBER}, own);
    }
    const bool done = columns_scan(
        task, &(Scan){inputs->columns.items, pass.last_input + 1, rows, pass.in_order, builder, pass.visit});
    table_release(inputs);
    return done;
}

static bool sort_calls(Task *task, void *context, size_t rank, void **product)
{
    (void)task, (void)product;
    keyed_rows_sort(&((Builder *)context)->calls.items[rank]);
    return true;
}

static void drop_calls(Builder *builder)
{
    while (builder->calls.count > 0) free(builder->calls.items[--builder->calls.count].items);
}

/* Sets the sites of a thread's rows to their places in the order of starts. */
static bool order_thread(Task *task, void *context, size_t thread, void **product)
{
    (void)task, (void)product;
    const Builder *builder = context;
    KeyedRows *starts = &builder->thread_rows.items[thread].starts;
    const size_t first = builder->links->threads.items[thread].first;
    keyed_rows_sort(starts);
    for (size_t i = 0; i < starts->count; i++)
        builder->links->sites[starts->items[i].row] = (uint32_t)(first + i);
    free(starts->items);
    *starts = (KeyedRows){0};
    return true;
}

static bool nest(Task *task, void *links, size_t thread, void **product)
{
    (void)task, (void)product;
    nest_thread(links, thread);
    return true;
}

/* Work names the innermost traced call, and its launch is the runtime's call around that. */
static void place_work(const Builder *builder)
{
    Links *links = builder->links;
    for (const Launch *launch = builder->launches.items; launch < ARRAY_END(&builder->launches); launch++) {
        const HostEvent *call = links_site(links, launch->call_row);
        const HostEvent *outer = call;
        for (size_t depth = 0; outer && outer->kind == EVENT_INNER_CALL && depth < MOST_INNER_CALLS; depth++)
            outer = links_event(links, outer->parent);
        links->sites[launch->row] =
            (uint32_t)((outer && outer->kind == EVENT_CALL ? outer : call) - links->events.items);
    }
}

static void links_delete(void *value)
{
    Links *links = value;
    free(links->events.items);
    free(links->threads.items);
    free(links->sites);
    row_set_release(links->host_rows);
    free(links);
}

static bool find_launches(Builder *builder, const Profile *profile, Task *task)
{
    const Pass pass = {RANK, START, true, link_work};
    list_range_threads(builder);
    row_set_recount(builder->transfers);
    const bool done = task_run(task, &(Pipeline){builder->calls.count, builder, .produce = sort_calls}) &&
                      scan_table(builder, profile, SUBJECT_DISPATCHES, NULL, pass, task) &&
                      scan_table(builder, profile, SUBJECT_ACTIVITIES, builder->transfers, pass, task);
    drop_calls(builder);
    return done;
}

static bool place_events(Builder *builder, const Profile *profile, Task *task)
{
    Links *links = builder->links;
    const size_t rows = profile_timeline_rows(profile);
    links->sites = memset(memory_new(rows, sizeof *links->sites), 0xFF, rows * sizeof *links->sites);
    size_t count = 0;
    for (size_t i = 0; i < links->threads.count; i++) {
        links->threads.items[i].first = count;
        links->threads.items[i].end = count += builder->thread_rows.items[i].starts.count;
    }
    if (!task_run(task, &(Pipeline){links->threads.count, builder, .produce = order_thread})) return false;
    links->events.items = memory_zeroed(count, sizeof(HostEvent));
    links->events.count = links->events.capacity = count;
    for (const KeyedRow *stray = builder->strays.items; stray < ARRAY_END(&builder->strays); stray++)
        links->events.items[links->sites[stray->row]] =
            (HostEvent){stray->key, stray->key, stray->row, .kind = EVENT_WORK};
    return scan_table(builder, profile, SUBJECT_ACTIVITIES, NULL, (Pass){START, INNER, false, fill_events},
                      task);
}

static bool link_profile(Builder *builder, const Profile *profile, Task *task)
{
    Links *links = builder->links;
    links->host_rows = row_set_none(profile_timeline_rows(profile));
    builder->transfers = row_set_none(profile->tables[SUBJECT_ACTIVITIES]->row_count);
    if (!scan_table(builder, profile, SUBJECT_ACTIVITIES, NULL, (Pass){RANK, INNER, true, collect_starts},
                    task))
        return false;
    row_set_recount(links->host_rows);
    if (links->host_rows->count == 0) {
        links->threads.count = 0;
        return true;
    }
    if (!find_launches(builder, profile, task) || !place_events(builder, profile, task) ||
        !task_run(task, &(Pipeline){links->threads.count, links, .produce = nest}))
        return false;
    place_work(builder);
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
    for (size_t i = 0; i < builder.thread_rows.count; i++) free(builder.thread_rows.items[i].starts.items);
    free(builder.thread_rows.items);
    id_map_done(&builder.ranks);
    drop_calls(&builder);
    free(builder.calls.items);
    row_set_release(builder.transfers);
    free(builder.launches.items);
    free(builder.strays.items);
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
