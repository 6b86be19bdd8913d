#include "assembly.h"

#include <countertop/model/dispatches.h>
#include <countertop/model/reading.h>
#include <countertop/model/repeated_dispatches.h>
#include <countertop/model/row_set.h>
#include <countertop/model/sources.h>

void pieces_done(PieceArray *pieces)
{
    for (size_t i = 0; i < pieces->count; i++) profile_release(pieces->items[i].profile);
    free(pieces->items);
    *pieces = (PieceArray){0};
}

Profile *piece_begin(const Piece *piece)
{
    const Profile *own = piece->profile;
    Profile *profile = profile_new(own->name, own->path, own->notices);
    for (Subject subject = 0; subject < SUBJECT_COUNT; subject++)
        if (own->tables[subject]) profile->tables[subject] = table_retain(own->tables[subject]);
    profile->description = own->description;
    profile->command = own->command;
    profile->wall_time = own->wall_time;
    profile->merged = own->merged;
    profile->value_choices = own->value_choices;
    profile->partial = own->partial;
    profile->following = own->following;
    piece_include(piece, profile, NULL);
    return profile;
}

void piece_include(const Piece *piece, Profile *profile, const char *use)
{
    ARRAY_PUSH(&profile->files, (ProfileFile){piece->profile->path, use, piece->file->stamp});
    if (piece->profile->notices != profile->notices)
        notices_include(profile->notices, piece->profile->notices);
    machine_merge(&profile->machine, &piece->profile->machine);
    if (!profile->host) profile->host = piece->profile->host;
    profile->rows_left_out += piece->profile->rows_left_out;
}

/* Makes the profile's dispatches those of the join, whose parts are `members`. Their times come from the
 * first of `time_sources` that has any. */
static void pieces_join(const PieceArray *members, const Join *join, const IndexArray *time_sources,
                        StringPool *strings, Profile *profile)
{
    IndexArray timed = {0};
    for (size_t i = 0; i < time_sources->count; i++)
        if (!table_standard(join->parts.items[time_sources->items[i]].table, COLUMN_DURATION)->absent)
            ARRAY_PUSH(&timed, time_sources->items[i]);
    if (timed.count == 0) ARRAY_PUSH(&timed, time_sources->items[0]);
    table_release(profile->tables[SUBJECT_DISPATCHES]);
    profile->tables[SUBJECT_DISPATCHES] = join_table(join, strings, &timed);
    const bool one_suffices = join->parts.items[timed.items[0]].table->row_count == join->row_count;
    for (size_t i = 0; i < members->count; i++) {
        if (i != timed.items[0] && one_suffices) notices_mute(members->items[i].time_notices);
        if (i != timed.items[0]) continue;
        const char **use = &profile->files.items[i].use;
        *use = strings_printf(strings, "%s%sstart and end times", *use ? *use : "", *use ? ", " : "");
    }
    free(timed.items);
}

/* The files that one execution wrote. They have the same prefix, and their contents must agree. */

enum { KERNEL, START, END, PROCESS, THREAD, IDENTITY_COUNT };

static const ColumnId identity_columns[IDENTITY_COUNT] = {COLUMN_KERNEL, COLUMN_START, COLUMN_END,
                                                          COLUMN_PROCESS, COLUMN_THREAD};

/* Reads the columns that identify a dispatch, at some rows. Those that the table lacks are missing. */
static bool read_identities(const Table *table, const uint32_t *rows, size_t count, Task *task,
                            Block **blocks)
{
    bool done = true;
    for (size_t i = 0; i < IDENTITY_COUNT; i++) {
        const Column *column = table_standard(table, identity_columns[i]);
        blocks[i] = column && done ? NULL : block_new(count);
        if (!blocks[i]) done = columns_gather(task, column, 1, rows, count, &blocks[i]);
    }
    return done;
}

static bool both_have(Block *const *a, Block *const *b, size_t column, size_t row)
{
    return a[column]->tags[row] != VALUE_MISSING && b[column]->tags[row] != VALUE_MISSING;
}

