#include "ranks.h"

#include "combination.h"

#include <countertop/base/order.h>
#include <countertop/model/reading.h>

#include <inttypes.h>

/* Tells the ranks of one program from those of another by their kernels, or by the commands that they ran. */

/* Unrelated programs share the runtime's kernels for copies and fills, which take little of their time. */
#define LEAST_COMMON_SHARE 0.1

/* A job has thousands of ranks with a few hundred rows each, so this avoids a table that grows row by row. */
typedef struct Reading {
    Rank *rank;
    uint32_t *places; /* in the rank's kernels, plus 1, by the hash of a name's id; 0 where free */
    size_t capacity;
} Reading;

static uint32_t *place_of(const Reading *reading, uint32_t kernel)
{
    for (size_t slot = hash_mix(0, kernel);; slot++) {
        uint32_t *place = &reading->places[slot & (reading->capacity - 1)];
        if (*place == 0 || reading->rank->kernels.items[*place - 1].kernel == kernel) return place;
    }
}

static void make_room(Reading *reading, size_t kernels)
{
    ARRAY_RESERVE(&reading->rank->kernels, kernels);
    if (reading->capacity >= 2 * kernels) return;
    while (reading->capacity < 4 * kernels) reading->capacity = MAX(2 * reading->capacity, 1);
    free(reading->places);
    reading->places = memory_zeroed(reading->capacity, sizeof *reading->places);
    for (uint32_t i = 0; i < reading->rank->kernels.count; i++)
        *place_of(reading, reading->rank->kernels.items[i].kernel) = i + 1;
}

static bool add_times(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task, (void)first_row;
    Reading *reading = context;
    Rank *rank = reading->rank;
    make_room(reading, rank->kernels.count + blocks[0]->rows);
    KernelTime *kernels = rank->kernels.items;
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        const uint32_t kernel =
            blocks[0]->tags[row] == VALUE_TEXT ? string_id(blocks[0]->cells[row].text) : 0;
        uint32_t *place = place_of(reading, kernel);
        if (*place == 0) {
            kernels[rank->kernels.count++] = (KernelTime){kernel};
            *place = (uint32_t)rank->kernels.count;
        }
        kernels[*place - 1].time +=
            blocks[1]->tags[row] == VALUE_INTEGER ? (double)MAX(blocks[1]->cells[row].integer, 1) : 1;
    }
    return true;
}

static bool read_kernels(Rank *rank, Task *task)
{
    const Table *dispatches = rank->own.profile->tables[SUBJECT_DISPATCHES];
    const Table *table = dispatches ? dispatches : rank->own.profile->tables[SUBJECT_SUMMARIES];
    if (!table) return true;
    const Column columns[] = {*table_standard(table, COLUMN_KERNEL),
                              *table_standard(table, dispatches ? COLUMN_DURATION : COLUMN_TOTAL)};
    Reading reading = {rank};
    const bool done =
        columns_scan(task, &(Scan){columns, COUNT_OF(columns), NULL, true, &reading, add_times});
    free(reading.places);
    rank->kernels.capacity = rank->kernels.count;
    rank->kernels.items = memory_resize(rank->kernels.items, rank->kernels.count, sizeof(KernelTime));
    return done;
}

/* The kernels of the ranks that were found to be one program so far. */
typedef struct Program {
    ARRAY(double) times; /* by string id */
    double total;
    const char *command; /* may be NULL */
} Program;

/* The shared kernels need only take time on one side, since a rank that hands out work runs few of the
 * others' kernels. */
static bool shares_kernels(const Program *program, const Rank *rank)
{
    double total = 0;
    double common = 0;
    double common_in_program = 0;
    for (size_t i = 0; i < rank->kernels.count; i++) {
        const KernelTime *own = &rank->kernels.items[i];
        const double others = own->kernel < program->times.count ? program->times.items[own->kernel] : 0;
        total += own->time;
        common += others > 0 ? own->time : 0;
        common_in_program += others;
    }
    return common >= LEAST_COMMON_SHARE * total || common_in_program >= LEAST_COMMON_SHARE * program->total;
}

