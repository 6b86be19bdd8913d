/* Loads the bundles that are named like the ranks of a job. */
#include "loader.h"
#include "ranks.h"

#include <countertop/base/host.h>

#include <inttypes.h>

enum { SNAPSHOT_INTERVAL_NS = 200000000, WORK_PER_SNAPSHOT_COST = 16, MOST_LISTED_GAPS = 10 };

typedef struct FamilyLoad {
    Loader *loader;
    const Family *family;
    const Task *task;
    RankArray ranks; /* so far */
    int64_t next_snapshot;
} FamilyLoad;

static Bundle *bundle_of(const FamilyLoad *load, size_t member)
{
    return &load->loader->bundles.items[load->family->members.items[member].label];
}

/* A job that is all that a folder holds is called after it. */
static const char *name_job(const FamilyLoad *load, size_t earlier_jobs)
{
    const Loader *loader = load->loader;
    const LoadRequest *request = loader->request;
    Span name = span_of(load->family->pattern);
    if (request->path_count == 1 && load->family->members.count == loader->bundles.count)
        name = path_tail(span_of(folder_label(loader->strings, request->paths[0])), 1);
    if (span_ends_with(name, "/")) name.length--;
    const char *repaired = strings_intern_repaired(loader->strings, name);
    return earlier_jobs == 0 ? repaired
                             : strings_printf(loader->strings, "%s #%zu", repaired, earlier_jobs + 1);
}

/* Only a pattern that the user wrote can give two members one number. */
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

/* Shows the first job among these, which stay as they are. */
static bool show_ranks(FamilyLoad *load, const RankArray *ranks, Task *task)
{
    if (ranks->count == 0 || !ranks_can_concatenate(ranks->items[0].own.profile) ||
        ranks->items[0].own.profile->rank_count > 0)
        return true;
    const RankNaming naming = load->family->naming;
    RankArray grouped = {memory_copy(ranks->items, ranks->count, sizeof(Rank)), ranks->count};
    ranks_group(naming, &grouped);
    const size_t count = ranks_in_group(grouped.items, grouped.count);
    Profile *job = check_numbers(&grouped, &task->error)
                       ? ranks_assemble(naming, grouped.items, count, load->loader->strings, task)
                       : NULL;
    free(grouped.items);
    if (!job) return false;
    job->name = name_job(load, 0);
    job->partial = true;
    loader_publish(load->loader, job);
    return true;
}

/* Only the first member has snapshots of its own, so nothing is being collected meanwhile. */
static void show_first(void *listener, const Assembled *snapshot)
{
    FamilyLoad *load = listener;
    Task task = {load->task->workers, load->task->control, .nested = true};
    RankArray ranks = {0};
    loader_complete(load->loader, snapshot);
    /* A failure that matters will come again when the file is whole. */
    if (ranks_describe(load->family->naming, load->family->members.items, snapshot, 1, &task, &ranks))
        show_ranks(load, &ranks, &task);
    ranks_done(&ranks);
    profile_release(snapshot->profile);
}

/* Where all members are read at once, the first one's progress stands for theirs. */
static bool are_few(const FamilyLoad *load)
{
    return load->task->workers && load->family->members.count <= load->task->workers->threads;
}

