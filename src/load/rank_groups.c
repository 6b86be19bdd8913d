/* Which members of a family are one job: the contents have the last word. */
#include "ranks.h"

#include <countertop/model/reading.h>

#define SECOND_NS INT64_C(1000000000)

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
    if (!ranks_can_concatenate(own->profile) || own->profile->rank_count > 0)
        return hash_mix(kind, string_id(own->file->path));
    const ColumnArray *columns = &own->profile->tables[subject]->columns;
    for (size_t i = 0; naming == NAMED_BY_NUMBER && subject == SUBJECT_DISPATCHES && i < columns->count; i++)
        kind += hash_span(span_of(columns->items[i].name));
    return kind;
}

/* A number in a name may be a size. It takes the file's own word, or else the name's: rocprofv3's prefix. */
static bool measure_process(Rank *rank, const RankName *name, Task *task)
{
    const Profile *profile = rank->own.profile;
    const Column *column = table_standard(profile->tables[first_subject(profile)], COLUMN_PROCESS);
    Block *first = NULL;
    bool done = !column || columns_gather(task, column, 1, &(uint32_t){0}, 1, &first);
    const bool is_process = first && first->tags[0] == VALUE_INTEGER
                                ? first->cells[0].integer == name->number
                                : name->is_spelled || rank->own.file->label != rank->own.file->stem;
    block_release(first);
    return done && (!is_process || profile_span(profile, task, &rank->span));
}

/* A start in whole seconds makes repeats seem to overlap by up to a second, so that much is taken off the
 * end. Starts in neighbouring seconds may be simultaneous, so no span is shorter than a second. Without an
 * end, only a long pause parts two files. */
static TimeSpan span_of_wall_time(WallTime time)
{
    const int64_t length =
        time.end ? time.end - time.start - SECOND_NS - SHORTEST_RESTART_NS : LONGEST_PAUSE_NS;
    return (TimeSpan){time.start, time.start + MAX(length, SECOND_NS)};
}

/* The contents have no say against the user, nor while they are incomplete. */
static bool measure(RankNaming naming, const RankName *name, Rank *rank, Task *task)
{
    if (naming == NAMED_BY_HAND || rank->own.profile->partial) return true;
    if (naming != NAMED_BY_PROCESS && rank->own.profile->wall_time.start > 0) {
        rank->span = span_of_wall_time(rank->own.profile->wall_time);
        return true;
    }
    return rank_read_kernels(rank, task) &&
           (naming == NAMED_BY_PROCESS ? measure_process(rank, name, task)
                                       : profile_span(rank->own.profile, task, &rank->span));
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
        if (!table_common_value(profile->tables[first_subject(profile)], standard_name(COLUMN_HOST), task,
                                &host))
            return false;
        if (host.tag == VALUE_TEXT) rank.host = host.text;
        ARRAY_PUSH(ranks, rank);
        if (!measure(naming, name, &ranks->items[ranks->count - 1], task)) return false;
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

static int compare_programs(const void *a, const void *b)
{
    const Rank *left = a;
    const Rank *right = b;
    return left->program != right->program ? COMPARE(left->program, right->program)
                                           : COMPARE(left->position, right->position);
}

static void put_together(Rank *ranks, size_t count)
{
    size_t first = SIZE_MAX;
    for (size_t i = 0; i < count; i++) first = MIN(first, ranks[i].position);
    for (size_t i = 0; i < count; i++) ranks[i].group = first;
}

static void keep_apart(Rank *ranks, size_t count, Parting parting)
{
    for (size_t i = 0; i < count; i++) {
        ranks[i].group = ranks[i].position;
        ranks[i].parting = parting;
    }
}

/* Whether at least half of them ran while no other did, though they may share a clock. */
static bool ran_in_turn(Rank *ranks, size_t count)
{
    const WaveArray waves = ranks_find_waves(ranks, count, SHORTEST_RESTART_NS);
    size_t alone = 0;
    for (size_t first = 0, own = 0; first < waves.count; first += own) {
        own = waves_on_host(waves.items + first, waves.count - first);
        for (size_t i = 0; own > 1 && i < own; i++) alone += waves.items[first + i].count == 1;
    }
    free(waves.items);
    return 2 * alone >= count;
}

/* Ranks of one host share its clock, so a long pause between them there separates two runs. */
static void part_by_pauses(Rank *ranks, size_t count)
{
    const WaveArray waves = ranks_find_waves(ranks, count, LONGEST_PAUSE_NS);
    size_t placed = 0;
    bool pauses = false;
    for (size_t i = 0; i < waves.count; i++) {
        placed += waves.items[i].ranks->host ? waves.items[i].count : 0;
        pauses |= i > 0 && waves.items[i].ranks->host == waves.items[i - 1].ranks->host;
    }
    if (pauses && placed == count) {
        keep_apart(ranks, count, PARTING_NONE);
        waves_group(&waves);
        for (size_t i = 0; i < count; i++)
            if (ranks[i].parting == PARTING_NONE && ranks[i].group != ranks[0].group)
                ranks[i].parting = PARTING_BY_PAUSE;
    }
    free(waves.items);
}

static void group_by_time(RankNaming naming, Rank *ranks, size_t count)
{
    keep_apart(ranks, count, PARTING_NONE);
    if (naming == NAMED_BY_PROCESS) {
        const WaveArray waves = ranks_find_waves(ranks, count, 0);
        waves_group(&waves);
        free(waves.items);
    } else if (naming == NAMED_BY_NUMBER && ran_in_turn(ranks, count)) {
        keep_apart(ranks, count, PARTING_IN_TURN);
    } else {
        put_together(ranks, count);
        part_by_pauses(ranks, count);
    }
}

/* Groups each program's ranks anew. That is only worth a notice where their times had put them together. */
static void part_by_programs(RankNaming naming, Rank *ranks, size_t count)
{
    qsort(ranks, count, sizeof *ranks, compare_groups);
    if (ranks_find_programs(ranks, count) == 1) return;
    for (size_t first = 0, own = 0; first < count; first += own) {
        own = ranks_in_group(ranks + first, count - first);
        for (size_t i = first; i < first + own; i++)
            ranks[i].is_stranger = ranks[i].program != ranks[first].program;
    }
    qsort(ranks, count, sizeof *ranks, compare_programs);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && ranks[end].program == ranks[first].program) end++;
        group_by_time(naming, ranks + first, end - first);
    }
    for (size_t i = 0; i < count; i++)
        if (ranks[i].is_stranger)
            ranks[i].parting = ranks[i].own.profile->command ? PARTING_BY_COMMAND : PARTING_BY_KERNELS;
}

