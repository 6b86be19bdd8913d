#include "stated_ranks.h"

/* A trace may last only milliseconds, which is less than the clocks of two hosts may differ. */
#define CLOCK_TOLERANCE_NS INT64_C(1000000000)

/* The path of a file that holds a whole job, and otherwise an empty one. */
static const char *whole_file(const Rank *rank)
{
    return rank->own.part > 0 ? rank->own.file->path : "";
}

static int compare_worlds(const Rank *left, const Rank *right)
{
    const int by_file = strcmp(whole_file(left), whole_file(right));
    return by_file ? by_file
                   : COMPARE(left->own.profile->stated_rank.world_size,
                             right->own.profile->stated_rank.world_size);
}

static int compare_starts(const void *a, const void *b)
{
    const Rank *left = a;
    const Rank *right = b;
    if (compare_worlds(left, right) != 0) return compare_worlds(left, right);
    return left->span.start != right->span.start ? COMPARE(left->span.start, right->span.start)
                                                 : COMPARE(left->position, right->position);
}

static int compare_numbers(const void *a, const void *b)
{
    const Rank *left = a;
    const Rank *right = b;
    return left->number != right->number ? COMPARE(left->number, right->number) : compare_starts(a, b);
}

static int compare_folders(const void *a, const void *b)
{
    const int by_folder = strcmp(((const Rank *)a)->own.file->folder, ((const Rank *)b)->own.file->folder);
    return by_folder ? by_folder : compare_numbers(a, b);
}

static int compare_groups(const void *a, const void *b)
{
    const Rank *left = a;
    const Rank *right = b;
    return left->group != right->group ? COMPARE(left->group, right->group) : compare_numbers(a, b);
}

/* A profiler's schedule records each rank several times over, and the n-th traces of all ranks are one job.
 * False unless each rank has as many traces as the others, one after another. They are sorted by number. */
static bool group_by_turn(Rank *ranks, size_t count)
{
    size_t turns = 1;
    while (turns < count && ranks[turns].number == ranks[0].number) turns++;
    if (count % turns != 0) return false;
    for (size_t i = 1; i < count; i++) {
        const bool repeats = ranks[i].number == ranks[i - 1].number;
        if (repeats != (i % turns != 0) || (repeats && ranks[i].span.start < ranks[i - 1].span.end))
            return false;
    }
    for (size_t turn = 0; turn < turns; turn++) {
        size_t least = SIZE_MAX;
        for (size_t i = turn; i < count; i += turns) least = MIN(least, ranks[i].position);
        for (size_t i = turn; i < count; i += turns) ranks[i].group = least;
    }
    return true;
}

/* Where jobs ran at the same time, only their folders tell them apart. */
static void group_simultaneous(Rank *ranks, size_t count)
{
    qsort(ranks, count, sizeof *ranks, compare_numbers);
    if (group_by_turn(ranks, count)) return;
    qsort(ranks, count, sizeof *ranks, compare_folders);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && ranks[end].own.file->folder == ranks[first].own.file->folder) end++;
        if (group_by_turn(ranks + first, end - first) || ranks[first].number == ranks[end - 1].number)
            continue;
        for (size_t i = first; i < end; i++) ranks[i].separation = APART_BY_REPEATS;
    }
}

/* How many of them, which are sorted by their starts, ran together with the first. */
static size_t count_simultaneous(const Rank *ranks, size_t count)
{
    size_t length = 1;
    for (int64_t end = ranks->span.end; length < count; length++) {
        const Rank *next = &ranks[length];
        const bool is_later = !*whole_file(next) && (Integer)next->span.start - end > CLOCK_TOLERANCE_NS;
        if (compare_worlds(ranks, next) != 0 || is_later) break;
        end = MAX(end, next->span.end);
    }
    return length;
}

void stated_ranks_group(RankArray *ranks)
{
    if (ranks->count == 0) return;
    Rank *items = ranks->items;
    for (size_t i = 0; i < ranks->count; i++) items[i].group = items[i].position;
    qsort(items, ranks->count, sizeof *items, compare_starts);
    const Rank *alone = NULL; /* the one before, if no other ran with it */
    for (size_t first = 0, count = 0; first < ranks->count; first += count) {
        Rank *own = items + first;
        count = count_simultaneous(own, ranks->count - first);
        group_simultaneous(own, count);
        if (count == 1 && alone && compare_worlds(alone, own) == 0 && alone->number != own->number &&
            alone->own.file->folder == own->own.file->folder)
            own->separation = APART_BY_CLOCK;
        alone = count == 1 ? own : NULL;
    }
    qsort(items, ranks->count, sizeof *items, compare_groups);
}

const char *stated_job_name(StringPool *strings, const Rank *ranks, size_t count, NameArray *taken)
{
    Span folder = span_of(ranks->own.file->folder);
    for (size_t i = 1; i < count; i++)
        while (folder.length > 0 && (folder.bytes[folder.length - 1] != '/' ||
                                     strncmp(ranks[i].own.file->folder, folder.bytes, folder.length) != 0))
            folder.length--;
    const Span label = span_of(folder_label(strings, strings_intern(strings, folder)));
    const char *name = NULL;
    for (size_t steps = 1; steps <= 2 && (!name || names_have(taken, name)); steps++)
        name = strings_intern_repaired(strings, path_tail(label, steps));
    if (names_have(taken, name))
        name = strings_printf(strings, "%s #%zu", strings_intern_repaired(strings, path_tail(label, 1)),
                              taken->count + 1);
    ARRAY_PUSH(taken, name);
    return name;
}
