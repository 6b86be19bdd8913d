/* Sorts the files into sets and series, reads them, and publishes the profiles that they make. */
#include <countertop/load/event_list.h>
#include <countertop/load/experiment.h>
#include <countertop/load/load.h>

#include "combination.h"
#include "file_choices.h"
#include "file_set.h"
#include "files.h"
#include "job.h"
#include "pass_files.h"
#include "rank_names.h"
#include "ranks.h"
#include "short_names.h"
#include "stack.h"
#include "stated_ranks.h"

#include <countertop/base/host.h>
#include <countertop/model/dispatches.h>

#include <inttypes.h>
#include <sys/stat.h>

/* The descriptions of one folder, or of one execution, as a chain. */
typedef struct MachineFile {
    Piece piece;
    uint32_t next; /* NO_INDEX after the last */
} MachineFile;

typedef struct Loader {
    const LoadRequest *request;
    StringPool *strings;
    FileSetReader reader;
    FileArray files;
    ShortNames names;
    ARRAY(FileSet) sets;
    ARRAY(MachineFile) machines;
    HashIndex machines_by_scope;
    size_t profile_count;
    /* Any later file may be of the same job as one that states its rank, so from the first such file on the
     * profiles wait, in their order. Only those that state a rank have their `file`. */
    ARRAY(Assembled) waiting;
    Error refusal;      /* the first fault, in case nothing opens */
    Error side_refusal; /* the same for side files */
} Loader;

static uint32_t find_machines(const Loader *loader, const char *scope)
{
    HashProbe probe = hash_probe(&loader->machines_by_scope, hash_mix(0, string_id(scope)));
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (file_scope(loader->machines.items[i].piece.file) == scope) return i;
    return NO_INDEX;
}

/* Takes over a set's descriptions of machines, and keeps the first refusal in case nothing opens. */
static void loader_take_machines(Loader *loader, FileSet *set)
{
    for (size_t i = 0; i < set->machines.count; i++) {
        const char *scope = file_scope(set->machines.items[i].file);
        const uint32_t index = (uint32_t)loader->machines.count;
        uint32_t last = find_machines(loader, scope);
        ARRAY_PUSH(&loader->machines, (MachineFile){set->machines.items[i], NO_INDEX});
        MachineFile *machines = loader->machines.items;
        while (last != NO_INDEX && machines[last].next != NO_INDEX) last = machines[last].next;
        if (last == NO_INDEX)
            hash_index_add(&loader->machines_by_scope, hash_mix(0, string_id(scope)), index);
        else
            machines[last].next = index;
    }
    set->machines.count = 0;
    if (set->refusal && loader->refusal.kind == ERROR_NONE) loader->refusal = *set->refusal;
    if (set->side_refusal && loader->side_refusal.kind == ERROR_NONE)
        loader->side_refusal = *set->side_refusal;
}

static void include_machines(const Loader *loader, const char *scope, const File *file, Profile *profile)
{
    const MachineFile *machines = loader->machines.items;
    for (uint32_t i = find_machines(loader, scope); i != NO_INDEX; i = machines[i].next) {
        if (!file_describes(machines[i].piece.file, file)) continue;
        piece_include(&machines[i].piece, profile, "the machine");
    }
}

/* Gives a profile its machine and its origin of time. */
static void loader_complete(const Loader *loader, const Assembled *assembled)
{
    Profile *profile = assembled->profile;
    if (loader->machines.count > 0 &&
        (profile->tables[SUBJECT_DISPATCHES] || profile->tables[SUBJECT_SUMMARIES])) {
        const File own =
            file_describe(loader->strings, assembled->file->path); /* as before --join and --split */
        if (own.label != own.folder) include_machines(loader, own.label, &own, profile);
        include_machines(loader, own.folder, &own, profile);
    }
    if (profile->rank_count == 0) dispatches_share_origin(profile);
}

static const char *loader_name(Loader *loader, const Assembled *assembled)
{
    if (assembled->by_label && assembled->file->choice == FILE_JOINED_BY_HAND) return assembled->file->label;
    const char *name = short_name_of(&loader->names, assembled->file, assembled->by_label);
    if (assembled->shares_log)
        name = strings_printf(loader->strings, "%s (%s)", name, assembled->format->name);
    return assembled->part > 0 ? strings_printf(loader->strings, "%s #%zu", name, assembled->part) : name;
}

