#include <countertop/query/grouping.h>

#include <countertop/model/reading.h>

enum { LEAST_STRIPE_ROWS = 64 * BLOCK_ROWS, STRIPE_ROWS_PER_GROUP = 64 };

/* A stripe is long enough that its counts take little room, and that threads rarely share a cache line. */
static void start_stripe_if_due(Grouping *grouping, size_t row)
{
    const size_t length = row - grouping->stripes.items[grouping->stripes.count - 1].first_row;
    if (length < MAX(LEAST_STRIPE_ROWS, grouping->count * STRIPE_ROWS_PER_GROUP)) return;
    ARRAY_PUSH(&grouping->stripes,
               (Stripe){row, grouping->count,
                        memory_copy(grouping->sizes.items, grouping->count, sizeof(uint32_t))});
}

static bool assign_block(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Grouping *grouping = context;
    start_stripe_if_due(grouping, first_row);
    uint32_t *ids = grouping->ids + first_row;
    const size_t rows = blocks[0]->rows;
    key_table_assign(&grouping->keys, blocks, grouping->rows->bits ? grouping->rows : NULL, first_row, ids);
    grouping->count = grouping->keys.count;
    while (grouping->sizes.count < grouping->count) ARRAY_PUSH(&grouping->sizes, 0);
    while (grouping->ranges.count < blocks_for(grouping->count))
        ARRAY_PUSH(&grouping->ranges, (RowRange){first_row, first_row});
    /* With every row selected and one range for all groups, the rows need no list. */
    if (!grouping->rows->bits && grouping->ranges.count == 1) {
        uint32_t *sizes = grouping->sizes.items;
        for (size_t row = 0; row < rows; row++) sizes[ids[row]]++;
        grouping->ranges.items[0].end = first_row + rows;
        return true;
    }
    uint16_t selected[BLOCK_ROWS];
    const size_t count = row_set_list_block(grouping->rows, first_row, selected);
    for (size_t i = 0; i < count; i++) {
        const uint32_t group = ids[selected[i]];
        grouping->sizes.items[group]++;
        grouping->ranges.items[group / BLOCK_ROWS].end = first_row + rows;
    }
    return true;
}

Grouping *grouping_new(Task *task, RowSet *rows, const Column *keys, size_t key_count)
{
    Grouping *grouping = memory_zeroed(1, sizeof *grouping);
    atomic_init(&grouping->references, 1);
    grouping->rows = row_set_retain(rows);
    grouping->keys.width = key_count;
    ARRAY_PUSH(&grouping->stripes, (Stripe){0});
    if (key_count == 0) {
        grouping->count = 1;
        ARRAY_PUSH(&grouping->sizes, (uint32_t)rows->count);
        ARRAY_PUSH(&grouping->ranges, (RowRange){0, rows->row_count});
        return grouping;
    }
    grouping->ids = memory_new(rows->row_count, sizeof *grouping->ids);
    if (columns_scan(task, &(Scan){keys, key_count, rows, true, grouping, assign_block})) return grouping;
    grouping_release(grouping);
    return NULL;
}

Grouping *grouping_retain(Grouping *grouping)
{
    references_add(&grouping->references);
    return grouping;
}

void grouping_release(Grouping *grouping)
{
    if (!grouping || !references_drop(&grouping->references)) return;
    row_set_release(grouping->rows);
    key_table_done(&grouping->keys);
    free(grouping->ids);
    free(grouping->sizes.items);
    free(grouping->ranges.items);
    for (size_t i = 0; i < grouping->stripes.count; i++) free(grouping->stripes.items[i].sizes);
    free(grouping->stripes.items);
    free(grouping);
}

Block *grouping_key_values(const Grouping *grouping, size_t column)
{
    Block *block = block_new(grouping->count);
    for (size_t group = 0; group < grouping->count; group++)
        block_set(block, group, key_table_value(&grouping->keys, group, column));
    return block;
}

Block *grouping_sizes(const Grouping *grouping)
{
    Block *block = block_new(grouping->count);
    for (size_t group = 0; group < grouping->count; group++)
        block_set_integer(block, group, grouping->sizes.items[group]);
    return block;
}

/* A region's counts include those of the regions inside it, so a group must not have both. */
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