static bool differ(Block *const *a, Block *const *b, size_t column, size_t row)
{
    return both_have(a, b, column, row) &&
           value_compare(block_get(a[column], row), block_get(b[column], row)) != 0;
}

/* Ids start again in every execution, so two rows with one id must also agree in time, process or thread. */
static bool are_one_dispatch(Block *const *a, Block *const *b, size_t row)
{
    if (differ(a, b, KERNEL, row) || differ(a, b, PROCESS, row)) return false;
    if (both_have(a, b, START, row) && both_have(a, b, END, row))
        return a[START]->cells[row].integer <= b[END]->cells[row].integer &&
               b[START]->cells[row].integer <= a[END]->cells[row].integer;
    return both_have(a, b, PROCESS, row) || (both_have(a, b, THREAD, row) && !differ(a, b, THREAD, row));
}

/* Compares a sample of the dispatches whose ids both tables have. */
static bool dispatches_agree(Table *lead, Table *other, Task *task, bool *agree)
{
    enum { SAMPLE = 64 };
    Join join = {0};
    ARRAY_PUSH(&join.parts, (JoinPart){lead});
    ARRAY_PUSH(&join.parts, (JoinPart){other});
    *agree =
        !table_standard(lead, COLUMN_DISPATCH)->absent && !table_standard(other, COLUMN_DISPATCH)->absent;
    bool done = !*agree || join_match(&join, JOIN_BY_ID, task);
    const size_t common = done && *agree ? lead->row_count + other->row_count - join.row_count : 0;
    uint32_t rows[2][SAMPLE];
    size_t count = 0;
    for (size_t row = 0, seen = 0; seen < common; row++) {
        if (join.parts.items[1].rows[row] == NO_ROW || seen++ % (common / SAMPLE + 1) != 0) continue;
        for (size_t side = 0; side < 2; side++) rows[side][count] = join.parts.items[side].rows[row];
        count++;
    }
    Block *blocks[2][IDENTITY_COUNT] = {{0}};
    done = done && read_identities(lead, rows[0], count, task, blocks[0]) &&
           read_identities(other, rows[1], count, task, blocks[1]);
    *agree = count > 0;
    for (size_t row = 0; done && row < count; row++) *agree &= are_one_dispatch(blocks[0], blocks[1], row);
    blocks_release(blocks[0], IDENTITY_COUNT);
    blocks_release(blocks[1], IDENTITY_COUNT);
    join_done(&join);
    return done;
}

/* Activities have no id in common with dispatches: their process and their time must fit. */
static bool activities_agree(const Table *lead, const Table *activities, Task *task, bool *agree)
{
    const uint32_t first = 0;
    Block *blocks[2][IDENTITY_COUNT] = {{0}};
    TimeSpan spans[2];
    const bool done = read_identities(lead, &first, 1, task, blocks[0]) &&
                      read_identities(activities, &first, 1, task, blocks[1]) &&
                      dispatches_span(lead, task, &spans[0]) && dispatches_span(activities, task, &spans[1]);
    if (done) {
        const bool timed = spans[0].start <= spans[0].end && spans[1].start <= spans[1].end;
        *agree =
            !differ(blocks[0], blocks[1], PROCESS, 0) &&
            (timed ? MAX(spans[0].start, spans[1].start) - MIN(spans[0].end, spans[1].end) <= LONGEST_PAUSE_NS
                   : both_have(blocks[0], blocks[1], PROCESS, 0));
    }
    blocks_release(blocks[0], IDENTITY_COUNT);
    blocks_release(blocks[1], IDENTITY_COUNT);
    return done;
}

static bool add_up(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task, (void)first_row;
    Integer *total = context;
    for (size_t row = 0; row < blocks[0]->rows; row++)
        if (blocks[0]->tags[row] == VALUE_INTEGER) *total += blocks[0]->cells[row].integer;
    return true;
}

