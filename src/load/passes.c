#include "passes.h"

#include "ranks.h"

#include <countertop/model/dispatches.h>
#include <countertop/model/reading.h>
#include <countertop/model/row_set.h>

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
    for (const Piece *member = members->items; member < ARRAY_END(members); member++)
        ARRAY_PUSH(&join->parts,
                   (JoinPart){piece_table(member, SUBJECT_DISPATCHES),
                              member->pass ? member->pass : file_pass_name(strings, member->file)});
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
    /* Copies and API calls only fit the times of their own execution. */
    Table *activities =
        piece_table(pieces_join(members, join, &time_sources, strings, profile), SUBJECT_ACTIVITIES);
    table_release(profile->tables[SUBJECT_ACTIVITIES]);
    profile->tables[SUBJECT_ACTIVITIES] = activities ? table_retain(activities) : NULL;
    free(time_sources.items);
    profile->assumption =
        "Taken to be passes of one program, and joined by GPU, kernel, grid and occurrence.";
    profile->merged = strings_printf(
        strings, profile->files.count == members->count ? "%s files joined as passes" : "%s passes joined",
        label_count(members->count).text);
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

/* An execution that may be a pass. */
typedef struct Candidate {
    size_t index;      /* among the executions */
    uint64_t counters; /* a hash of the names of those that it has values for; 0 for none */
    uint64_t pass;     /* equal for the processes of one pass */
    size_t place;      /* among those */
} Candidate;

typedef ARRAY(Candidate) CandidateArray;

typedef struct Presence {
    size_t count;
    bool *has_values;
} Presence;

static bool find_values(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task, (void)first_row;
    const Presence *presence = context;
    for (size_t i = 0; i < presence->count; i++)
        for (size_t row = 0; !presence->has_values[i] && row < blocks[i]->rows; row++)
            presence->has_values[i] = blocks[i]->tags[row] != VALUE_MISSING;
    return true;
}

/* A process of a file has the counters of all the others as columns too, without values. Gives its dispatches
 * without those, or NULL after a failure. */
static Table *with_own_counters(const Piece *piece, Task *task)
{
    Table *table = piece_table(piece, SUBJECT_DISPATCHES);
    if (piece->file->pass) return table_retain(table);
    ColumnArray counters = {0};
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].is_counter) ARRAY_PUSH(&counters, table->columns.items[i]);
    Presence presence = {counters.count, memory_zeroed(counters.count, sizeof(bool))};
    const bool done = counters.count == 0 || columns_scan(task, &(Scan){counters.items, counters.count, NULL,
                                                                        true, &presence, find_values});
    Table *own = done ? table_new(table->row_count) : NULL;
    for (size_t i = 0, counter = 0; done && i < table->columns.count; i++)
        if (!table->columns.items[i].is_counter || presence.has_values[counter++])
            table_add(own, table->columns.items[i]);
    free(presence.has_values);
    free(counters.items);
    return own;
}

static Candidate candidate_of(const Piece *piece, const Table *table, const CandidateArray *earlier)
{
    Candidate candidate = {0};
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].is_counter)
            candidate.counters += hash_span(span_of(table->columns.items[i].name));
    candidate.pass = piece->file->pass ? string_id(piece->file->pass) : candidate.counters;
    for (size_t i = earlier->count; candidate.place == 0 && i-- > 0;)
        if (earlier->items[i].pass == candidate.pass) candidate.place = earlier->items[i].place + 1;
    return candidate;
}

/* How many processes each pass has. 0 if that differs, or if all counted the same, as repeats and ranks do.
 */
static size_t count_processes(const CandidateArray *candidates)
{
    size_t passes = 0;
    size_t most = 0;
    bool counters_differ = false;
    for (size_t i = 0; i < candidates->count; i++) {
        passes += candidates->items[i].place == 0;
        most = MAX(most, candidates->items[i].place + 1);
        counters_differ |= candidates->items[i].counters != candidates->items[0].counters;
    }
    return counters_differ && passes > 1 && passes * most == candidates->count ? most : 0;
}

