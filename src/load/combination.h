/* What a job or a stack takes over from the profiles that it is made of: files, notices and the machine. */
#pragma once

#include <countertop/base/strings.h>
#include <countertop/model/profile.h>

typedef struct Member {
    const Profile *profile;
    const char *name;  /* as messages call it, such as "rank 3" */
    const char *host;  /* may be NULL */
    bool shares_files; /* with the others, as the processes of one file do */
} Member;

/* A profile that has no tables yet, and is still to be named. */
Profile *combination_begin(const Member *members, size_t count, StringPool *strings);
/* For when its tables are set. Leaves a notice for each column whose type differs between the members, which
 * `noun` names, and fails if there are too many rows. */
bool combination_check(const Profile *whole, const Member *members, size_t count, const char *noun,
                       Error *error);

/* The column after which those that tell the members apart are put. For subjects up to SUBJECT_RUNS. */
const Column *table_last_leading(const Table *table, Subject subject);
/* Whether its values name a lane or a run, and so must differ between members. */
bool column_names_a_place(const Column *column, Subject subject);
