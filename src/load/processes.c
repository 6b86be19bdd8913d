#include "processes.h"

#include "combination.h"
#include "job.h"

#include <countertop/model/key_table.h>
#include <countertop/model/reading.h>

typedef struct ProcessRows {
    IndexArray rows[SUBJECT_COUNT];
} ProcessRows;

typedef struct Sorting {
    KeyTable ids;
    ARRAY(ProcessRows) processes; /* by id */
    Subject subject;
    bool keeps_rows; /* most files hold one process, so the first pass only counts them */
} Sorting;

static bool sort_rows(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Sorting *sorting = context;
    uint32_t ids[BLOCK_ROWS];
    key_table_assign(&sorting->ids, blocks, NULL, first_row, ids);
    while (sorting->processes.count < sorting->ids.count) ARRAY_PUSH(&sorting->processes, (ProcessRows){0});
    for (size_t row = 0; sorting->keeps_rows && row < blocks[0]->rows; row++)
        ARRAY_PUSH(&sorting->processes.items[ids[row]].rows[sorting->subject], (uint32_t)(first_row + row));
    return true;
}

static bool sort_tables(Sorting *sorting, const Profile *profile, Task *task)
{
    bool done = true;
    for (sorting->subject = 0; done && sorting->subject < SUBJECT_COUNT; sorting->subject++) {
        const Table *table = profile->tables[sorting->subject];
        if (table)
            done = columns_scan(
                task, &(Scan){table_find(table, profile->process_column), 1, NULL, true, sorting, sort_rows});
    }
    return done;
}

/* Takes over the rows. */
static Profile *profile_of_rows(const Profile *whole, ProcessRows *process)
{
    Profile *profile = profile_new(whole->name, whole->path, whole->notices);
    profile->machine = whole->machine;
    profile->host = whole->host;
    for (Subject subject = 0; subject < SUBJECT_COUNT; subject++) {
        IndexArray *rows = &process->rows[subject];
        if (rows->count > 0) profile->tables[subject] = dispatches_select(whole->tables[subject], rows);
    }
    return profile;
}

static bool split_piece(const Piece *piece, StringPool *strings, Task *task, PieceArray *parts)
{
    Sorting sorting = {.ids.width = 1};
    bool done = !piece->profile->process_column || sort_tables(&sorting, piece->profile, task);
    sorting.keeps_rows = sorting.ids.count > 1;
    done = done && (!sorting.keeps_rows || sort_tables(&sorting, piece->profile, task));
    for (size_t i = 0; done && i < MAX(sorting.ids.count, 1); i++) {
        Piece part = *piece;
        part.profile = sorting.keeps_rows ? profile_of_rows(piece->profile, &sorting.processes.items[i])
                                          : profile_retain(piece->profile);
        if (i == 0) part.profile->rows_left_out = piece->profile->rows_left_out;
        part.place = i;
        if (sorting.ids.count > 0) {
            const Value id = key_table_value(&sorting.ids, i, 0);
            if (piece->profile->ranks_follow_ids) part.place = (size_t)id.integer;
            part.process = id.tag == VALUE_TEXT
                               ? id.text
                               : strings_intern_text(strings, label_number(id, UNIT_LABEL, EVERY_DIGIT).text);
        }
        ARRAY_PUSH(parts, part);
    }
    for (size_t i = 0; i < sorting.processes.count; i++)
        for (Subject subject = 0; subject < SUBJECT_COUNT; subject++)
            free(sorting.processes.items[i].rows[subject].items);
    free(sorting.processes.items);
    key_table_done(&sorting.ids);
    return done;
}

