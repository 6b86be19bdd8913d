/* Which members of a family are one job: the contents have the last word. */
#include "ranks.h"

#include <countertop/model/reading.h>

typedef struct Common {
    Value value;
    bool differs;
} Common;

static bool compare_with_first(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Common *common = context;
    if (first_row == 0) common->value = block_get(blocks[0], 0);
    for (size_t row = 0; row < blocks[0]->rows; row++)
        common->differs |= value_compare(common->value, block_get(blocks[0], row)) != 0;
    return true;
}

bool table_common_value(const Table *table, const char *name, Task *task, Value *value)
{
    const Column *column = table_find(table, name);
    Common common = {value_missing()};
    const bool done =
        !column || columns_scan(task, &(Scan){column, 1, NULL, true, &common, compare_with_first});
    *value = common.differs ? value_missing() : common.value;
    return done;
}

static Subject first_subject(const Profile *profile)
{
    Subject subject = 0;
    while (!profile->tables[subject]) subject++;
    return subject;
}

bool ranks_can_concatenate(const Profile *profile)
{
    return first_subject(profile) <= SUBJECT_RUNS;
}

/* Numbered files with other counters are more likely passes. */
static uint64_t kind_of(RankNaming naming, const Assembled *own)
{
    const Subject subject = first_subject(own->profile);
    uint64_t kind = hash_mix(naming == NAMED_BY_HAND ? 0 : hash_span(span_of(own->format->name)), subject);
    if (!ranks_can_concatenate(own->profile)) return hash_mix(kind, string_id(own->file->path));
    const ColumnArray *columns = &own->profile->tables[subject]->columns;
    for (size_t i = 0; naming == NAMED_BY_NUMBER && subject == SUBJECT_DISPATCHES && i < columns->count; i++)
        kind += hash_span(span_of(columns->items[i].name));
    return kind;
}

/* A number in a name may be a size. It takes the file's own word, or else the name's: rocprofv3's prefix. */
static bool measure_process(Rank *rank, const RankName *name, Task *task)
{
    const Profile *profile = rank->own.profile;
    const Column *column = table_find(profile->tables[first_subject(profile)], "process");
    Block *first = NULL;
    bool done = !column || columns_gather(task, column, 1, &(uint32_t){0}, 1, &first);
    const bool is_process = first && first->tags[0] == VALUE_INTEGER
                                ? first->cells[0].integer == name->number
                                : name->is_spelled || rank->own.file->label != rank->own.file->stem;
    block_release(first);
    return done && (!is_process || profile_span(profile, task, &rank->span));
}

bool ranks_describe(RankNaming naming, const RankName *name, const Assembled *profiles, size_t count,
                    Task *task, RankArray *ranks)
{
    for (size_t i = 0; i < count; i++) {
        const Profile *profile = profiles[i].profile;
        Rank rank = {profiles[i],
                     name->number,
                     profile->host ? profile->host : name->host,
                     kind_of(naming, &profiles[i]),
                     {INT64_MAX, INT64_MIN}};
        for (size_t earlier = ranks->count - i; earlier < ranks->count; earlier++)
            if (ranks->items[earlier].kind == rank.kind) rank.kind = hash_mix(rank.kind, 1);
        Value host;
        if (!table_common_value(profile->tables[first_subject(profile)], "host", task, &host) ||
            (naming == NAMED_BY_PROCESS && !measure_process(&rank, name, task)))
            return false;
        if (host.tag == VALUE_TEXT) rank.host = host.text;
        ARRAY_PUSH(ranks, rank);
    }
    return true;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_hosts(const Rank *left, const Rank *right)
{
    return compare_naturally(left->host ? left->host : "", right->host ? right->host : "");
}

static int compare_processes(const void *a, const void *b)
{
    const Rank *left = a;
    const Rank *right = b;
    if (left->host != right->host) return compare_hosts(left, right);
    return left->number != right->number ? COMPARE(left->number, right->number)
                                         : COMPARE(left->position, right->position);
}

static int compare_kinds(const void *a, const void *b)
{
    const Rank *left = a;
    const Rank *right = b;
    return left->kind != right->kind ? COMPARE(left->kind, right->kind)
                                     : COMPARE(left->position, right->position);
}

static int compare_groups(const void *a, const void *b)
{
    const Rank *left = a;
    const Rank *right = b;
    return left->group != right->group ? COMPARE(left->group, right->group)
                                       : COMPARE(left->position, right->position);
}

static int compare_starts(const void *a, const void *b)
{
    return COMPARE(((const Rank *)a)->span.start, ((const Rank *)b)->span.start);
}

static int compare_hosts_and_starts(const void *a, const void *b)
{
    return ((const Rank *)a)->host != ((const Rank *)b)->host ? compare_hosts(a, b) : compare_starts(a, b);
}

/* How many follow one another without a pause. They are in the order of their starts. */
static size_t count_overlapping(const Rank *ranks, size_t count)
{
    size_t length = 1;
    for (int64_t end = ranks[0].span.end; length < count && ranks[length].span.start < end; length++)
        end = MAX(end, ranks[length].span.end);
    return length;
}

static void set_group(Rank *ranks, size_t count, size_t group)
{
    for (size_t i = 0; i < count; i++) ranks[i].group = group;
}

/* Processes that overlap on one host are a wave. Appends where each starts, and tells how many every host
 * has, or 0 if that differs. */
static size_t find_waves(Rank *ranks, size_t count, IndexArray *starts)
{
    qsort(ranks, count, sizeof *ranks, compare_hosts_and_starts);
    size_t for_each_host = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && ranks[end].host == ranks[first].host) end++;
        size_t waves = 0;
        for (size_t at = first; at < end; at += count_overlapping(ranks + at, end - at), waves++)
            ARRAY_PUSH(starts, (uint32_t)at);
        for_each_host = first == 0 || waves == for_each_host ? waves : 0;
    }
    return for_each_host;
}

