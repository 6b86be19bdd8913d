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
/* Call it once the tables are set. It leaves a notice for each column whose type differs between the members,
 * and fails if there are too many rows. `noun` is what messages call a member. */
bool combination_check(const Profile *whole, const Member *members, size_t count, const char *noun,
                       Error *error);

/* Whether the rows are measurements, which a job or a stack puts one after another. POWER groups are not. */
bool subject_is_measured(Subject subject);
/* What the profile is chiefly made of: dispatches if it has them, and so on. */
Subject main_subject(const Profile *profile);
bool can_be_combined(const Profile *profile);

/* For a measured subject: the column after which `rank`, `host` and `profile` are put. */
const Column *table_last_leading(const Table *table, Subject subject);
/* Whether its values name a lane or a run. Those names get the member's put before them, so that they stay
 * distinct. */
bool column_names_lane_or_run(const Column *column, Subject subject);
