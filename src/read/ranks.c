/* What a job's profile says of itself: its files, its machine, and what was assumed. */
#include "ranks.h"

#include <countertop/model/row_set.h>

#include <inttypes.h>

static void include_rank(Profile *job, const Rank *rank, StringPool *strings)
{
    const Profile *own = rank->own.profile;
    for (size_t i = 0; i < own->files.count; i++) {
        const ProfileFile *file = &own->files.items[i];
        const char *use =
            strings_printf(strings, "rank %" PRId64 "%s%s%s%s", rank->number, rank->host ? " on " : "",
                           rank->host ? rank->host : "", file->use ? ": " : "", file->use ? file->use : "");
        ARRAY_PUSH(&job->files, (ProfileFile){file->path, use, file->stamp});
    }
    notices_include(job->notices, own->notices);
    machine_merge(&job->machine, &own->machine);
    job->rows_left_out += own->rows_left_out;
    if (own->description != job->description) job->description = NULL;
}

/* Measured ceilings never quite agree, so the first rank's stand unless the GPUs differ. */
static void keep_common_constants(Profile *job, const Rank *ranks, size_t count)
{
    const Machine merged = job->machine;
    const Rank *odd = NULL;
    for (const Rank *rank = ranks; rank < ranks + count; rank++) {
        for (ConstantId id = 0; id < CONSTANT_MEASURED_HBM; id++) {
            const Value own = rank->own.profile->machine.constants[id].value;
            if (own.tag == VALUE_MISSING || value_compare(own, merged.constants[id].value) == 0) continue;
            job->machine.constants[id] = (Constant){0};
            if (!odd) odd = rank;
        }
    }
    if (!odd) return;
    job->machine.model = NULL;
    for (ConstantId id = CONSTANT_MEASURED_HBM; id < CONSTANT_COUNT; id++)
        job->machine.constants[id] = (Constant){0};
    notices_add(job->notices, odd->own.profile->path, 0,
                "the GPU of rank %" PRId64
                " differs from the others', so only the constants that all share are used",
                odd->number);
}

static void note_other_types(const Profile *job, const Rank *rank, Subject subject)
{
    const Table *own = rank->own.profile->tables[subject];
    for (size_t i = 0; own && i < own->columns.count; i++) {
        const Column *column = &own->columns.items[i];
        const Column *merged =
            column->hidden || column->absent ? NULL : table_find(job->tables[subject], column->name);
        if (merged && merged->type != column->type && !span_is(span_of(column->name), "rank") &&
            !span_is(span_of(column->name), "host"))
            notices_add(job->notices, rank->own.profile->path, 0,
                        "%s holds %s here, unlike in the first rank that has it, so its values are missing",
                        column->name, column->type == COLUMN_TEXT ? "text" : "numbers");
    }
}

static const char *word_assumption(RankNaming naming, const Rank *ranks, size_t count, StringPool *strings)
{
    static const char *const reasons[] = {
        [NAMED_BY_RANK] = "since they are named by rank",
        [NAMED_BY_NUMBER] = "since they are numbered from 0",
        [NAMED_BY_PROCESS] =
            "since they are named by process and overlap in time; rank is the order of host and process id",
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

static bool add_table(Profile *job, const Rank *ranks, size_t count, Subject subject, StringPool *strings,
                      Task *task)
{
    if (!ranks_concatenate(ranks, count, subject, strings, task, &job->tables[subject])) return false;
    if (!job->tables[subject]) return true;
    for (size_t i = 0; i < count; i++) note_other_types(job, &ranks[i], subject);
    /* The timeline has the dispatches and the activities in one table. */
    const Table *dispatches = subject == SUBJECT_ACTIVITIES ? job->tables[SUBJECT_DISPATCHES] : NULL;
    return job->tables[subject]->row_count + (dispatches ? dispatches->row_count : 0) < NO_ROW ||
           error_input(&task->error, job->path, 0,
                       "the job's ranks have more than %s rows; open fewer of them",
                       label_count(NO_ROW - 1).text);
}

Profile *ranks_assemble(RankNaming naming, const Rank *ranks, size_t count, StringPool *strings, Task *task)
{
    const Profile *first = ranks[0].own.profile;
    Notices *notices = notices_new(strings);
    Profile *job = profile_new(first->name, first->path, notices);
    notices_release(notices);
    job->rank_count = count;
    job->description = first->description;
    job->assumption = word_assumption(naming, ranks, count, strings);
    for (size_t i = 0; i < count; i++) include_rank(job, &ranks[i], strings);
    keep_common_constants(job, ranks, count);
    for (Subject subject = 0; subject < SUBJECT_COUNT; subject++) {
        if (add_table(job, ranks, count, subject, strings, task)) continue;
        profile_release(job);
        return NULL;
    }
    return job;
}
