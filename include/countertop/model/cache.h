/* Recently used blocks, within a budget of bytes. Safe across threads. */
#pragma once

#include <countertop/model/block.h>

typedef struct BlockCache BlockCache;

typedef struct BlockKey {
    uint32_t owner;
    uint32_t field;
    size_t first_row;
} BlockKey;

BlockCache *cache_new(size_t budget);
void cache_delete(BlockCache *cache);

/* A number that no other user of this cache has. */
uint32_t cache_new_owner(BlockCache *cache);
/* The block, retained for the caller, or NULL. */
Block *cache_find(BlockCache *cache, BlockKey key);
/* Retains the block, and drops the least recently used ones until the budget holds. */
void cache_keep(BlockCache *cache, BlockKey key, Block *block);

size_t cache_budget(const BlockCache *cache);
size_t cache_bytes(BlockCache *cache);

/* Up to half of the budget can be set aside for values that a reader keeps in a form of its own. */
bool cache_can_set_aside(const BlockCache *cache);
void cache_set_aside(BlockCache *cache, size_t bytes);
void cache_give_back(BlockCache *cache, size_t bytes);
