/* Decides from their contents which profiles of a series are the ranks of one job. docs/jobs.md gives the
 * rules. */
#pragma once

#include "file_set.h"
#include "rank_names.h"

#include <countertop/model/dispatches.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

typedef struct KernelTime {
    uint32_t kernel; /* its name's string id */
    double time;     /* more than 0, even where the file has no durations */
} KernelTime;

/* Why a profile is not in the job that its name proposes, where that may be a mistake. */
typedef enum Separation {
    APART_NO_NOTICE,
    APART_BY_KIND, /* --ranks matches it, but no other like it */
    APART_BY_COLUMNS,
    APART_BY_KERNELS,
    APART_BY_COMMAND,
    APART_IN_TURN,    /* numbered files ran one after the other */
    APART_BY_PAUSE,   /* it ran long after other ranks on its host */
    APART_ALONE,      /* it ran at another time than a job on its host */
    APART_UNPAIRED,   /* nothing says which processes of one host or clock go with which of another */
    APART_BY_REPEATS, /* it states a rank, but several files state the same one */
    APART_BY_CLOCK,   /* it states a rank, but ran at another time than the others */
    SEPARATION_COUNT,
} Separation;

/* One profile of a member of the series. It borrows `own`. */
typedef struct Rank {
    Assembled own;
    int64_t number;   /* of the process, until ranks_group numbers those */
    const char *host; /* may be NULL */
    uint64_t kind;    /* a hash that is equal for files of one format and subject */
    TimeSpan span;    /* empty if it has no times, or if its number turns out to be no process id */
    ARRAY(KernelTime) kernels;
    /* ranks_group sets the rest. */
    size_t position;       /* in the order of their names */
    size_t program;        /* equal where the kernels or the commands agree */
    bool is_other_program; /* than the ranks with which its name and its times put it */
    size_t group;          /* equal for the ranks of one job */
    Separation separation;
} Rank;

typedef ARRAY(Rank) RankArray;

/* Leaves it empty. A copy of an array shares its ranks' kernels, and is just freed. */
void ranks_done(RankArray *ranks);

/* Appends a rank for each of a member's profiles. */
bool ranks_describe(RankNaming naming, const RankName *name, const Assembled *profiles, size_t count,
                    Task *task, RankArray *ranks);
/* Rearranges them so that each job's ranks are neighbours, ascend, and have the same `group`. */
void ranks_group(RankNaming naming, RankArray *ranks);
/* Under --stack, numbered files are repeats unless their times show a job. They are repeats in any case if
 * they are all that there is to stack. Call it after ranks_group. */
void ranks_separate_for_stack(RankArray *ranks, bool are_all);
/* How many of them are in the first one's group. */
size_t ranks_in_group(const Rank *ranks, size_t count);

/* Adds a notice for each reason for which ranks were left out of a job. */
void ranks_note_separations(const RankArray *ranks, Notices *notices);
/* Adds a notice for what speaks against the ranks being one job. */
void ranks_note_doubts(RankNaming naming, const Rank *ranks, size_t count, const Profile *job);

/* Sets the value that a column has in every row; missing if they differ or there is no such column. */
bool table_common_value(const Table *table, const char *name, Task *task, Value *value);
