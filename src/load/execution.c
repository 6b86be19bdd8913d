#include "execution.h"

#include <countertop/model/dispatches.h>
#include <countertop/model/process_columns.h>
#include <countertop/model/reading.h>
#include <countertop/model/repeated_dispatches.h>
#include <countertop/model/row_set.h>
#include <countertop/model/sources.h>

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

static bool add_up_kernels(const Table *table, Subject subject, Task *task, Integer *calls, Integer *time)
{
    *calls = table->row_count;
    return subject == SUBJECT_DISPATCHES
               ? total_of(table, COLUMN_DURATION, task, time)
               : total_of(table, COLUMN_CALLS, task, calls) && total_of(table, COLUMN_TOTAL, task, time);
}

bool profile_reproduces(const Profile *profile, const Table *summaries, Task *task, bool *agree)
{
    const Subject subject = profile->tables[SUBJECT_DISPATCHES] ? SUBJECT_DISPATCHES : SUBJECT_SUMMARIES;
    Integer calls[2] = {0};
    Integer times[2] = {0};
    *agree = false;
    if (!profile->tables[subject]) return true;
    const bool done = add_up_kernels(summaries, SUBJECT_SUMMARIES, task, &calls[0], &times[0]) &&
                      add_up_kernels(profile->tables[subject], subject, task, &calls[1], &times[1]);
    *agree = calls[0] == calls[1] && times[0] == times[1];
    return done;
}

bool profile_repeats(const Profile *profile, const Profile *whole, Task *task, bool *agree)
{
    const Table *tables[] = {profile->tables[SUBJECT_DISPATCHES], whole->tables[SUBJECT_DISPATCHES]};
    *agree = false;
    if (!tables[0] || !tables[1] || tables[0]->row_count != tables[1]->row_count ||
        !table_standard(tables[0], COLUMN_DISPATCH)->absent || table_count_counters(tables[0]) > 0)
        return true;
    Integer times[2] = {0};
    const bool done = total_of(tables[0], COLUMN_DURATION, task, &times[0]) &&
                      total_of(tables[1], COLUMN_DURATION, task, &times[1]);
    *agree = times[0] == times[1] && times[0] > 0;
    return done;
}

static bool belongs_with(const Piece *lead, const Piece *piece, Task *task, bool *agree)
{
    Table *dispatches = piece_table(lead, SUBJECT_DISPATCHES);
    const Table *timed = dispatches ? dispatches : piece_table(lead, SUBJECT_ACTIVITIES);
    *agree = false;
    if (lead->file->pass != piece->file->pass || (lead->file == piece->file && lead->part != piece->part) ||
        (lead->process && piece->process && lead->process != piece->process))
        return true;
    if (piece_table(piece, SUBJECT_DISPATCHES))
        return !dispatches ||
               dispatches_agree(dispatches, piece_table(piece, SUBJECT_DISPATCHES), task, agree);
    if (piece_table(piece, SUBJECT_ACTIVITIES))
        return !timed || activities_agree(timed, piece_table(piece, SUBJECT_ACTIVITIES), task, agree);
    return !dispatches || !piece_table(piece, SUBJECT_SUMMARIES) ||
           profile_reproduces(lead->profile, piece_table(piece, SUBJECT_SUMMARIES), task, agree);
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
        if (members->items[i].format->holds_execution) break;
    }
    if (tables.count == 0) return;
    table_release(profile->tables[SUBJECT_ACTIVITIES]);
    profile->tables[SUBJECT_ACTIVITIES] = table_of_parts(tables.items, tables.count);
    free(tables.items);
}

static const char *use_of(const Piece *piece)
{
    if (piece_table(piece, SUBJECT_DISPATCHES)) return "dispatches";
    return piece_table(piece, SUBJECT_ACTIVITIES) ? "copies, API calls or ranges" : STATISTICS_USE;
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
    if (left->file == right->file && left->part != right->part) return left->part < right->part ? -1 : 1;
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
    if (done && !members.items[0].format->holds_execution) profile_share_process(profile);
    free(members.items);
    if (done) return profile;
    profile_release(profile);
    return NULL;
}