/* Numbers do not count, since each rank may be given its own, as in "taskset -c 3 ./app". */
static bool shares_command(const Program *program, const Rank *rank)
{
    const char *left = program->command;
    const char *right = rank->own.profile->command;
    while (left && right) {
        left += strspn(left, "0123456789");
        right += strspn(right, "0123456789");
        if (*left == '\0' || *left != *right) return *left == *right;
        left++, right++;
    }
    return true;
}

static void add_rank(Program *program, const Rank *rank)
{
    if (!program->command) program->command = rank->own.profile->command;
    for (size_t i = 0; i < rank->kernels.count; i++) {
        const KernelTime *own = &rank->kernels.items[i];
        while (program->times.count <= own->kernel) ARRAY_PUSH(&program->times, 0);
        program->times.items[own->kernel] += own->time;
        program->total += own->time;
    }
}

/* Numbers their programs from 0, and gives how many there are. */
static size_t find_programs(Rank *ranks, size_t count)
{
    for (size_t i = 0; i < count; i++) ranks[i].program = SIZE_MAX;
    size_t programs = 0;
    for (size_t left = count; left > 0; programs++) {
        Program program = {0}; /* while it is empty, any rank fits it */
        for (size_t before = SIZE_MAX; left < before;) {
            before = left;
            for (Rank *rank = ranks; rank < ranks + count; rank++) {
                if (rank->program != SIZE_MAX || !shares_kernels(&program, rank) ||
                    !shares_command(&program, rank))
                    continue;
                add_rank(&program, rank);
                rank->program = programs;
                left--;
            }
        }
        free(program.times.items);
    }
    return programs;
}

/* Tells the ranks of one job from those of an earlier or later one by their times. */

/* Starting a program on a GPU takes longer than this, so a shorter pause does not separate two executions. */
#define SHORTEST_RESTART_NS INT64_C(100000000)

/* Ranks that ran at the same time on one host: each starts before the earlier ones have all ended. */
typedef struct Overlap {
    Rank *ranks;
    size_t count;
    TimeSpan span;
} Overlap;

typedef ARRAY(Overlap) OverlapArray;

static bool is_timed(const Rank *rank)
{
    return rank->span.start < INT64_MAX;
}

static int compare_hosts_and_starts(const void *a, const void *b)
{
    const Rank *left = a;
    const Rank *right = b;
    if (is_timed(left) != is_timed(right)) return is_timed(left) ? -1 : 1;
    if (left->host != right->host)
        return compare_naturally(left->host ? left->host : "", right->host ? right->host : "");
    if (left->span.start != right->span.start) return left->span.start < right->span.start ? -1 : 1;
    return left->position < right->position ? -1 : 1;
}

/* Sorts the ranks by host and start. A pause shorter than `slack` does not end an overlap. Those without
 * times go last, and are in no overlap. All whose host is unknown count as on one. */
static OverlapArray find_overlaps(Rank *ranks, size_t count, int64_t slack)
{
    qsort(ranks, count, sizeof *ranks, compare_hosts_and_starts);
    OverlapArray overlaps = {0};
    for (Rank *rank = ranks; rank < ranks + count && is_timed(rank); rank++) {
        Overlap *last = overlaps.count > 0 ? &overlaps.items[overlaps.count - 1] : NULL;
        if (last && last->ranks->host == rank->host && (Integer)rank->span.start - last->span.end < slack) {
            last->count++;
            last->span.end = MAX(last->span.end, rank->span.end);
        } else {
            ARRAY_PUSH(&overlaps, (Overlap){rank, 1, rank->span});
        }
    }
    return overlaps;
}

/* How many of them are on the first one's host. */
static size_t overlaps_on_host(const Overlap *overlaps, size_t count)
{
    size_t length = 1;
    while (length < count && overlaps[length].ranks->host == overlaps[0].ranks->host) length++;
    return length;
}