static void group_kind(RankNaming naming, Rank *ranks, size_t count, size_t members)
{
    if (naming == NAMED_BY_NUMBER && 3 * count < 2 * members) {
        keep_apart(ranks, count,
                   ranks->own.profile->tables[SUBJECT_DISPATCHES] && ranks->own.profile->rank_count == 0
                       ? PARTING_BY_COLUMNS
                       : PARTING_NONE);
        return;
    }
    group_by_time(naming, ranks, count);
    if (naming == NAMED_BY_HAND && count == 1) ranks->parting = PARTING_BY_KIND;
    /* A name that says "rank" outweighs the kernels: the ranks of a job may run different programs. */
    if (naming == NAMED_BY_NUMBER || naming == NAMED_BY_PROCESS) part_by_programs(naming, ranks, count);
}

size_t ranks_in_group(const Rank *ranks, size_t count)
{
    size_t length = 1;
    while (length < count && ranks[length].group == ranks[0].group) length++;
    return length;
}

bool ranks_show_a_job(const Rank *ranks, size_t count)
{
    WallTime common = {0, INT64_MAX};
    for (const Rank *rank = ranks; rank < ranks + count; rank++) {
        const Profile *profile = rank->own.profile;
        /* The intervals of a CPU profile count from its own start, so they overlap whenever it ran. */
        const bool has_clock = rank->span.start < INT64_MAX && !profile->tables[SUBJECT_RUNS];
        if (has_clock || table_standard(profile->tables[first_subject(profile)], COLUMN_RANK)) return true;
        common =
            (WallTime){MAX(common.start, profile->wall_time.start), MIN(common.end, profile->wall_time.end)};
    }
    return common.start + SECOND_NS <= common.end;
}

void ranks_part_for_stack(RankArray *ranks, bool are_all)
{
    for (size_t first = 0, count = 0; first < ranks->count; first += count) {
        Rank *job = ranks->items + first;
        count = ranks_in_group(job, ranks->count - first);
        if (are_all || !ranks_show_a_job(job, count)) keep_apart(job, count, PARTING_NONE);
    }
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
