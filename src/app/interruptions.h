/* Removes a half-written file when a signal ends batch mode, as Ctrl-C or a job's time limit does. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* Zeroed, it watches no signal. */
typedef struct Interruptions {
    bool is_caught[NSIG];
} Interruptions;

/* A signal that is already ignored, as under nohup, stays ignored. */
void interruptions_watch(Interruptions *interruptions);
void interruptions_done(Interruptions *interruptions);
