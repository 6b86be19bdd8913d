#include "rpd_launches.h"

#include <countertop/base/order.h>
#include <countertop/base/packed.h>
#include <countertop/model/id_map.h>
#include <countertop/model/reading.h>

typedef struct Link {
    int64_t work;
    int64_t call;
} Link;

typedef ARRAY(Link) LinkArray;

typedef struct LinkBlock {
    Packed work;
    Packed calls;
} LinkBlock;

typedef struct LaunchSource {
    ColumnSource base;
    Column ids;
    ARRAY(LinkBlock) links; /* by work, and then by call */
    size_t link_count;
    IdMap shared_calls; /* that launched several pieces of work */
    IdMap processes;    /* by the upper half of their ids, their places in the next */
    ARRAY(Value) pids;
} LaunchSource;

static int64_t work_at(const LaunchSource *source, size_t link)
{
    return packed_at(&source->links.items[link / BLOCK_ROWS].work, link % BLOCK_ROWS);
}

/* The first link whose work is not less. Ids mostly ascend, so the guess is tried first. */
static size_t find_link(const LaunchSource *source, int64_t work, size_t guess)
{
    if (guess < source->link_count && work_at(source, guess) >= work &&
        (guess == 0 || work_at(source, guess - 1) < work))
        return guess;
    size_t low = 0;
    for (size_t high = source->link_count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (work_at(source, middle) < work)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void fill_calls(const LaunchSource *source, bool only_sole, const Block *ids, Block *output)
{
    for (size_t row = 0, link = 0; row < ids->rows; row++) {
        if (ids->tags[row] != VALUE_INTEGER) continue;
        link = find_link(source, ids->cells[row].integer, link);
        if (link == source->link_count || work_at(source, link) != ids->cells[row].integer) continue;
        const int64_t call = packed_at(&source->links.items[link / BLOCK_ROWS].calls, link % BLOCK_ROWS);
        if (!only_sole || id_map_get(&source->shared_calls, value_integer(call)) == NO_INDEX)
            block_set_integer(output, row, call);
        link++;
    }
}

static void fill_processes(const LaunchSource *source, const Block *ids, Block *output)
{
    int64_t half = INT64_MAX;
    uint32_t process = NO_INDEX;
    for (size_t row = 0; row < ids->rows; row++) {
        if (ids->tags[row] != VALUE_INTEGER) continue;
        if (half != ids->cells[row].integer >> 32)
            process = id_map_get(&source->processes, value_integer(ids->cells[row].integer >> 32));
        half = ids->cells[row].integer >> 32;
        if (process != NO_INDEX) block_set(output, row, source->pids.items[process]);
    }
}

static bool read_launches(ColumnSource *base, Task *task, const BlockRequest *request)
{
    (void)task;
    const LaunchSource *source = (LaunchSource *)base;
    for (size_t i = 0; i < request->field_count; i++) {
        request->outputs[i] = block_new(request->rows);
        if (request->fields[i] == NUMBERED_PID)
            fill_processes(source, request->inputs[0], request->outputs[i]);
        else
            fill_calls(source, request->fields[i] == SOLE_LAUNCH_ID, request->inputs[0], request->outputs[i]);
    }
    return true;
}

static void list_ids(const ColumnSource *source, const uint32_t *fields, size_t count, ColumnArray *inputs)
{
    (void)fields, (void)count;
    ARRAY_PUSH(inputs, ((const LaunchSource *)source)->ids);
}

static void launches_done(ColumnSource *base)
{
    LaunchSource *source = (LaunchSource *)base;
    for (size_t i = 0; i < source->links.count; i++) {
        packed_done(&source->links.items[i].work);
        packed_done(&source->links.items[i].calls);
    }
    free(source->links.items);
    free(source->pids.items);
    id_map_done(&source->shared_calls);
    id_map_done(&source->processes);
}

static const SourceClass launch_class = {read_launches, list_ids, launches_done};

static bool take_links(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task, (void)first_row;
    LinkArray *links = context;
    for (size_t row = 0; row < blocks[0]->rows; row++)
        if (blocks[0]->tags[row] == VALUE_INTEGER && blocks[1]->tags[row] == VALUE_INTEGER)
            ARRAY_PUSH(links, (Link){blocks[0]->cells[row].integer, blocks[1]->cells[row].integer});
    return true;
}

/* Keeps the order of equal links. */
static bool sort_links(LinkArray *all, Task *task, bool by_work)
{
    const size_t count = all->count;
    Link *links = all->items;
    size_t ordered = 1;
    while (ordered < count && (by_work ? links[ordered - 1].work <= links[ordered].work
                                       : links[ordered - 1].call <= links[ordered].call))
        ordered++;
    if (ordered >= count) return true;
    uint64_t *keys = memory_new(count, sizeof *keys);
    for (size_t i = 0; i < count; i++) keys[i] = key_of_integer(by_work ? links[i].work : links[i].call);
    uint32_t *order = indices_in_order(count);
    const bool done = order_by_keys(task, keys, order, count);
    free(keys);
    all->items = memory_new(count, sizeof *links);
    for (size_t i = 0; done && i < count; i++) all->items[i] = links[order[i]];
    free(order);
    free(links);
    return done;
}

static void pack_links(LaunchSource *source, const LinkArray *links)
{
    source->link_count = links->count;
    int64_t work[BLOCK_ROWS];
    int64_t calls[BLOCK_ROWS];
    for (size_t i = 0; i < links->count; i++) {
        const size_t place = i % BLOCK_ROWS;
        work[place] = links->items[i].work;
        calls[place] = links->items[i].call;
        if (place + 1 == BLOCK_ROWS || i + 1 == links->count)
            ARRAY_PUSH(&source->links,
                       (LinkBlock){packed_from(work, place + 1), packed_from(calls, place + 1)});
    }
}

static bool read_links(Database *database, const Input *input, LaunchSource *source)
{
    static const SqlColumn columns[] = {{"X.op_id", FIELD_WHOLE, "op_id"},
                                        {"X.api_id", FIELD_WHOLE, "api_id"}};
    Task *task = database_task(database);
    Table *table = NULL;
    if (!database_table(database, input, &(SqlRows){"rocpd_api_ops", columns, COUNT_OF(columns)}, &table))
        return false;
    if (!table) return true;
    LinkArray links = {0};
    ARRAY_RESERVE(&links, table->row_count);
    bool done = columns_scan(
                    task, &(Scan){table->columns.items, COUNT_OF(columns), NULL, true, &links, take_links}) &&
                sort_links(&links, task, false);
    table_release(table);
    for (size_t i = 1; done && i < links.count; i++)
        if (links.items[i].call == links.items[i - 1].call)
            id_map_set(&source->shared_calls, value_integer(links.items[i].call), 0);
    done = done && sort_links(&links, task, true);
    if (done) pack_links(source, &links);
    free(links.items);
    return done;
}

static void take_process(void *context, const Value *row)
{
    LaunchSource *source = context;
    id_map_set(&source->processes, row[0], source->pids.count);
    ARRAY_PUSH(&source->pids, row[1]);
}

/* Each process numbers its rows from a multiple of 2^32, which places work that has no launch. */
static const char process_query[] =
    "WITH RECURSIVE H(half) AS (SELECT min(id) >> 32 FROM rocpd_op"
    " UNION SELECT (SELECT min(id) >> 32 FROM rocpd_op WHERE id >= (half + 1) << 32) FROM H)"
    " SELECT half, (SELECT pid FROM rocpd_api WHERE id >= half << 32 ORDER BY id) AS pid FROM H";

bool rpd_add_launches(Database *database, const Input *input, const Column *ids, Table *table)
{
    static const char *const names[LAUNCH_COLUMN_COUNT] = {"launch", "sole launch", "numbered process"};
    static const FieldType types[] = {FIELD_WHOLE, FIELD_WHOLE};
    LaunchSource *source = source_new(sizeof *source, &launch_class, table->row_count);
    source->ids = *ids;
    source_depend(&source->base, ids->source);
    const bool done = read_links(database, input, source) &&
                      database_query(database, &(DatabaseQuery){process_query, types, COUNT_OF(types),
                                                                take_process, source});
    for (uint32_t i = 0; done && i < LAUNCH_COLUMN_COUNT; i++)
        table_add(table, (Column){names[i], &source->base, i, COLUMN_NUMBER});
    source_release(&source->base);
    return done;
}
