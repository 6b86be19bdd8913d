/* Profiles as the runs of one experiment: which are alike, and what their names say. */
#pragma once

#include <countertop/load/load.h>

/* Whether there are several, with the same kinds of rows, the same counters and the same command's name,
 * whose paths differ only in numbers. */
bool profiles_are_alike(Profile *const *profiles, size_t count);
/* Sets whether they are alike, and also took about as long as each other, which a sweep's runs do not. */
bool profiles_find_if_repeats(Profile *const *profiles, size_t count, Task *task, bool *are_repeats);
/* The length of the folders with which all their paths begin. */
size_t profiles_common_folder(Profile *const *profiles, size_t count);
/* Appends NAME=REGEX, separated by spaces, for each number in which the paths of alike profiles differ. */
void propose_parameters(Text *text, Profile *const *profiles, size_t count);
/* Adds a NAME=REGEX to the options, which then stack. */
bool options_add_parameter(ReadOptions *options, StringPool *strings, Span parameter, Error *error);
