/* The explorer's state, which the files of this module share. Only the drawing thread touches it. */
#pragma once

#include "pager.h"
#include "prompt/prompt.h"
#include "watch.h"
#include "workspace.h"

/* The notices that the title counts. A set keeps its count, so it is made anew only with a new part. */
typedef struct ShownNotices {
    Notices *all; /* NULL until a profile has loaded; it holds the references to the next two */
    const Notices *of_profile;
    const Notices *skipped;
} ShownNotices;

struct Explorer {
    ExplorerSetup setup;
    Jobs *jobs;
    Theme theme;
    const char *theme_name; /* NULL for the default */
    Keymap keymap;
    Layout layout;

    Job *loader;
    Watch watch;
    Notices *skipped; /* about files that belong to no profile */
    ShownNotices notices;
    ARRAY(Workspace *) workspaces;
    size_t current;
    Error start_failure;        /* why the command line's query suits none of the profiles so far */
    const char *reload_message; /* interned; replaces the usual message after a reload; may be NULL */

    Prompt prompt;
    Pager pager;
    Job *exporter;
    const char *overwrite_path; /* the file that a second Enter would overwrite */
    Text copied;                /* on its way to the clipboard */
    Text message;               /* shown until the next key */
    Error failure;

    const Configuration *configuration; /* may be NULL, like the next three */
    const SavedView *start_view;        /* applied to each profile as far as it fits */
    const char *start_origin;           /* names the start view in messages */
    const char *first_warning;          /* about the configuration */
    Notices *faults;                    /* the errors in the user's own files */

    int width;
    int height;
    Ink message_ink;
    bool wants_mouse;
    bool dragging; /* the button is down after a press that can start a drag */
    bool few_colours;
    bool ascii;
    bool maximised;
    bool reloading;          /* earlier data is on screen, so a failure to load does not end the program */
    bool has_chosen_profile; /* a profile suits the command line, or the user has pressed a key */
    bool keeps_profile;      /* the one on screen stays, even if a more informative one arrives */
    bool seeks_start;        /* the first profile that the whole start view fits is still to be shown */
    bool keeps_history;
    bool ended;
};

/* The workspace on screen, and its focused panel. NULL until a profile has loaded; the panel is also NULL in
 * a pane with no data. */
Workspace *explorer_workspace(const Explorer *explorer);
Panel *explorer_panel(const Explorer *explorer);
Surface explorer_surface(const Explorer *explorer);
/* The workspace at that place, with its panels. The first time, it starts at the command line's query. */
Workspace *explorer_prepare(Explorer *explorer, size_t index);
/* Puts that workspace on screen. */
void explorer_show(Explorer *explorer, size_t index);
/* Whether the profile on screen has all that its growing input holds so far. */
bool explorer_is_following(const Explorer *explorer);

const char *explorer_intern(const Explorer *explorer, Span text);
/* Shows a message in the status line until the next key. */
void explorer_say(Explorer *explorer, Ink ink, const char *format, ...) PRINTF_LIKE(3);
/* Hands text to the terminal's clipboard, and says that `what`, such as "the row", was sent, or why not. */
bool explorer_copy(Explorer *explorer, Span text, const char *what);
/* A new set with the notices of the profile on screen, and those of no profile. */
Notices *explorer_gather_notices(const Explorer *explorer);
/* Both put faults in the user's own files on the notices page. explorer_report also shows the first in the
 * status line. */
void explorer_keep_faults(const Explorer *explorer, Notices *faults);
void explorer_report(Explorer *explorer, Notices *faults);
