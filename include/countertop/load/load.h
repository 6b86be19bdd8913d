/* From paths to profiles. */
#pragma once

#include <countertop/io/format.h>

/* A file that the command is about to write. Where a folder holds it, it is not read. */
typedef struct PlannedOutput {
    const char *path;
    bool was_left_out; /* set by loading */
} PlannedOutput;

typedef struct LoadRequest {
    const Engine *engine;
    const char *const *paths; /* files, folders or "-" */
    size_t path_count;
    ReadOptions options;
    Notices *skipped; /* gets a notice for each file of a folder that was not opened */
    /* Takes over a snapshot, on any thread but one at a time. Profiles are numbered from 0 as they first
     * appear. */
    void (*publish)(void *listener, size_t index, Profile *profile);
    void *listener;
    bool is_baseline;      /* the options were written for other files, so their patterns need not match */
    PlannedOutput *output; /* may be NULL */
} LoadRequest;

/* Fails if a file that was named cannot be read, or if nothing could be opened. */
bool load_profiles(const LoadRequest *request, Task *task);

typedef ARRAY(Profile *) ProfileArray;

/* A listener that keeps the latest snapshot of each profile in a ProfileArray. */
void profiles_keep(void *array, size_t index, Profile *profile);
void profiles_done(ProfileArray *profiles);

/* False once its path leads to no file, to another, or to one that was written to. It asks the file system.
 */
bool profile_file_is_current(const ProfileFile *file);