/* Takes over a snapshot. One that is partial will be replaced by the next. */
static void loader_publish(Loader *loader, Profile *profile)
{
    if (loader->waiting.count > 0) {
        if (!profile->partial) ARRAY_PUSH(&loader->waiting, (Assembled){profile_retain(profile)});
        profile_release(profile);
        return;
    }
    const size_t index = loader->profile_count;
    loader->profile_count += !profile->partial;
    loader->request->publish(loader->request->listener, index, profile);
}

/* Fails with a set's failure, or else lists its faults as skipped files. */
static bool loader_report(const Loader *loader, const FileSet *set, Error *error)
{
    if (set->failure) *error = *set->failure;
    for (size_t i = 0; !set->failure && i < set->faults.count; i++) {
        const Notice *fault = &set->faults.items[i];
        notices_add(loader->request->skipped, fault->file, fault->line, "skipped: %s", fault->message);
    }
    return !set->failure;
}

/* Publishing the profiles that state their ranks. */

static bool states_rank(const Assembled *assembled)
{
    return assembled->profile->stated_rank.is_stated && assembled->file->choice == FILE_LEFT_TO_ITS_NAME;
}

static Profile *assemble_stated(Loader *loader, const Rank *ranks, size_t count, NameArray *names, Task *task)
{
    Profile *profile = count == 1 ? profile_retain(ranks->own.profile)
                                  : job_assemble(NAMED_BY_CONTENT, ranks, count, loader->strings, task);
    if (!profile) return NULL;
    if (count == 1)
        profile->name = loader_name(loader, &ranks->own);
    else if (ranks->own.part > 0)
        profile->name = short_name_of(&loader->names, ranks->own.file, false);
    else
        profile->name = stated_job_name(loader->strings, ranks, count, names);
    if (count > 1 && ranks->own.part == 0) ranks_note_doubts(NAMED_BY_CONTENT, ranks, count, profile);
    return profile;
}

/* Each job takes the place of the first of its files. */
static bool publish_waiting(Loader *loader, Task *task)
{
    const Assembled *waiting = loader->waiting.items;
    const size_t total = loader->waiting.count;
    loader->waiting.count = 0;
    RankArray ranks = {0};
    bool done = true;
    for (size_t i = 0; done && i < total; i++) {
        if (!waiting[i].file) continue;
        const RankName name = {.number = waiting[i].profile->stated_rank.rank};
        done = ranks_describe(total == 1 ? NAMED_BY_HAND : NAMED_BY_CONTENT, &name, &waiting[i], 1, task,
                              &ranks);
        if (done) ranks.items[ranks.count - 1].position = i;
    }
    if (done) stated_ranks_group(&ranks);
    if (done && !loader->request->options.stacks) ranks_note_separations(&ranks, loader->request->skipped);
    NameArray names = {0};
    for (size_t i = 0, next = 0; done && i < total; i++) {
        if (!waiting[i].file) loader_publish(loader, profile_retain(waiting[i].profile));
        if (next == ranks.count || ranks.items[next].group != i) continue;
        const size_t count = ranks_in_group(ranks.items + next, ranks.count - next);
        Profile *profile = assemble_stated(loader, ranks.items + next, count, &names, task);
        done = profile != NULL;
        if (done) loader_publish(loader, profile);
        next += count;
    }
    free(names.items);
    ranks_done(&ranks);
    for (size_t i = 0; i < total; i++) profile_release(waiting[i].profile);
    return done;
}

/* Loading the sets that are named like the ranks of a job. */

enum { SNAPSHOT_INTERVAL_NS = 200000000, WORK_PER_SNAPSHOT_COST = 16, MOST_LISTED_GAPS = 10 };

typedef struct SeriesLoad {
    Loader *loader;
    const RankSeries *series;
    const Task *task;
    RankArray ranks; /* so far */
    int64_t start;
    int64_t next_snapshot;
} SeriesLoad;

static FileSet *set_of(const SeriesLoad *load, size_t member)
{
    return &load->loader->sets.items[load->series->members.items[member].label];
}