static bool read_member(Task *task, void *context, size_t step, void **product)
{
    FamilyLoad *load = context;
    BundleReader reader = load->loader->reader;
    reader.options.progressive &= step == 0;
    reader.goes_on = true;
    reader.show = show_first;
    reader.listener = load;
    TaskControl own = {.whole = task->control};
    Task part = {task->workers, step == 0 && are_few(load) ? task->control : &own};
    Bundle *bundle = bundle_of(load, step);
    RankArray ranks = {0};
    const bool done = bundle_read(bundle, &reader, &part) &&
                      ranks_describe(load->family->naming, &load->family->members.items[step],
                                     bundle->profiles.items, bundle->profiles.count, &part, &ranks);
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
    FamilyLoad *load = context;
    RankArray *ranks = product;
    const size_t members = load->family->members.count;
    loader_take_machines(load->loader, bundle_of(load, step));
    for (size_t i = 0; i < ranks->count; i++) {
        loader_complete(load->loader, &ranks->items[i].own);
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
    load->next_snapshot = after + MAX((after - before) * WORK_PER_SNAPSHOT_COST, SNAPSHOT_INTERVAL_NS);
    return done;
}

static void note_faults(const FamilyLoad *load, Notices *notices)
{
    for (size_t i = 0; i < load->family->members.count; i++) {
        const Bundle *bundle = bundle_of(load, i);
        for (size_t k = 0; k < bundle->faults.count; k++) {
            const Notice *fault = &bundle->faults.items[k];
            if (bundle->profiles.count > 0 || load->family->naming == NAMED_BY_PROCESS)
                notices_add(notices, fault->file, fault->line, "skipped: %s", fault->message);
            else
                notices_add(notices, fault->file, fault->line, "rank %" PRId64 " is left out: %s",
                            load->family->members.items[i].number, fault->message);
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

/* A member that could not be read has its own notice. One that is in another profile counts as a gap. */
static void note_gaps(const FamilyLoad *load, const Rank *ranks, size_t count, const Profile *job)
{
    Gaps gaps = {0};
    const RankName *members = load->family->members.items;
    const size_t member_count = load->family->members.count;
    for (size_t i = 0, held = 0; i < member_count; i++) {
        const Bundle *bundle = bundle_of(load, i);
        const bool is_held = held < count && ranks[held].number == members[i].number;
        held += is_held;
        if (is_held || (bundle->profiles.count == 0 && bundle->faults.count > 0))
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

static bool publish_groups(const FamilyLoad *load, Task *task)
{
    Loader *loader = load->loader;
    const RankNaming naming = load->family->naming;
    Notices *faults = notices_new(loader->strings);
    note_faults(load, faults);
    Notices *partings = notices_new(loader->strings);
    if (!loader->request->options.stacks) ranks_note_partings(&load->ranks, partings);
    bool done = true;
    for (size_t first = 0, count = 0, jobs = 0; done && first < load->ranks.count; first += count) {
        const Rank *ranks = load->ranks.items + first;
        count = ranks_in_group(ranks, load->ranks.count - first);
        Profile *profile = count == 1 ? profile_retain(ranks->own.profile)
                                      : ranks_assemble(naming, ranks, count, loader->strings, task);
        done = profile != NULL;
        if (!done) break;
        profile->name = count == 1 ? loader_name(loader, &ranks->own) : name_job(load, jobs++);
        if (count > 1) notices_include(profile->notices, faults);
        if (count > 1 && (naming == NAMED_BY_RANK || naming == NAMED_BY_NUMBER) &&
            notices_count(partings) == 0)
            note_gaps(load, ranks, count, profile);
        if (count > 1) ranks_note_doubts(naming, ranks, count, profile);
        notices_include(profile->notices, partings);
        loader_publish(loader, profile);
    }
    notices_release(partings);
    notices_release(faults);
    return done;
}

bool loader_load_family(Loader *loader, const Family *family, Task *task)
{
    FamilyLoad load = {loader, family, task};
    const bool nested = task->nested;
    task->nested = true; /* progress counts the members that are done, not those begun */
    bool done =
        task_run(task, &(Pipeline){family->members.count, &load, read_member, collect_member, dispose_ranks});
    if (done) ranks_group(family->naming, &load.ranks);
    if (done && loader->request->options.stacks && family->naming == NAMED_BY_NUMBER)
        ranks_part_for_stack(&load.ranks, family->members.count == loader->bundles.count);
    bool has_job = false;
    for (size_t i = 1; i < load.ranks.count; i++)
        has_job |= load.ranks.items[i].group == load.ranks.items[i - 1].group;
    for (size_t i = 0; done && !has_job && i < family->members.count; i++)
        done = loader_report(loader, bundle_of(&load, i), &task->error);
    done = done && check_numbers(&load.ranks, &task->error) && publish_groups(&load, task);
    task->nested = nested;
    for (size_t i = 0; i < family->members.count; i++) bundle_done(bundle_of(&load, i));
    ranks_done(&load.ranks);
    return done;
}
