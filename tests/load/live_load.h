/* Loads on another thread, while the test writes the input step by step. */
#pragma once

#include "support/support.h"

#include <pthread.h>

typedef struct LiveLoad {
    Fixture *fixture;
    LoadRequest request;
    TaskControl control;
    Task task;
    pthread_t thread;
    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t changed;
    ProfileArray latest;
    ProfileArray taken; /* snapshots that the test has seen */
    bool ended;
} LiveLoad;

/* Makes standard input a pipe, and gives the end to write to. */
int live_pipe(void);
void live_write(int file, const char *text);

/* The paths must outlive the load. */
void live_start(LiveLoad *load, Fixture *fixture, const char *const *paths, size_t count, bool follow);
/* Waits for a snapshot that has caught up or is the last, with at least so many rows. The test fails if
 * loading ends without one. It lives until live_done. */
const Profile *live_await(LiveLoad *load, size_t index, Subject subject, size_t rows);
/* Waits for loading to end, and gives its error. */
const Error *live_end(LiveLoad *load);
/* Cancels loading, if it has not ended. */
void live_done(LiveLoad *load);