/* The ranks of one job may each count something else too, but they run at once, or on different hosts. */
static bool ran_in_turn(const PieceArray *members, Task *task, bool *in_turn)
{
    TimeSpan *spans = memory_new(members->count, sizeof *spans);
    Value first_host = value_missing();
    bool done = true;
    for (size_t i = 0; done && *in_turn && i < members->count; i++) {
        const Table *table = piece_table(&members->items[i], SUBJECT_DISPATCHES);
        Value host = value_missing();
        done = dispatches_span(table, task, &spans[i]) &&
               table_common_value(table, standard_name(COLUMN_HOST), task, &host);
        if (i == 0) first_host = host;
        *in_turn = value_compare(host, first_host) == 0;
        for (size_t k = 0; done && k < i; k++)
            *in_turn &= spans[k].end < spans[i].start || spans[i].end < spans[k].start;
    }
    free(spans);
    return done;
}

static PieceArray members_at(const PieceArray *executions, const CandidateArray *candidates, size_t place)
{
    PieceArray members = {0};
    for (size_t i = 0; i < candidates->count; i++)
        if (candidates->items[i].place == place)
            ARRAY_PUSH(&members, executions->items[candidates->items[i].index]);
    return members;
}

/* Appends what the members make, which is one profile unless some are of another program. */
static bool join_place(PieceArray members, StringPool *strings, Task *task, PieceArray *joined)
{
    bool done = true;
    while (done && members.count > 0) {
        Piece lead = members.items[0];
        lead.profile = assemble_passes(&members, strings, task);
        done = lead.profile != NULL;
        if (done) ARRAY_PUSH(joined, lead);
    }
    free(members.items);
    return done;
}

/* `tables` has the dispatches of each candidate. */
static bool join_candidates(PieceArray *executions, const CandidateArray *candidates, Table **tables,
                            size_t processes, StringPool *strings, Task *task)
{
    for (size_t i = 0, passes = 0; i < candidates->count; i++) {
        Piece *piece = &executions->items[candidates->items[i].index];
        table_release(piece->profile->tables[SUBJECT_DISPATCHES]);
        piece->profile->tables[SUBJECT_DISPATCHES] = table_retain(tables[i]);
        passes += candidates->items[i].place == 0;
        if (!piece->file->pass) piece->pass = strings_printf(strings, "pass_%zu", passes);
    }
    PieceArray joined = {0};
    bool done = true;
    for (size_t place = 0; done && place < processes; place++)
        done = join_place(members_at(executions, candidates, place), strings, task, &joined);
    for (size_t i = 0, next = 0; i < executions->count; i++) {
        const bool is_joined = next < candidates->count && candidates->items[next].index == i;
        next += is_joined;
        if (is_joined) continue;
        profile_retain(executions->items[i].profile);
        ARRAY_PUSH(&joined, executions->items[i]);
    }
    pieces_done(executions);
    *executions = joined;
    return done;
}

bool executions_join_passes(PieceArray *executions, StringPool *strings, Task *task)
{
    if (executions->count < 2) return true;
    CandidateArray candidates = {0};
    ARRAY(Table *) tables = {0};
    bool done = true;
    for (size_t i = 0; done && i < executions->count; i++) {
        const Piece *piece = &executions->items[i];
        if (!piece_table(piece, SUBJECT_DISPATCHES) || file_joins_as_pass(piece->file) ||
            (!piece->file->pass && !piece->process))
            continue;
        Table *table = with_own_counters(piece, task);
        done = table != NULL;
        if (!done) break;
        Candidate candidate = candidate_of(piece, table, &candidates);
        candidate.index = i;
        ARRAY_PUSH(&candidates, candidate);
        ARRAY_PUSH(&tables, table);
    }
    const size_t processes = done ? count_processes(&candidates) : 0;
    bool are_passes = processes > 0;
    for (size_t place = 0; done && place < processes; place++) {
        const PieceArray members = members_at(executions, &candidates, place);
        done = members.count == 0 || members.items[0].file->pass || ran_in_turn(&members, task, &are_passes);
        free(members.items);
    }
    done = done &&
           (!are_passes || join_candidates(executions, &candidates, tables.items, processes, strings, task));
    for (size_t i = 0; i < tables.count; i++) table_release(tables.items[i]);
    free(tables.items);
    free(candidates.items);
    return done;
}
