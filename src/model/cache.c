#include <countertop/model/cache.h>

#include <countertop/base/hash.h>

#include <pthread.h>
#include <sys/queue.h>

enum { LEAST_BUCKETS = 64, MOST_BUCKETS = 1 << 17, BYTES_PER_BUCKET = 16 * 1024 };

typedef struct Entry {
    BlockKey key;
    Block *block;
    LIST_ENTRY(Entry) in_bucket;
    TAILQ_ENTRY(Entry) in_age;
} Entry;

LIST_HEAD(Bucket, Entry);

struct BlockCache {
    size_t budget;
    atomic_uint owners;
    atomic_size_t set_aside;
    atomic_size_t bytes;
    pthread_mutex_t lock; /* over everything below */
    struct Bucket *buckets;
    size_t bucket_count;
    TAILQ_HEAD(Ages, Entry) by_age; /* least recently used first */
};

BlockCache *cache_new(size_t budget)
{
    BlockCache *cache = memory_zeroed(1, sizeof *cache);
    cache->budget = budget;
    pthread_mutex_init(&cache->lock, NULL);
    cache->bucket_count = MIN(MAX(budget / BYTES_PER_BUCKET, LEAST_BUCKETS), MOST_BUCKETS);
    cache->buckets = memory_zeroed(cache->bucket_count, sizeof *cache->buckets);
    TAILQ_INIT(&cache->by_age);
    return cache;
}

static size_t entry_bytes(const Entry *entry)
{
    return sizeof *entry + block_bytes(entry->block);
}

static void drop(BlockCache *cache, Entry *entry)
{
    LIST_REMOVE(entry, in_bucket);
    TAILQ_REMOVE(&cache->by_age, entry, in_age);
    cache->bytes -= entry_bytes(entry);
    block_release(entry->block);
    free(entry);
}

static void shrink_to(BlockCache *cache, size_t bytes)
{
    for (Entry *entry = TAILQ_FIRST(&cache->by_age); entry && cache->bytes > bytes;) {
        Entry *younger = TAILQ_NEXT(entry, in_age);
        drop(cache, entry);
        entry = younger;
    }
}

void cache_delete(BlockCache *cache)
{
    shrink_to(cache, 0);
    pthread_mutex_destroy(&cache->lock);
    free(cache->buckets);
    free(cache);
}

uint32_t cache_new_owner(BlockCache *cache)
{
    return cache->owners++;
}

static struct Bucket *bucket_of(const BlockCache *cache, BlockKey key)
{
    const uint64_t hash = hash_mix(hash_mix(key.owner, (uint64_t)key.field << 32), key.first_row);
    return &cache->buckets[hash % cache->bucket_count];
}

static Entry *find(const BlockCache *cache, BlockKey key)
{
    for (Entry *entry = LIST_FIRST(bucket_of(cache, key)); entry; entry = LIST_NEXT(entry, in_bucket))
        if (entry->key.owner == key.owner && entry->key.field == key.field &&
            entry->key.first_row == key.first_row)
            return entry;
    return NULL;
}

Block *cache_find(BlockCache *cache, BlockKey key)
{
    if (cache->bytes == 0) return NULL; /* so that the threads of a scan need not share the lock */
    pthread_mutex_lock(&cache->lock);
    Entry *entry = find(cache, key);
    Block *block = entry ? block_retain(entry->block) : NULL;
    if (entry) {
        TAILQ_REMOVE(&cache->by_age, entry, in_age);
        TAILQ_INSERT_TAIL(&cache->by_age, entry, in_age);
    }
    pthread_mutex_unlock(&cache->lock);
    return block;
}

void cache_keep(BlockCache *cache, BlockKey key, Block *block)
{
    pthread_mutex_lock(&cache->lock);
    if (!find(cache, key)) {
        Entry *entry = memory_new(1, sizeof *entry);
        *entry = (Entry){.key = key, .block = block_retain(block)};
        LIST_INSERT_HEAD(bucket_of(cache, key), entry, in_bucket);
        TAILQ_INSERT_TAIL(&cache->by_age, entry, in_age);
        cache->bytes += entry_bytes(entry);
        shrink_to(cache, cache->budget - MIN(cache->set_aside, cache->budget / 2));
    }
    pthread_mutex_unlock(&cache->lock);
}

bool cache_can_set_aside(const BlockCache *cache)
{
    return cache->set_aside < cache->budget / 2;
}

void cache_set_aside(BlockCache *cache, size_t bytes)
{
    cache->set_aside += bytes;
}

void cache_give_back(BlockCache *cache, size_t bytes)
{
    cache->set_aside -= bytes;
}

size_t cache_budget(const BlockCache *cache)
{
    return cache->budget;
}

size_t cache_bytes(BlockCache *cache)
{
    pthread_mutex_lock(&cache->lock);
    const size_t bytes = cache->bytes;
    pthread_mutex_unlock(&cache->lock);
    return bytes;
}