/* A job that is all that a folder holds is called after it. */
static const char *name_job(const SeriesLoad *load, size_t earlier_jobs)
{
    const Loader *loader = load->loader;
    const LoadRequest *request = loader->request;
    Span name = span_of(load->series->pattern);
    if (request->path_count == 1 && load->series->members.count == loader->sets.count)
        name = path_tail(span_of(folder_label(loader->strings, request->paths[0])), 1);
    if (span_ends_with(name, "/")) name.length--;
    const char *repaired = strings_intern_repaired(loader->strings, name);
    return earlier_jobs == 0 ? repaired
                             : strings_printf(loader->strings, "%s #%zu", repaired, earlier_jobs + 1);
}

/* Fails if two ranks of a job have the same number, which only --ranks can cause. */
static bool check_numbers(const RankArray *grouped, Error *error)
{
    const Rank *ranks = grouped->items;
    for (size_t i = 1; i < grouped->count; i++)
        if (ranks[i].group == ranks[i - 1].group && ranks[i].number == ranks[i - 1].number)
            return error_usage(error,
                               "--ranks captures %" PRId64 " in both %s and %s; capture what tells the ranks "
                               "apart, or nothing to number them in order",
                               ranks[i].number, ranks[i - 1].own.profile->path, ranks[i].own.profile->path);
    return true;
}

/* Publishes a partial snapshot of the first job among the ranks, and leaves their order as it is. */
static bool show_ranks(SeriesLoad *load, const RankArray *ranks, Task *task)
{
    if (ranks->count == 0 || !can_be_combined(ranks->items[0].own.profile) ||
        ranks->items[0].own.profile->rank_count > 0)
        return true;
    const RankNaming naming = load->series->naming;
    RankArray grouped = {memory_copy(ranks->items, ranks->count, sizeof(Rank)), ranks->count};
    ranks_group(naming, &grouped);
    const size_t count = ranks_in_group(grouped.items, grouped.count);
    Profile *job = check_numbers(&grouped, &task->error)
                       ? job_assemble(naming, grouped.items, count, load->loader->strings, task)
                       : NULL;
    free(grouped.items);
    if (!job) return false;
    job->name = name_job(load, 0);
    job->partial = true;
    loader_publish(load->loader, job);
    return true;
}

/* Only the first member publishes snapshots. Members are collected in order, so no other thread uses the
 * loader meanwhile. */
static void show_first(void *listener, const Assembled *snapshot)
{
    SeriesLoad *load = listener;
    Task task = {load->task->workers, load->task->control, .nested = true};
    RankArray ranks = {0};
    loader_complete(load->loader, snapshot);
    /* A failure that matters will come again when the file is whole. */
    if (ranks_describe(load->series->naming, load->series->members.items, snapshot, 1, &task, &ranks))
        show_ranks(load, &ranks, &task);
    ranks_done(&ranks);
    profile_release(snapshot->profile);
}

/* Where all members are read at once, the progress of the first is shown for all. */
static bool are_few(const SeriesLoad *load)
{
    return load->task->workers && load->series->members.count <= load->task->workers->threads;
}

static bool read_member(Task *task, void *context, size_t step, void **product)
{
    SeriesLoad *load = context;
    FileSetReader reader = load->loader->reader;
    reader.options.progressive &= step == 0;
    reader.is_in_series = true;
    reader.show = show_first;
    reader.listener = load;
    TaskControl own = {.whole = task->control};
    Task part = {task->workers, step == 0 && are_few(load) ? task->control : &own};
    FileSet *set = set_of(load, step);
    RankArray ranks = {0};
    const bool done = file_set_read(set, &reader, &part) &&
                      ranks_describe(load->series->naming, &load->series->members.items[step],
                                     set->profiles.items, set->profiles.count, &part, &ranks);
    if (done) {
        *product = memory_copy(&ranks, 1, sizeof ranks);
        return true;
    }
    ranks_done(&ranks);
    task->error = part.error;
    return false;
}

static void dispose_ranks(void *context, void *product)
{
    (void)context;
    ranks_done(product);
    free(product);
}