static bool total_of(const Table *table, ColumnId id, Task *task, Integer *total)
{
    *total = 0;
    return columns_scan(task, &(Scan){table_standard(table, id), 1, NULL, true, total, add_up});
}

static bool summaries_agree(const Table *dispatches, const Table *summaries, Task *task, bool *agree)
{
    Integer calls = 0;
    Integer times[2] = {0};
    const bool done = total_of(summaries, COLUMN_CALLS, task, &calls) &&
                      total_of(summaries, COLUMN_TOTAL, task, &times[0]) &&
                      total_of(dispatches, COLUMN_DURATION, task, &times[1]);
    *agree = calls == dispatches->row_count && times[0] == times[1];
    return done;
}

static bool belongs_with(const Piece *lead, const Piece *piece, Task *task, bool *agree)
{
    Table *dispatches = piece_table(lead, SUBJECT_DISPATCHES);
    const Table *timed = dispatches ? dispatches : piece_table(lead, SUBJECT_ACTIVITIES);
    *agree = false;
    if (lead->process && piece->process && lead->process != piece->process) return true;
    if (piece_table(piece, SUBJECT_DISPATCHES))
        return !dispatches ||
               dispatches_agree(dispatches, piece_table(piece, SUBJECT_DISPATCHES), task, agree);
    if (piece_table(piece, SUBJECT_ACTIVITIES))
        return !timed || activities_agree(timed, piece_table(piece, SUBJECT_ACTIVITIES), task, agree);
    return !dispatches || !piece_table(piece, SUBJECT_SUMMARIES) ||
           summaries_agree(dispatches, piece_table(piece, SUBJECT_SUMMARIES), task, agree);
}

/* A replayed dispatch has one row among the counters, so its other rows in the trace are left unmatched. */
static bool match_dispatches(Join *join, Task *task)
{
    if (!join_match(join, JOIN_BY_ID, task)) return false;
    bool has_replays = false;
    size_t fewest = join->row_count;
    for (size_t i = 0; i < join->parts.count; i++)
        fewest = MIN(fewest, join->parts.items[i].table->row_count);
    for (size_t i = 0; i < join->parts.count; i++) {
        Table **table = &join->parts.items[i].table;
        if ((*table)->row_count == fewest) continue;
        Table *once = dispatches_without_replays(*table, task);
        if (!once) return false;
        has_replays |= once->row_count < (*table)->row_count;
        table_release(*table);
        *table = once;
    }
    return !has_replays || join_match(join, JOIN_BY_ID, task);
}

static bool merge_dispatches(const PieceArray *members, StringPool *strings, Task *task, Profile *profile)
{
    PieceArray holders = {0};
    Join join = {0};
    IndexArray time_sources = {0};
    for (uint32_t i = 0; i < members->count && piece_table(&members->items[i], SUBJECT_DISPATCHES); i++) {
        ARRAY_PUSH(&holders, members->items[i]);
        ARRAY_PUSH(&join.parts,
                   (JoinPart){table_retain(piece_table(&members->items[i], SUBJECT_DISPATCHES))});
        ARRAY_PUSH(&time_sources, i);
    }
    const bool done = holders.count < 2 || match_dispatches(&join, task);
    if (done && holders.count >= 2) pieces_join(&holders, &join, &time_sources, strings, profile);
    for (size_t i = 0; i < join.parts.count; i++) table_release(join.parts.items[i].table);
    join_done(&join);
    free(time_sources.items);
    free(holders.items);
    return done;
}

/* A database or a JSON file has all of the execution's, so those of other files would count twice. */
static void merge_activities(const PieceArray *members, Profile *profile)
{
    ARRAY(Table *) tables = {0};
    for (size_t i = 0; i < members->count; i++) {
        if (!piece_table(&members->items[i], SUBJECT_ACTIVITIES)) continue;
        ARRAY_PUSH(&tables, piece_table(&members->items[i], SUBJECT_ACTIVITIES));
        if (piece_table(&members->items[i], SUBJECT_DISPATCHES)) break;
    }
    if (tables.count == 0) return;
    table_release(profile->tables[SUBJECT_ACTIVITIES]);
    profile->tables[SUBJECT_ACTIVITIES] =
        tables.count == 1 ? table_retain(tables.items[0]) : table_concatenate(tables.items, tables.count);
    free(tables.items);
}

