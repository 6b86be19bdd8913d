/* Work done off the drawing thread. A job owns what it reads and what it makes, so it can be dropped at any
 * moment: it is cancelled, and cleans up after itself. */
#pragma once

#include <countertop/ui/explorer.h>

typedef struct Jobs Jobs;
typedef struct Job Job;

typedef struct JobClass {
    bool (*run)(Job *job, Task *task);
    void (*done)(Job *job); /* frees what the job holds, but not the job */
} JobClass;

/* The first member of every kind of job. */
struct Job {
    const JobClass *class;
    Jobs *jobs;
    References references;
    TaskControl control;
    bool is_endless; /* it fails if no thread can be started, whereas other jobs then run on the caller's */
    atomic_bool finished; /* once this is set, the owner may read the other members */
    bool succeeded;
    Error error;
};

Jobs *jobs_new(const Engine *engine, JobMode mode);
/* Waits for the dropped jobs to end. All must have been dropped. */
void jobs_delete(Jobs *jobs);

/* A zeroed job of `size` bytes, to fill in and start. */
void *job_new(Jobs *jobs, size_t size, const JobClass *class);
void job_start(Job *job);
void job_drop(Job *job);

/* Makes the descriptor readable. Any thread may call it. */
void jobs_wake(const Jobs *jobs);
int jobs_descriptor(const Jobs *jobs);
/* Whether jobs_wake was called since the last wait, or is within the timeout. */
bool jobs_wait(const Jobs *jobs, int timeout_ms);

void jobs_set_mode(Jobs *jobs, JobMode mode);
bool jobs_run_in_background(const Jobs *jobs);
void jobs_run_held(Jobs *jobs);
