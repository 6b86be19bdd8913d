#include <countertop/model/notices.h>

#include <countertop/base/hash.h>
#include <countertop/base/units.h>
#include <countertop/base/utf8.h>

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct Counted {
    size_t block;
    uint64_t mark;
} Counted;

typedef struct Entry {
    Notice first;
    const char *topic;
    size_t count;
    ARRAY(Counted) counted;
    HashIndex counted_index; /* of all but the first */
} Entry;

/* Each frame shows the count, and a job includes the notices of thousands of files. So a count is kept until
 * one of the sets that went into it changes. */
typedef struct KeptCount {
    References references;
    atomic_bool is_current;
    size_t count; /* guarded by the lock of the set that it is for */
} KeptCount;

struct Notices {
    References references;
    StringPool *strings;
    pthread_mutex_t lock; /* over the rest */
    ARRAY(Notices *) included;
    HashIndex included_index;
    bool muted;
    ARRAY(Entry) entries;
    HashIndex index;
    KeptCount *own_count;  /* NULL until it is asked for */
    KeptCount *counted_in; /* the latest count that it went into; may be NULL */
};

static void count_release(KeptCount *count)
{
    if (count && references_drop(&count->references)) free(count);
}

/* The caller holds the lock. */
static void outdate_count(const Notices *notices)
{
    if (notices->counted_in) notices->counted_in->is_current = false;
}

Notices *notices_new(StringPool *strings)
{
    Notices *notices = memory_zeroed(1, sizeof *notices);
    atomic_init(&notices->references, 1);
    notices->strings = strings;
    pthread_mutex_init(&notices->lock, NULL);
    return notices;
}

Notices *notices_retain(Notices *notices)
{
    references_add(&notices->references);
    return notices;
}

void notices_release(Notices *notices)
{
    if (!notices || !references_drop(&notices->references)) return;
    for (size_t i = 0; i < notices->entries.count; i++) {
        free(notices->entries.items[i].counted.items);
        hash_index_done(&notices->entries.items[i].counted_index);
    }
    free(notices->entries.items);
    for (size_t i = 0; i < notices->included.count; i++) notices_release(notices->included.items[i]);
    free(notices->included.items);
    hash_index_done(&notices->included_index);
    hash_index_done(&notices->index);
    count_release(notices->own_count);
    count_release(notices->counted_in);
    pthread_mutex_destroy(&notices->lock);
    free(notices);
}

void notices_include(Notices *notices, Notices *other)
{
    pthread_mutex_lock(&notices->lock);
    const uint64_t hash = hash_mix(0, (uintptr_t)other);
    HashProbe probe = hash_probe(&notices->included_index, hash);
    bool found = false;
    for (uint32_t i = 0; !found && hash_probe_next(&probe, &i);) found = notices->included.items[i] == other;
    if (!found) {
        hash_index_add(&notices->included_index, hash, (uint32_t)notices->included.count);
        ARRAY_PUSH(&notices->included, notices_retain(other));
        outdate_count(notices);
    }
    pthread_mutex_unlock(&notices->lock);
}

void notices_mute(Notices *notices)
{
    pthread_mutex_lock(&notices->lock);
    notices->muted = true;
    outdate_count(notices);
    pthread_mutex_unlock(&notices->lock);
}

static Entry *entry_for(Notices *notices, const char *file, const char *topic)
{
    const uint64_t hash = hash_mix(string_id(file), (uint64_t)string_id(topic) << 32);
    HashProbe probe = hash_probe(&notices->index, hash);
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (notices->entries.items[i].first.file == file && notices->entries.items[i].topic == topic)
            return &notices->entries.items[i];
    hash_index_add(&notices->index, hash, (uint32_t)notices->entries.count);
    ARRAY_PUSH(&notices->entries, (Entry){.first = {file, UINT64_MAX, NULL}, .topic = topic});
    return &notices->entries.items[notices->entries.count - 1];
}

static bool is_same_block(Counted a, Counted b)
{
    return a.block == b.block && a.mark == b.mark;
}

/* False if it was counted before. */
static bool count_once(Entry *entry, Counted block)
{
    if (entry->counted.count > 0) {
        if (is_same_block(entry->counted.items[0], block)) return false;
        const uint64_t hash = hash_mix(hash_mix(0, block.block), block.mark);
        HashProbe probe = hash_probe(&entry->counted_index, hash);
        for (uint32_t i = 0; hash_probe_next(&probe, &i);)
            if (is_same_block(entry->counted.items[i], block)) return false;
        hash_index_add(&entry->counted_index, hash, (uint32_t)entry->counted.count);
    }
    ARRAY_PUSH(&entry->counted, block);
    return true;
}

/* A database has no lines, and which of its blocks is read first depends on the threads. */
static bool comes_first(const Notice *notice, const Notice *other)
{
    return notice->line != other->line || !other->message ? notice->line <= other->line
                                                          : strcmp(notice->message, other->message) < 0;
}

static void record(Notices *notices, Tally tally, const char *message)
{
    const char *file = strings_intern_repaired(notices->strings, span_of(tally.file));
    const char *topic = strings_intern_text(notices->strings, tally.topic);
    pthread_mutex_lock(&notices->lock);
    Entry *entry = entry_for(notices, file, topic);
    if (count_once(entry, (Counted){tally.block, tally.mark})) entry->count += tally.count;
    const Notice notice = {file, tally.line, message};
    if (comes_first(&notice, &entry->first)) entry->first = notice;
    outdate_count(notices); /* it may now be like another set's, or no longer so */
    pthread_mutex_unlock(&notices->lock);
}

