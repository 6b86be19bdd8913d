#include "loading.h"

#include "explorer_state.h"
#include "inspection.h"
#include "jobs.h"

#include <countertop/load/choosing.h>
#include <countertop/load/experiment.h>
#include <countertop/ui/unused_options.h>

#include <sys/stat.h>

typedef struct Arrival {
    size_t index;
    Profile *profile;
} Arrival;

typedef ARRAY(Arrival) ArrivalArray;

typedef struct LoadJob {
    Job base;
    LoadRequest request;
    bool strict;
    const char *baseline_path; /* may be NULL */
    const char *profile_pattern;
    Profile *baseline;     /* loaded before anything is posted */
    pthread_mutex_t lock;  /* guards the mailbox */
    ArrivalArray mailbox;  /* the snapshots that have not been taken */
    HashIndex former;      /* the workspaces of an earlier reading, by their profiles' paths */
    IndexArray workspaces; /* the workspace of each profile so far; only the drawing thread uses it */
    ProfileArray latest;   /* the latest snapshot of each profile; only the loading thread uses it */
} LoadJob;

static void post(void *listener, size_t index, Profile *profile)
{
    enum { PROFILES_PER_FRAME = 64 };
    LoadJob *job = listener;
    /* A frame costs more than a small profile does. The others come with the next frame that shows progress.
     */
    const bool wakes = profile->partial || index < PROFILES_PER_FRAME || index % PROFILES_PER_FRAME == 0;
    profiles_keep(&job->latest, index, profile_retain(profile));
    pthread_mutex_lock(&job->lock);
    ArrivalArray *mailbox = &job->mailbox;
    if (mailbox->count > 0 && mailbox->items[mailbox->count - 1].index == index)
        profile_release(mailbox->items[--mailbox->count].profile);
    ARRAY_PUSH(mailbox, (Arrival){index, profile});
    pthread_mutex_unlock(&job->lock);
    if (wakes) jobs_wake(job->base.jobs);
}

static bool refuse_notices(Notices *notices, Error *error)
{
    NoticeArray list = {0};
    notices_list(notices, &list);
    if (list.count > 0)
        error_input(error, list.items[0].file, list.items[0].line, "%s (an error under --strict)",
                    list.items[0].message);
    free(list.items);
    return list.count == 0;
}

static bool run_load(Job *base, Task *task)
{
    LoadJob *job = (LoadJob *)base;
    const LoadRequest of_baseline = {job->request.engine, &job->baseline_path, 1, job->request.options,
                                     job->request.skipped};
    if (job->baseline_path && !(job->baseline = load_baseline(&of_baseline, job->profile_pattern, task)))
        return false;
    if (job->baseline) notices_include(job->request.skipped, job->baseline->notices);
    bool done = load_profiles(&job->request, task) &&
                (!job->strict || refuse_notices(job->request.skipped, &task->error));
    for (size_t i = 0; done && job->strict && i < job->latest.count; i++)
        done = profile_check(job->latest.items[i], task) &&
               refuse_notices(job->latest.items[i]->notices, &task->error);
    return done;
}

static void load_job_done(Job *base)
{
    LoadJob *job = (LoadJob *)base;
    for (size_t i = 0; i < job->mailbox.count; i++) profile_release(job->mailbox.items[i].profile);
    free(job->mailbox.items);
    hash_index_done(&job->former);
    profiles_done(&job->latest);
    free(job->workspaces.items);
    profile_release(job->baseline);
    notices_release(job->request.skipped);
    pthread_mutex_destroy(&job->lock);
}

static const JobClass load_job_class = {run_load, load_job_done};

void loading_start(Explorer *explorer)
{
    const ExplorerSetup *setup = &explorer->setup;
    job_drop(explorer->loader);
    notices_release(explorer->skipped);
    explorer->skipped = notices_new(setup->engine->strings);
    LoadJob *job = job_new(explorer->jobs, sizeof *job, &load_job_class);
    for (uint32_t i = 0; i < explorer->workspaces.count; i++) {
        Workspace *workspace = explorer->workspaces.items[i];
        workspace->is_in_files = false;
        hash_index_add(&job->former, hash_span(span_of(workspace->profile->path)), i);
    }
    job->request = (LoadRequest){
        setup->engine, setup->paths, setup->path_count, setup->reading, notices_retain(explorer->skipped),
        post,          job};
    job->request.options.progressive = job->request.options.wants_lanes = true;
    job->base.is_endless = setup->reading.follow;
    job->baseline_path = setup->baseline;
    job->profile_pattern = setup->profile_pattern;
    job->strict = setup->strict && !explorer->reloading;
    pthread_mutex_init(&job->lock, NULL);
    job_start(explorer->loader = &job->base);
}

