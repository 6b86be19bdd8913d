/* Removes a half-written file when a signal ends batch mode, as Ctrl-C or a job's time limit does. */
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

typedef struct Interruptions {
    sigset_t awaited;
    sigset_t held_before;
    pthread_t thread;
    bool is_watching;
} Interruptions;

/* The caller must be the only thread. A signal that is ignored, as under nohup, stays so. */
void interruptions_watch(Interruptions *interruptions);
void interruptions_done(Interruptions *interruptions);
