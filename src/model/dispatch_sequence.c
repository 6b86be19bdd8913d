/* The columns that place a dispatch among the others: `time` and `occurrence`. */
#include <countertop/base/once.h>
#include <countertop/base/order.h>
#include <countertop/model/dispatches.h>
#include <countertop/model/key_table.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>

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

static bool widen_span(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task, (void)first_row;
    TimeSpan *span = context;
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

enum { ORIGIN = KERNEL }; /* in the place of the input that a time has no use for */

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
    Table *selected = table_new(rows->count);
    ColumnSource *source = gathered_source_new(rows->count);
    const uint32_t *map = gathered_source_adopt_map(source, rows->items);
    *rows = (IndexArray){0};
    for (size_t i = 0; i < table->columns.count; i++)
        if (!table->columns.items[i].is_sequence)
            table_add(selected, gathered_source_add(source, table->columns.items[i], map));
    source_release(source);
    dispatches_add_sequence(selected, NULL);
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