static bool collect_member(Task *task, void *context, size_t step, void *product)
{
    SeriesLoad *load = context;
    RankArray *ranks = product;
    const size_t members = load->series->members.count;
    loader_take_machines(load->loader, set_of(load, step));
    for (size_t i = 0; i < ranks->count; i++) {
        loader_complete(load->loader, &ranks->items[i].own);
        if (load->series->naming != NAMED_BY_HAND && states_rank(&ranks->items[i].own)) {
            profile_retain(ranks->items[i].own.profile);
            ARRAY_PUSH(&load->loader->waiting, ranks->items[i].own);
            continue;
        }
        ARRAY_PUSH(&load->ranks, ranks->items[i]);
        ranks->items[i].kernels.items = NULL;
    }
    if (task->control && !are_few(load)) task->control->percent = (unsigned)((step + 1) * 100 / members);
    const int64_t before = host_clock();
    if (!load->loader->reader.options.progressive || before < load->next_snapshot || ranks->count == 0 ||
        step + 1 == members)
        return true;
    const bool done = show_ranks(load, &load->ranks, task);
    const int64_t after = host_clock();
    /* Each snapshot starts the queries again on all its rows, so together they must not grow faster than
     * those. */
    const int64_t interval = MAX(after - load->start, SNAPSHOT_INTERVAL_NS);
    load->next_snapshot = after + MAX((after - before) * WORK_PER_SNAPSHOT_COST, interval);
    return done;
}

static void note_faults(const SeriesLoad *load, Notices *notices)
{
    for (size_t i = 0; i < load->series->members.count; i++) {
        const FileSet *set = set_of(load, i);
        for (size_t k = 0; k < set->faults.count; k++) {
            const Notice *fault = &set->faults.items[k];
            if (set->profiles.count > 0 || load->series->naming == NAMED_BY_PROCESS)
                notices_add(notices, fault->file, fault->line, "skipped: %s", fault->message);
            else
                notices_add(notices, fault->file, fault->line, "rank %" PRId64 " is left out: %s",
                            load->series->members.items[i].number, fault->message);
        }
    }
}

typedef struct Gaps {
    int64_t next; /* the rank that should come */
    size_t count;
    uint64_t ranks;
    Text list;
} Gaps;

static void pass_rank(Gaps *gaps, int64_t number)
{
    if (number > gaps->next && gaps->count++ < MOST_LISTED_GAPS) {
        text_printf(&gaps->list, "%s%" PRId64, gaps->count > 1 ? ", " : "", gaps->next);
        if (number - 1 > gaps->next) text_printf(&gaps->list, "-%" PRId64, number - 1);
    }
    gaps->ranks += (uint64_t)(number - gaps->next);
    gaps->next = number + 1;
}

/* Notes the ranks that the job lacks, except those that could not be read, which have their own notices. */
static void note_gaps(const SeriesLoad *load, const Rank *ranks, size_t count, const Profile *job)
{
    Gaps gaps = {0};
    const RankName *members = load->series->members.items;
    const size_t member_count = load->series->members.count;
    for (size_t i = 0, held = 0; i < member_count; i++) {
        const FileSet *set = set_of(load, i);
        const bool is_held = held < count && ranks[held].number == members[i].number;
        held += is_held;
        if (is_held || (set->profiles.count == 0 && set->faults.count > 0))
            pass_rank(&gaps, members[i].number);
    }
    pass_rank(&gaps, members[member_count - 1].number + 1);
    if (gaps.count > MOST_LISTED_GAPS)
        text_printf(&gaps.list, " and others, %s in all,", label_count(gaps.ranks).text);
    if (gaps.ranks > 0)
        notices_add(job->notices, job->name, 0, "%s %s %s missing from the job",
                    gaps.ranks == 1 ? "rank" : "ranks", text_string(&gaps.list),
                    gaps.ranks == 1 ? "is" : "are");
    text_done(&gaps.list);
}

