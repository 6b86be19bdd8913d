#include <countertop/model/process_columns.h>

#include <countertop/model/id_map.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>

/* The processes that some rows name. */
typedef struct Processes {
    IdMap ids;
    Value least;
} Processes;

static void processes_delete(void *processes)
{
    id_map_done(&((Processes *)processes)->ids);
    free(processes);
}

static bool collect(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task, (void)first_row;
    Processes *processes = context;
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        const Value id = block_get(blocks[0], row);
        if (id.tag != VALUE_INTEGER ||
            (processes->least.tag == VALUE_INTEGER && id.integer == processes->least.integer))
            continue;
        id_map_set(&processes->ids, id, 0);
        if (processes->least.tag == VALUE_MISSING || id.integer < processes->least.integer)
            processes->least = id;
    }
    return true;
}

static bool collect_table(const Table *table, Task *task, Processes *processes)
{
    const Column *column = table ? table_standard(table, COLUMN_PROCESS) : NULL;
    return !column || columns_scan(task, &(Scan){column, 1, NULL, true, processes, collect});
}

bool table_count_processes(const Table *table, Task *task, size_t *count)
{
    Processes processes = {0};
    const bool done = collect_table(table, task, &processes);
    *count = processes.ids.entries.count;
    id_map_done(&processes.ids);
    return done;
}

static bool fill_keys(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)first_row;
    const Processes *ranks = context;
    const Block *ids = inputs[0];
    for (size_t row = 0; row < output->rows; row++) {
        if (row > 0 && ids->tags[row] == VALUE_INTEGER && ids->tags[row - 1] == VALUE_INTEGER &&
            ids->cells[row].integer == ids->cells[row - 1].integer) {
            block_copy_cell(output, row, output, row - 1);
            continue;
        }
        const Value id = block_get(ids, row);
        block_set(output, row, id_map_get(&ranks->ids, id) == NO_INDEX ? ranks->least : id);
    }
    return true;
}

static void add_keys(Table *table, const Processes *ranks)
{
    if (!table_standard(table, COLUMN_PROCESS)) table_add_standard(table, COLUMN_PROCESS, NULL);
    Processes *own = memory_zeroed(1, sizeof *own);
    own->least = ranks->least;
    for (size_t i = 0; i < ranks->ids.entries.count; i++)
        id_map_set(&own->ids, value_integer(ranks->ids.entries.items[i].id), 0);
    table_add_computed(
        table, (Column){PROCESS_KEY, .hidden = true, .meaning = "tells the file's processes apart"},
        &(Computation){table_standard(table, COLUMN_PROCESS), 1, fill_keys, own, processes_delete});
}

bool profile_mark_ranks(Profile *profile, Task *task)
{
    Processes ranks = {0};
    const bool done = collect_table(profile->tables[SUBJECT_DISPATCHES], task, &ranks);
    if (done && ranks.ids.entries.count > 1) {
        for (Subject subject = 0; subject < SUBJECT_COUNT; subject++)
            if (profile->tables[subject]) add_keys(profile->tables[subject], &ranks);
        profile->process_column = PROCESS_KEY;
        profile->ranks_follow_ids = true;
    }
    id_map_done(&ranks.ids);
    return done;
}

typedef struct Sharing {
    Table *tables[2]; /* as the files gave them */
    bool has_own;     /* the table has a column of processes, which is the computation's input */
    Once processes;
} Sharing;

static void sharing_delete(void *context)
{
    Sharing *sharing = context;
    for (size_t i = 0; i < COUNT_OF(sharing->tables); i++) table_release(sharing->tables[i]);
    once_done(&sharing->processes);
    free(sharing);
}

static void *find_processes(Task *task, const void *context)
{
    const Sharing *sharing = context;
    Processes *processes = memory_zeroed(1, sizeof *processes);
    if (collect_table(sharing->tables[0], task, processes) &&
        collect_table(sharing->tables[1], task, processes))
        return processes;
    processes_delete(processes);
    return NULL;
}

static bool fill_processes(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)first_row;
    Sharing *sharing = context;
    const Processes *all = NULL;
    for (size_t row = 0; row < output->rows; row++) {
        const Value own = sharing->has_own ? block_get(inputs[0], row) : value_missing();
        if (own.tag == VALUE_MISSING && !all) {
            all = once_get(&sharing->processes, task, find_processes, sharing, processes_delete);
            if (!all) return false;
        }
        block_set(output, row, own.tag == VALUE_MISSING && all->ids.entries.count == 1 ? all->least : own);
    }
    return true;
}

static void add_shared(Table *table, const Column *own, Table *const *originals)
{
    Sharing *sharing = memory_new(1, sizeof *sharing);
    *sharing = (Sharing){{table_retain(originals[0]), table_retain(originals[1])}, own != NULL};
    once_init(&sharing->processes);
    Column column = own ? *own : standard_column(COLUMN_PROCESS);
    if (!own) column.hidden = column.is_borrowed = true;
    table_add_computed(table, column,
                       &(Computation){own, own != NULL, fill_processes, sharing, sharing_delete});
}

static Table *with_shared_process(const Table *old, Table *const *originals)
{
    const Column *own = table_standard(old, COLUMN_PROCESS);
    Table *table = table_new(old->row_count);
    for (const Column *column = old->columns.items; column < ARRAY_END(&old->columns); column++)
        if (column == own)
            add_shared(table, own, originals);
        else
            table_add(table, *column);
    if (!own) add_shared(table, NULL, originals);
    return table;
}

void profile_share_process(Profile *profile)
{
    Table *const originals[] = {profile->tables[SUBJECT_DISPATCHES], profile->tables[SUBJECT_ACTIVITIES]};
    if (!originals[0] || !originals[1] ||
        (!table_standard(originals[0], COLUMN_PROCESS) && !table_standard(originals[1], COLUMN_PROCESS)))
        return;
    profile->tables[SUBJECT_DISPATCHES] = with_shared_process(originals[0], originals);
    profile->tables[SUBJECT_ACTIVITIES] = with_shared_process(originals[1], originals);
    table_release(originals[0]);
    table_release(originals[1]);
}
