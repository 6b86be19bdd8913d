#include "file_set.h"

#include "processes.h"

#include <countertop/load/recognition.h>

typedef struct SetReading {
    FileSet *set;
    const FileSetReader *reader;
    PieceArray pieces;
    const File *file; /* at hand */
    ByteSource *bytes;
    const Format *format;
    const File *showing; /* whose snapshots are shown until the set is assembled; may be NULL */
    bool has_snapshots;  /* the file at hand has published one */
} SetReading;

static bool is_empty(const Profile *profile)
{
    for (Subject subject = 0; subject < SUBJECT_COUNT; subject++)
        if (profile->tables[subject]) return false;
    return true;
}

static bool check_snapshot(const Input *input, const Profile *profile, Error *error)
{
    for (Subject subject = 0; subject < SUBJECT_COUNT; subject++)
        if (profile->tables[subject] && !table_check_channels(profile->tables[subject], input->path, error))
            return false;
    return bytes_check_accepted(input->bytes, error) &&
           (profile->partial || bytes_check_unchanged(input->bytes, error));
}

static void take_snapshot(const Input *input, Profile *profile)
{
    SetReading *reading = input->listener;
    Error fault = {0};
    if (!check_snapshot(input, profile, &fault)) {
        bytes_refuse(reading->bytes, &fault);
        profile_release(profile);
        return;
    }
    const Piece piece = {reading->file, profile, input->time_notices, reading->format};
    if (profile->partial) {
        reading->has_snapshots = true;
        if (!reading->showing) reading->showing = reading->file;
        if (reading->showing == reading->file)
            reading->reader->show(reading->reader->listener,
                                  &(Assembled){piece_begin(&piece), piece.file, piece.format});
        profile_release(profile);
        return;
    }
    PieceArray *pieces = is_empty(profile) ? &reading->set->machines : &reading->pieces;
    ARRAY_PUSH(pieces, piece);
}

static void keep_first(Error **kept, const Error *error)
{
    if (!*kept) *kept = memory_copy(error, 1, sizeof *error);
}

static bool read_input(SetReading *reading, Input *input, Task *task)
{
    if (!input_recognise(input, &reading->format, &task->error)) return false;
    const Format *format = reading->format;
    if (!format) return input_refuse(input, &task->error);
    reading->bytes = input->bytes;
    if (format->read) return format->read(input, task) && bytes_check_accepted(input->bytes, &task->error);
    Error alone = {0};
    error_input(&alone, input->path, 0, "%s: %s", format->name, format->when_alone);
    keep_first(&reading->set->refusal, &alone);
    return true;
}

static void note_fault(const SetReading *reading, Error *error)
{
    FileSet *set = reading->set;
    const File *file = reading->file;
    if (file->named || reading->has_snapshots) keep_first(&set->failure, error);
    if (!file->beside) keep_first(&set->refusal, error);
    /* An error in another file that this one needs keeps that file's name and line in its message. */
    const bool is_own = error->file == file->path;
    const char *cause =
        strings_intern_text(reading->reader->engine->strings, is_own ? error_cause(error) : error->message);
    ARRAY_PUSH(&set->faults, (Notice){file->path, is_own ? error->line : 0, cause});
    *error = (Error){0};
}

static bool assemble(SetReading *reading, Task *task)
{
    StringPool *strings = reading->reader->engine->strings;
    const size_t earlier = reading->set->profiles.count;
    bool has_processes = false;
    bool done = processes_split(&reading->pieces, strings, task, &has_processes);
    const size_t count = reading->pieces.count;
    PieceArray left = {memory_copy(reading->pieces.items, count, sizeof(Piece)), count, count};
    for (bool first = true, are_ordered = false; done && left.count > 0; first = false) {
        const bool are_passes = !are_ordered && file_joins_as_pass(left.items[0].file);
        if (!are_passes && !are_ordered) pieces_order(&left);
        are_ordered = !are_passes;
        const Piece lead = left.items[0];
        Profile *profile = (are_passes ? assemble_passes : assemble_execution)(&left, strings, task);
        done = profile != NULL;
        if (!done) break;
        const bool by_label =
            first && (profile->files.count > 1 || (lead.file->role == FILE_JOINED && !lead.file->named));
        ARRAY_PUSH(&reading->set->profiles,
                   (Assembled){profile, lead.file, lead.format, by_label, lead.process});
    }
    free(left.items);
    return done && (!has_processes || processes_make_job(reading->set, earlier, strings, task));
}

static bool hand_over_early(SetReading *reading, Task *task)
{
    const bool done = assemble(reading, task);
    pieces_done(&reading->pieces);
    reading->showing = NULL;
    if (done) reading->reader->take_early(reading->reader->listener, reading->set);
    return done;
}

static bool read_file(SetReading *reading, const File *file, Task *task)
{
    const FileSetReader *reader = reading->reader;
    ReadOptions options = reader->options;
    options.follow &= file == reader->followed;
    Input input = {.engine = reader->engine,
                   .options = &options,
                   .name = file->stem,
                   .notices = notices_new(reader->engine->strings),
                   .time_notices = notices_new(reader->engine->strings),
                   .publish = take_snapshot,
                   .listener = reading};
    notices_include(input.notices, input.time_notices);
    reading->file = file;
    reading->has_snapshots = false;
    bool done = input_open(&input, task, file->path);
    const bool rations = done && reader->shared_spool;
    if (rations) bytes_ration_files(input.bytes, reader->shared_spool);
    done = done && (!input.is_live || hand_over_early(reading, task)) && read_input(reading, &input, task);
    if (rations) bytes_close_files(input.bytes);
    input_close(&input);
    notices_release(input.time_notices);
    notices_release(input.notices);
    if (done || task->error.kind != ERROR_INPUT) return done;
    note_fault(reading, &task->error);
    return true;
}

bool file_set_read(FileSet *set, const FileSetReader *reader, Task *task)
{
    SetReading reading = {set, reader};
    bool done = true;
    for (FileRole role = FILE_MACHINE; role <= FILE_COMPANION; role++)
        for (size_t i = 0; done && i < set->files.count; i++)
            if (set->files.items[i]->role == role && (reader->goes_on || !set->failure))
                done = read_file(&reading, set->files.items[i], task);
    done = done && ((set->failure && !reader->goes_on) || assemble(&reading, task));
    pieces_done(&reading.pieces);
    return done;
}

void file_set_done(FileSet *set)
{
    for (size_t i = 0; i < set->profiles.count; i++) profile_release(set->profiles.items[i].profile);
    free(set->profiles.items);
    pieces_done(&set->machines);
    free(set->files.items);
    free(set->faults.items);
    free(set->refusal);
    free(set->failure);
    *set = (FileSet){0};
}
