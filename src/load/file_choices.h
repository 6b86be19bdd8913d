/* Applies --split, --join and --ranks, by which the user overrules what the files' names propose. */
#pragma once

#include "files.h"

/* Marks and relabels the files that the request's patterns match. */
bool files_apply_choices(const LoadRequest *request, FileArray *files, Error *error);
