/* A snapshot of one profile. Once published it does not change: loading goes on in later snapshots. */
#pragma once

#include <countertop/base/once.h>
#include <countertop/model/machine.h>
#include <countertop/model/notices.h>
#include <countertop/model/table.h>

/* What the rows of a table are. The order means nothing. */
typedef enum Subject {
    /* Leads with dispatch, kernel, gpu, queue, start_ns, end_ns and duration_ns, whether or not the file has
     * them. The last three are 64-bit integers or missing, and a duration is never negative. */
    SUBJECT_DISPATCHES,
    /* What else took time: copies, API calls and ranges. Has kernel (the name), activity (copy, api or
     * range), lane, start_ns, end_ns and duration_ns, and where known process, thread, correlation and bytes.
     */
    SUBJECT_ACTIVITIES,
    /* A kernel list without its dispatches: kernel, calls, total_ns, min_ns, max_ns and stddev_ns. */
    SUBJECT_SUMMARIES,
    /* A list of operators without its trace: operator, perhaps shapes, and operator_list_columns. */
    SUBJECT_OPERATORS,
    SUBJECT_RUNS,   /* leads with run */
    SUBJECT_GROUPS, /* group, name, description, pmc1..., mmcr0, mmcr1, mmcra; hidden: processor, codeK,
                       aboutK, wordsK */
    /* event, counters, codes, groups, and description where it is known. Without groups, the standard columns
     * from COLUMN_EVENT_UNIT to COLUMN_GENERIC say which events can be counted together, and how to ask for
     * them. */
    SUBJECT_EVENTS,
    SUBJECT_COUNT,
} Subject;

/* The columns of SUBJECT_SUMMARIES, in their order. */
enum { SUMMARY_COLUMN_COUNT = 6 };
extern const ColumnId summary_columns[SUMMARY_COLUMN_COUNT];

/* The figures of SUBJECT_OPERATORS. Those before the rate are integers, and never missing or negative. */
enum {
    LISTED_CALLS,
    LISTED_GPU,
    LISTED_COMMUNICATION,
    LISTED_DISPATCHES,
    LISTED_RATE,
    LISTED_SHARE_OF_PEAK,
    LISTED_COUNT
};
extern const ColumnId operator_list_columns[LISTED_COUNT];

/* Whether each row has a start and an end. */
static inline bool subject_has_times(Subject subject)
{
    return subject == SUBJECT_DISPATCHES || subject == SUBJECT_ACTIVITIES;
}

typedef struct ProfileFile {
    const char *path;
    const char *use; /* what was taken from it; may be NULL */
    uint64_t stamp;  /* of the file as it was before it was read; 0 for a pipe */
} ProfileFile;

/* Nanoseconds on the calendar's clock, in the writer's time zone. Each is 0 where it is not known. Files give
 * the start in whole seconds, so both may be up to a second early. */
typedef struct WallTime {
    int64_t start;
    int64_t end;
} WallTime;

/* What a file says of its place in a job. Zeroed where it says nothing. */
typedef struct StatedRank {
    bool is_stated;
    int64_t rank;
    int64_t world_size; /* 0 if it is not known */
} StatedRank;

typedef struct Profile {
    References references;
    const char *name; /* short, and unique among those open */
    const char *path; /* of its first file, as the user would write it */
    ARRAY(ProfileFile) files;
    const char *assumption;       /* a sentence on why they are one profile; may be NULL */
    const char *merged;           /* what it is made of, such as "8 ranks on 2 hosts"; NULL for a lone file */
    const char *process_column;   /* whose values tell apart the processes of one file; may be NULL */
    const char *description;      /* what the file says of itself; may be NULL */
    const char *command;          /* that was measured, if the file names exactly one; may be NULL */
    WallTime wall_time;           /* when it was taken, if the file says */
    const char *host;             /* where it was taken, if the file says; may be NULL */
    Table *tables[SUBJECT_COUNT]; /* NULL where the profile has no such rows */
    const char
        *value_choices; /* for each unplaced value a line, with the names that it may have and commas */
    const char *listed_metrics; /* those of its list of events, in the catalog's form; may be NULL */
    const char *untranslated;   /* the list's other metrics, as lines of NAME<TAB>REASON; may be NULL */
    const char *list_path;      /* of that list; may be NULL */
    Machine machine;
    StatedRank stated_rank;
    struct Profile *baseline;    /* that views compare with; may be NULL */
    const char *baseline_kernel; /* the one of its kernels that stands for all; may be NULL */
    Notices *notices;
    size_t rank_count; /* 0 unless it is a job, whose tables have rank and host, and ascend by rank */
    bool is_stack; /* of profiles: its tables have `profile`, and those with times ascend by `recording` */
    const char *stack_column;    /* in a stack, the name that `profile` has; otherwise NULL */
    const char *first_parameter; /* of a stack, the first that is a number; may be NULL */
    size_t rows_left_out;        /* records that could not be read */
    bool ranks_follow_ids;       /* the values of process_column are numbers, in the order of the ranks */
    bool partial;                /* more rows are coming, or loading was stopped */
    bool following;              /* it is partial, but has all that its input holds so far */
    bool has_calendar_clock;     /* its times count from 1970, so those of other hosts compare with them */
    Once subjects;               /* the tables with the columns that views add, for the views */
    Once names;                  /* the distinct kernel names, for the views */
    Once kernel_times;           /* the time of each kernel, for the legend */
    Once timeline;               /* the lanes, for the views */
    Once links;                  /* the host's events, for the views */
    Once comparison;             /* the durations of the last one with its baseline, for the views */
    Once selection;              /* the last one of dispatches, for the views */
} Profile;

/* The strings must be static or interned. */
Profile *profile_new(const char *name, const char *path, Notices *notices);
Profile *profile_retain(Profile *profile);
/* Another snapshot of the same data, which compares with `baseline`. That may be NULL, like the kernel. */
Profile *profile_against(const Profile *profile, Profile *baseline, const char *kernel);
void profile_release(Profile *profile);

static inline bool profile_has_kernels(const Profile *profile)
{
    return profile->tables[SUBJECT_DISPATCHES] || profile->tables[SUBJECT_SUMMARIES];
}

/* Whether a heading gives the number of those rows. A list of events has more rows than events of its own. */
static inline bool profile_tells_count(const Profile *profile, Subject subject)
{
    return profile->tables[subject] && (subject != SUBJECT_EVENTS || profile->tables[SUBJECT_GROUPS]);
}

/* The dispatches and the other activities together. */
static inline size_t profile_timeline_rows(const Profile *profile)
{
    const Table *const tables[] = {profile->tables[SUBJECT_DISPATCHES], profile->tables[SUBJECT_ACTIVITIES]};
    return (tables[0] ? tables[0]->row_count : 0) + (tables[1] ? tables[1]->row_count : 0);
}

/* Reads every column, so that the notices are complete. */
bool profile_check(Profile *profile, Task *task);

typedef struct SubjectWords {
    const char *one;
    const char *many;
    const char *source; /* the kind of file that has them */
} SubjectWords;

const SubjectWords *subject_words(Subject subject);

/* The metrics that follow the counters in a list of runs, where it has their inputs; NULL past the last. */
const char *runs_metric_at(size_t index);
