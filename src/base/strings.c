#include <countertop/base/strings.h>

#include <countertop/base/array.h>
#include <countertop/base/hash.h>
#include <countertop/base/utf8.h>

#include <pthread.h>

enum { SLAB_BYTES = 64 * 1024, FIRST_CAPACITY = 1024 };

/* What precedes the bytes of each string. */
typedef struct Header {
    uint32_t length;
    uint32_t id;
} Header;

struct StringPool {
    pthread_mutex_t lock;
    HashIndex index;
    _Atomic(const char **) by_id;
    size_t capacity;
    ARRAY(void *) allocations; /* slabs, and outgrown id tables that readers may still hold */
    char *free_bytes;
    size_t free_length;
};

static void *allocate(StringPool *pool, size_t count, size_t size)
{
    void *allocation = memory_new(count, size);
    ARRAY_PUSH(&pool->allocations, allocation);
    return allocation;
}

StringPool *strings_new(void)
{
    StringPool *pool = memory_zeroed(1, sizeof *pool);
    pthread_mutex_init(&pool->lock, NULL);
    pool->capacity = FIRST_CAPACITY;
    pool->by_id = allocate(pool, pool->capacity, sizeof(const char *));
    return pool;
}

void strings_delete(StringPool *pool)
{
    if (!pool) return;
    for (size_t i = 0; i < pool->allocations.count; i++) free(pool->allocations.items[i]);
    free(pool->allocations.items);
    hash_index_done(&pool->index);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

static const char *find(const StringPool *pool, Span span, uint64_t hash)
{
    HashProbe probe = hash_probe(&pool->index, hash);
    for (uint32_t id = 0; hash_probe_next(&probe, &id);) {
        const char *string = pool->by_id[id];
        Header header;
        memcpy(&header, string - sizeof header, sizeof header);
        if (span_equals(span, (Span){string, header.length})) return string;
    }
    return NULL;
}

static const char *add(StringPool *pool, Span span, uint64_t hash)
{
    const Header header = {(uint32_t)span.length, (uint32_t)pool->index.count};
    const size_t size = sizeof header + span.length + 1;
    if (size > pool->free_length) {
        pool->free_length = MAX(size, SLAB_BYTES);
        pool->free_bytes = allocate(pool, pool->free_length, 1);
    }
    char *string = pool->free_bytes + sizeof header;
    memcpy(pool->free_bytes, &header, sizeof header);
    memcpy(string, span.bytes, span.length);
    string[span.length] = '\0';
    pool->free_bytes += size;
    pool->free_length -= size;

    if (header.id == pool->capacity) {
        const char **larger = allocate(pool, pool->capacity * 2, sizeof *larger);
        memcpy(larger, pool->by_id, pool->capacity * sizeof *larger);
        pool->capacity *= 2;
        pool->by_id = larger;
    }
    pool->by_id[header.id] = string;
    hash_index_add(&pool->index, hash, header.id);
    return string;
}

/* The lock is held so briefly that going to sleep on it would take longer than the wait. */
static void lock(StringPool *pool)
{
    enum { TRIES = 200 };
    for (int i = 0; i < TRIES; i++)
        if (pthread_mutex_trylock(&pool->lock) == 0) return;
    pthread_mutex_lock(&pool->lock);
}

const char *strings_intern(StringPool *pool, Span span)
{
    const uint64_t hash = hash_span(span);
    lock(pool);
    const char *string = find(pool, span, hash);
    if (!string) string = add(pool, span, hash);
    pthread_mutex_unlock(&pool->lock);
    return string;
}

const char *strings_intern_text(StringPool *pool, const char *string)
{
    return strings_intern(pool, span_of(string));
}

const char *strings_printf(StringPool *pool, const char *format, ...)
{
    Text printed = {0};
    va_list arguments;
    va_start(arguments, format);
    text_print_list(&printed, format, arguments);
    va_end(arguments);
    const char *string = strings_intern(pool, text_span(&printed));
    text_done(&printed);
    return string;
}

const char *strings_intern_repaired(StringPool *pool, Span span)
{
    if (utf8_is_valid(span) && !memchr(span.bytes, '\0', span.length)) return strings_intern(pool, span);
    Text repaired = {0};
    utf8_append_repaired(&repaired, span);
    const char *string = strings_intern(pool, text_span(&repaired));
    text_done(&repaired);
    return string;
}

const char *const *strings_by_id(const StringPool *pool)
{
    return pool->by_id;
}

const char *strings_intern_in_case(StringPool *pool, Span text, char (*convert)(char))
{
    Text converted = {0};
    for (size_t i = 0; i < text.length; i++) text_add_char(&converted, convert(text.bytes[i]));
    const char *interned = strings_intern(pool, text_span(&converted));
    text_done(&converted);
    return interned;
}
