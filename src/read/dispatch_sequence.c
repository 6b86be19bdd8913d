/* The columns that place a dispatch among the others: `time` and `occurrence`. */
#include "dispatches.h"

#include <countertop/base/once.h>
#include <countertop/base/order.h>
#include <countertop/model/key_table.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>

enum { START, DURATION, KERNEL, INPUT_COUNT };

typedef struct Sequence {
    Column inputs[INPUT_COUNT];
    Once result;
} Sequence;

static void sequence_delete(void *context)
{
    once_done(&((Sequence *)context)->result);
    free(context);
}

/* A start counts where the timestamps make sense, or where there is no end to judge it by. */
static bool has_start(Block *const *blocks, size_t row)
{
    return blocks[START]->tags[row] == VALUE_INTEGER &&
           (blocks[DURATION]->tags[row] == VALUE_INTEGER || blocks[START]->cells[row].integer > 0);
}

static bool lower_first_start(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task, (void)first_row;
    int64_t *least = context;
    for (size_t row = 0; row < blocks[START]->rows; row++)
        if (has_start(blocks, row)) *least = MIN(*least, blocks[START]->cells[row].integer);
    return true;
}

static void *find_first_start(Task *task, const void *context)
{
    int64_t least = INT64_MAX;
    const Scan scan = {((const Sequence *)context)->inputs, KERNEL, NULL, true, &least, lower_first_start};
    return columns_scan(task, &scan) ? memory_copy(&least, 1, sizeof least) : NULL;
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

static void add(Table *table, Column column, BlockFunction function)
{
    Sequence *sequence = memory_new(1, sizeof *sequence);
    sequence->inputs[START] = *table_find(table, "start_ns");
    sequence->inputs[DURATION] = *table_find(table, "duration_ns");
    sequence->inputs[KERNEL] = *table_find(table, "kernel");
    once_init(&sequence->result);
    column.hidden = true;
    table_add_computed(table, column,
                       &(Computation){sequence->inputs, INPUT_COUNT, function, sequence, sequence_delete});
}

void dispatches_add_sequence(Table *table)
{
    add(table,
        (Column){"time", .kind = KIND_INSTANT, .unit = UNIT_NANOSECONDS,
                 .meaning = "nanoseconds since the profile's first start"},
        compute_time);
    add(table,
        (Column){"occurrence", .meaning = "1 for a kernel's first call by start time, 2 for its second"},
        compute_occurrence);
}
