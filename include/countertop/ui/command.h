/* The command line that gives a query's answer. Batch mode and the explorer both spell it here, so that
 * their exports are the same. */
#pragma once

#include <countertop/load/load.h>
#include <countertop/query/query.h>

typedef struct CommandInputs {
    const char *const *paths;
    size_t path_count;
    const ReadOptions *reading;
    const char *profile;  /* for --profile; may be NULL, like the next two */
    const char *baseline; /* a path */
    const char *format;
} CommandInputs;

/* Appends it, quoted for a POSIX shell. */
void command_append(Text *command, const CommandInputs *inputs, const Query *query, StringPool *strings);
