/* Finds what a file calls by number: an index for each 64-bit id. */
#pragma once

#include <countertop/base/array.h>
#include <countertop/base/hash.h>
#include <countertop/base/value.h>

typedef struct IdEntry {
    int64_t id;
    uint32_t index;
} IdEntry;

/* A zeroed one is empty. */
typedef struct IdMap {
    ARRAY(IdEntry) entries;
    HashIndex by_id;
} IdMap;

/* Replaces what the id had. Anything but a 64-bit integer is no id, and is ignored. */
void id_map_set(IdMap *map, Value id, size_t index);
/* NO_INDEX for an id that was never set. */
uint32_t id_map_get(const IdMap *map, Value id);
/* Leaves it empty. */
void id_map_done(IdMap *map);
