#include "xcc_rows.h"

#include <countertop/model/dispatches.h>
#include <countertop/model/repeated_dispatches.h>
#include <countertop/model/sources.h>

enum { MOST_XCCS = 64 };

/* A dispatch that lacks an XCC's row has no total. */
static bool add_up(Task *task, void *count, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)first_row;
    for (size_t row = 0; row < output->rows; row++) {
        Value total = block_get(inputs[0], row);
        for (size_t i = 1; i < *(const size_t *)count; i++)
            total = value_add(total, block_get(inputs[i], row));
        block_set(output, row, total);
    }
    return true;
}

/* For each place among a dispatch's rows, the row of each dispatch. */
typedef struct XccMaps {
    ColumnSource *source;
    uint32_t *rows[MOST_XCCS];
    size_t count;
} XccMaps;

static bool map_xccs(const Repetition *repetition, size_t row_count, XccMaps *maps)
{
    const size_t dispatches = repetition->firsts.count;
    for (uint32_t row = 0; row < row_count; row++) {
        size_t xcc = 0;
        while (xcc < maps->count && maps->rows[xcc][repetition->ids[row]] != NO_ROW) xcc++;
        if (xcc == MOST_XCCS) return false;
        if (xcc == maps->count) {
            maps->rows[maps->count++] =
                memset(memory_new(dispatches, sizeof(uint32_t)), 0xFF, dispatches * sizeof(uint32_t));
            gathered_source_adopt_map(maps->source, maps->rows[xcc]);
        }
        maps->rows[xcc][repetition->ids[row]] = row;
    }
    return true;
}

static void add_column(Table *table, const Column *column, const XccMaps *maps, const Input *input)
{
    if (column->kind == KIND_ATTRIBUTE || column->kind == KIND_INSTANT || column->unit == UNIT_NANOSECONDS) {
        table_add(table, gathered_source_add(maps->source, *column, maps->rows[0]));
    } else if (column->kind == KIND_COUNT) {
        Column parts[MOST_XCCS];
        for (size_t i = 0; i < maps->count; i++)
            parts[i] = gathered_source_add(maps->source, *column, maps->rows[i]);
        table_add_computed(table, *column,
                           &(Computation){parts, maps->count, add_up,
                                          memory_copy(&maps->count, 1, sizeof maps->count), free});
    } else {
        notices_add(input->notices, input->path, 0,
                    "%s is left out: it has a value for each XCC, and they cannot be added up", column->name);
    }
}

static Table *fold_xccs(const Table *table, const Repetition *repetition, const Input *input, Error *error)
{
    XccMaps maps = {gathered_source_new(repetition->firsts.count)};
    Table *folded = NULL;
    if (map_xccs(repetition, table->row_count, &maps)) {
        folded = table_new(repetition->firsts.count);
        for (size_t i = 0; i < table->columns.count; i++) {
            const Column *column = &table->columns.items[i];
            if (!column->is_sequence && !span_is(span_of(column->name), XCC_COLUMN))
                add_column(folded, column, &maps, input);
        }
        dispatches_add_sequence(folded, NULL);
    } else {
        error_input(error, input->path, 0, "a dispatch has rows for more than %d XCCs", MOST_XCCS);
    }
    source_release(maps.source);
    return folded;
}

Table *dispatches_add_up_xccs(Table *table, const Input *input, Task *task)
{
    Repetition repetition;
    Table *result = NULL;
    if (repetition_find(table, true, task, &repetition))
        result = repetition.firsts.count == table->row_count
                     ? table_retain(table)
                     : fold_xccs(table, &repetition, input, &task->error);
    repetition_done(&repetition);
    return result;
}
