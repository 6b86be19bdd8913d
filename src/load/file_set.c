#include "file_set.h"

#include "processes.h"

#include <countertop/load/recognition.h>

typedef struct Progress {
    Bundle *bundle;
    const BundleReader *reader;
    PieceArray pieces;
    const File *file; /* at hand */
    ByteSource *bytes;
    const Format *format;
    const File *showing; /* whose snapshots stand for the label until it is assembled; may be NULL */
    bool has_snapshots;  /* the file at hand */
} Progress;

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
    Progress *progress = input->listener;
    Error fault = {0};
    if (!check_snapshot(input, profile, &fault)) {
        bytes_refuse(progress->bytes, &fault);
        profile_release(profile);
        return;
    }
    const Piece piece = {progress->file, profile, input->time_notices, progress->format};
    if (profile->partial) {
        progress->has_snapshots = true;
        if (!progress->showing) progress->showing = progress->file;
        if (progress->showing == progress->file)
            progress->reader->show(progress->reader->listener,
                                   &(Assembled){piece_begin(&piece), piece.file, piece.format});
        profile_release(profile);
        return;
    }
    PieceArray *pieces = is_empty(profile) ? &progress->bundle->machines : &progress->pieces;
    ARRAY_PUSH(pieces, piece);
}

static void keep_first(Error **kept, const Error *error)
{
    if (!*kept) *kept = memory_copy(error, 1, sizeof *error);
}

static bool read_input(Progress *progress, Input *input, Task *task)
{
    if (!input_recognise(input, &progress->format, &task->error)) return false;
    const Format *format = progress->format;
    if (!format) return input_refuse(input, &task->error);
    progress->bytes = input->bytes;
    if (format->read) return format->read(input, task) && bytes_check_accepted(input->bytes, &task->error);
    Error alone = {0};
    error_input(&alone, input->path, 0, "%s: %s", format->name, format->when_alone);
    keep_first(&progress->bundle->excuse, &alone);
    return true;
}

static void note_fault(const Progress *progress, Error *error)
{
    Bundle *bundle = progress->bundle;
    const File *file = progress->file;
    if (file->named || progress->has_snapshots) keep_first(&bundle->failure, error);
    if (!file->beside) keep_first(&bundle->excuse, error);
    /* A fault in a file that this one draws on keeps its own place. */
    const bool is_own = error->file == file->path;
    const char *cause =
        strings_intern_text(progress->reader->engine->strings, is_own ? error_cause(error) : error->message);
    ARRAY_PUSH(&bundle->faults, (Notice){file->path, is_own ? error->line : 0, cause});
    *error = (Error){0};
}

static bool assemble(Progress *progress, Task *task)
{
    StringPool *strings = progress->reader->engine->strings;
    const size_t earlier = progress->bundle->profiles.count;
    bool has_processes = false;
    bool done = processes_split(&progress->pieces, strings, task, &has_processes);
    const size_t count = progress->pieces.count;
    PieceArray left = {memory_copy(progress->pieces.items, count, sizeof(Piece)), count, count};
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
        ARRAY_PUSH(&progress->bundle->profiles,
                   (Assembled){profile, lead.file, lead.format, by_label, lead.process});
    }
    free(left.items);
    return done && (!has_processes || processes_make_job(progress->bundle, earlier, strings, task));
}

static bool hand_over_early(Progress *progress, Task *task)
{
    const bool done = assemble(progress, task);
    pieces_done(&progress->pieces);
    progress->showing = NULL;
    if (done) progress->reader->take_early(progress->reader->listener, progress->bundle);
    return done;
}

static bool read_file(Progress *progress, const File *file, Task *task)
{
    const BundleReader *reader = progress->reader;
    ReadOptions options = reader->options;
    options.follow &= file == reader->followed;
    Input input = {.engine = reader->engine,
                   .options = &options,
                   .name = file->stem,
                   .notices = notices_new(reader->engine->strings),
                   .time_notices = notices_new(reader->engine->strings),
                   .publish = take_snapshot,
                   .listener = progress};
    notices_include(input.notices, input.time_notices);
    progress->file = file;
    progress->has_snapshots = false;
    bool done = input_open(&input, task, file->path);
    const bool spares = done && reader->shelf;
    if (spares) bytes_ration_files(input.bytes, reader->shelf);
    done = done && (!input.is_live || hand_over_early(progress, task)) && read_input(progress, &input, task);
    if (spares) bytes_close_files(input.bytes);
    input_close(&input);
    notices_release(input.time_notices);
    notices_release(input.notices);
    if (done || task->error.kind != ERROR_INPUT) return done;
    note_fault(progress, &task->error);
    return true;
}

bool bundle_read(Bundle *bundle, const BundleReader *reader, Task *task)
{
    Progress progress = {bundle, reader};
    bool done = true;
    for (FileRole role = FILE_MACHINE; role <= FILE_COMPANION; role++)
        for (size_t i = 0; done && i < bundle->files.count; i++)
            if (bundle->files.items[i]->role == role && (reader->goes_on || !bundle->failure))
                done = read_file(&progress, bundle->files.items[i], task);
    done = done && ((bundle->failure && !reader->goes_on) || assemble(&progress, task));
    pieces_done(&progress.pieces);
    return done;
}

void bundle_done(Bundle *bundle)
{
    for (size_t i = 0; i < bundle->profiles.count; i++) profile_release(bundle->profiles.items[i].profile);
    free(bundle->profiles.items);
    pieces_done(&bundle->machines);
    free(bundle->files.items);
    free(bundle->faults.items);
    free(bundle->excuse);
    free(bundle->failure);
    *bundle = (Bundle){0};
}