static bool publish_groups(const SeriesLoad *load, Task *task)
{
    Loader *loader = load->loader;
    const RankNaming naming = load->series->naming;
    Notices *faults = notices_new(loader->strings);
    note_faults(load, faults);
    Notices *separations = notices_new(loader->strings);
    if (!loader->request->options.stacks) ranks_note_separations(&load->ranks, separations);
    bool done = true;
    for (size_t first = 0, count = 0, jobs = 0; done && first < load->ranks.count; first += count) {
        const Rank *ranks = load->ranks.items + first;
        count = ranks_in_group(ranks, load->ranks.count - first);
        Profile *profile = count == 1 ? profile_retain(ranks->own.profile)
                                      : job_assemble(naming, ranks, count, loader->strings, task);
        done = profile != NULL;
        if (!done) break;
        profile->name = count == 1 ? loader_name(loader, &ranks->own) : name_job(load, jobs++);
        if (count > 1) notices_include(profile->notices, faults);
        if (count > 1 && (naming == NAMED_BY_RANK || naming == NAMED_BY_NUMBER) &&
            notices_count(separations) == 0)
            note_gaps(load, ranks, count, profile);
        if (count > 1) ranks_note_doubts(naming, ranks, count, profile);
        notices_include(profile->notices, separations);
        loader_publish(loader, profile);
    }
    notices_release(separations);
    notices_release(faults);
    return done;
}

/* Reads the sets of a series in parallel, and publishes its jobs and the profiles that are in none. */
static bool load_series(Loader *loader, const RankSeries *series, Task *task)
{
    SeriesLoad load = {loader, series, task, .start = host_clock()};
    const bool nested = task->nested;
    task->nested = true; /* progress counts the members that are done, not those begun */
    bool done =
        task_run(task, &(Pipeline){series->members.count, &load, read_member, collect_member, dispose_ranks});
    if (done) ranks_group(series->naming, &load.ranks);
    if (done && loader->request->options.stacks && series->naming == NAMED_BY_NUMBER)
        ranks_separate_for_stack(&load.ranks, series->members.count == loader->sets.count);
    bool has_job = false;
    for (size_t i = 1; i < load.ranks.count; i++)
        has_job |= load.ranks.items[i].group == load.ranks.items[i - 1].group;
    for (size_t i = 0; done && !has_job && i < series->members.count; i++)
        done = loader_report(loader, set_of(&load, i), &task->error);
    done = done && check_numbers(&load.ranks, &task->error) && publish_groups(&load, task);
    task->nested = nested;
    for (size_t i = 0; i < series->members.count; i++) file_set_done(set_of(&load, i));
    ranks_done(&load.ranks);
    return done;
}

/* Takes over the profile. */
static void publish_alone(void *listener, const Assembled *assembled)
{
    Loader *loader = listener;
    loader_complete(loader, assembled);
    if (states_rank(assembled)) {
        ARRAY_PUSH(&loader->waiting, *assembled);
        return;
    }
    assembled->profile->name = loader_name(loader, assembled);
    loader_publish(loader, assembled->profile);
}

static void publish_set(void *listener, FileSet *set)
{
    loader_take_machines(listener, set);
    for (size_t i = 0; i < set->profiles.count; i++) publish_alone(listener, &set->profiles.items[i]);
    set->profiles.count = 0;
}

/* A live input may never end, so nothing waits for it. */
static bool publish_before_live(void *listener, FileSet *set, Task *task)
{
    publish_set(listener, set);
    return publish_waiting(listener, task);
}

static bool load_alone(Loader *loader, FileSet *set, Task *task)
{
    const bool done = file_set_read(set, &loader->reader, task) && loader_report(loader, set, &task->error);
    if (done) publish_set(loader, set);
    file_set_done(set);
    return done;
}

typedef struct MachinesLoad {
    Loader *loader;
    ARRAY(FileSet) sets; /* of one file each */
} MachinesLoad;

static bool read_machine(Task *task, void *context, size_t step, void **product)
{
    (void)product;
    const MachinesLoad *load = context;
    FileSetReader reader = load->loader->reader;
    reader.options.progressive = false;
    Task part = {task->workers, &(TaskControl){.whole = task->control}};
    const bool done = file_set_read(&load->sets.items[step], &reader, &part);
    if (!done) task->error = part.error;
    return done;
}

