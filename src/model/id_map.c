#include <countertop/model/id_map.h>

static bool is_id(Value value)
{
    return value.tag == VALUE_INTEGER && integer_fits_64(value.integer);
}

static IdEntry *find(const IdMap *map, int64_t id)
{
    HashProbe probe = hash_probe(&map->by_id, hash_mix(0, (uint64_t)id));
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (map->entries.items[i].id == id) return &map->entries.items[i];
    return NULL;
}

void id_map_set(IdMap *map, Value id, size_t index)
{
    if (!is_id(id)) return;
    const IdEntry entry = {(int64_t)id.integer, (uint32_t)index};
    IdEntry *earlier = find(map, entry.id);
    if (earlier) {
        *earlier = entry;
        return;
    }
    hash_index_add(&map->by_id, hash_mix(0, (uint64_t)entry.id), (uint32_t)map->entries.count);
    ARRAY_PUSH(&map->entries, entry);
}

uint32_t id_map_get(const IdMap *map, Value id)
{
    const IdEntry *entry = is_id(id) ? find(map, (int64_t)id.integer) : NULL;
    return entry ? entry->index : NO_INDEX;
}

void id_map_done(IdMap *map)
{
    free(map->entries.items);
    hash_index_done(&map->by_id);
    *map = (IdMap){0};
}
