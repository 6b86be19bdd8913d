/* The notices for ranks that were kept apart, or put together, on evidence that may mislead. */
#include "ranks.h"

#include <countertop/base/order.h>

#include <inttypes.h>

enum { MOST_NAMED = 3, MOST_RANGES = 6 };

#define TAKES_ALL "--ranks REGEX takes the files as one job"

static const struct {
    const char *cause;
    const char *way_on;
} partings[PARTING_COUNT] = {
    [PARTING_BY_KIND] = {"--ranks matches it, but it is a job already, or no other rank has its kind of rows",
                         "--stack makes the profiles one"},
    [PARTING_BY_COLUMNS] = {"numbered like a rank, but kept apart, since the files' columns differ",
                            TAKES_ALL ", and --join REGEX as passes"},
    [PARTING_BY_KERNELS] =
        {"named like a rank, but kept apart from the first, with which it shares almost no kernel",
         TAKES_ALL},
    [PARTING_BY_COMMAND] = {"named like a rank, but kept apart from the first, which ran another command",
                            TAKES_ALL ", and --stack as one profile"},
    [PARTING_IN_TURN] = {"numbered like a rank, but kept apart, since the files ran one after the other",
                         TAKES_ALL ", and --stack as repeats in one profile"},
    [PARTING_BY_PAUSE] = {"kept apart from the ranks that ran minutes earlier on its host, as another run",
                          TAKES_ALL},
    [PARTING_STRAY] = {"left out of the job, since it did not run while the other processes on its host did",
                       TAKES_ALL},
    [PARTING_UNPAIRED] =
        {"named like a process of a job, but the times do not say which ran together, so they are "
         "several profiles",
         "--ranks REGEX chooses the files of one job"},
};

static void note_parting(const RankArray *ranks, Parting parting, Notices *notices)
{
    const char *first = NULL;
    size_t others = 0;
    Text names = {0};
    for (size_t i = 0; i < ranks->count; i++) {
        const char *path = ranks->items[i].own.profile->path;
        if (ranks->items[i].parting != parting) continue;
        if (!first)
            first = path;
        else if (others++ < MOST_NAMED)
            text_printf(&names, "%s%s", others == 1 ? " (likewise " : ", ",
                        path_tail(span_of(path), 2).bytes);
    }
    if (others > MOST_NAMED) text_printf(&names, " and %s more", label_count(others - MOST_NAMED).text);
    if (first)
        notices_add(notices, first, 0, "%s%s%s; %s", partings[parting].cause, text_string(&names),
                    others > 0 ? ")" : "", partings[parting].way_on);
    text_done(&names);
}

void ranks_note_partings(const RankArray *ranks, Notices *notices)
{
    for (Parting parting = PARTING_NONE + 1; parting < PARTING_COUNT; parting++)
        note_parting(ranks, parting, notices);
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

/* `waves` are those of one host, and at least two. */
static void note_clocks(const Wave *waves, size_t count, const char *way_on, const Profile *job)
{
    Text sets = {0};
    for (size_t i = 0; i < MIN(count, MOST_NAMED); i++) {
        if (i > 0)
            text_printf(&sets, ", then after %s ",
                        label_duration((Integer)waves[i].span.start - waves[i - 1].span.end).text);
        append_ranks(&sets, waves[i].ranks, waves[i].count);
    }
    if (count > MOST_NAMED) text_add(&sets, ", and so on");
    const char *host = waves->ranks->host;
    notices_add(job->notices, job->name, 0,
                "the ranks%s%s have %s sets of clocks that do not overlap: %s. %s; %s", host ? " on " : "",
                host ? host : "", label_count(count).text, text_string(&sets),
                host ? "They may be from different runs"
                     : "They ran on different hosts, or some are left from an earlier run",
                way_on);
    text_done(&sets);
}

static void note_programs(Rank *ranks, size_t count, const char *way_on, const Profile *job)
{
    if (ranks_find_programs(ranks, count) == 1) return;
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
                way_on);
    text_done(&list);
}

void ranks_note_doubts(RankNaming naming, const Rank *ranks, size_t count, const Profile *job)
{
    if (naming == NAMED_BY_HAND || naming == NAMED_BY_PROCESS) return;
    const char *way_on = naming == NAMED_IN_FILE ? "--by rank shows each, and --where 'rank == N' one"
                                                 : "--ranks REGEX chooses the files of one job";
    if (naming == NAMED_BY_NUMBER && !ranks_show_a_job(ranks, count))
        notices_add(
            job->notices, job->name, 0,
            "the %s numbered files are added up as the ranks of one job, though nothing in them shows that "
            "they ran together; --stack takes them as repeats, and --ranks REGEX confirms the job",
            label_count(count).text);
    Rank *copies = memory_copy(ranks, count, sizeof *ranks);
    const WaveArray waves = ranks_find_waves(copies, count, SHORTEST_RESTART_NS);
    for (size_t first = 0, own = 0; first < waves.count; first += own) {
        own = waves_on_host(waves.items + first, waves.count - first);
        /* Nothing is left over in a file that was merged on purpose, so other clocks there are other hosts'.
         */
        if (own == 1 || (naming == NAMED_IN_FILE && !waves.items[first].ranks->host)) continue;
        note_clocks(waves.items + first, own, way_on, job);
        break;
    }
    free(waves.items);
    memcpy(copies, ranks, count * sizeof *ranks);
    note_programs(copies, count, way_on, job);
    free(copies);
}
