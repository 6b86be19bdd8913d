#include "assembly.h"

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

void pieces_join(const PieceArray *members, const Join *join, const IndexArray *timers, StringPool *strings,
                 Profile *profile)
{
    IndexArray timed = {0};
    for (size_t i = 0; i < timers->count; i++)
        if (!table_standard(join->parts.items[timers->items[i]].table, COLUMN_DURATION)->absent)
            ARRAY_PUSH(&timed, timers->items[i]);
    if (timed.count == 0) ARRAY_PUSH(&timed, timers->items[0]);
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