static const char *use_of(const Piece *piece)
{
    if (piece_table(piece, SUBJECT_DISPATCHES)) return "dispatches";
    return piece_table(piece, SUBJECT_ACTIVITIES) ? "copies, API calls or ranges"
                                                  : "statistics that the dispatches reproduce";
}

/* Files with dispatches lead an execution, and statistics come last. */
static int precedence_of(const Piece *piece)
{
    return piece_table(piece, SUBJECT_DISPATCHES) ? 0 : piece_table(piece, SUBJECT_ACTIVITIES) ? 1 : 2;
}

static int compare_pieces(const void *a, const void *b)
{
    const Piece *left = a;
    const Piece *right = b;
    if (precedence_of(left) != precedence_of(right)) return precedence_of(left) - precedence_of(right);
    if (left->file == right->file) return left->place < right->place ? -1 : 1;
    if (left->file->role != right->file->role) return left->file->role < right->file->role ? -1 : 1;
    return compare_naturally(left->file->path, right->file->path);
}

void pieces_order(PieceArray *pieces)
{
    qsort(pieces->items, pieces->count, sizeof *pieces->items, compare_pieces);
}

Profile *assemble_execution(PieceArray *pieces, StringPool *strings, Task *task)
{
    PieceArray members = {0};
    ARRAY_PUSH(&members, pieces->items[0]);
    Profile *profile = piece_begin(&members.items[0]);
    bool done = true;
    size_t left = 0;
    for (size_t i = 1; done && i < pieces->count; i++) {
        const Piece piece = pieces->items[i];
        bool agree = false;
        done = belongs_with(&members.items[0], &piece, task, &agree);
        if (agree) {
            ARRAY_PUSH(&members, piece);
            piece_include(&piece, profile, use_of(&piece));
        } else {
            pieces->items[left++] = piece;
        }
    }
    pieces->count = left;
    if (members.count > 1) {
        profile->files.items[0].use = use_of(&members.items[0]);
        profile->assumption = "Taken to be one execution, since their names and their times agree.";
        profile->merged =
            strings_printf(strings, "%s files of one execution", label_count(members.count).text);
        merge_activities(&members, profile);
        done = done && merge_dispatches(&members, strings, task, profile);
    }
    free(members.items);
    if (done) return profile;
    profile_release(profile);
    return NULL;
}

/* The passes of a workload: one program, run once for each set of counters. */

/* Unrelated programs share the runtime's own kernels, so a few dispatches in common prove nothing. At least
 * half of the part's dispatches must be shared, or half of the others'. */
static bool fits_the_others(const Join *join, size_t part)
{
    const size_t own = join->parts.items[part].table->row_count;
    size_t shared = 0;
    for (size_t row = 0; row < join->row_count; row++) {
        bool elsewhere = false;
        for (size_t other = 0; !elsewhere && other < join->parts.count; other++)
            elsewhere = other != part && join->parts.items[other].rows[row] != NO_ROW;
        shared += elsewhere && join->parts.items[part].rows[row] != NO_ROW;
    }
    return 2 * shared >= MIN(own, join->row_count - own + shared);
}

static void note_other_program(const Piece *piece)
{
    notices_add(piece->profile->notices, piece->profile->path, 0,
                "too few of its kernels and grids match the other passes', so it is not joined with them");
}

static bool match(const PieceArray *members, StringPool *strings, Task *task, Join *join)
{
    join_done(join);
    for (size_t i = 0; i < members->count; i++)
        ARRAY_PUSH(&join->parts, (JoinPart){piece_table(&members->items[i], SUBJECT_DISPATCHES),
                                            file_pass_name(strings, members->items[i].file)});
    return join_match(join, JOIN_BY_LAUNCH, task);
}