/* Sets `taken` for the files that describe machines. */
static bool load_machines(Loader *loader, bool *taken, Task *task)
{
    MachinesLoad load = {loader};
    for (size_t i = 0; i < loader->files.count; i++) {
        const File *file = &loader->files.items[i];
        if (file->role != FILE_MACHINE) continue;
        FileSet set = {0};
        ARRAY_PUSH(&set.files, file);
        ARRAY_PUSH(&load.sets, set);
    }
    bool done = task_run(task, &(Pipeline){load.sets.count, &load, read_machine});
    for (size_t i = 0; i < load.sets.count; i++) {
        FileSet *set = &load.sets.items[i];
        const File *file = set->files.items[0];
        done = done && loader_report(loader, set, &task->error);
        loader_take_machines(loader, set);
        /* Whatever its name, a file with measurements is a profile, unless nobody asked for it. */
        taken[file - loader->files.items] = set->profiles.count == 0 || file->beside;
        file_set_done(set);
    }
    free(load.sets.items);
    return done;
}

static FileSet *set_for(Loader *loader, HashIndex *by_label, const char *label)
{
    const uint64_t hash = hash_span(span_of(label));
    HashProbe probe = hash_probe(by_label, hash);
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (loader->sets.items[i].files.items[0]->label == label) return &loader->sets.items[i];
    hash_index_add(by_label, hash, (uint32_t)loader->sets.count);
    ARRAY_PUSH(&loader->sets, (FileSet){0});
    return &loader->sets.items[loader->sets.count - 1];
}

static bool list_sets(Loader *loader, Task *task)
{
    bool *taken = memory_zeroed(loader->files.count, sizeof *taken);
    const bool done = load_machines(loader, taken, task);
    HashIndex by_label = {0};
    for (size_t i = 0; done && i < loader->files.count; i++) {
        if (taken[i]) continue;
        FileSet *set = set_for(loader, &by_label, loader->files.items[i].label);
        ARRAY_PUSH(&set->files, &loader->files.items[i]);
    }
    hash_index_done(&by_label);
    free(taken);
    return done;
}

/* The first of its files that --ranks matches; NULL if there is none. */
static const File *chosen_as_rank(const FileSet *set)
{
    for (size_t i = 0; i < set->files.count; i++)
        if (set->files.items[i]->is_rank) return set->files.items[i];
    return NULL;
}

/* The folder that the user named. Only what follows it in a path may name ranks and hosts. */
static const char *root_of(const LoadRequest *request)
{
    return request->path_count == 1 ? request->paths[0] : "";
}

static void add_chosen_series(const Loader *loader, RankSeriesArray *all_series)
{
    const LoadRequest *request = loader->request;
    NameArray paths = {0};
    NameArray captures = {0};
    const size_t root = strlen(root_of(request));
    for (size_t i = 0; i < loader->sets.count; i++) {
        const File *file = chosen_as_rank(&loader->sets.items[i]);
        ARRAY_PUSH(&paths, file ? file->path + root : NULL);
        ARRAY_PUSH(&captures, file ? file->capture : NULL);
    }
    const RankSeries series = rank_series_by_hand(loader->strings, &paths, &captures);
    if (series.members.count == 1 && !request->is_baseline)
        notices_add(request->skipped, request->paths[0], 0,
                    "--ranks '%s' matches the files of only one rank, so it makes no job",
                    request->options.ranks_pattern);
    if (series.members.count > 1)
        ARRAY_PUSH(all_series, series);
    else
        free(series.members.items);
    free(captures.items);
    free(paths.items);
}

static RankSeriesArray list_series(const Loader *loader)
{
    NameArray labels = {0};
    for (size_t i = 0; i < loader->sets.count; i++) {
        const FileSet *set = &loader->sets.items[i];
        const File *file = set->files.items[0];
        const bool goes_by_name = file->choice == FILE_LEFT_TO_ITS_NAME && !chosen_as_rank(set);
        ARRAY_PUSH(&labels, goes_by_name && file->is_regular ? file->label : NULL);
    }
    RankSeriesArray all_series = rank_series_find(loader->strings, &labels, root_of(loader->request));
    if (loader->request->options.ranks_pattern) add_chosen_series(loader, &all_series);
    free(labels.items);
    return all_series;
}

