#include "piece.h"

#define TIMES_USE "start and end times"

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
    profile->stated_rank = own->stated_rank;
    profile->has_calendar_clock = own->has_calendar_clock;
    profile->merged = own->merged;
    profile->assumption = own->assumption;
    profile->value_choices = own->value_choices;
    profile->list_path = own->list_path;
    profile->listed_metrics = own->listed_metrics;
    profile->untranslated = own->untranslated;
    profile->partial = own->partial;
    profile->following = own->following;
    piece_include(piece, profile, NULL);
    return profile;
}

static ProfileFile *find_file(const Profile *profile, const char *path)
{
    for (size_t i = 0; i < profile->files.count; i++)
        if (profile->files.items[i].path == path) return &profile->files.items[i];
    return NULL;
}

void piece_include(const Piece *piece, Profile *profile, const char *use)
{
    const Profile *own = piece->profile;
    if (own->files.count == 0) ARRAY_PUSH(&profile->files, (ProfileFile){own->path, use, piece->file->stamp});
    for (size_t i = 0; i < own->files.count; i++) {
        ProfileFile file = own->files.items[i];
        if (!file.use) file.use = use;
        if (!find_file(profile, file.path)) ARRAY_PUSH(&profile->files, file);
    }
    if (piece->profile->notices != profile->notices)
        notices_include(profile->notices, piece->profile->notices);
    machine_merge(&profile->machine, &piece->profile->machine);
    if (!profile->host) profile->host = piece->profile->host;
    profile->rows_left_out += piece->profile->rows_left_out;
}

const Piece *pieces_join(const PieceArray *members, const Join *join, const IndexArray *time_sources,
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
    const Piece *timer = &members->items[timed.items[0]];
    for (const Piece *member = members->items; one_suffices && member < ARRAY_END(members); member++)
        if (member->time_notices != timer->time_notices) notices_mute(member->time_notices);
    const char **use = &find_file(profile, timer->profile->path)->use;
    if (!*use || !span_ends_with(span_of(*use), TIMES_USE))
        *use = strings_printf(strings, "%s%s" TIMES_USE, *use ? *use : "", *use ? ", " : "");
    free(timed.items);
    return timer;
}
