/* A piece of work that can be cancelled, and spread over the cores that the process may use. */
#pragma once

#include <countertop/base/error.h>

#include <pthread.h>
#include <stdatomic.h>

/* The allowance of helper threads that all tasks share. */
typedef struct Workers {
    size_t threads;
    atomic_size_t idle;
} Workers;

void workers_init(Workers *workers, size_t threads);
/* Runs a job on a helper of its own, which the caller must join. False if none is idle. */
bool workers_lend(Workers *workers, void (*job)(void *context), void *context, pthread_t *helper);

/* Lets another thread cancel a task and read its progress. A zeroed one is ready. */
typedef struct TaskControl {
    atomic_bool cancelled;
    atomic_uint percent; /* of the pass under way */
    const struct TaskControl
        *whole; /* of a larger task, whose cancellation cancels this one too; may be NULL */
} TaskControl;

typedef struct Task {
    Workers *workers;     /* NULL to stay on the calling thread */
    TaskControl *control; /* may be NULL */
    bool streaming;       /* each block is needed once, so it should not displace cached ones */
    bool nested;          /* part of a pipeline, which reports the progress */
    Error error;
} Task;

/* False, with the error set, once the task is cancelled. */
bool task_continues(Task *task);

enum { PRODUCTS_PER_THREAD = 8 }; /* how far producers may run ahead of the consumer */

/* Numbered steps that run on any thread, and optionally a second stage that sees their products one at a
 * time and in order. Results merged there do not depend on the number of threads. */
typedef struct Pipeline {
    size_t steps;
    void *context;
    bool (*produce)(Task *task, void *context, size_t step, void **product);
    bool (*consume)(Task *task, void *context, size_t step, void *product);
    void (*dispose)(void *context, void *product); /* of every product, consumed or not */
    bool has_large_products;                       /* so few may wait for their turn */
} Pipeline;

/* Stops at cancellation or failure, and gives the error of the earliest step that failed. */
bool task_run(Task *task, const Pipeline *pipeline);
