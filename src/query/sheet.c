#include <countertop/query/sheet.h>

#include <countertop/model/reading.h>

void sheet_done(Sheet *sheet)
{
    table_release(sheet->table);
    free(sheet->order);
    *sheet = (Sheet){0};
}

static uint32_t *rows_at(const Sheet *sheet, size_t first, size_t count)
{
    uint32_t *rows = memory_new(count, sizeof *rows);
    for (size_t i = 0; i < count; i++) rows[i] = sheet_row(sheet, first + i);
    return rows;
}

bool sheet_read(const Sheet *sheet, Task *task, const Column *columns, size_t column_count, size_t first,
                size_t count, Block **blocks)
{
    uint32_t *rows = rows_at(sheet, first, count);
    const bool done = columns_gather(task, columns, column_count, rows, count, blocks);
    free(rows);
    return done;
}

/* A value that is missing is not in doubt. Gives NULL, and releases the reasons, if there are none. */
static Block *keep_reasons(Block *reasons, const Block *values)
{
    const bool any = !block_is_all(reasons, VALUE_MISSING);
    for (size_t row = 0; any && row < reasons->rows; row++)
        if (values->tags[row] == VALUE_MISSING) reasons->tags[row] = VALUE_MISSING;
    if (any) return reasons;
    block_release(reasons);
    return NULL;
}

bool sheet_gather_with_doubts(Task *task, const Column *columns, size_t column_count, const uint32_t *rows,
                              size_t count, Block **blocks)
{
    ColumnArray all = {0};
    for (size_t i = 0; i < column_count; i++) ARRAY_PUSH(&all, columns[i]);
    for (size_t i = 0; i < column_count; i++)
        if (columns[i].doubt.source) ARRAY_PUSH(&all, column_doubts(&columns[i]));
    Block **read = memory_zeroed(all.count, sizeof *read);
    const bool done = columns_gather(task, all.items, all.count, rows, count, read);
    for (size_t i = 0, next = column_count; i < column_count; i++) {
        blocks[i] = read[i];
        blocks[column_count + i] =
            done && columns[i].doubt.source ? keep_reasons(read[next++], blocks[i]) : NULL;
    }
    free(read);
    free(all.items);
    return done;
}

bool sheet_read_with_doubts(const Sheet *sheet, Task *task, const Column *columns, size_t column_count,
                            size_t first, size_t count, Block **blocks)
{
    uint32_t *rows = rows_at(sheet, first, count);
    const bool done = sheet_gather_with_doubts(task, columns, column_count, rows, count, blocks);
    free(rows);
    return done;
}

Span column_heading(const Column *column)
{
    Span heading = span_of(column->name);
    if (column->unit == UNIT_NANOSECONDS && span_ends_with(heading, "_ns")) heading.length -= strlen("_ns");
    if (column->unit == UNIT_CHANGE && span_ends_with(heading, "_percent"))
        heading.length -= strlen("_percent");
    return heading;
}