__attribute__((format(printf, 2, 0))) static const char *compose(Notices *notices, const char *format,
                                                                 va_list arguments)
{
    char message[ERROR_TEXT_SIZE];
    vsnprintf(message, sizeof message, format, arguments);
    return strings_intern_repaired(notices->strings, span_of(message));
}

void notices_add(Notices *notices, const char *file, uint64_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = compose(notices, format, arguments);
    va_end(arguments);
    const char *topic = strings_printf(notices->strings, "%" PRIu64 " %s", line, message);
    record(notices, (Tally){file, topic, .count = 1, .line = line}, message);
}

void notices_tally(Notices *notices, Tally tally, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = compose(notices, format, arguments);
    va_end(arguments);
    record(notices, tally, message);
}

/* An entry as it stood when it was gathered. */
typedef struct Gathered {
    Notice first;
    size_t count;
} Gathered;

/* The distinct notices of a set and of all that it includes. */
typedef struct Gathering {
    KeptCount *kept; /* which each set is to outdate when it changes; may be NULL */
    ARRAY(Gathered) found;
    HashIndex index;
} Gathering;

static uint64_t hash_notice(const Notice *notice)
{
    return hash_mix(hash_mix(hash_mix(0, (uintptr_t)notice->file), notice->line), (uintptr_t)notice->message);
}

static void gather_entry(Gathering *gathering, const Entry *entry)
{
    const Gathered own = {entry->first, entry->count};
    const uint64_t hash = hash_notice(&own.first);
    HashProbe probe = hash_probe(&gathering->index, hash);
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (memcmp(&gathering->found.items[i], &own, sizeof own) == 0) return;
    hash_index_add(&gathering->index, hash, (uint32_t)gathering->found.count);
    ARRAY_PUSH(&gathering->found, own);
}

/* The caller holds the lock. */
static void gather(Notices *notices, Gathering *gathering)
{
    KeptCount *kept = gathering->kept;
    if (kept && notices->counted_in != kept) {
        outdate_count(notices); /* which will not hear of its changes any more */
        count_release(notices->counted_in);
        references_add(&kept->references);
        notices->counted_in = kept;
    }
    for (size_t i = 0; !notices->muted && i < notices->entries.count; i++)
        gather_entry(gathering, &notices->entries.items[i]);
    for (size_t i = 0; i < notices->included.count; i++) {
        Notices *included = notices->included.items[i];
        pthread_mutex_lock(&included->lock);
        gather(included, gathering);
        pthread_mutex_unlock(&included->lock);
    }
}

static void gathering_done(Gathering *gathering)
{
    free(gathering->found.items);
    hash_index_done(&gathering->index);
}

size_t notices_count(Notices *notices)
{
    pthread_mutex_lock(&notices->lock);
    if (!notices->own_count) {
        notices->own_count = memory_zeroed(1, sizeof(KeptCount));
        atomic_init(&notices->own_count->references, 1);
    }
    KeptCount *kept = notices->own_count;
    if (!atomic_exchange(&kept->is_current, true)) {
        Gathering gathering = {kept};
        gather(notices, &gathering);
        kept->count = gathering.found.count;
        gathering_done(&gathering);
    }
    const size_t count = kept->count;
    pthread_mutex_unlock(&notices->lock);
    return count;
}

static int compare_notices(const void *a, const void *b)
{
    const Notice *left = a;
    const Notice *right = b;
    if (left->file != right->file) return compare_naturally(left->file, right->file);
    if (left->line != right->line) return left->line < right->line ? -1 : 1;
    return compare_naturally(left->message, right->message);
}

void notices_list(Notices *notices, NoticeArray *list)
{
    Gathering gathering = {0};
    pthread_mutex_lock(&notices->lock);
    gather(notices, &gathering);
    pthread_mutex_unlock(&notices->lock);
    const size_t first = list->count;
    for (size_t i = 0; i < gathering.found.count; i++) {
        const Gathered *own = &gathering.found.items[i];
        Notice notice = own->first;
        if (own->count > 1)
            notice.message = strings_printf(notices->strings, "%s (and %s more like it)", notice.message,
                                            label_count(own->count - 1).text);
        ARRAY_PUSH(list, notice);
    }
    gathering_done(&gathering);
    if (list->count > first)
        qsort(list->items + first, list->count - first, sizeof *list->items, compare_notices);
}

void notices_drop_repeats(NoticeArray *list)
{
    HashIndex index = {0};
    uint32_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        const Notice notice = list->items[i];
        const uint64_t hash = hash_notice(&notice);
        HashProbe probe = hash_probe(&index, hash);
        bool is_repeat = false;
        for (uint32_t k = 0; !is_repeat && hash_probe_next(&probe, &k);)
            is_repeat = memcmp(&list->items[k], &notice, sizeof notice) == 0;
        if (is_repeat) continue;
        hash_index_add(&index, hash, kept);
        list->items[kept++] = notice;
    }
    list->count = kept;
    hash_index_done(&index);
}

void notice_append(Text *text, const Notice *notice)
{
    utf8_append_printable(text, span_of(notice->file));
    if (notice->line > 0) text_printf(text, ":%" PRIu64, notice->line);
    text_add(text, ": ");
    utf8_append_printable(text, span_of(notice->message));
}
