#include <countertop/query/grouping.h>

#include <countertop/model/reading.h>

static bool assign_block(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Grouping *grouping = context;
    uint32_t *ids = grouping->ids + first_row;
    const size_t rows = blocks[0]->rows;
    key_table_assign(&grouping->keys, blocks, grouping->rows->bits ? grouping->rows : NULL, first_row, ids);
    grouping->count = grouping->keys.count;
    while (grouping->sizes.count < grouping->count) ARRAY_PUSH(&grouping->sizes, 0);
    while (grouping->ranges.count < blocks_for(grouping->count))
        ARRAY_PUSH(&grouping->ranges, (RowRange){first_row, first_row});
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
