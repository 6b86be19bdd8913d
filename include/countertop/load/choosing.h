/* Chooses one profile among those that some paths hold. */
#pragma once

#include <countertop/load/load.h>

/* For --profile: tries a regex on the name and, `by_file`, on the names of the files. */
bool profile_matches(const Profile *profile, StringPool *strings, const char *pattern, bool by_file,
                     bool *matches, Error *error);

/* Whether it is the more informative of the two. This reads no column. */
bool profile_shows_more(const Profile *profile, const Profile *other);

/* Loads the request's paths, and gives the one profile among them that can be a baseline: that with
 * dispatches or runs, or among several the one that `pattern`, which may be NULL, matches. NULL after a
 * failure. */
Profile *load_baseline(const LoadRequest *request, const char *pattern, Task *task);
