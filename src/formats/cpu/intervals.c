#include "intervals.h"

#include <countertop/model/sources.h>
#include <countertop/model/standard_columns.h>

static const ColumnId columns[] = {COLUMN_KERNEL, COLUMN_ACTIVITY, COLUMN_LANE,
                                   COLUMN_START,  COLUMN_END,      COLUMN_DURATION};

void intervals_init(TableBuilder *intervals)
{
    *intervals = (TableBuilder){0};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        builder_add_column(intervals, standard_name(columns[i]), standard_column(columns[i]).type);
}

void intervals_set(TableBuilder *intervals, StringPool *strings, size_t row, const char *lane, Value start_ns,
                   Value end_ns)
{
    const Value word = value_text(strings_intern_text(strings, "interval"));
    const Value values[] = {word, word, value_text(lane), start_ns, end_ns, value_subtract(end_ns, start_ns)};
    for (size_t i = 0; i < COUNT_OF(values); i++) builder_set(intervals, i, row, values[i]);
}

static Table *beside_runs(const TableBuilder *intervals, const Table *runs)
{
    Table *table = table_new(runs->row_count);
    ColumnSource *source = builder_share(intervals, runs->row_count);
    for (uint32_t i = 0; i < COUNT_OF(columns); i++) {
        Column column = standard_column(columns[i]);
        column.source = source;
        column.field = i;
        table_add(table, column);
    }
    source_release(source);
    for (size_t i = 0; i < runs->columns.count; i++) {
        Column column = runs->columns.items[i];
        column.searched = false;
        if (!table_find(table, column.name)) table_add(table, column);
    }
    return table;
}

/* Takes over the table. */
static Table *only_those_set(const TableBuilder *intervals, Table *all)
{
    IndexArray timed = {0};
    for (uint32_t row = 0; row < all->row_count; row++)
        if (builder_get(intervals, 0, row).tag != VALUE_MISSING) ARRAY_PUSH(&timed, row);
    Table *table = table_new(timed.count);
    ColumnSource *source = gathered_source_new(timed.count);
    const uint32_t *map = gathered_source_adopt_map(source, timed.items);
    for (size_t i = 0; i < all->columns.count; i++)
        table_add(table, gathered_source_add(source, all->columns.items[i], map));
    source_release(source);
    table_release(all);
    return table;
}

Table *intervals_table(const TableBuilder *intervals, const Table *runs)
{
    size_t set = 0;
    for (size_t row = 0; row < runs->row_count; row++)
        set += builder_get(intervals, 0, row).tag != VALUE_MISSING;
    if (set == 0) return NULL;
    Table *all = beside_runs(intervals, runs);
    return set == runs->row_count ? all : only_those_set(intervals, all);
}