static void mark_overlap(const Overlap *overlap, size_t group, Separation separation)
{
    for (size_t i = 0; i < overlap->count; i++) {
        overlap->ranks[i].group = group;
        overlap->ranks[i].separation = separation;
    }
}

/* How many overlaps each host has, or 0 if that differs. */
static size_t overlaps_for_each_host(const OverlapArray *overlaps)
{
    const size_t each = overlaps_on_host(overlaps->items, overlaps->count);
    for (size_t first = 0; first < overlaps->count; first += each)
        if (overlaps_on_host(overlaps->items + first, overlaps->count - first) != each) return 0;
    return each;
}

/* Leaves out the lone processes of each host that also has processes which overlap. */
static OverlapArray without_lone_processes(const OverlapArray *overlaps)
{
    OverlapArray kept = {0};
    for (size_t first = 0, count = 0; first < overlaps->count; first += count) {
        const Overlap *own = overlaps->items + first;
        count = overlaps_on_host(own, overlaps->count - first);
        bool any_overlap = false;
        for (size_t i = 0; i < count; i++) any_overlap |= own[i].count > 1;
        for (size_t i = 0; i < count; i++) {
            if (own[i].count > 1 || !any_overlap)
                ARRAY_PUSH(&kept, own[i]);
            else
                own[i].ranks->separation = APART_ALONE;
        }
    }
    return kept;
}

/* Whether every `step`th overlap from `first` on is one job. Processes that are each alone on a host only
 * count as one if their times overlap across the hosts. */
static bool make_a_job(const OverlapArray *overlaps, size_t first, size_t step)
{
    TimeSpan span = overlaps->items[first].span;
    bool any_overlap = false;
    for (size_t i = first; i < overlaps->count; i += step) any_overlap |= overlaps->items[i].count > 1;
    size_t reached = 0;
    for (size_t before = SIZE_MAX; !any_overlap && step == 1 && reached != before;) {
        before = reached;
        reached = 0;
        for (size_t i = 0; i < overlaps->count; i++) {
            const TimeSpan own = overlaps->items[i].span;
            if (i != first && (own.start >= span.end || own.end <= span.start)) continue;
            span = (TimeSpan){MIN(span.start, own.start), MAX(span.end, own.end)};
            reached++;
        }
    }
    return any_overlap || reached == overlaps->count;
}

/* The clocks of two hosts cannot be compared, so each host's first overlap is taken for one job, its second
 * for another, and so on. */
static void pair_overlaps(const OverlapArray *overlaps, size_t jobs)
{
    const bool has_several_hosts = overlaps->count > jobs;
    for (size_t job = 0; job < jobs; job++) {
        const bool is_job = make_a_job(overlaps, job, jobs);
        /* Without a host's name, a second overlap may as well be a second host of the same job. */
        const bool is_doubtful = is_job ? jobs > 1 && !overlaps->items[job].ranks->host : has_several_hosts;
        for (size_t i = job; i < overlaps->count; i += jobs)
            mark_overlap(&overlaps->items[i], overlaps->items[is_job ? job : i].ranks->position,
                         is_doubtful ? APART_UNPAIRED : APART_NO_NOTICE);
    }
}

/* Gives the ranks of the overlaps that make a job the same group. Each must be in a group of its own so far.
 */
static void group_overlaps(const OverlapArray *overlaps)
{
    if (overlaps->count == 0) return;
    const OverlapArray kept = without_lone_processes(overlaps);
    const OverlapArray *paired = overlaps_for_each_host(&kept) > 0 ? &kept : overlaps;
    const size_t jobs = overlaps_for_each_host(paired);
    if (jobs > 0) pair_overlaps(paired, jobs);
    for (size_t i = 0; jobs == 0 && i < overlaps->count; i++)
        mark_overlap(&overlaps->items[i], overlaps->items[i].ranks->position, APART_UNPAIRED);
    free(kept.items);
}

