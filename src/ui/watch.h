/* Notices when the files of the profile on screen have changed. It never polls: inotify reports local writes,
 * and a key press starts a check, which also finds what other nodes wrote. */
#pragma once

#include "jobs.h"

typedef struct Watch {
    int events;  /* the inotify descriptor, or -1 */
    int wakings; /* a descriptor that is readable after an event or when a job wakes the explorer, or -1 */
    Profile *profile;    /* may be NULL */
    const char *changed; /* the path of a file that has changed, or NULL */
    Job *check;
    size_t next_file;
    int64_t last_key_check;
    bool is_due;
} Watch;

void watch_init(Watch *watch, const Jobs *jobs);
/* A check may still use the descriptors, so the caller deletes the jobs between these two calls. */
void watch_stop(Watch *watch);
void watch_done(Watch *watch);

void watch_note_key(Watch *watch, const Jobs *jobs);
/* The profile may be NULL. True when a change has just been found. */
bool watch_update(Watch *watch, Jobs *jobs, Profile *profile);
