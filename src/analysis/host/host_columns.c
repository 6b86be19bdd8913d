#include <countertop/analysis/host/host_columns.h>

#include <countertop/analysis/host/flops.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>

typedef struct HostColumn {
    LaneOwner owner;
    size_t first_row; /* of its table, among the timeline's */
    ColumnId id;
    const char *steps;
    Once values; /* what the column needs beside the links */
} HostColumn;

static size_t count_dispatches(const Profile *profile)
{
    return profile->tables[SUBJECT_DISPATCHES] ? profile->tables[SUBJECT_DISPATCHES]->row_count : 0;
}

static const Links *links_of(const HostColumn *column, Task *task)
{
    return profile_links(column->owner.engine, column->owner.profile, task);
}

/* The input is the row's start. */
static bool compute_link(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    const HostColumn *column = context;
    const Links *links = links_of(column, task);
    for (size_t i = 0; links && links->sites && i < output->rows; i++) {
        const size_t row = column->first_row + first_row + i;
        links_look_ahead(links, row);
        const HostEvent *site = links_site(links, row);
        const HostEvent *event = column->id == COLUMN_OPERATOR ? links_operator(links, row)
                                 : column->id == COLUMN_RANGE
                                     ? links_event(links, site ? site->inner_range : NO_INDEX)
                                     : links_launch(links, row);
        if (event && column->id != COLUMN_LAUNCH_DELAY)
            block_set(output, i, value_text(event_name(links, event)));
        else if (event && inputs[0]->tags[i] == VALUE_INTEGER)
            block_set(output, i, value_integer(MAX((Integer)inputs[0]->cells[i].integer - event->end, 0)));
    }
    return links != NULL;
}

bool gather_operator_inputs(const Profile *profile, Task *task, uint32_t *rows, size_t count, Block **inputs)
{
    static const ColumnId ids[OPERATOR_INPUT_COUNT] = {COLUMN_SHAPES, COLUMN_INPUT_TYPES, COLUMN_ARGUMENTS};
    for (size_t i = 0; i < count; i++) rows[i] -= rows[i] == NO_ROW ? 0 : (uint32_t)count_dispatches(profile);
    const Table *activities = profile->tables[SUBJECT_ACTIVITIES];
    Table *table = table_new(activities->row_count);
    for (size_t i = 0; i < OPERATOR_INPUT_COUNT; i++) {
        table_add_as(table, (Column){"input", .type = COLUMN_TEXT}, table_standard(activities, ids[i]));
        inputs[i] = NULL;
    }
    const bool done = !table_standard(activities, COLUMN_SHAPES) ||
                      columns_gather(task, table->columns.items, OPERATOR_INPUT_COUNT, rows, count, inputs);
    table_release(table);
    return done;
}

const char *operator_input(Block *const *inputs, size_t which, size_t index)
{
    return inputs[which] && inputs[which]->tags[index] == VALUE_TEXT ? inputs[which]->cells[index].text
                                                                     : NULL;
}

static bool compute_from_inputs(Task *task, void *context, size_t first_row, Block *const *unused,
                                Block *output)
{
    (void)unused;
    const HostColumn *column = context;
    const Links *links = links_of(column, task);
    if (!links || !links->sites) return links != NULL;
    const HostEvent *operators[BLOCK_ROWS];
    uint32_t rows[BLOCK_ROWS];
    for (size_t i = 0; i < output->rows; i++) {
        operators[i] = links_operator(links, column->first_row + first_row + i);
        rows[i] = operators[i] ? operators[i]->row : NO_ROW;
    }
    Block *inputs[OPERATOR_INPUT_COUNT];
    const bool done = gather_operator_inputs(column->owner.profile, task, rows, output->rows, inputs);
    for (size_t i = 0; done && i < output->rows; i++) {
        const char *shapes = operator_input(inputs, INPUT_SHAPES, i);
        if (shapes)
            block_set(output, i,
                      column->id == COLUMN_SHAPES
                          ? value_text(shapes)
                          : operator_flops(event_name(links, operators[i]), shapes,
                                           operator_input(inputs, INPUT_ARGUMENTS, i)));
    }
    blocks_release(inputs, OPERATOR_INPUT_COUNT);
    return done;
}

/* The input is the activities' own shapes, which the host's events keep. */
static bool compute_activity_shapes(Task *task, void *context, size_t first_row, Block *const *inputs,
                                    Block *output)
{
    const HostColumn *column = context;
    if (!compute_from_inputs(task, context, first_row, NULL, output)) return false;
    const Links *links = links_of(column, task);
    for (size_t i = 0; i < output->rows; i++)
        if (inputs[0]->tags[i] == VALUE_TEXT || links_is_host_row(links, column->first_row + first_row + i))
            block_copy_cell(output, i, inputs[0], i);
    return true;
}

static void *find_steps(Task *task, const void *context)
{
    const HostColumn *column = context;
    return steps_find(column->owner, column->steps, task);
}

static void delete_steps(void *steps)
{
    steps_delete(steps);
}

static bool compute_step(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)inputs;
    HostColumn *column = context;
    const Steps *steps = once_get(&column->values, task, find_steps, column, delete_steps);
    for (size_t i = 0; steps && i < output->rows; i++) {
        const uint32_t step = steps->by_row[column->first_row + first_row + i];
        if (step != NO_INDEX) block_set_integer(output, i, steps->steps.items[step].number);
    }
    return steps != NULL;
}

static void *find_self_times(Task *task, const void *context)
{
    return links_self_times(links_of(context, task));
}