/* Grouping the ranks into jobs. */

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

/* Only profiles of one kind can be a job. For numbered files the columns count too, since files with other
 * counters are more likely passes. */
static uint64_t kind_of(RankNaming naming, const Assembled *own)
{
    const Subject subject = main_subject(own->profile);
    uint64_t kind = hash_mix(naming == NAMED_BY_HAND ? 0 : hash_span(span_of(own->format->name)), subject);
    if (!can_be_combined(own->profile) || own->profile->rank_count > 0)
        return hash_mix(kind, string_id(own->file->path));
    const ColumnArray *columns = &own->profile->tables[subject]->columns;
    for (size_t i = 0; naming == NAMED_BY_NUMBER && subject == SUBJECT_DISPATCHES && i < columns->count; i++)
        kind += hash_span(span_of(columns->items[i].name));
    return kind;
}

/* Sets the span only if the number in the name is a process id, since it may as well be a size. The file's
 * own column of processes decides. Without one, the name must spell it out or be an execution's prefix. */
static bool measure_process(Rank *rank, const RankName *name, Task *task)
{
    const Profile *profile = rank->own.profile;
    const Column *column = table_standard(profile->tables[main_subject(profile)], COLUMN_PROCESS);
    if (column && column->is_borrowed) column = NULL;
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
 * end, only a long pause separates two files. */
static TimeSpan span_of_wall_time(WallTime time)
{
    const int64_t length =
        time.end ? time.end - time.start - SECOND_NS - SHORTEST_RESTART_NS : LONGEST_PAUSE_NS;
    return (TimeSpan){time.start, time.start + MAX(length, SECOND_NS)};
}

/* Reads the kernels and times by which ranks are grouped. That is needless under --ranks, and misleading
 * while a file is incomplete. */
static bool measure(RankNaming naming, const RankName *name, Rank *rank, Task *task)
{
    if (naming == NAMED_BY_HAND || rank->own.profile->partial) return true;
    if (naming != NAMED_BY_PROCESS && rank->own.profile->wall_time.start > 0) {
        rank->span = span_of_wall_time(rank->own.profile->wall_time);
        return true;
    }
    /* The processes of one file are a job in any case, which is no reason to read their host events. */
    const Table *dispatches = rank->own.profile->tables[SUBJECT_DISPATCHES];
    if (naming == NAMED_IN_FILE && dispatches)
        return read_kernels(rank, task) && dispatches_span(dispatches, task, &rank->span);
    return read_kernels(rank, task) &&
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
        if (!table_common_value(profile->tables[main_subject(profile)], standard_name(COLUMN_HOST), task,
                                &host))
            return false;
        if (host.tag == VALUE_TEXT) rank.host = host.text;
        ARRAY_PUSH(ranks, rank);
        if (!measure(naming, name, &ranks->items[ranks->count - 1], task)) return false;
    }
    return true;
}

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

static void keep_apart(Rank *ranks, size_t count, Separation separation)
{
    for (size_t i = 0; i < count; i++) {
        ranks[i].group = ranks[i].position;
        ranks[i].separation = separation;
    }
}

/* Whether at least half of them ran while no other did, though they may share a clock. */
static bool ran_in_turn(Rank *ranks, size_t count)
{
    const OverlapArray overlaps = find_overlaps(ranks, count, SHORTEST_RESTART_NS);
    size_t alone = 0;
    for (size_t first = 0, own = 0; first < overlaps.count; first += own) {
        own = overlaps_on_host(overlaps.items + first, overlaps.count - first);
        for (size_t i = 0; own > 1 && i < own; i++) alone += overlaps.items[first + i].count == 1;
    }
    free(overlaps.items);
    return 2 * alone >= count;
}

