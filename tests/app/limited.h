/* Runs the program in batch mode under a limit of the shell's. */
#pragma once

#include "pseudo_terminal.h"

typedef struct Ending {
    int status;         /* the test fails if a signal ended it */
    const char *output; /* these live as long as the fixture */
    const char *messages;
} Ending;

/* `before` is shell text that comes before the program, such as "ulimit -f 8; cat a |". */
void limited_start(Link *link, const char *before, const char *arguments);
Ending limited_finish(Link *link);
Ending limited_run(Link *link, const char *before, const char *arguments);
