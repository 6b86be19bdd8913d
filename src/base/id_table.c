#include <countertop/base/id_table.h>

void *id_table_add_page(IdTable *table, uint32_t id, size_t size)
{
    while (table->count <= id / ID_PAGE_ITEMS) ARRAY_PUSH(table, NULL);
    table->items[id / ID_PAGE_ITEMS] = memory_zeroed(ID_PAGE_ITEMS, size);
    return id_table_find(table, id, size);
}

void id_table_done(IdTable *table)
{
    for (size_t i = 0; i < table->count; i++) free(table->items[i]);
    free(table->items);
    *table = (IdTable){0};
}