/* Following never ends, so only the last file to be read can be followed. */
static void choose_followed(Loader *loader, const RankSeries *const *series_of)
{
    if (loader->sets.count == 0 || !loader->reader.options.follow || !loader->reader.options.progressive)
        return;
    const FileSet *last = &loader->sets.items[loader->sets.count - 1];
    const File *followed = last->files.items[0];
    for (size_t i = 1; i < last->files.count; i++)
        if (last->files.items[i]->role >= followed->role) followed = last->files.items[i];
    if (series_of[loader->sets.count - 1])
        notices_add(loader->request->skipped, followed->path, 0,
                    "read once: files that are named like ranks are not followed; open this one alone");
    else
        loader->reader.followed = followed;
}

/* A whole series is read when the first of its sets is due. */
static bool load_sets(Loader *loader, Task *task)
{
    RankSeriesArray all_series = list_series(loader);
    const RankSeries **series_of = memory_zeroed(loader->sets.count, sizeof *series_of);
    for (size_t i = 0; i < all_series.count; i++)
        for (size_t k = 0; k < all_series.items[i].members.count; k++)
            series_of[all_series.items[i].members.items[k].label] = &all_series.items[i];
    choose_followed(loader, series_of);
    loader->reader.is_only_set = loader->sets.count == 1;
    bool done = true;
    for (size_t i = 0; done && i < loader->sets.count; i++) {
        FileSet *set = &loader->sets.items[i];
        if (set->files.count == 0) continue;
        done = series_of[i] ? load_series(loader, series_of[i], task) : load_alone(loader, set, task);
    }
    done = done && publish_waiting(loader, task);
    free(series_of);
    rank_series_done(&all_series);
    return done;
}

static bool refuse_all(const Loader *loader, Error *error)
{
    *error = loader->refusal.kind != ERROR_NONE ? loader->refusal : loader->side_refusal;
    if (error->kind != ERROR_NONE) return false;
    if (loader->machines.count > 0)
        return error_input(error, loader->machines.items[0].piece.profile->path, 0, "%s",
                           loader->machines.items[0].piece.format->when_alone);
    return error_input(error, loader->request->paths[0], 0, "the folder has no files to open");
}

static void loader_done(Loader *loader)
{
    for (size_t i = 0; i < loader->sets.count; i++) file_set_done(&loader->sets.items[i]);
    free(loader->sets.items);
    for (size_t i = 0; i < loader->waiting.count; i++) profile_release(loader->waiting.items[i].profile);
    free(loader->waiting.items);
    for (size_t i = 0; i < loader->machines.count; i++)
        profile_release(loader->machines.items[i].piece.profile);
    free(loader->machines.items);
    hash_index_done(&loader->machines_by_scope);
    bytes_release(loader->reader.shared_spool);
    short_names_done(&loader->names);
    free(loader->files.items);
}

/* Whether a file's name would make it a rank of a job. */
static bool is_named_like_a_rank(const Loader *loader, const File *file)
{
    NameArray labels = {0};
    for (size_t i = 0; i < loader->files.count; i++) {
        const File *other = &loader->files.items[i];
        ARRAY_PUSH(&labels, other == file || (other->role == file->role && other->label != file->label)
                                ? other->label
                                : NULL);
    }
    RankSeriesArray all_series = rank_series_find(loader->strings, &labels, root_of(loader->request));
    bool is_member = false;
    for (size_t i = 0; i < all_series.count; i++)
        for (size_t k = 0; k < all_series.items[i].members.count; k++)
            is_member |= &loader->files.items[all_series.items[i].members.items[k].label] == file;
    rank_series_done(&all_series);
    free(labels.items);
    return is_member;
}

/* A command that writes into a folder that it reads must not meet its own output the next time. A file that
 * was named, or whose name makes it a part of something, stays an input. */
static void leave_out_output(Loader *loader)
{
    struct stat status;
    if (loader->files.count < 2 || stat(loader->request->output->path, &status) != 0) return;
    File *end = ARRAY_END(&loader->files);
    File *file = loader->files.items;
    while (file < end && (file->device != status.st_dev || file->inode != status.st_ino)) file++;
    if (file == end || file->named || file->capture || file->role < FILE_TRACE ||
        is_named_like_a_rank(loader, file))
        return;
    memmove(file, file + 1, (size_t)(end - file - 1) * sizeof *file);
    loader->files.count--;
    loader->request->output->was_left_out = true;
}

