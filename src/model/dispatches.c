#include <countertop/model/dispatches.h>

#include <countertop/base/once.h>
#include <countertop/base/order.h>
#include <countertop/base/vectors.h>
#include <countertop/model/key_table.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>
#include <countertop/model/subtables.h>

static bool multiply_three(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)context, (void)first_row;
    if ((double)block_bits(inputs[0]) * (double)block_bits(inputs[1]) * (double)block_bits(inputs[2]) <
            0x1p62 &&
        (block_bits(inputs[0]) | block_bits(inputs[1]) | block_bits(inputs[2])) <= INT32_MAX) {
        for (size_t row = 0, rows = output->rows; row < rows; row++)
            output->cells[row].integer =
                inputs[0]->cells[row].integer * inputs[1]->cells[row].integer * inputs[2]->cells[row].integer;
        memset(output->tags, VALUE_INTEGER, output->rows);
        return true;
    }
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

/* The time from the moment `first` to the next one. It is missing unless all four are in order. */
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

/* The columns that place a dispatch among the others: `time` and `occurrence`. */

enum { START, DURATION, KERNEL, INPUT_COUNT };

typedef struct Sequence {
    Column inputs[INPUT_COUNT];
    Table *other; /* the inputs of another table on the same clock; may be NULL */
    Once result;
} Sequence;

static void sequence_delete(void *context)
{
    once_done(&((Sequence *)context)->result);
    table_release(((Sequence *)context)->other);
    free(context);
}

/* A start counts where the timestamps make sense, or where there is no end to judge it by. */
static bool has_start(Block *const *blocks, size_t row)
{
    return blocks[START]->tags[row] == VALUE_INTEGER &&
           (blocks[DURATION]->tags[row] == VALUE_INTEGER || blocks[START]->cells[row].integer > 0);
}

static void find_inputs(const Table *table, Column *inputs)
{
    inputs[START] = *table_standard(table, COLUMN_START);
    inputs[DURATION] = *table_standard(table, COLUMN_DURATION);
    inputs[KERNEL] = *table_standard(table, COLUMN_KERNEL);
}

VECTORISED static TimeSpan widened(TimeSpan span, const Cell *starts, const Cell *durations, size_t rows)
{
    for (size_t row = 0; row < rows; row++) {
        span.start = MIN(span.start, starts[row].integer);
        span.end = MAX(span.end, starts[row].integer + durations[row].integer);
    }
    return span;
}

static bool widen_span(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task, (void)first_row;
    TimeSpan *span = context;
    if ((block_bits(blocks[START]) | block_bits(blocks[DURATION])) <= INT64_MAX / 2) {
        *span = widened(*span, blocks[START]->cells, blocks[DURATION]->cells, blocks[START]->rows);
        return true;
    }
    for (size_t row = 0; row < blocks[START]->rows; row++) {
        if (!has_start(blocks, row)) continue;
        const int64_t start = blocks[START]->cells[row].integer;
        const int64_t duration =
            blocks[DURATION]->tags[row] == VALUE_INTEGER ? blocks[DURATION]->cells[row].integer : 0;
        span->start = MIN(span->start, start);
        span->end = MAX(span->end, start + MIN(duration, INT64_MAX - MAX(start, 0)));
    }
    return true;
}

static bool widen_by(const Column *inputs, Task *task, TimeSpan *span)
{
    return columns_scan(task, &(Scan){inputs, KERNEL, NULL, true, span, widen_span});
}

bool dispatches_span(const Table *table, Task *task, TimeSpan *span)
{
    Column inputs[INPUT_COUNT];
    find_inputs(table, inputs);
    *span = (TimeSpan){INT64_MAX, INT64_MIN};
    return widen_by(inputs, task, span);
}

bool profile_span(const Profile *profile, Task *task, TimeSpan *span)
{
    *span = (TimeSpan){INT64_MAX, INT64_MIN};
    for (Subject subject = 0; subject < SUBJECT_COUNT; subject++) {
        Column inputs[INPUT_COUNT];
        if (!subject_has_times(subject) || !profile->tables[subject]) continue;
        find_inputs(profile->tables[subject], inputs);
        if (!widen_by(inputs, task, span)) return false;
    }
    return true;
}

static void *find_first_start(Task *task, const void *context)
{
    const Sequence *sequence = context;
    TimeSpan span = {INT64_MAX, INT64_MIN};
    const bool done = (!sequence->other || dispatches_span(sequence->other, task, &span)) &&
                      widen_by(sequence->inputs, task, &span);
    return done ? memory_copy(&span.start, 1, sizeof span.start) : NULL;
}

static bool compute_time(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)first_row;
    Sequence *sequence = context;
    const int64_t *first = once_get(&sequence->result, task, find_first_start, sequence, free);
    for (size_t row = 0; first && row < output->rows; row++)
        if (has_start(inputs, row))
            block_set_integer(output, row, inputs[START]->cells[row].integer - *first);
    return first != NULL;
}

