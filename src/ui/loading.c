/* Loads the paths in a job, and gives each snapshot that it publishes to a desk. */
#include "handlers.h"

typedef struct LoadJob {
    Job base;
    LoadRequest request;
    bool strict;
    pthread_mutex_t lock; /* over the mailbox */
    ProfileArray mailbox; /* the latest snapshot of each profile, or NULL if it has been taken */
    ProfileArray latest;  /* the same for the loading thread */
} LoadJob;

static void post(void *listener, size_t index, Profile *profile)
{
    LoadJob *job = listener;
    profiles_keep(&job->latest, index, profile_retain(profile));
    pthread_mutex_lock(&job->lock);
    profiles_keep(&job->mailbox, index, profile);
    pthread_mutex_unlock(&job->lock);
    jobs_wake(job->base.jobs);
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
    profiles_done(&job->mailbox);
    profiles_done(&job->latest);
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
    job->request = (LoadRequest){
        setup->engine, setup->paths, setup->path_count, setup->reading, notices_retain(explorer->skipped),
        post,          job};
    job->request.options.progressive = job->request.options.wants_lanes = true;
    job->strict = setup->strict && !explorer->reloading;
    pthread_mutex_init(&job->lock, NULL);
    job_start(explorer->loader = &job->base);
}

/* The command line's query goes to every profile that it suits, and the first of those is shown. */
static void add_desk(Explorer *explorer, Profile *profile)
{
    const ExplorerSetup *setup = &explorer->setup;
    Desk *desk = desk_new(profile);
    ARRAY_PUSH(&explorer->desks, desk);
    Error error = {0};
    bool wanted = true;
    if (setup->profile_pattern &&
        !regex_test(setup->profile_pattern, setup->engine->strings, profile->name, &wanted, &error))
        wanted = error_quote(&error, "--profile", setup->profile_pattern);
    if (wanted && desk_start_at(desk, setup->engine, &setup->query, &error) && !explorer->placed) {
        explorer->placed = true;
        explorer->current = explorer->desks.count - 1;
        if (setup->query.view && view_find(setup->query.view)->subject == SUBJECT_COUNT)
            act_notices(explorer, 0);
    }
    if (explorer->start_failure.kind == ERROR_NONE) explorer->start_failure = error;
}

static void deliver(Explorer *explorer, Profile *profile)
{
    for (size_t i = 0; i < explorer->desks.count; i++) {
        if (explorer->desks.items[i]->profile->path != profile->path) continue;
        desk_renew(explorer->desks.items[i], profile);
        return;
    }
    add_desk(explorer, profile);
}

static void finish(Explorer *explorer, const Job *job)
{
    if (explorer->reloading) {
        if (job->succeeded)
            explorer_say(explorer, INK_SUCCESS, "The files were read again");
        else
            explorer_say(explorer, INK_ERROR, "%s; this is the earlier data", job->error.message);
        return;
    }
    if (job->succeeded && explorer->placed) return;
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
    const ProfileArray arrived = job->mailbox;
    job->mailbox = (ProfileArray){0};
    pthread_mutex_unlock(&job->lock);
    for (size_t i = 0; i < arrived.count; i++)
        if (arrived.items[i]) deliver(explorer, arrived.items[i]);
    free(arrived.items);
    if (!finished) return;
    finish(explorer, &job->base);
    job_drop(explorer->loader);
    explorer->loader = NULL;
}
