/* A job's profile, and what it says of how it was made. */
#include "ranks.h"

#include "combination.h"

#include <countertop/base/order.h>

#include <inttypes.h>

static const char *word_assumption(RankNaming naming, const Rank *ranks, size_t count, StringPool *strings)
{
    static const char *const reasons[] = {
        [NAMED_BY_RANK] = "since they are named by rank",
        [NAMED_BY_NUMBER] = "since they are numbered from 0",
        [NAMED_BY_PROCESS] =
            "since they are named by process and overlap in time; rank is the order of host and process id",
        [NAMED_IN_FILE] = "since one file holds these processes; rank is their order in it",
        [NAMED_BY_HAND] = "since --ranks says so",
    };
    const Profile *first = ranks[0].own.profile;
    const bool has_times = first->tables[SUBJECT_DISPATCHES] || first->tables[SUBJECT_ACTIVITIES];
    const char *clocks = ranks[0].host ? " Time counts from each host's own first start."
                                       : " Time counts from each rank's own first start.";
    return strings_printf(strings, "Taken to be %s of one job, %s.%s%s%s",
                          label_plural(count, "rank", "ranks").text, reasons[naming], has_times ? clocks : "",
                          first->assumption ? " Each rank's files: " : "",
                          first->assumption ? first->assumption : "");
}

/* 0 unless every rank's host is known. */
static size_t count_hosts(const Rank *ranks, size_t count)
{
    IndexArray hosts = {0};
    for (size_t i = 0; i < count && ranks[i].host; i++) ARRAY_PUSH(&hosts, string_id(ranks[i].host));
    const bool are_known = hosts.count == count;
    indices_sort_distinct(&hosts);
    free(hosts.items);
    return are_known ? hosts.count : 0;
}

static const char *word_merged(const Rank *ranks, size_t count, StringPool *strings)
{
    const size_t hosts = count_hosts(ranks, count);
    const char *each = ranks[0].own.profile->merged;
    for (size_t i = 1; i < count; i++)
        if (ranks[i].own.profile->merged != each) each = NULL;
    return strings_printf(strings, "%s%s%s%s%s", label_plural(count, "rank", "ranks").text,
                          hosts > 0 ? " on " : "", hosts > 0 ? label_plural(hosts, "host", "hosts").text : "",
                          each ? ", each from " : "", each ? each : "");
}

Profile *ranks_assemble(RankNaming naming, const Rank *ranks, size_t count, StringPool *strings, Task *task)
{
    Member *members = memory_new(count, sizeof *members);
    for (size_t i = 0; i < count; i++)
        members[i] = (Member){ranks[i].own.profile, strings_printf(strings, "rank %" PRId64, ranks[i].number),
                              ranks[i].host, naming == NAMED_IN_FILE};
    Profile *job = combination_begin(members, count, strings);
    job->rank_count = count;
    job->assumption = word_assumption(naming, ranks, count, strings);
    job->merged = word_merged(ranks, count, strings);
    bool done = true;
    for (Subject subject = 0; done && subject < SUBJECT_COUNT; subject++)
        done = ranks_concatenate(ranks, count, subject, strings, task, &job->tables[subject]);
    done = done && combination_check(job, members, count, "rank", &task->error);
    free(members);
    if (done) return job;
    profile_release(job);
    return NULL;
}

void ranks_done(RankArray *ranks)
{
    for (size_t i = 0; i < ranks->count; i++) free(ranks->items[i].kernels.items);
    free(ranks->items);
    *ranks = (RankArray){0};
}
