/* Profiles as the runs of one experiment: which are alike, and what their names say. */
#pragma once

#include <countertop/load/load.h>

/* Whether there are several, of the same kind of rows and the same command's name, whose names differ only in
 * numbers. */
bool profiles_are_alike(Profile *const *profiles, size_t count);
/* Appends NAME=REGEX, separated by spaces, for each number in which the names of such profiles differ. */
void propose_parameters(Text *text, Profile *const *profiles, size_t count);
/* Adds a NAME=REGEX to the options, which then stack. */
bool options_add_parameter(ReadOptions *options, StringPool *strings, Span parameter, Error *error);