static bool compute_self(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)inputs;
    HostColumn *column = context;
    const Links *links = links_of(column, task);
    if (!links || !links->sites) return links != NULL;
    const int64_t *times = once_get(&column->values, task, find_self_times, column, free);
    for (size_t i = 0; times && i < output->rows; i++) {
        const size_t row = column->first_row + first_row + i;
        if (links_is_host_row(links, row)) block_set_integer(output, i, times[links->sites[row]]);
    }
    return times != NULL;
}

static void host_column_delete(void *context)
{
    once_done(&((HostColumn *)context)->values);
    free(context);
}

static void add_column(Table *table, Column description, HostColumn column, const Column *input,
                       BlockFunction function)
{
    description.yields = true;
    HostColumn *own = memory_copy(&column, 1, sizeof column);
    once_init(&own->values);
    table_add_computed(table, description,
                       &(Computation){input, input != NULL, function, own, host_column_delete});
}

/* Readers give shapes only to operators, but a copy or a fill has its operator's, as a kernel does. */
static void widen_shapes(Table *table, HostColumn column)
{
    Column *own = &table->columns.items[table_standard(table, COLUMN_SHAPES) - table->columns.items];
    const Column written = *own;
    Table *spare = table_new(table->row_count);
    add_column(spare, written, column, &written, compute_activity_shapes);
    *own = spare->columns.items[0];
    spare->columns.items[0] = written;
    table_release(spare);
}

void host_add_columns(Table *table, LaneOwner owner, Subject subject, const char *steps)
{
    static const struct {
        ColumnId id;
        BlockFunction function;
    } columns[] = {{COLUMN_LAUNCH, compute_link},        {COLUMN_LAUNCH_DELAY, compute_link},
                   {COLUMN_OPERATOR, compute_link},      {COLUMN_RANGE, compute_link},
                   {COLUMN_SHAPES, compute_from_inputs}, {COLUMN_OPERATOR_FLOPS, compute_from_inputs},
                   {COLUMN_STEP, compute_step},          {COLUMN_SELF, compute_self}};
    const size_t first_row = subject == SUBJECT_DISPATCHES ? 0 : count_dispatches(owner.profile);
    const Column start = *table_standard(table, COLUMN_START);
    if (subject == SUBJECT_ACTIVITIES && table_standard(table, COLUMN_SHAPES))
        widen_shapes(table, (HostColumn){owner, first_row, COLUMN_SHAPES});
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        const ColumnId id = columns[i].id;
        if (table_standard(table, id) || (id == COLUMN_SELF && subject == SUBJECT_DISPATCHES)) continue;
        add_column(table, standard_column(id), (HostColumn){owner, first_row, id, steps},
                   id == COLUMN_LAUNCH_DELAY ? &start : NULL, columns[i].function);
    }
}

/* By event, the row of the first work that it or an event within it launched. */
static void *find_first_work(Task *task, const void *context)
{
    const HostColumn *column = context;
    const Links *links = links_of(column, task);
    uint32_t *first = memory_new(links->events.count, sizeof *first);
    memset(first, 0xFF, links->events.count * sizeof *first);
    for (size_t row = profile_timeline_rows(column->owner.profile); row-- > 0;)
        if (links_launch(links, row)) first[links->sites[row]] = (uint32_t)row;
    for (size_t i = links->events.count; i-- > 0;)
        if (first[i] != NO_ROW && links->events.items[i].parent != NO_INDEX)
            first[links->events.items[i].parent] = first[i];
    return first;
}

static bool compute_counterpart(Task *task, void *context, size_t first_row, Block *const *inputs,
                                Block *output)
{
    (void)inputs;
    HostColumn *column = context;
    const Links *links = links_of(column, task);
    if (!links || !links->sites) return links != NULL;
    const uint32_t *first_work = once_get(&column->values, task, find_first_work, column, free);
    for (size_t i = 0; first_work && i < output->rows; i++) {
        const size_t row = first_row + i;
        const HostEvent *launch = links_launch(links, row);
        const uint32_t other = launch                          ? launch->row
                               : links_is_host_row(links, row) ? first_work[links->sites[row]]
                                                               : NO_ROW;
        if (other != NO_ROW) block_set_integer(output, i, other);
    }
    return first_work != NULL;
}

/* The input is the counterpart's row. */
static bool compute_counterpart_start(Task *task, void *starts, size_t first_row, Block *const *inputs,
                                      Block *output)
{
    (void)first_row;
    uint32_t rows[BLOCK_ROWS];
    for (size_t i = 0; i < output->rows; i++)
        rows[i] = inputs[0]->tags[i] == VALUE_INTEGER ? (uint32_t)inputs[0]->cells[i].integer : NO_ROW;
    Block *times = NULL;
    if (!columns_gather(task, ((const Table *)starts)->columns.items, 1, rows, output->rows, &times))
        return false;
    for (size_t i = 0; i < output->rows; i++) block_copy_cell(output, i, times, i);
    block_release(times);
    return true;
}

static void release_table(void *table)
{
    table_release(table);
}

void host_add_counterpart(Table *table, LaneOwner owner, const Column *starts)
{
    Table *kept = table_new(table->row_count);
    table_add(kept, *starts);
    add_column(table, (Column){COUNTERPART_ROW}, (HostColumn){owner}, NULL, compute_counterpart);
    const Column rows = *table_find(table, COUNTERPART_ROW);
    table_add_computed(table, (Column){COUNTERPART_START},
                       &(Computation){&rows, 1, compute_counterpart_start, kept, release_table});
}
