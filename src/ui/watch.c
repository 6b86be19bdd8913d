#include "watch.h"

#include <countertop/base/host.h>

#include <sys/epoll.h>
#include <sys/inotify.h>
#include <unistd.h>

/* A job may have thousands of files on a shared server, so each look takes the next few. */
enum { FILES_PER_LOOK = 64, PROMPTED_INTERVAL_NS = 1000000000, EVENT_BYTES = 4096 };

typedef struct LookJob {
    Job base;
    Profile *profile;
    size_t first;
    int events;
    const char *changed;
} LookJob;

static size_t count_files(const Profile *profile)
{
    return profile->files.count + (profile->baseline ? profile->baseline->files.count : 0);
}

static bool run_look(Job *base, Task *task)
{
    LookJob *look = (LookJob *)base;
    const Profile *profile = look->profile;
    const size_t own = profile->files.count;
    const size_t end = MIN(look->first + FILES_PER_LOOK, count_files(profile));
    for (size_t i = look->first; i < end && !look->changed && task_continues(task); i++) {
        const ProfileFile *file =
            i < own ? &profile->files.items[i] : &profile->baseline->files.items[i - own];
        if (look->events >= 0 && look->first == 0 && file->stamp != 0)
            inotify_add_watch(look->events, file->path,
                              IN_MODIFY | IN_ATTRIB | IN_MOVE_SELF | IN_DELETE_SELF | IN_ONESHOT);
        if (!profile_file_is_current(file)) look->changed = file->path;
    }
    return true;
}

static void look_done(Job *base)
{
    profile_release(((LookJob *)base)->profile);
}

static const JobClass look_class = {run_look, look_done};

static bool wake_on(int wakings, int descriptor)
{
    return epoll_ctl(wakings, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){EPOLLIN}) == 0;
}

void watch_init(Watch *watch, const Jobs *jobs)
{
    *watch = (Watch){-1, -1};
    if (!jobs_run_in_background(jobs)) return;
    watch->events = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    watch->wakings = epoll_create1(EPOLL_CLOEXEC);
    if (!wake_on(watch->wakings, watch->events) || !wake_on(watch->wakings, jobs_descriptor(jobs)))
        watch_done(watch);
}

void watch_stop(Watch *watch)
{
    job_drop(watch->look);
    profile_release(watch->profile);
    *watch = (Watch){watch->events, watch->wakings};
}

void watch_done(Watch *watch)
{
    if (watch->events >= 0) close(watch->events);
    if (watch->wakings >= 0) close(watch->wakings);
    watch->events = watch->wakings = -1;
}

void watch_note_key(Watch *watch, const Jobs *jobs)
{
    const int64_t now = host_clock();
    if (jobs_run_in_background(jobs) && now - watch->last_prompted < PROMPTED_INTERVAL_NS) return;
    watch->last_prompted = now;
    watch->is_due = true;
}

static void start_look(Watch *watch, Jobs *jobs)
{
    LookJob *look = job_new(jobs, sizeof *look, &look_class);
    look->profile = profile_retain(watch->profile);
    look->first = watch->next_file < count_files(watch->profile) ? watch->next_file : 0;
    look->events = watch->events;
    watch->next_file = look->first + FILES_PER_LOOK;
    watch->is_due = false;
    job_start(watch->look = &look->base);
}

bool watch_update(Watch *watch, Jobs *jobs, Profile *profile)
{
    if (profile && profile->partial) profile = NULL; /* its loader is watching */
    if (profile != watch->profile) {
        watch_stop(watch);
        watch->profile = profile ? profile_retain(profile) : NULL;
        watch->is_due = true;
    }
    for (char events[EVENT_BYTES]; watch->events >= 0 && read(watch->events, events, sizeof events) > 0;) {
        watch->next_file = 0;
        watch->is_due = true;
    }
    if (!profile || watch->changed) return false;
    if (watch->look && watch->look->finished) {
        watch->changed = ((const LookJob *)watch->look)->changed;
        job_drop(watch->look);
        watch->look = NULL;
    }
    if (watch->is_due && !watch->look && !watch->changed) start_look(watch, jobs);
    return watch->changed != NULL;
}