bool processes_split(PieceArray *pieces, StringPool *strings, Task *task)
{
    PieceArray parts = {0};
    bool done = true;
    for (size_t i = 0; done && i < pieces->count; i++) {
        const Piece *piece = &pieces->items[i];
        if (!file_joins_as_pass(piece->file)) {
            done = split_piece(piece, strings, task, &parts);
            continue;
        }
        ARRAY_PUSH(&parts, *piece); /* processes get new ids in each pass, so the join pairs them instead */
        profile_retain(piece->profile);
    }
    pieces_done(pieces);
    *pieces = parts;
    return done;
}

static int compare_numbers(const void *a, const void *b)
{
    const Rank *left = a;
    const Rank *right = b;
    return (left->number > right->number) - (left->number < right->number);
}

/* Where the file states each process's rank, that replaces the order. */
static bool take_stated_ranks(RankArray *ranks, Task *task)
{
    Rank *stated = memory_copy(ranks->items, ranks->count, sizeof *stated);
    bool done = true;
    bool are_stated = true;
    for (size_t i = 0; done && are_stated && i < ranks->count; i++) {
        Value rank = value_missing();
        done = table_common_value(stated[i].own.profile->tables[SUBJECT_SUMMARIES],
                                  standard_name(COLUMN_RANK), task, &rank);
        are_stated = rank.tag == VALUE_INTEGER && rank.integer >= 0 && rank.integer <= INT32_MAX;
        if (are_stated) stated[i].number = (int64_t)rank.integer;
    }
    qsort(stated, ranks->count, sizeof *stated, compare_numbers);
    for (size_t i = 1; i < ranks->count; i++) are_stated &= stated[i].number != stated[i - 1].number;
    if (are_stated) memcpy(ranks->items, stated, ranks->count * sizeof *stated);
    free(stated);
    return done;
}

/* Puts the job in place of the first of its members, whose indices ascend, and removes the others. */
static void replace_members(FileSet *set, const IndexArray *members, Profile *job)
{
    size_t kept = members->items[0];
    for (size_t i = kept, taken = 0; i < set->profiles.count; i++) {
        Assembled own = set->profiles.items[i];
        if (taken < members->count && i == members->items[taken]) {
            profile_release(own.profile);
            if (taken++ > 0) continue;
            own.profile = job;
            own.process = NULL;
        }
        set->profiles.items[kept++] = own;
    }
    set->profiles.count = kept;
}

/* Statistics name their processes in another way than traces do, so each kind makes its own job. */
static bool make_job(FileSet *set, size_t first, bool of_statistics, StringPool *strings, Task *task)
{
    IndexArray members = {0};
    NameArray processes = {0};
    for (uint32_t i = (uint32_t)first; i < set->profiles.count; i++) {
        const Assembled *own = &set->profiles.items[i];
        if (!own->process || names_have(&processes, own->process) ||
            (main_subject(own->profile) == SUBJECT_SUMMARIES) != of_statistics)
            continue;
        ARRAY_PUSH(&members, i);
        ARRAY_PUSH(&processes, own->process);
    }
    RankArray ranks = {0};
    bool done = true;
    for (size_t i = 0; done && members.count > 1 && i < members.count; i++) {
        const Assembled *own = &set->profiles.items[members.items[i]];
        dispatches_share_origin(own->profile);
        done = ranks_describe(NAMED_IN_FILE, &(RankName){.number = (int64_t)i}, own, 1, task, &ranks);
    }
    if (done && members.count > 1) {
        done = !of_statistics || take_stated_ranks(&ranks, task);
        Profile *job = done ? job_assemble(NAMED_IN_FILE, ranks.items, ranks.count, strings, task) : NULL;
        done = job != NULL;
        if (done) {
            ranks_note_doubts(NAMED_IN_FILE, ranks.items, ranks.count, job);
            replace_members(set, &members, job);
        }
    }
    free(members.items);
    free(processes.items);
    ranks_done(&ranks);
    return done;
}

bool processes_make_jobs(FileSet *set, size_t first, StringPool *strings, Task *task)
{
    return make_job(set, first, false, strings, task) && make_job(set, first, true, strings, task);
}
