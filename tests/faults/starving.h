/* Runs the program again and again, each time failing an allocation at a site where none has failed yet. */
#pragma once

#include "app/pseudo_terminal.h"

/* Holds "old" before each run. */
#define EXPORTED "exported.csv"

/* One scratch folder and one set of failed sites serve a whole group of tests. The `*state` is a Link. */
int starving_setup(void **state);
int starving_teardown(void **state);

/* Goes on until a run meets no new site. Each must end as one without a failure does, which is in success, or
 * say that memory ran out and exit 1; and leave the terminal as it was, and no file half written. The
 * arguments are for a shell. Without keys it is a batch run. */
void starve(Link *link, const char *arguments, const char *keys);
