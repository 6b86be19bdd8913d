/* Loads the paths in a job, and gives each snapshot that the job publishes to a workspace. */
#pragma once

#include <countertop/ui/explorer.h>

void loading_start(Explorer *explorer);
/* Loads the paths again, or says why that is impossible. */
void reload_files(Explorer *explorer);
/* Takes in the snapshots that have arrived, and the end of the job. */
void loading_update(Explorer *explorer);
/* The profile of each workspace. The caller frees the array. */
Profile **list_profiles(const Explorer *explorer);