/* Ranks of one host share its clock, so a long pause between them there separates two executions. */
static void separate_by_pauses(Rank *ranks, size_t count)
{
    const OverlapArray overlaps = find_overlaps(ranks, count, LONGEST_PAUSE_NS);
    size_t placed = 0;
    bool pauses = false;
    for (size_t i = 0; i < overlaps.count; i++) {
        placed += overlaps.items[i].ranks->host ? overlaps.items[i].count : 0;
        pauses |= i > 0 && overlaps.items[i].ranks->host == overlaps.items[i - 1].ranks->host;
    }
    if (pauses && placed == count) {
        keep_apart(ranks, count, APART_NO_NOTICE);
        group_overlaps(&overlaps);
        for (size_t i = 0; i < count; i++)
            if (ranks[i].separation == APART_NO_NOTICE && ranks[i].group != ranks[0].group)
                ranks[i].separation = APART_BY_PAUSE;
    }
    free(overlaps.items);
}

static void group_by_time(RankNaming naming, Rank *ranks, size_t count)
{
    keep_apart(ranks, count, APART_NO_NOTICE);
    if (naming == NAMED_BY_PROCESS) {
        const OverlapArray overlaps = find_overlaps(ranks, count, 0);
        group_overlaps(&overlaps);
        free(overlaps.items);
    } else if (naming == NAMED_BY_NUMBER && ran_in_turn(ranks, count)) {
        keep_apart(ranks, count, APART_IN_TURN);
    } else {
        put_together(ranks, count);
        separate_by_pauses(ranks, count);
    }
}

/* Groups each program's ranks anew. That is only worth a notice where their times had put them together. */
static void separate_by_programs(RankNaming naming, Rank *ranks, size_t count)
{
    qsort(ranks, count, sizeof *ranks, compare_groups);
    if (find_programs(ranks, count) == 1) return;
    for (size_t first = 0, own = 0; first < count; first += own) {
        own = ranks_in_group(ranks + first, count - first);
        for (size_t i = first; i < first + own; i++)
            ranks[i].is_other_program = ranks[i].program != ranks[first].program;
    }
    qsort(ranks, count, sizeof *ranks, compare_programs);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && ranks[end].program == ranks[first].program) end++;
        group_by_time(naming, ranks + first, end - first);
    }
    for (size_t i = 0; i < count; i++)
        if (ranks[i].is_other_program)
            ranks[i].separation = ranks[i].own.profile->command ? APART_BY_COMMAND : APART_BY_KERNELS;
}

static void group_kind(RankNaming naming, Rank *ranks, size_t count, size_t members)
{
    if (naming == NAMED_BY_NUMBER && 3 * count < 2 * members) {
        keep_apart(ranks, count,
                   ranks->own.profile->tables[SUBJECT_DISPATCHES] && ranks->own.profile->rank_count == 0
                       ? APART_BY_COLUMNS
                       : APART_NO_NOTICE);
        return;
    }
    group_by_time(naming, ranks, count);
    if (naming == NAMED_BY_HAND && count == 1) ranks->separation = APART_BY_KIND;
    /* A name that says "rank" outweighs the kernels: the ranks of a job may run different programs. */
    if (naming == NAMED_BY_NUMBER || naming == NAMED_BY_PROCESS) separate_by_programs(naming, ranks, count);
}

size_t ranks_in_group(const Rank *ranks, size_t count)
{
    size_t length = 1;
    while (length < count && ranks[length].group == ranks[0].group) length++;
    return length;
}

/* Whether anything but their numbers says that they are one job: times that could have separated them, or a
 * column of ranks. */
static bool ranks_show_a_job(const Rank *ranks, size_t count)
{
    WallTime common = {0, INT64_MAX};
    for (const Rank *rank = ranks; rank < ranks + count; rank++) {
        const Profile *profile = rank->own.profile;
        /* The intervals of a CPU profile count from its own start, so they overlap whenever it ran. */
        const bool has_clock = rank->span.start < INT64_MAX && !profile->tables[SUBJECT_RUNS];
        if (has_clock || table_standard(profile->tables[main_subject(profile)], COLUMN_RANK)) return true;
        common =
            (WallTime){MAX(common.start, profile->wall_time.start), MIN(common.end, profile->wall_time.end)};
    }
    return common.start + SECOND_NS <= common.end;
}

