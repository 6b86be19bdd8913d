/* The step between a key and a frame: it takes in finished jobs, lays out the panes, and starts the jobs that
 * the screen needs. explorer_update runs it. */
#pragma once

#include <countertop/ui/explorer.h>

/* Updates, and waits briefly for the focused panel's rows, so that a key that was typed ahead can act on
 * them. */
void update_for_action(Explorer *explorer);
