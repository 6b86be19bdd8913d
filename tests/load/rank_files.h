/* Files for the ranks of a job. */
#pragma once

#include "support/dispatch_text.h"

#define RANK_TRACE "Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp,SQ_WAVES\n"

/* Like scratch_write, and makes the folders on the way. */
const char *write_in_folders(Fixture *fixture, const char *name, const char *content);
/* Loads the scratch folder. Gives the number of files of each profile, as in "2 1 1". */
const char *files_per_profile(Fixture *fixture);
