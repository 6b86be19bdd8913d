/* A region's counts include those of the regions inside it, so a group must not have both. */
#include <countertop/query/grouping.h>

#include <countertop/model/reading.h>

typedef struct Naming {
    KeyTable names;
    uint32_t *own; /* by row, like the next: the number of a name */
    uint32_t *parents;
} Naming;

static bool number_names(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Naming *naming = context;
    key_table_assign(&naming->names, blocks, NULL, first_row, naming->own + first_row);
    key_table_assign(&naming->names, blocks + 1, NULL, first_row, naming->parents + first_row);
    return true;
}

static RowSet *find_outermost(const Grouping *grouping, const Naming *naming)
{
    const size_t count = grouping->rows->row_count;
    uint32_t *rows_by_name = memory_new(naming->names.count, sizeof *rows_by_name);
    memset(rows_by_name, 0xFF, naming->names.count * sizeof *rows_by_name);
    for (uint32_t row = 0; row < count; row++) rows_by_name[naming->own[row]] = row;
    RowSet *outermost = row_set_none(count);
    for (uint32_t row = 0; row < count; row++) {
        if (!row_set_has(grouping->rows, row)) continue;
        uint32_t above = rows_by_name[naming->parents[row]];
        for (size_t steps = 0;
             above != NO_ROW && !(row_set_has(grouping->rows, above) &&
                                  grouping_id(grouping, above) == grouping_id(grouping, row));
             steps++)
            above = steps < count ? rows_by_name[naming->parents[above]] : NO_ROW;
        if (above == NO_ROW || above == row) row_set_add(outermost, row);
    }
    row_set_recount(outermost);
    free(rows_by_name);
    return outermost;
}

Grouping *grouping_of_table(Task *task, const Table *table, RowSet *rows, const Column *keys,
                            size_t key_count)
{
    Grouping *all = grouping_new(task, rows, keys, key_count);
    const Column *parents = table_standard(table, COLUMN_PARENT_RUN);
    if (!all || !parents || !table_standard(table, COLUMN_RUN)) return all;
    Naming naming = {{.width = 1},
                     memory_new(table->row_count, sizeof(uint32_t)),
                     memory_new(table->row_count, sizeof(uint32_t))};
    Grouping *grouping = NULL;
    if (columns_scan(task, &(Scan){(Column[]){*table_standard(table, COLUMN_RUN), *parents}, 2, NULL, true,
                                   &naming, number_names})) {
        RowSet *outermost = find_outermost(all, &naming);
        grouping = grouping_new(task, outermost, keys, key_count);
        row_set_release(outermost);
    }
    grouping_release(all);
    key_table_done(&naming.names);
    free(naming.own);
    free(naming.parents);
    return grouping;
}
