/* An item for each string id, zeroed until it is set. Only the pages that are used take memory, since the ids
 * of a few names may lie far apart once thousands of files have been read. */
#pragma once

#include <countertop/base/array.h>

enum { ID_PAGE_ITEMS = 256 };

/* A zeroed table is empty. Every call must give the same size of an item. */
typedef ARRAY(char *) IdTable;

/* Gives the item. */
void *id_table_add_page(IdTable *table, uint32_t id, size_t size);
void id_table_done(IdTable *table);

/* NULL if its page was never used. */
static inline void *id_table_find(const IdTable *table, uint32_t id, size_t size)
{
    char *page = id / ID_PAGE_ITEMS < table->count ? table->items[id / ID_PAGE_ITEMS] : NULL;
    return page ? page + id % ID_PAGE_ITEMS * size : NULL;
}

/* The item stays where it is until the table is disposed of. */
static inline void *id_table_at(IdTable *table, uint32_t id, size_t size)
{
    void *item = id_table_find(table, id, size);
    return item ? item : id_table_add_page(table, id, size);
}
