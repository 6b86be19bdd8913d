/* The command line that gives the focused view. */
#pragma once

#include <countertop/ui/explorer.h>

/* Appends it, quoted for a POSIX shell. Fails where the explorer is in a state that no option gives. */
bool command_line_append(const Explorer *explorer, Text *command, Error *error);
