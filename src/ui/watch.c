#include "watch.h"

#include <countertop/base/host.h>

#include <sys/epoll.h>
#include <sys/inotify.h>
#include <unistd.h>

/* A job may have thousands of files on a shared server, so each check takes the next few. */
enum { FILES_PER_CHECK = 64, KEY_CHECK_INTERVAL_NS = 1000000000, EVENT_BYTES = 4096 };

typedef struct CheckJob {
    Job base;
    Profile *profile;
    size_t first;
    int events;
    const char *changed;
} CheckJob;

static size_t count_files(const Profile *profile)
{
    return profile->files.count + (profile->baseline ? profile->baseline->files.count : 0);
}

static bool run_check(Job *base, Task *task)
{
    CheckJob *check = (CheckJob *)base;
    const Profile *profile = check->profile;
    const size_t own = profile->files.count;
    const size_t end = MIN(check->first + FILES_PER_CHECK, count_files(profile));
    for (size_t i = check->first; i < end && !check->changed && task_continues(task); i++) {
        const ProfileFile *file =
            i < own ? &profile->files.items[i] : &profile->baseline->files.items[i - own];
        if (check->events >= 0 && check->first == 0 && file->stamp != 0)
            inotify_add_watch(check->events, file->path,
                              IN_MODIFY | IN_ATTRIB | IN_MOVE_SELF | IN_DELETE_SELF | IN_ONESHOT);
        if (!profile_file_is_current(file)) check->changed = file->path;
    }
    return true;
}

static void check_done(Job *base)
{
    profile_release(((CheckJob *)base)->profile);
}

static const JobClass check_class = {run_check, check_done};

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
    job_drop(watch->check);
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
    if (jobs_run_in_background(jobs) && now - watch->last_key_check < KEY_CHECK_INTERVAL_NS) return;
    watch->last_key_check = now;
    watch->is_due = true;
}

static void start_check(Watch *watch, Jobs *jobs)
{
    CheckJob *check = job_new(jobs, sizeof *check, &check_class);
    check->profile = profile_retain(watch->profile);
    check->first = watch->next_file < count_files(watch->profile) ? watch->next_file : 0;
    check->events = watch->events;
    watch->next_file = check->first + FILES_PER_CHECK;
    watch->is_due = false;
    job_start(watch->check = &check->base);
}

bool watch_update(Watch *watch, Jobs *jobs, Profile *profile)
{
    if (profile && profile->partial)
        profile = NULL; /* the file is still being read, so changes are expected */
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
    if (watch->check && watch->check->finished) {
        watch->changed = ((const CheckJob *)watch->check)->changed;
        job_drop(watch->check);
        watch->check = NULL;
    }
    if (watch->is_due && !watch->check && !watch->changed) start_check(watch, jobs);
    return watch->changed != NULL;
}