static bool is_pipe(const char *path)
{
    struct stat status;
    return strcmp(path, "-") == 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

void reload_files(Explorer *explorer)
{
    for (size_t i = 0; i < explorer->setup.path_count; i++) {
        if (!is_pipe(explorer->setup.paths[i])) continue;
        explorer_say(explorer, INK_WARNING, "A pipe cannot be read again");
        return;
    }
    pager_close(&explorer->pager);
    explorer->reloading = explorer->workspaces.count > 0;
    loading_start(explorer);
}

/* The command line's query goes to every profile that it suits, and the first of those is shown. */
static void offer_start(Explorer *explorer, size_t place)
{
    const ExplorerSetup *setup = &explorer->setup;
    Workspace *workspace = explorer->workspaces.items[place];
    const Profile *profile = workspace->profile;
    Error error = {0};
    bool wanted = true;
    if (setup->profile_pattern &&
        !profile_matches(profile, setup->engine->strings, setup->profile_pattern, true, &wanted, &error))
        wanted = false;
    /* A pattern that is a profile's whole name chooses that profile, even if it also matches an
     * earlier one. */
    const bool by_name =
        setup->profile_pattern && strcmp(setup->profile_pattern, profile->name) == 0 && !explorer->reloading;
    workspace->suits_start =
        wanted &&
        (workspace->has_panels ? workspace_start_at(workspace, setup->engine, &setup->query, &error)
                               : workspace_can_start_at(workspace, setup->engine, &setup->query, &error));
    if (explorer->workspaces.count == 1) explorer_show(explorer, 0);
    if (workspace->suits_start && (by_name || !explorer->has_chosen_profile)) {
        explorer->has_chosen_profile = true;
        explorer_show(explorer, place);
        if (setup->query.view && view_find(setup->query.view)->subject == SUBJECT_COUNT)
            act_notices(explorer, 0);
    }
    if (explorer->start_failure.kind == ERROR_NONE && !workspace->profile->partial)
        explorer->start_failure = error;
}

/* After a reload, a profile goes back to its earlier workspace, so the user's choices stay. NO_INDEX if it
 * has none. */
static uint32_t find_former(const Explorer *explorer, const LoadJob *job, const Profile *profile)
{
    uint32_t first = NO_INDEX;
    HashProbe probe = hash_probe(&job->former, hash_span(span_of(profile->path)));
    for (uint32_t i = 0; hash_probe_next(&probe, &i);) {
        const Workspace *former = explorer->workspaces.items[i];
        if (!former->is_in_files && former->profile->is_stack == profile->is_stack &&
            former->profile->path == profile->path)
            first = MIN(first, i);
    }
    return first;
}

static void deliver(Explorer *explorer, LoadJob *job, Arrival arrival)
{
    while (job->workspaces.count <= arrival.index) ARRAY_PUSH(&job->workspaces, NO_INDEX);
    uint32_t *place = &job->workspaces.items[arrival.index];
    if (*place == NO_INDEX) *place = find_former(explorer, job, arrival.profile);
    /* A profile that was still loading may have gained the column that the command line names. */
    bool may_start = true;
    if (*place == NO_INDEX) {
        *place = (uint32_t)explorer->workspaces.count;
        ARRAY_PUSH(&explorer->workspaces, workspace_new(arrival.profile));
        if (job->baseline) workspace_set_baseline(explorer->workspaces.items[*place], job->baseline, NULL);
    } else {
        Workspace *former = explorer->workspaces.items[*place];
        may_start = !former->suits_start && former->profile->partial && !explorer->keeps_profile;
        workspace_renew(former, arrival.profile);
    }
    Workspace *workspace = explorer->workspaces.items[*place];
    if (job->baseline && explorer->setup.baseline && workspace->baseline != job->baseline)
        workspace_set_baseline(workspace, job->baseline, NULL);
    workspace->is_in_files = true;
    if (may_start) offer_start(explorer, *place);
}

/* Among the profiles of the first path, the most informative is shown. The order of the paths is the user's.
 */
static void show_most_informative(Explorer *explorer, const LoadJob *job, const ArrivalArray *arrived)
{
    const ExplorerSetup *setup = &explorer->setup;
    if (explorer->keeps_profile || explorer->start_view || setup->profile_pattern) return;
    size_t best = explorer->current;
    for (size_t i = 0; i < arrived->count; i++) {
        const size_t place = job->workspaces.items[arrived->items[i].index];
        const Workspace *workspace = explorer->workspaces.items[place];
        if (workspace->suits_start && setup->path_count > 0 &&
            strncmp(workspace->profile->path, setup->paths[0], strlen(setup->paths[0])) == 0 &&
            profile_shows_more(workspace->profile, explorer->workspaces.items[best]->profile))
            best = place;
    }
    explorer_show(explorer, best);
}

static void drop_former_workspaces(Explorer *explorer)
{
    size_t kept = 0;
    size_t shown = 0;
    for (size_t i = 0; i < explorer->workspaces.count; i++) {
        Workspace *workspace = explorer->workspaces.items[i];
        if (i == explorer->current && workspace->is_in_files) shown = kept;
        if (workspace->is_in_files)
            explorer->workspaces.items[kept++] = workspace;
        else
            workspace_delete(workspace);
    }
    explorer->workspaces.count = kept;
    explorer_show(explorer, shown);
}

Profile **list_profiles(const Explorer *explorer)
{
    Profile **profiles = memory_new(explorer->workspaces.count, sizeof *profiles);
    for (size_t i = 0; i < explorer->workspaces.count; i++)
        profiles[i] = explorer->workspaces.items[i]->profile;
    return profiles;
}

static bool can_offer_stack(const Explorer *explorer)
{
    Profile **profiles = list_profiles(explorer);
    const bool are_alike = profiles_are_alike(profiles, explorer->workspaces.count);
    free(profiles);
    return are_alike;
}

static void say_how_many(Explorer *explorer)
{
    Text key = {0};
    keymap_append_keys(&explorer->keymap, action_named(span_of("stack")), 1, &key);
    if (key.length > 0 && can_offer_stack(explorer)) {
        explorer_say(explorer, INK_FILTER, "These %s profiles are alike; %s stacks them as one experiment",
                     label_count(explorer->workspaces.count).text, text_string(&key));
        text_done(&key);
        return;
    }
    text_clear(&key);
    keymap_append_keys(&explorer->keymap, action_named(span_of("profiles")), 1, &key);
    explorer_say(explorer, INK_FILTER, "These files are %s separate profiles; %s lists them",
                 label_count(explorer->workspaces.count).text,
                 key.length > 0 ? text_string(&key) : ":profiles");
    text_done(&key);
}

static void say_unused_option(Explorer *explorer)
{
    ProfileArray profiles = {0};
    for (size_t i = 0; i < explorer->workspaces.count; i++)
        ARRAY_PUSH(&profiles, explorer->workspaces.items[i]->profile);
    Notices *unused = notices_new(explorer->setup.engine->strings);
    note_unused_by_profiles(explorer->setup.engine, profiles.items, profiles.count, &explorer->setup.reading,
                            &explorer->setup.query, unused);
    NoticeArray notices = {0};
    notices_list(unused, &notices);
    if (notices.count > 0) explorer_say(explorer, INK_WARNING, "%s", notices.items[0].message);
    free(notices.items);
    notices_release(unused);
    free(profiles.items);
}

static void finish(Explorer *explorer, const Job *job)
{
    if (explorer->reloading) {
        if (job->succeeded) {
            drop_former_workspaces(explorer);
            explorer_say(explorer, INK_SUCCESS, "%s",
                         explorer->reload_message ? explorer->reload_message : "The files were read again");
        } else {
            explorer_say(explorer, INK_ERROR, "%s; this is the earlier data", job->error.message);
        }
        explorer->reload_message = NULL;
        return;
    }
    if (job->succeeded && explorer->has_chosen_profile) {
        say_unused_option(explorer);
        if (explorer->message.length == 0 && explorer->workspaces.count > 1) say_how_many(explorer);
        return;
    }
    explorer->ended = true;
    explorer->failure = job->succeeded ? explorer->start_failure : job->error;
    if (explorer->failure.kind == ERROR_NONE)
        error_usage(&explorer->failure, "--profile matches none of the profiles");
}

void loading_update(Explorer *explorer)
{
    LoadJob *job = (LoadJob *)explorer->loader;
    if (!job) return;
    const bool finished = job->base.finished;
    pthread_mutex_lock(&job->lock);
    const ArrivalArray arrived = job->mailbox;
    job->mailbox = (ArrivalArray){0};
    pthread_mutex_unlock(&job->lock);
    for (size_t i = 0; i < arrived.count; i++) deliver(explorer, job, arrived.items[i]);
    if (arrived.count > 0) show_most_informative(explorer, job, &arrived);
    free(arrived.items);
    if (!finished) return;
    finish(explorer, &job->base);
    job_drop(explorer->loader);
    explorer->loader = NULL;
}
