/* Notices when the files behind the profile on screen have changed. It never polls: the kernel tells of local
 * writes, and keys prompt a look for those of other nodes. */
#pragma once

#include "jobs.h"

typedef struct Watch {
    int events;       /* from inotify; -1 if there are none */
    int wakings;      /* readable for those and for the jobs' wakings; likewise */
    Profile *profile; /* may be NULL */
    const char
        *changed; /* the path of one of its files or its baseline's; NULL while none is known to have */
    Job *look;
    size_t next_file;
    int64_t last_prompted;
    bool is_due;
} Watch;

void watch_init(Watch *watch, const Jobs *jobs);
/* A look may still use the descriptors, so the jobs are deleted between these two. */
void watch_stop(Watch *watch);
void watch_done(Watch *watch);

void watch_note_key(Watch *watch, const Jobs *jobs);
/* The profile may be NULL. True when a change has just been found. */
bool watch_update(Watch *watch, Jobs *jobs, Profile *profile);