typedef struct Numbering {
    KeyTable kernels;
    uint32_t *numbers; /* each row's kernel, and in the end its occurrence */
    uint64_t *starts;
} Numbering;

static bool collect_calls(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Numbering *numbering = context;
    key_table_assign(&numbering->kernels, blocks + KERNEL, NULL, first_row, numbering->numbers + first_row);
    for (size_t row = 0; row < blocks[START]->rows; row++)
        numbering->starts[first_row + row] =
            has_start(blocks, row) ? (uint64_t)blocks[START]->cells[row].integer : UINT64_MAX;
    return true;
}

static void *number_calls(Task *task, const void *context)
{
    const Sequence *sequence = context;
    const size_t count = sequence->inputs[START].source->row_count;
    Numbering numbering = {
        {.width = 1}, memory_new(count, sizeof(uint32_t)), memory_new(count, sizeof(uint64_t))};
    uint32_t *rows = indices_in_order(count);
    const bool done =
        columns_scan(task, &(Scan){sequence->inputs, INPUT_COUNT, NULL, true, &numbering, collect_calls}) &&
        order_by_keys(task, numbering.starts, rows, count);
    uint32_t *calls = memory_zeroed(numbering.kernels.count, sizeof *calls);
    for (size_t i = 0; done && i < count; i++)
        numbering.numbers[rows[i]] = ++calls[numbering.numbers[rows[i]]];
    free(calls);
    free(rows);
    free(numbering.starts);
    key_table_done(&numbering.kernels);
    if (done) return numbering.numbers;
    free(numbering.numbers);
    return NULL;
}

static bool compute_occurrence(Task *task, void *context, size_t first_row, Block *const *inputs,
                               Block *output)
{
    (void)inputs;
    Sequence *sequence = context;
    const uint32_t *numbers = once_get(&sequence->result, task, number_calls, sequence, free);
    for (size_t row = 0; numbers && row < output->rows; row++)
        block_set_integer(output, row, numbers[first_row + row]);
    return numbers != NULL;
}

static void add_sequenced(Table *table, const Table *other, ColumnId id, BlockFunction function)
{
    Sequence *sequence = memory_zeroed(1, sizeof *sequence);
    if (other) {
        find_inputs(other, sequence->inputs);
        sequence->other = table_new(other->row_count);
        for (size_t i = 0; i < INPUT_COUNT; i++) table_add(sequence->other, sequence->inputs[i]);
    }
    find_inputs(table, sequence->inputs);
    once_init(&sequence->result);
    Column column = standard_column(id);
    column.is_sequence = true;
    table_add_computed(table, column,
                       &(Computation){sequence->inputs, INPUT_COUNT, function, sequence, sequence_delete});
}

void dispatches_add_sequence(Table *table, const Table *other)
{
    add_sequenced(table, other, COLUMN_TIME, compute_time);
    add_sequenced(table, NULL, COLUMN_OCCURRENCE, compute_occurrence);
}

enum { ORIGIN = KERNEL }; /* `time` needs no kernel, so the origin takes that input's place */

static bool subtract_origin(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)context, (void)first_row;
    for (size_t row = 0; row < output->rows; row++)
        if (has_start(inputs, row) && inputs[ORIGIN]->tags[row] == VALUE_INTEGER)
            block_set_integer(output, row,
                              inputs[START]->cells[row].integer - inputs[ORIGIN]->cells[row].integer);
    return true;
}

void dispatches_add_time_since(Table *table, const Column *origin)
{
    Column inputs[INPUT_COUNT];
    find_inputs(table, inputs);
    inputs[ORIGIN] = *origin;
    Column time = standard_column(COLUMN_TIME);
    time.is_sequence = true;
    time.meaning = "nanoseconds since the first start on its host: start_ns - clock_origin_ns";
    table_add_computed(table, time, &(Computation){inputs, INPUT_COUNT, subtract_origin});
}

Table *dispatches_select(const Table *table, IndexArray *rows)
{
    Table *selected = table_of_rows(table, rows);
    if (table_standard(table, COLUMN_START)) dispatches_add_sequence(selected, NULL);
    return selected;
}

void dispatches_share_origin(Profile *profile)
{
    Table **tables[] = {&profile->tables[SUBJECT_DISPATCHES], &profile->tables[SUBJECT_ACTIVITIES]};
    for (size_t i = 0; *tables[1] && i < COUNT_OF(tables); i++) {
        Table *old = *tables[i];
        if (!old) continue;
        *tables[i] = table_new(old->row_count);
        for (size_t k = 0; k < old->columns.count; k++)
            if (!old->columns.items[k].is_sequence) table_add(*tables[i], old->columns.items[k]);
        dispatches_add_sequence(*tables[i], *tables[1 - i]);
        table_release(old);
    }
}
