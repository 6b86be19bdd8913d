/* The explorer: keys in, a grid out. It knows no terminal, so tests drive it directly. */
#pragma once

#include <countertop/draw/grid.h>
#include <countertop/load/load.h>
#include <countertop/query/query.h>
#include <countertop/term/key.h>
#include <countertop/ui/config/configuration.h>
#include <countertop/ui/config/saved_view.h>

typedef struct Explorer Explorer;

typedef enum JobMode {
    JOBS_IN_BACKGROUND,
    JOBS_INLINE, /* each runs to its end as it is started */
    JOBS_HELD,   /* none runs before explorer_run_held_jobs */
} JobMode;

/* Everything that the setup points to must outlive the explorer. */
typedef struct ExplorerSetup {
    const Engine *engine;
    const char *const *paths;
    size_t path_count;
    ReadOptions reading;
    Query query; /* where each profile starts; its view may be NULL */
    const char *profile_pattern;
    bool strict;
    JobMode jobs;
    const char *baseline; /* a path; may be NULL */
} ExplorerSetup;

/* Starts loading. */
Explorer *explorer_new(const ExplorerSetup *setup);
void explorer_delete(Explorer *explorer);

/* Runs a file of commands, such as a theme. An error names the file and line. */
bool explorer_run_script(Explorer *explorer, const char *file, Span text, Error *error);

/* Call these two before the first update. Their arguments must outlive the explorer. Configuring also makes
 * the prompts' history persist. Errors in the user's files show in the status line and on the
 * notices page. */
void explorer_configure(Explorer *explorer, const Configuration *configuration);
/* The setup's query must fit a profile entirely, but a saved view applies as far as it fits. `origin` names
 * the view in messages about the parts that do not. */
void explorer_start_with(Explorer *explorer, const SavedView *view, const char *origin);

/* Tells the explorer the size of its grid, and whether that has few colours or only ASCII. */
void explorer_fit(Explorer *explorer, const Grid *grid);
void explorer_press(Explorer *explorer, Key key);
/* Takes in the jobs that have finished, and starts those that the screen needs. It waits up to `patience_ms`
 * for them, so that quick results come with the frame and not after it. */
void explorer_update(Explorer *explorer, int patience_ms);
/* Drawing reads no file and evaluates nothing. The grid must be blank, and of the size last given. */
void explorer_draw(const Explorer *explorer, Grid *grid);

/* Becomes readable when explorer_update has something to take in. */
int explorer_wake_descriptor(const Explorer *explorer);
/* Whether a job is running, so that the progress on screen may change. */
bool explorer_is_busy(const Explorer *explorer);
/* The part of that which the panes wait for: not the band above the kernel list, a page or an export. */
bool explorer_panes_are_busy(const Explorer *explorer);
/* True after quitting, and after a failure that leaves nothing to explore, which `error` then holds. */
bool explorer_has_ended(const Explorer *explorer, Error *error);
const Theme *explorer_theme(const Explorer *explorer);
/* Takes a built-in theme, one of the user's, or a file. After a failure nothing has changed. */
bool explorer_choose_theme(Explorer *explorer, const char *name, Error *error);

/* The terminal reports the mouse only while the explorer wants it, which at first it does not. */
void explorer_set_mouse(Explorer *explorer, bool wanted);
bool explorer_wants_mouse(const Explorer *explorer);
void explorer_point(Explorer *explorer, Pointer pointer);
/* The text that the user has copied, or an empty one. The caller frees it. */
Text explorer_take_copied(Explorer *explorer);
/* Adds to what the status line says until the next key. */
void explorer_warn(Explorer *explorer, const char *warning);

/* For tests, which hold jobs back to see the screen meanwhile. */
void explorer_set_job_mode(Explorer *explorer, JobMode mode);
void explorer_run_held_jobs(Explorer *explorer);