/* Hosts' clocks cannot be compared, so their waves go together by order. Lone processes show nothing of a
 * job, unless their clocks do turn out to agree. */
static void group_processes(Rank *ranks, size_t count)
{
    IndexArray starts = {0};
    const size_t for_each_host = find_waves(ranks, count, &starts);
    const size_t waves = starts.count;
    ARRAY_PUSH(&starts, (uint32_t)count);
    const size_t jobs = for_each_host > 0 ? for_each_host : waves;
    for (size_t job = 0; job < jobs; job++) {
        bool overlaps = false;
        for (size_t wave = job; wave < waves; wave += jobs)
            overlaps |= starts.items[wave + 1] - starts.items[wave] > 1;
        for (size_t wave = job; overlaps && wave < waves; wave += jobs)
            set_group(ranks + starts.items[wave], starts.items[wave + 1] - starts.items[wave],
                      ranks[starts.items[job]].position);
    }
    free(starts.items);
    if (for_each_host != 1 || waves != count) return;
    qsort(ranks, count, sizeof *ranks, compare_starts);
    if (count_overlapping(ranks, count) == count) set_group(ranks, count, ranks[0].position);
}

static void group_kind(RankNaming naming, Rank *ranks, size_t count, size_t members)
{
    if (naming != NAMED_BY_PROCESS) {
        if (naming != NAMED_BY_NUMBER || 3 * count >= 2 * members) set_group(ranks, count, ranks[0].position);
        return;
    }
    qsort(ranks, count, sizeof *ranks, compare_starts);
    while (count > 0 && ranks[count - 1].span.start > ranks[count - 1].span.end) count--;
    group_processes(ranks, count);
}

size_t ranks_in_group(const Rank *ranks, size_t count)
{
    size_t length = 1;
    while (length < count && ranks[length].group == ranks[0].group) length++;
    return length;
}

static void number_positions(RankArray *ranks)
{
    for (size_t i = 0; i < ranks->count; i++) ranks->items[i].position = ranks->items[i].group = i;
}

void ranks_group(RankNaming naming, RankArray *ranks)
{
    Rank *items = ranks->items;
    const size_t count = ranks->count;
    if (count == 0) return;
    size_t members = 1;
    for (size_t i = 1; i < count; i++) members += items[i].number != items[i - 1].number;
    number_positions(ranks);
    if (naming == NAMED_BY_PROCESS) qsort(items, count, sizeof *items, compare_processes);
    number_positions(ranks);
    qsort(items, count, sizeof *items, compare_kinds);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && items[end].kind == items[first].kind) end++;
        group_kind(naming, items + first, end - first, members);
    }
    qsort(items, count, sizeof *items, compare_groups);
    for (size_t i = 0; naming == NAMED_BY_PROCESS && i < count; i++)
        items[i].number = i > 0 && items[i].group == items[i - 1].group ? items[i - 1].number + 1 : 0;
}
