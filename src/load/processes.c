#include "processes.h"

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
        if (table && subject_has_times(sorting->subject))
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
            part.process = id.tag == VALUE_TEXT ? id.text : strings_intern_text(strings, "");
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

bool processes_split(PieceArray *pieces, StringPool *strings, Task *task, bool *any)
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
    *any = parts.count > pieces->count;
    pieces_done(pieces);
    *pieces = parts;
    return done;
}

bool processes_make_job(FileSet *set, size_t first, StringPool *strings, Task *task)
{
    RankArray ranks = {0};
    NameArray processes = {0};
    bool done = true;
    for (size_t i = first; done && i < set->profiles.count; i++) {
        const Assembled *own = &set->profiles.items[i];
        if (!own->process || names_have(&processes, own->process)) continue;
        dispatches_share_origin(own->profile);
        done = ranks_describe(NAMED_IN_FILE, &(RankName){.number = (int64_t)processes.count}, own, 1, task,
                              &ranks);
        ARRAY_PUSH(&processes, own->process);
    }
    Profile *job = done ? job_assemble(NAMED_IN_FILE, ranks.items, ranks.count, strings, task) : NULL;
    if (job) ranks_note_doubts(NAMED_IN_FILE, ranks.items, ranks.count, job);
    size_t kept = first;
    for (size_t i = first, taken = 0; job && i < set->profiles.count; i++) {
        Assembled own = set->profiles.items[i];
        if (taken < ranks.count && own.profile == ranks.items[taken].own.profile) {
            profile_release(own.profile);
            if (taken++ > 0) continue;
            own.profile = job;
        }
        set->profiles.items[kept++] = own;
    }
    if (job) set->profiles.count = kept;
    free(processes.items);
    ranks_done(&ranks);
    return job != NULL;
}