void ranks_separate_for_stack(RankArray *ranks, bool are_all)
{
    for (size_t first = 0, count = 0; first < ranks->count; first += count) {
        Rank *job = ranks->items + first;
        count = ranks_in_group(job, ranks->count - first);
        if (are_all || !ranks_show_a_job(job, count)) keep_apart(job, count, APART_NO_NOTICE);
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

/* The notices for ranks that were kept apart, or put together, on evidence that may mislead. */

enum { MOST_NAMED = 3, MOST_RANGES = 6 };

#define TAKES_ALL "--ranks REGEX takes the files as one job"

static const struct {
    const char *cause;
    const char *advice;
} separations[SEPARATION_COUNT] = {
    [APART_BY_KIND] = {"--ranks matches it, but it is a job already, or no other rank has its kind of rows",
                       "--stack makes the profiles one"},
    [APART_BY_COLUMNS] = {"numbered like a rank, but kept apart, since the files' columns differ",
                          TAKES_ALL ", and --join REGEX as passes"},
    [APART_BY_KERNELS] =
        {"named like a rank, but kept apart from the first, with which it shares almost no kernel",
         TAKES_ALL},
    [APART_BY_COMMAND] = {"named like a rank, but kept apart from the first, which ran another command",
                          TAKES_ALL ", and --stack as one profile"},
    [APART_IN_TURN] = {"numbered like a rank, but kept apart, since the files ran one after the other",
                       TAKES_ALL ", and --stack as repeats in one profile"},
    [APART_BY_PAUSE] = {"kept apart from the ranks that ran minutes earlier on its host, as another run",
                        TAKES_ALL},
    [APART_ALONE] = {"left out of the job, since it did not run while the other processes on its host did",
                     TAKES_ALL},
    [APART_UNPAIRED] =
        {"named like a process of a job, but the times do not say which ran together, so they are "
         "several profiles",
         "--ranks REGEX chooses the files of one job"},
    [APART_BY_REPEATS] =
        {"it states its rank, but is kept apart, since several traces of that time have the same rank",
         "open the files of one job alone"},
    [APART_BY_CLOCK] =
        {"it states its rank, but is kept apart, since it was not recorded while the other ranks were",
         TAKES_ALL},
};

static void note_separation(const RankArray *ranks, Separation separation, Notices *notices)
{
    const char *first = NULL;
    size_t others = 0;
    Text names = {0};
    for (size_t i = 0; i < ranks->count; i++) {
        const char *path = ranks->items[i].own.profile->path;
        if (ranks->items[i].separation != separation) continue;
        if (!first)
            first = path;
        else if (others++ < MOST_NAMED)
            text_printf(&names, "%s%s", others == 1 ? " (likewise " : ", ",
                        path_tail(span_of(path), 2).bytes);
    }
    if (others > MOST_NAMED) text_printf(&names, " and %s more", label_count(others - MOST_NAMED).text);
    if (first)
        notices_add(notices, first, 0, "%s%s%s; %s", separations[separation].cause, text_string(&names),
                    others > 0 ? ")" : "", separations[separation].advice);
    text_done(&names);
}

void ranks_note_separations(const RankArray *ranks, Notices *notices)
{
    for (Separation separation = APART_NO_NOTICE + 1; separation < SEPARATION_COUNT; separation++)
        note_separation(ranks, separation, notices);
}

/* Appends "rank 3" or "ranks 0-3, 6". */
static void append_ranks(Text *text, const Rank *ranks, size_t count)
{
    IndexArray numbers = {0};
    for (size_t i = 0; i < count; i++) ARRAY_PUSH(&numbers, (uint32_t)ranks[i].number);
    indices_sort_distinct(&numbers);
    text_add(text, count == 1 ? "rank " : "ranks ");
    size_t first = 0;
    for (size_t last = 0, ranges = 0; first < numbers.count && ranges < MOST_RANGES;
         first = ++last, ranges++) {
        while (last + 1 < numbers.count && numbers.items[last + 1] == numbers.items[last] + 1) last++;
        text_printf(text, "%s%" PRIu32, first > 0 ? ", " : "", numbers.items[first]);
        if (last > first) text_printf(text, "-%" PRIu32, numbers.items[last]);
    }
    if (first < numbers.count) text_printf(text, " and %s more", label_count(numbers.count - first).text);
    free(numbers.items);
}

/* `overlaps` are those of one host, and at least two. */
static void note_clocks(const Overlap *overlaps, size_t count, const char *advice, const Profile *job)
{
    Text sets = {0};
    for (size_t i = 0; i < MIN(count, MOST_NAMED); i++) {
        if (i > 0)
            text_printf(&sets, ", then after %s ",
                        label_duration((Integer)overlaps[i].span.start - overlaps[i - 1].span.end).text);
        append_ranks(&sets, overlaps[i].ranks, overlaps[i].count);
    }
    if (count > MOST_NAMED) text_add(&sets, ", and so on");
    const char *host = overlaps->ranks->host;
    notices_add(job->notices, job->name, 0,
                "the ranks%s%s have %s sets of clocks that do not overlap: %s. %s; %s", host ? " on " : "",
                host ? host : "", label_count(count).text, text_string(&sets),
                host ? "They may be from different runs"
                     : "They ran on different hosts, or some are left from an earlier run",
                advice);
    text_done(&sets);
}

static void note_programs(Rank *ranks, size_t count, const char *advice, const Profile *job)
{
    if (find_programs(ranks, count) == 1) return;
    size_t others = 0;
    for (size_t i = 0; i < count; i++)
        if (ranks[i].program > 0) ranks[others++] = ranks[i];
    Text list = {0};
    append_ranks(&list, ranks, others);
    notices_add(job->notices, job->name, 0, "%s %s the job's first rank, and may be from another program; %s",
                text_string(&list),
                ranks->own.profile->command ? "ran another command than"
                : others == 1               ? "shares almost no kernel with"
                                            : "share almost no kernel with",
                advice);
    text_done(&list);
}

void ranks_note_doubts(RankNaming naming, const Rank *ranks, size_t count, const Profile *job)
{
    if (naming == NAMED_BY_HAND || naming == NAMED_BY_PROCESS) return;
    const char *advice = naming == NAMED_IN_FILE ? "--by rank shows each, and --where 'rank == N' one"
                                                 : "--ranks REGEX chooses the files of one job";
    if (naming == NAMED_BY_NUMBER && !ranks_show_a_job(ranks, count))
        notices_add(
            job->notices, job->name, 0,
            "the %s numbered files are added up as the ranks of one job, though nothing in them shows that "
            "they ran together; --stack takes them as repeats, and --ranks REGEX confirms the job",
            label_count(count).text);
    Rank *copies = memory_copy(ranks, count, sizeof *ranks);
    const OverlapArray overlaps = find_overlaps(copies, count, SHORTEST_RESTART_NS);
    for (size_t first = 0, own = 0; first < overlaps.count; first += own) {
        own = overlaps_on_host(overlaps.items + first, overlaps.count - first);
        /* Nothing is left over in a file that was merged on purpose, so other clocks there are other hosts'.
         */
        if (own == 1 || (naming == NAMED_IN_FILE && !overlaps.items[first].ranks->host)) continue;
        note_clocks(overlaps.items + first, own, advice, job);
        break;
    }
    free(overlaps.items);
    memcpy(copies, ranks, count * sizeof *ranks);
    note_programs(copies, count, advice, job);
    free(copies);
}

void ranks_done(RankArray *ranks)
{
    for (size_t i = 0; i < ranks->count; i++) free(ranks->items[i].kernels.items);
    free(ranks->items);
    *ranks = (RankArray){0};
}
