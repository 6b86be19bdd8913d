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

/* `roles` are the size's own and its three factors'. */
static void add_size(Table *table, Column size, const Column *const *roles)
{
    if (roles[0] || !roles[1] || !roles[2] || !roles[3]) {
        table_add_standard(table, size, roles[0]);
        return;
    }
    const Column factors[] = {*roles[1], *roles[2], *roles[3]};
    table_add_computed(table, size, &(Computation){factors, COUNT_OF(factors), multiply_three});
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
    const Column *const *roles = parts->roles;
    if (!roles[ROLE_ENQUEUED] || !roles[ROLE_START] || !roles[ROLE_END] || !roles[ROLE_COMPLETED] ||
        parts->times_are_rounded)
        return;
    const Column moments[MOMENT_COUNT] = {*roles[ROLE_ENQUEUED], *roles[ROLE_START], *roles[ROLE_END],
                                          *roles[ROLE_COMPLETED]};
    Column delay = {"wait_ns", .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS, .hidden = true,
                    .meaning = "from the dispatch to its start, if its four times are in order"};
    table_add_computed(table, delay, &(Computation){moments, MOMENT_COUNT, compute_wait});
    delay.name = "lag_ns";
    delay.meaning = "from its end to its completion, if its four times are in order";
    table_add_computed(table, delay, &(Computation){moments, MOMENT_COUNT, compute_lag});
}

/* The names under which formulas find what each generation of rocprof spells differently. */
static void add_launch(Table *table, const Column *const *roles)
{
    static const Column standard[ROLE_COUNT] = {
        [ROLE_PROCESS] = {"process", .unit = UNIT_LABEL},
        [ROLE_THREAD] = {"thread", .unit = UNIT_LABEL},
        [ROLE_CORRELATION] = {"correlation", .unit = UNIT_LABEL},
        [ROLE_LDS] = {"lds_per_workgroup", .meaning = "bytes of LDS for each workgroup"},
        [ROLE_SCRATCH] = {"scratch_per_workitem", .meaning = "bytes of scratch memory for each work-item"},
        [ROLE_VGPRS] = {"vgprs", .meaning = "vector registers for each work-item"},
        [ROLE_AGPRS] = {"agprs", .meaning = "accumulation registers for each work-item"},
        [ROLE_SGPRS] = {"sgprs", .meaning = "scalar registers for each wavefront"},
    };
    for (size_t role = 0; role < ROLE_COUNT; role++) {
        Column column = standard[role];
        column.hidden = true;
        if (column.name && roles[role] && !table_find(table, column.name))
            table_add_standard(table, column, roles[role]);
    }
    add_size(table, (Column){"workgroup", .hidden = true, .meaning = "work-items in each workgroup"},
             roles + ROLE_WORKGROUP);
    add_size(table, (Column){"grid", .hidden = true, .meaning = "work-items in the launch"},
             roles + ROLE_GRID);
}

static bool is_accumulator(const Column *column)
{
    return span_starts_with(span_of(column->name), ACCUMULATOR);
}

/* Only the SQ block's own levels can be accumulated. */
static bool is_level(const Column *column)
{
    const Span name = span_of(column->name);
    return span_starts_with(name, "SQ") && span_contains(name, "_LEVEL") && !span_ends_with(name, "_ACCUM");
}

/* SQ_ACCUM_PREV_HIRES sums whichever counter preceded it in the pass, so it gets the name that newer files
 * give it. Some writers sort their counters, so its place only decides among several levels. */
static void add_accumulators(Table *table, const DispatchParts *parts)
{
    const Column *columns = parts->others.items;
    const Column *last_level = NULL;
    size_t levels = 0;
    size_t accumulators = 0;
    for (size_t i = 0; i < parts->others.count; i++) {
        if (is_level(&columns[i])) last_level = &columns[i];
        levels += is_level(&columns[i]);
        accumulators += is_accumulator(&columns[i]);
    }
    for (size_t i = 0; i < parts->others.count; i++) {
        const Column *summed = levels == 1 && accumulators == 1 ? last_level : i > 0 ? &columns[i - 1] : NULL;
        if (is_accumulator(&columns[i]) && summed && is_level(summed))
            table_add_alias(table, strings_printf(parts->strings, "%s_ACCUM", summed->name), columns[i].name);
    }
}

Table *dispatches_assemble(const DispatchParts *parts)
{
    static const Column standard[] = {
        [ROLE_DISPATCH] = {"dispatch", .unit = UNIT_LABEL},
        [ROLE_KERNEL] = {"kernel", .searched = true},
        [ROLE_GPU] = {"gpu", .unit = UNIT_LABEL},
        [ROLE_QUEUE] = {"queue", .unit = UNIT_LABEL},
        [ROLE_START] = {"start_ns", .kind = KIND_INSTANT, .unit = UNIT_LABEL},
        [ROLE_END] = {"end_ns", .kind = KIND_INSTANT, .unit = UNIT_LABEL},
    };
    Table *table = table_new(parts->roles[ROLE_KERNEL]->source->row_count);
    for (size_t role = 0; role < COUNT_OF(standard); role++)
        table_add_standard(table, standard[role], parts->roles[role]);
    const Timing timing = {parts->roles[ROLE_START], parts->roles[ROLE_END], parts->roles[ROLE_DURATION],
                           "the dispatch ends before it starts, so its duration is missing",
                           parts->times_are_rounded};
    table_add_duration(table, &timing, &parts->origin);
    for (size_t i = 0; i < parts->others.count; i++)
        if (!table_find(table, parts->others.items[i].name)) table_add(table, parts->others.items[i]);
    for (size_t role = 0; role < COUNT_OF(standard); role++)
        if (parts->roles[role]) table_add_alias(table, parts->roles[role]->name, standard[role].name);
    add_accumulators(table, parts);
    add_launch(table, parts->roles);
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
    const Column *const *roles = parts->roles;
    ClockCheck checks[] = {
        {&parts->origin, "late start", roles[ROLE_START], roles[ROLE_COMPLETED], roles[ROLE_COMPLETED]},
        {&parts->origin, "early start", roles[ROLE_ENQUEUED], roles[ROLE_START], roles[ROLE_ENQUEUED]}};
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        if (!checks[i].earlier || !checks[i].later) continue;
        const Column columns[] = {*checks[i].earlier, *checks[i].later};
        if (!columns_scan(task, &(Scan){columns, 2, .context = &checks[i], .visit = check_order}))
            return false;
    }
    return true;
}
