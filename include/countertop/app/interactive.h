/* The event loop that connects the explorer to the terminal. */
#pragma once

#include <countertop/app/options.h>
#include <countertop/term/terminal.h>
#include <countertop/ui/explorer.h>

/* Brings the explorer up to date, and shows it unless it has ended. */
void interactive_frame(Explorer *explorer, Terminal *terminal, Grid *grid);

bool interactive_run(const Options *options, Error *error);
