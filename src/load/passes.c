/* The passes of a workload: one program, run once for each set of counters. */
#include "assembly.h"

#include <countertop/model/row_set.h>

/* Unrelated programs share the runtime's own kernels, so a few dispatches in common prove nothing. It takes
 * half of the part's, or half of the others'. */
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

static void note_stranger(const Piece *piece)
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

/* Moves the files of other programs to `others`, or all but the first if that is one. Whether any moved. */
static bool dismiss_strangers(PieceArray *members, const Join *join, PieceArray *others)
{
    const bool first_fits = fits_the_others(join, 0);
    if (!first_fits) note_stranger(&members->items[0]);
    size_t kept = 1;
    for (size_t i = 1; i < members->count; i++) {
        if (first_fits && fits_the_others(join, i)) {
            members->items[kept++] = members->items[i];
            continue;
        }
        if (first_fits) note_stranger(&members->items[i]);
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

/* The times in pmc_perf.csv may be means over the passes, so a single pass goes before it. */
static IndexArray order_timers(const PieceArray *members)
{
    static const FileRole preferred[] = {FILE_TIMESTAMPS, FILE_PASS,  FILE_JOINED,
                                         FILE_LEVEL_PASS, FILE_TRACE, FILE_COMPANION};
    IndexArray timers = {0};
    for (size_t rank = 0; rank < COUNT_OF(preferred); rank++)
        for (uint32_t i = 0; i < members->count; i++)
            if (members->items[i].file->role == preferred[rank]) ARRAY_PUSH(&timers, i);
    return timers;
}

static bool join_members(const PieceArray *members, const Join *join, StringPool *strings, Task *task,
                         Profile *profile)
{
    profile->files.items[0].use = "counters";
    for (size_t i = 1; i < members->count; i++)
        piece_include(&members->items[i], profile,
                      members->items[i].file->role == FILE_TIMESTAMPS ? NULL : "counters");
    const IndexArray timers = order_timers(members);
    pieces_join(members, join, &timers, strings, profile);
    free(timers.items);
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
    if (done && members.count > 1 && dismiss_strangers(&members, &join, &others))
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
