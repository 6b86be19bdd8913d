/* What a reader is given and what it must do. A format is one file with one `Format`, listed in
 * load/formats.h. */
#pragma once

#include <countertop/io/bytes.h>
#include <countertop/io/file_names.h>
#include <countertop/model/engine.h>
#include <countertop/model/profile.h>

typedef struct ReadOptions {
    const char *events_path;   /* a list of events, or a PAPI events file for POWER groups; may be NULL */
    const Profile *event_list; /* what was read from there, if it is a list; otherwise NULL */
    const char *value_names;   /* comma-separated names for a MuMMI table's unplaced values; may be NULL */
    const char *named_page;    /* the path that those are for; NULL for every page */
    const char *join_pattern;  /* files whose path matches are passes of one profile; may be NULL */
    const char *split_pattern; /* ... are each a profile of their own */
    const char *ranks_pattern; /* ... are the ranks of one job, and a capture is the rank */
    const char *lone_machine;  /* with no paths, the GPU whose counters are to be browsed */
    bool stacks;               /* the profiles become one */
    const char *parameters;    /* of the stack, a line with NAME=REGEX for each; may be NULL */
    bool stacks_repeats;       /* a folder whose profiles are alike is stacked, as a side of a comparison */
    bool progressive;          /* someone is watching, so publish snapshots while loading */
    /* These five say what a query will read, so that a reader can keep it on the way. They change no result.
     */
    bool wants_lanes;          /* where each dispatch ran, as a timeline does */
    bool wants_all_numbers;    /* and whatever else a narrow file has */
    const char *named_columns; /* text, such as a formula, that names the other columns; may be NULL */
    bool wants_only_kernels;   /* their names and times, of one file */
    bool counts_activities;    /* even so, for a heading; see input_needs_activities */
    bool follow;               /* with `progressive`: read on as the last file grows, until cancelled */
} ReadOptions;

#define STANDARD_INPUT "standard input" /* in place of its path */

enum { HEAD_BYTES = 512 * 1024 };

/* Why a file that is known gives no profile. That decides whether it is worth a notice. */
typedef enum Aside {
    ASIDE_NONE,       /* it is unknown or damaged, or its contents must first be unpacked */
    ASIDE_OTHER_FORM, /* it holds measurements, which other files of its execution may have too */
    ASIDE_SIDE_FILE,  /* it holds none: a profiler's leftover, a program, a picture or the like */
    ASIDE_EMPTY,      /* as the standard error of a job that went well is */
} Aside;

typedef struct Input Input;

struct Input {
    const Engine *engine;
    const ReadOptions *options;
    const char *path; /* interned; for messages and for finding files beside this one */
    const char *name; /* of the profile, until it is assembled */
    ByteSource *bytes;
    Text buffer;       /* holds `head` */
    Span head;         /* the start of the text, after any byte-order mark */
    size_t head_start; /* its offset in `bytes` */
    bool head_is_all;
    size_t spaced_width; /* of most lines, if its tabs stand for the file's spaces; else 0 */
    bool is_live;        /* it is to be read as it arrives, and its head has only whole lines */
    bool is_found;       /* it lies in a folder, and the user did not name it */
    bool is_preview;     /* it is only the first lines of its file */
    Aside *aside;        /* set by input_set_aside; may be NULL */
    Notices *notices;
    /* What only matters if the profile takes its start and end times from this file. */
    Notices *time_notices;
    /* Takes over a snapshot. The last one of an input is not partial. */
    void (*publish)(const Input *input, Profile *profile);
    void *listener;
};

typedef struct Format {
    const char *name;
    /* By content alone. Saying yes to a damaged file lets `read` give the better message. */
    bool (*recognises)(const Input *input);
    /* Publishes a profile, or fails with the file and line. NULL for a companion of another format. */
    bool (*read)(const Input *input, Task *task);
    /* A job's log may hold its output anywhere. `recognises` is then also shown later stretches of whole
     * lines as the head, and `read` must look through the whole text. */
    bool in_logs;
    bool holds_execution; /* one file has all that was recorded, so other files' activities only repeat it */
    /* Its writers convert it from files that they leave under the same name, which have more detail. It is
     * read only where those give no dispatches. */
    bool is_derived;
    /* It publishes nothing before the end, and its first lines make sense alone, so those are shown
     * meanwhile. */
    bool is_previewed;
    const char *when_alone; /* for a companion, or a description of a machine: what to open instead */
    /* For a format that can read a live input: whether it should, and has enough in the head to start. */
    bool (*starts_live)(const Input *input);
    /* Optional, and asked first: whether the whole input is in this format, with no line that another tool
     * could have written. That spares asking every format about each of a job's files. */
    bool (*owns)(const Input *input);
    /* Optional, and asked only if no format recognises the input: whether it could be this one's. */
    bool (*resembles)(const Input *input);
    /* Optional, for a job's log that begins with its own script: whether whole lines of output follow that.
     */
    bool (*follows_script)(const Input *input);
    /* Optional: a word that stands before a number in one cell, so the space after it separates no columns.
     */
    const char *number_prefix;
    /* Optional, for an input that no format takes: sets the error if it can say what is wrong with it. */
    bool (*explains_refusal)(const Input *input, Error *error);
    /* Optional: whether a folder is one input of this format. `read` then gets its path, and no bytes. */
    bool (*fills_folder)(const Engine *engine, const char *path);
    Hardware hardware;            /* whose kernels its writer profiles; 0 if it has none */
    const NameRule *file_names;   /* optional; the last is zeroed */
    const WorkloadFolder *folder; /* optional */
    const char *live_name;        /* a noun for what can be followed, if it has `starts_live` */
} Format;

/* For an input that has its engine set. Pair it with input_close, whatever it gives. */
bool input_open_bytes(Input *input, Task *task, const char *path);
/* Sets the head to the first `limit` bytes. */
bool input_read_head(Input *input, Task *task, size_t limit);
void input_close(Input *input);

/* For an input that has just been refused: says why that is no fault. Gives false. */
bool input_set_aside(const Input *input, Aside aside);

/* For formats that are always small: appends the whole text, and refuses more than 64 MiB. */
bool input_read_all(const Input *input, Task *task, Text *text);
/* For a table whose columns the input names. Past their limit it refuses the input, which stops its reader.
 * `what` is a plural for the message. */
bool input_allows_column(const Input *input, size_t column_count, const char *what);
/* Whether an input that has the dispatches of one process must give its activities too. A file in a folder
 * must, since their times help to decide which files belong together. */
bool input_needs_activities(const Input *input);
/* The input's path without its folders. */
const char *input_base_name(const Input *input);
