#include "file_set.h"

#include "execution.h"
#include "passes.h"
#include "preview.h"
#include "processes.h"

#include <countertop/load/recognition.h>

/* The refusal of a file that only matters if its set gives no profile. */
typedef struct HeldRefusal {
    const File *file;
    Error error;
} HeldRefusal;

typedef struct SetReading {
    FileSet *set;
    const FileSetReader *reader;
    PieceArray pieces;
    const File *file; /* at hand */
    ByteSource *bytes;
    const Format *format;
    const File *showing; /* whose snapshots are shown until the set is assembled; may be NULL */
    bool has_snapshots;  /* the file at hand has published one */
    bool shares_log;     /* another format has read it already */
    ARRAY(HeldRefusal) held;
    ARRAY(const File *) derived; /* files of a derived format, which wait for the others */
    bool reads_derived;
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
    if (!input->bytes) return true;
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
    profile->machine.hardware |= reading->format->hardware;
    const Piece piece = {reading->file, profile, input->time_notices, reading->format,
                         .shares_log = reading->shares_log};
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

static bool read_as(SetReading *reading, const Format *format, const Input *input, Task *task)
{
    reading->format = format;
    reading->bytes = input->bytes;
    if (format->read) return format->read(input, task) && bytes_check_accepted(input->bytes, &task->error);
    Error alone = {0};
    error_input(&alone, input->path, 0, "%s: %s", format->name, format->when_alone);
    keep_first(&reading->set->side_refusal, &alone);
    return true;
}

/* Among other files it might be a companion, whose rows would be no preview of the profile. And once its rows
 * have been shown it can no longer be skipped, as a damaged file in a folder is. */
static void show_preview(SetReading *reading, const Input *input, const Task *task)
{
    const bool is_needed =
        reading->set->files.count == 1 && (reading->file->named || reading->reader->is_only_set);
    if (!input->options->progressive || input->head_is_all || input->is_live || !is_needed) return;
    const Preview preview = preview_read(input, task);
    if (!preview.profile) return;
    reading->format = preview.format;
    reading->bytes = input->bytes;
    take_snapshot(input, preview.profile);
}

static bool read_input(SetReading *reading, Input *input, Task *task)
{
    show_preview(reading, input, task);
    FormatArray formats = {0};
    bool done = input_list_formats(input, task, &formats);
    if (done && formats.items[0]->is_derived && !reading->reads_derived && reading->file->is_regular) {
        ARRAY_PUSH(&reading->derived, reading->file);
        formats.count = 0;
    }
    for (size_t i = 0; done && i < formats.count; i++) {
        reading->shares_log = i > 0;
        const size_t first = reading->pieces.count;
        done = read_as(reading, formats.items[i], input, task);
        const size_t count = reading->pieces.count - first;
        for (size_t k = 0; count > 1 && k < count; k++) reading->pieces.items[first + k].part = k + 1;
    }
    free(formats.items);
    return done;
}

static void note_fault(const SetReading *reading, const File *file, const Error *error)
{
    FileSet *set = reading->set;
    if (file->named || (file == reading->file && reading->has_snapshots)) keep_first(&set->failure, error);
    if (!file->beside) keep_first(&set->refusal, error);
    /* An error in another file that this one needs keeps that file's name and line in its message. */
    const bool is_own = error->file == file->path;
    const char *cause =
        strings_intern_text(reading->reader->engine->strings, is_own ? error_cause(error) : error->message);
    ARRAY_PUSH(&set->faults, (Notice){file->path, is_own ? error->line : 0, cause});
}

/* A shell's pattern names side files too, so even those that were named pass in silence if anything opens. An
 * empty file is only missed where the user, or its name, promises measurements. */
static void take_refusal(SetReading *reading, Aside aside, const Error *error)
{
    const File *file = reading->file;
    const bool is_missed = file->named || file->is_declared || reading->reader->is_in_series;
    if (aside == ASIDE_SIDE_FILE || file_is_about_folder(file->path) || (aside == ASIDE_EMPTY && !is_missed))
        keep_first(&reading->set->side_refusal, error);
    else if (aside == ASIDE_OTHER_FORM)
        ARRAY_PUSH(&reading->held, (HeldRefusal){file, *error});
    else
        note_fault(reading, file, error);
}

/* Replaces the pieces with one for each execution or workload. */
static bool put_together(PieceArray *pieces, StringPool *strings, Task *task)
{
    PieceArray left = {memory_copy(pieces->items, pieces->count, sizeof(Piece)), pieces->count,
                       pieces->count};
    PieceArray wholes = {0};
    bool done = true;
    for (bool are_ordered = false; done && left.count > 0;) {
        const bool are_passes = !are_ordered && file_joins_as_pass(left.items[0].file);
        if (!are_passes && !are_ordered) pieces_order(&left);
        are_ordered = !are_passes;
        Piece lead = left.items[0];
        lead.profile = (are_passes ? assemble_passes : assemble_execution)(&left, strings, task);
        done = lead.profile != NULL;
        if (done) ARRAY_PUSH(&wholes, lead);
    }
    free(left.items);
    pieces_done(pieces);
    *pieces = wholes;
    return done && executions_join_passes(pieces, strings, task);
}

/* Sets what `own` would be listed as among the files of `other`, or NULL if it has something to add. */
static bool find_repetition(const Assembled *own, const Assembled *other, Task *task, const char **use)
{
    Table *const *tables = own->profile->tables;
    bool agree = false;
    bool done = true;
    if (tables[SUBJECT_DISPATCHES] && other->format->holds_execution && !own->format->holds_execution)
        done = profile_repeats(own->profile, other->profile, task, &agree);
    else if (!tables[SUBJECT_DISPATCHES] && tables[SUBJECT_SUMMARIES] && other < own)
        done = profile_reproduces(other->profile, tables[SUBJECT_SUMMARIES], task, &agree);
    *use = !agree ? NULL : tables[SUBJECT_DISPATCHES] ? "nothing: it repeats the database" : STATISTICS_USE;
    return done;
}

/* Statistics add nothing to an earlier profile that reproduces them, nor does a trace to the database that it
 * was made from. Those of a whole job only fit once its processes are put together. */
static bool absorb_repetitions(FileSet *set, size_t first, Task *task)
{
    Assembled *profiles = set->profiles.items;
    for (size_t i = set->profiles.count; i-- > first;) {
        for (size_t k = first; k < set->profiles.count; k++) {
            const char *use = NULL;
            if (!find_repetition(&profiles[i], &profiles[k], task, &use)) return false;
            if (!use) continue;
            piece_include(&(Piece){profiles[i].file, profiles[i].profile}, profiles[k].profile, use);
            profile_release(profiles[i].profile);
            memmove(&profiles[i], &profiles[i + 1], (--set->profiles.count - i) * sizeof *profiles);
            break;
        }
    }
    return true;
}

/* Leaves no pieces. */
static bool assemble(SetReading *reading, Task *task)
{
    FileSet *set = reading->set;
    StringPool *strings = reading->reader->engine->strings;
    const size_t earlier = set->profiles.count;
    const bool done =
        processes_split(&reading->pieces, strings, task) && put_together(&reading->pieces, strings, task);
    for (size_t i = 0; done && i < reading->pieces.count; i++) {
        const Piece *lead = &reading->pieces.items[i];
        const bool by_label = i == 0 && (lead->profile->files.count > 1 ||
                                         (lead->file->role == FILE_JOINED && !lead->file->named));
        ARRAY_PUSH(&set->profiles, (Assembled){profile_retain(lead->profile), lead->file, lead->format,
                                               by_label, lead->process, lead->part, lead->shares_log});
    }
    pieces_done(&reading->pieces);
    return done && processes_make_jobs(set, earlier, strings, task) && absorb_repetitions(set, earlier, task);
}

static bool hand_over_early(SetReading *reading, Task *task)
{
    const bool done = assemble(reading, task);
    reading->showing = NULL;
    return done && reading->reader->take_early(reading->reader->listener, reading->set, task);
}

static bool read_whole_folder(SetReading *reading, Input *input, Task *task)
{
    input->path = reading->file->path;
    reading->format = reading->file->folder_format;
    reading->shares_log = false;
    return reading->format->read(input, task);
}

static bool open_and_read(SetReading *reading, Input *input, Task *task)
{
    ByteSource *shared_spool = reading->reader->shared_spool;
    bool done = input_open(input, task, reading->file->path);
    const bool rations = done && shared_spool;
    if (rations) bytes_ration_files(input->bytes, shared_spool);
    Workers *workers = task->workers;
    if (input->head_is_all && !input->is_live) task->workers = NULL; /* starting a thread would take longer */
    done = done && (!input->is_live || hand_over_early(reading, task)) && read_input(reading, input, task);
    task->workers = workers;
    if (rations) bytes_close_files(input->bytes);
    return done;
}

static bool read_file(SetReading *reading, const File *file, Task *task)
{
    const FileSetReader *reader = reading->reader;
    ReadOptions options = reader->options;
    options.follow &= file == reader->followed;
    Aside aside = ASIDE_NONE;
    Input input = {.engine = reader->engine,
                   .options = &options,
                   .name = file->stem,
                   .is_found = !file->named,
                   .aside = &aside,
                   .notices = notices_new(reader->engine->strings),
                   .time_notices = notices_new(reader->engine->strings),
                   .publish = take_snapshot,
                   .listener = reading};
    notices_include(input.notices, input.time_notices);
    reading->file = file;
    reading->has_snapshots = false;
    const bool done = (file->folder_format ? read_whole_folder : open_and_read)(reading, &input, task);
    input_close(&input);
    notices_release(input.time_notices);
    notices_release(input.notices);
    if (done || task->error.kind != ERROR_INPUT) return done;
    take_refusal(reading, reading->has_snapshots ? ASIDE_NONE : aside, &task->error);
    task->error = (Error){0};
    return true;
}

static bool read_derived(SetReading *reading, Task *task)
{
    for (size_t i = 0; i < reading->pieces.count; i++)
        if (piece_table(&reading->pieces.items[i], SUBJECT_DISPATCHES)) return true;
    reading->reads_derived = true;
    bool done = true;
    for (size_t i = 0; done && i < reading->derived.count; i++)
        done = read_file(reading, reading->derived.items[i], task);
    return done;
}

bool file_set_read(FileSet *set, const FileSetReader *reader, Task *task)
{
    SetReading reading = {set, reader, .reads_derived = set->files.count == 1};
    bool done = true;
    for (FileRole role = FILE_MACHINE; role <= FILE_COMPANION; role++)
        for (size_t i = 0; done && i < set->files.count; i++)
            if (set->files.items[i]->role == role && (reader->is_in_series || !set->failure))
                done = read_file(&reading, set->files.items[i], task);
    done = done && read_derived(&reading, task);
    done = done && ((set->failure && !reader->is_in_series) || assemble(&reading, task));
    for (size_t i = 0; set->profiles.count == 0 && i < reading.held.count; i++)
        note_fault(&reading, reading.held.items[i].file, &reading.held.items[i].error);
    free(reading.held.items);
    free(reading.derived.items);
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
    free(set->side_refusal);
    free(set->failure);
    *set = (FileSet){0};
}
