/* A shared value that is built by the first task to need it. */
#pragma once

#include <countertop/base/task.h>

#include <pthread.h>

typedef struct Once {
    pthread_mutex_t lock;
    void *value;
    void (*destroy)(void *value);
} Once;

typedef void *(*OnceBuilder)(Task *task, const void *context);

void once_init(Once *once);
void once_done(Once *once);

/* The value belongs to `once`. A build that fails or is cancelled gives NULL; the next call tries again. */
void *once_get(Once *once, Task *task, OnceBuilder build, const void *context, void (*destroy)(void *));