/* A compressed file takes two descriptors, and a reload opens its files before the earlier ones are closed.
 */
static size_t most_kept_open(void)
{
    return host_raise_open_file_limit() / 8;
}

static bool load_each(const LoadRequest *request, Task *task)
{
    Loader loader = {request, request->engine->strings};
    loader.reader = (FileSetReader){request->engine, request->options, .show = publish_alone,
                                    .take_early = publish_before_live, .listener = &loader};
    loader.names = (ShortNames){loader.strings, &loader.files};
    bool done =
        files_list(request, task, &loader.files) && files_apply_choices(request, &loader.files, &task->error);
    if (done) files_pair_passes(loader.strings, &loader.files);
    if (done && request->output) leave_out_output(&loader);
    if (loader.files.count > most_kept_open()) loader.reader.shared_spool = bytes_new_shared_spool();
    done = done && list_sets(&loader, task) && load_sets(&loader, task) &&
           (loader.profile_count > 0 || refuse_all(&loader, &task->error));
    loader_done(&loader);
    return done;
}

static bool load_stack(const LoadRequest *request, Task *task)
{
    StringPool *strings = request->engine->strings;
    ProfileArray profiles = {0};
    ProfileArray stacked = {0};
    LoadRequest each = *request;
    each.options.progressive = each.options.follow = false;
    each.publish = profiles_keep;
    each.listener = &profiles;
    const char *name = request->path_count == 1 ? folder_label(strings, request->paths[0]) : "stack";
    bool stacks = request->options.stacks;
    bool done = load_each(&each, task) &&
                (stacks || profiles_find_if_repeats(profiles.items, profiles.count, task, &stacks));
    if (done && stacks)
        done = stack_profiles(&profiles, strings_intern_repaired(strings, path_tail(span_of(name), 1)),
                              request, task, &stacked);
    else
        for (size_t i = 0; done && i < profiles.count; i++)
            ARRAY_PUSH(&stacked, profile_retain(profiles.items[i]));
    for (size_t i = 0; done && i < stacked.count; i++)
        request->publish(request->listener, i, profile_retain(stacked.items[i]));
    profiles_done(&stacked);
    profiles_done(&profiles);
    return done;
}

static void publish_with_list(void *listener, size_t index, Profile *profile)
{
    const LoadRequest *request = listener;
    request->publish(request->listener, index,
                     event_list_attach(request->engine, request->options.event_list, profile));
}

/* It has nothing measured, and the views fill in the machine's events. */
static bool load_machine(const LoadRequest *request)
{
    StringPool *strings = request->engine->strings;
    const char *name = strings_intern_repaired(strings, span_of(request->options.lone_machine));
    Notices *notices = notices_new(strings);
    Profile *profile = profile_new(name, name, notices);
    notices_release(notices);
    profile->tables[SUBJECT_EVENTS] = table_new(0);
    request->publish(request->listener, 0, profile);
    return true;
}

bool load_profiles(const LoadRequest *request, Task *task)
{
    if (request->path_count == 0 && request->options.lone_machine) return load_machine(request);
    LoadRequest given = *request;
    LoadRequest listing = *request;
    if (request->options.event_list) {
        if (!request->is_baseline && strcmp(request->paths[0], request->options.event_list->path) != 0)
            notices_include(request->skipped, request->options.event_list->notices);
        listing.publish = publish_with_list;
        listing.listener = &given;
        request = &listing;
    }
    struct stat status;
    const bool may_repeat = request->options.stacks_repeats && request->path_count == 1 &&
                            stat(request->paths[0], &status) == 0 && S_ISDIR(status.st_mode);
    return request->options.stacks || may_repeat ? load_stack(request, task) : load_each(request, task);
}

void profiles_keep(void *array, size_t index, Profile *profile)
{
    ProfileArray *profiles = array;
    while (profiles->count <= index) ARRAY_PUSH(profiles, NULL);
    profile_release(profiles->items[index]);
    profiles->items[index] = profile;
}

void profiles_done(ProfileArray *profiles)
{
    for (size_t i = 0; i < profiles->count; i++) profile_release(profiles->items[i]);
    free(profiles->items);
    *profiles = (ProfileArray){0};
}
