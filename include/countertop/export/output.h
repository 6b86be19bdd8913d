/* The files, pipes and terminals that exports are written to. */
#pragma once

#include <countertop/base/task.h>
#include <countertop/base/text.h>
#include <countertop/model/profile.h>

#include <signal.h>
#include <stdio.h>

/* Where an export goes. A regular file appears whole or not at all; devices and pipes are written in
 * place. */
typedef struct Output {
    FILE *stream;
    const char *name;
    Text target;           /* empty when writing in place */
    Text temporary;        /* empty also while the file has no name */
    bool is_shown;         /* on a terminal, or pasted into one, so control characters are replaced */
    sigset_t signals_held; /* by the thread, before it was opened */
} Output;

/* NULL is standard output, where a closed pipe ends the program quietly. Elsewhere that is a failure to
 * write, as a limit on the size of files always is. One thread must open, write and close. */
bool output_open(Output *output, const char *path, Error *error);
/* The same, but it never waits for a pipe to gain a reader, and a write that stalls fails once the task is
 * cancelled. It refuses the program's own terminal. The task must outlive the output. */
bool output_open_for_explorer(Output *output, const char *path, Task *task);
/* Puts the file in its place if `keep` is set and all was written. */
bool output_close(Output *output, bool keep, Error *error);

/* What was named as input, and what has been loaded from it. */
typedef struct OutputSources {
    const char *const *paths;
    size_t path_count;
    const char *events_path; /* may be NULL */
    Profile *const *profiles;
    size_t profile_count;
} OutputSources;

/* Fails if `path` is any of their files, under whatever name. */
bool output_spares(const char *path, const OutputSources *sources, Error *error);
