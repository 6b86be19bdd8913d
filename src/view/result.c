#include <countertop/view/result.h>

#include <countertop/query/listing.h>

Result *result_retain(Result *result)
{
    references_add(&result->references);
    return result;
}

void result_release(Result *result)
{
    if (!result || !references_drop(&result->references)) return;
    if (result->totals) blocks_release(result->totals, 2 * result->sheet.table->columns.count);
    free(result->totals);
    free(result->surveys);
    sheet_done(&result->sheet);
    block_release(result->kernels);
    if (result->picture) result->picture_type->release(result->picture);
    profile_release(result->profile);
    legend_delete(result->legend);
    free(result);
}

void *result_picture(const Result *result, const PictureType *type)
{
    return result->picture_type == type ? result->picture : NULL;
}

void *result_set_picture(Result *result, const PictureType *type, void *picture)
{
    result->picture_type = type;
    return result->picture = picture;
}

bool list_table(Result *result, Table *table, size_t key_count, const char *sort, Task *task)
{
    Listing listing;
    listing_init_table(&listing, result->engine->strings, table);
    listing.key_count = key_count;
    listing.default_sort = sort;
    const bool done = listing_shape(&listing, &result->query, task, &result->sheet);
    listing_done(&listing);
    return done;
}

bool list_rows(Result *result, SmallTable *rows, bool filled, size_t key_count, const char *sort, Task *task)
{
    Table *table = rows_finish(rows);
    if (filled) return list_table(result, table, key_count, sort, task);
    table_release(table);
    return false;
}

bool list_selected_rows(Result *result, Selection *selection, Task *task)
{
    return list_selected_rows_of(result, selection, table_retain(selection->table), task);
}

bool list_selected_rows_with(Result *result, Selection *selection, const ColumnId *revealed, Task *task)
{
    Table *table = table_copy(selection->table);
    for (; *revealed != COLUMN_NONE; revealed++) {
        const Column *column = table_standard(table, *revealed);
        if (column) table->columns.items[column - table->columns.items].hidden = false;
    }
    return list_selected_rows_of(result, selection, table, task);
}

bool list_selected_rows_of(Result *result, Selection *selection, Table *table, Task *task)
{
    Listing listing;
    listing_init(&listing, selection);
    table_release(listing.own);
    listing.own = table_new(table->row_count);
    /* The compiler resolves a column that yields its name, since it knows the user's own. */
    for (const Column *own = table->columns.items; own < ARRAY_END(&table->columns); own++)
        if (!own->yields || !own->hidden) table_add(listing.own, *own);
    table_release(table);
    /* The key columns, which say which row this is, end with the first column that the name filter
     * searches. */
    while (!listing.own->columns.items[listing.key_count++].searched) continue;
    const bool done = listing_shape(&listing, &result->query, task, &result->sheet);
    listing_done(&listing);
    return done;
}