/* Moves the files of other programs to `others`. If the first file is the odd one, all the rest move. Gives
 * whether any did. */
static bool remove_other_programs(PieceArray *members, const Join *join, PieceArray *others)
{
    const bool first_fits = fits_the_others(join, 0);
    if (!first_fits) note_other_program(&members->items[0]);
    size_t kept = 1;
    for (size_t i = 1; i < members->count; i++) {
        if (first_fits && fits_the_others(join, i)) {
            members->items[kept++] = members->items[i];
            continue;
        }
        if (first_fits) note_other_program(&members->items[i]);
        ARRAY_PUSH(others, members->items[i]);
    }
    const bool any = kept < members->count;
    members->count = kept;
    return any;
}

static bool report_doubts(const Piece *piece, const Join *join, size_t index, const Profile *profile,
                          Task *task)
{
    const Notice place = {piece->profile->path, 0,
                          piece->file->role == FILE_TIMESTAMPS
                              ? "their times come from a pass with counters, on another clock"
                              : COUNTERS_ARE_MISSING};
    return join_report_doubts(join, index, profile->tables[SUBJECT_DISPATCHES], place, profile->notices,
                              task);
}

/* The times in a joined file may be means over the passes, so a single pass is preferred to it. */
static IndexArray order_time_sources(const PieceArray *members)
{
    static const FileRole preferred[] = {FILE_TIMESTAMPS, FILE_PASS,  FILE_JOINED,
                                         FILE_LEVEL_PASS, FILE_TRACE, FILE_COMPANION};
    IndexArray time_sources = {0};
    for (size_t rank = 0; rank < COUNT_OF(preferred); rank++)
        for (uint32_t i = 0; i < members->count; i++)
            if (members->items[i].file->role == preferred[rank]) ARRAY_PUSH(&time_sources, i);
    return time_sources;
}

static bool join_members(const PieceArray *members, const Join *join, StringPool *strings, Task *task,
                         Profile *profile)
{
    profile->files.items[0].use = "counters";
    for (size_t i = 1; i < members->count; i++)
        piece_include(&members->items[i], profile,
                      members->items[i].file->role == FILE_TIMESTAMPS ? NULL : "counters");
    const IndexArray time_sources = order_time_sources(members);
    pieces_join(members, join, &time_sources, strings, profile);
    free(time_sources.items);
    profile->assumption =
        "Taken to be passes of one program, and joined by GPU, kernel, grid and occurrence.";
    profile->merged = strings_printf(strings, "%s files joined as passes", label_count(members->count).text);
    bool done = true;
    for (size_t i = 0; done && i < members->count; i++)
        done = report_doubts(&members->items[i], join, i, profile, task);
    return done;
}

Profile *assemble_passes(PieceArray *pieces, StringPool *strings, Task *task)
{
    PieceArray members = {0};
    PieceArray others = {0};
    const bool leads = piece_table(&pieces->items[0], SUBJECT_DISPATCHES) != NULL;
    for (size_t i = 0; i < pieces->count; i++) {
        PieceArray *side =
            i == 0 || (leads && piece_table(&pieces->items[i], SUBJECT_DISPATCHES)) ? &members : &others;
        ARRAY_PUSH(side, pieces->items[i]);
    }
    Join join = {0};
    bool done = members.count == 1 || match(&members, strings, task, &join);
    if (done && members.count > 1 && remove_other_programs(&members, &join, &others))
        done = match(&members, strings, task, &join);
    Profile *profile = piece_begin(&pieces->items[0]);
    done = done && (members.count == 1 || join_members(&members, &join, strings, task, profile));
    join_done(&join);
    free(members.items);
    free(pieces->items);
    *pieces = others;
    if (done) return profile;
    profile_release(profile);
    return NULL;
}
