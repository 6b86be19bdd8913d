#include <countertop/model/dispatches.h>

#include <countertop/model/reading.h>
#include <countertop/model/sources.h>

static bool multiply_three(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)context, (void)first_row;
    for (size_t row = 0; row < output->rows; row++) {
        const Value area = value_multiply(block_get(inputs[0], row), block_get(inputs[1], row));
        block_set(output, row, value_multiply(area, block_get(inputs[2], row)));
    }
    return true;
}

/* A file gives either a size or its three factors. */
static void add_size(Table *table, const Column *const *own, ColumnId size, ColumnId x, ColumnId y,
                     ColumnId z)
{
    if (own[size] || !own[x] || !own[y] || !own[z]) {
        table_add_standard(table, size, own[size]);
        return;
    }
    const Column factors[] = {*own[x], *own[y], *own[z]};
    table_add_computed(table, standard_column(size),
                       &(Computation){factors, COUNT_OF(factors), multiply_three});
}

enum { ENQUEUED, STARTED, ENDED, COMPLETED, MOMENT_COUNT };

/* Between one of a dispatch's moments and the next, if all four are in order. */
static void fill_delays(Block *const *moments, size_t first, Block *output)
{
    for (size_t row = 0; row < output->rows; row++) {
        bool ordered = true;
        for (size_t i = 0; ordered && i < MOMENT_COUNT; i++)
            ordered = moments[i]->tags[row] == VALUE_INTEGER &&
                      moments[i]->cells[row].integer >= (i == 0 ? 1 : moments[i - 1]->cells[row].integer);
        if (ordered)
            block_set_integer(output, row,
                              moments[first + 1]->cells[row].integer - moments[first]->cells[row].integer);
    }
}

static bool compute_wait(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)context, (void)first_row;
    fill_delays(inputs, ENQUEUED, output);
    return true;
}

static bool compute_lag(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)context, (void)first_row;
    fill_delays(inputs, ENDED, output);
    return true;
}

static void add_delays(Table *table, const DispatchParts *parts)
{
    const Column *const *own = parts->standard;
    if (!own[COLUMN_ENQUEUED] || !own[COLUMN_START] || !own[COLUMN_END] || !own[COLUMN_COMPLETED] ||
        parts->times_are_rounded)
        return;
    const Column moments[MOMENT_COUNT] = {*own[COLUMN_ENQUEUED], *own[COLUMN_START], *own[COLUMN_END],
                                          *own[COLUMN_COMPLETED]};
    table_add_computed(table, standard_column(COLUMN_WAIT),
                       &(Computation){moments, MOMENT_COUNT, compute_wait});
    table_add_computed(table, standard_column(COLUMN_LAG),
                       &(Computation){moments, MOMENT_COUNT, compute_lag});
}

/* Hidden, since the file's own columns show the same. Formulas use these names, which no profiler changes. */
static void add_launch(Table *table, const Column *const *own)
{
    static const ColumnId ids[] = {COLUMN_PROCESS, COLUMN_THREAD, COLUMN_CORRELATION, COLUMN_LDS,
                                   COLUMN_SCRATCH, COLUMN_VGPRS,  COLUMN_AGPRS,       COLUMN_SGPRS};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        Column column = standard_column(ids[i]);
        column.hidden = true;
        if (own[ids[i]] && !table_standard(table, ids[i])) table_add_as(table, column, own[ids[i]]);
    }
    add_size(table, own, COLUMN_WORKGROUP, COLUMN_WORKGROUP_X, COLUMN_WORKGROUP_Y, COLUMN_WORKGROUP_Z);
    add_size(table, own, COLUMN_GRID, COLUMN_GRID_X, COLUMN_GRID_Y, COLUMN_GRID_Z);
}

static const ColumnId leading[] = {COLUMN_DISPATCH, COLUMN_KERNEL, COLUMN_GPU,
                                   COLUMN_QUEUE,    COLUMN_START,  COLUMN_END};

bool dispatches_lead_with(ColumnId id)
{
    for (size_t i = 0; i < COUNT_OF(leading); i++)
        if (leading[i] == id) return true;
    return false;
}

Table *dispatches_assemble(const DispatchParts *parts)
{
    const Column *const *own = parts->standard;
    Table *table = table_new(own[COLUMN_KERNEL]->source->row_count);
    for (size_t i = 0; i < COUNT_OF(leading); i++) table_add_standard(table, leading[i], own[leading[i]]);
    const Timing timing = {own[COLUMN_START], own[COLUMN_END], own[COLUMN_DURATION],
                           "the dispatch ends before it starts, so its duration is missing",
                           parts->times_are_rounded};
    table_add_duration(table, &timing, &parts->origin);
    for (size_t i = 0; i < parts->others.count; i++)
        if (!table_find(table, parts->others.items[i].name)) table_add(table, parts->others.items[i]);
    for (size_t i = 0; i < COUNT_OF(leading); i++)
        if (own[leading[i]]) table_add_alias(table, own[leading[i]]->name, standard_name(leading[i]));
    add_launch(table, own);
    add_delays(table, parts);
    dispatches_add_sequence(table, NULL);
    return table;
}

typedef struct ClockCheck {
    const Origin *origin;
    const char *topic;
    const Column *earlier; /* each row's time here should not be after its time in `later` */
    const Column *later;
    const Column *other; /* whichever of the two is not the start */
} ClockCheck;

static bool check_order(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    const ClockCheck *check = context;
    Faults faults = {0};
    for (size_t row = 0; row < blocks[0]->rows; row++)
        if (blocks[0]->tags[row] == VALUE_INTEGER && blocks[1]->tags[row] == VALUE_INTEGER &&
            blocks[1]->cells[row].integer > 0 &&
            blocks[0]->cells[row].integer > blocks[1]->cells[row].integer)
            faults_add(&faults, row);
    if (faults.count == 0) return true;
    const int64_t lead = blocks[0]->cells[faults.first].integer - blocks[1]->cells[faults.first].integer;
    notices_tally(
        check->origin->notices, faults_tally(&faults, check->origin, first_row, check->topic),
        "start times and %s disagree: %s lies %s after %s, as if from another execution. Durations are "
        "unaffected, but a queue latency would be nonsense",
        check->other->name, check->earlier->name, label_duration(lead).text, check->later->name);
    return true;
}

bool dispatches_check_clocks(const DispatchParts *parts, Task *task)
{
    const Column *const *own = parts->standard;
    ClockCheck checks[] = {
        {&parts->origin, "late start", own[COLUMN_START], own[COLUMN_COMPLETED], own[COLUMN_COMPLETED]},
        {&parts->origin, "early start", own[COLUMN_ENQUEUED], own[COLUMN_START], own[COLUMN_ENQUEUED]}};
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        if (!checks[i].earlier || !checks[i].later) continue;
        const Column columns[] = {*checks[i].earlier, *checks[i].later};
        if (!columns_scan(task, &(Scan){columns, 2, .context = &checks[i], .visit = check_order}))
            return false;
    }
    return true;
}
