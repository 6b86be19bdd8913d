/* The command line that gives a query of the open profile. */
#pragma once

#include <countertop/ui/explorer.h>

/* Appends it, quoted for a POSIX shell. `format` may be NULL. Fails where the explorer is in a state that no
 * option gives. */
bool command_line_append(const Explorer *explorer, const Query *query, const char *format, Text *command,
                         Error *error);
