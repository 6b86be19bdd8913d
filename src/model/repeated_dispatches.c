#include <countertop/model/repeated_dispatches.h>

#include <countertop/model/dispatches.h>
#include <countertop/model/reading.h>

static bool number_rows(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Repetition *repetition = context;
    key_table_assign(&repetition->dispatches, blocks, NULL, first_row, repetition->ids + first_row);
    for (size_t row = first_row; row < first_row + blocks[0]->rows; row++)
        if (repetition->ids[row] == repetition->firsts.count) ARRAY_PUSH(&repetition->firsts, (uint32_t)row);
    return true;
}

bool repetition_find(const Table *table, bool by_start, Task *task, Repetition *repetition)
{
    static const ColumnId ids[] = {COLUMN_DISPATCH, COLUMN_KERNEL,      COLUMN_GPU,  COLUMN_PROCESS,
                                   COLUMN_THREAD,   COLUMN_CORRELATION, COLUMN_START};
    Column keys[COUNT_OF(ids)];
    size_t width = 0;
    for (size_t i = 0; i < COUNT_OF(ids) - !by_start; i++)
        if (table_standard(table, ids[i])) keys[width++] = *table_standard(table, ids[i]);
    *repetition = (Repetition){{.width = width}, memory_new(table->row_count, sizeof(uint32_t))};
    const bool done = columns_scan(task, &(Scan){keys, width, NULL, true, repetition, number_rows});
    key_table_done(&repetition->dispatches);
    return done;
}

void repetition_done(Repetition *repetition)
{
    free(repetition->ids);
    free(repetition->firsts.items);
}

Table *dispatches_without_replays(Table *table, Task *task)
{
    Repetition repetition;
    Table *result = NULL;
    if (repetition_find(table, false, task, &repetition))
        result = repetition.firsts.count == table->row_count ? table_retain(table)
                                                             : dispatches_select(table, &repetition.firsts);
    repetition_done(&repetition);
    return result;
}
