#include "jobs.h"

#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

enum { JOB_STACK_BYTES = 2 << 20 };

struct Jobs {
    const Engine *engine;
    JobMode mode;
    int wakings;
    ARRAY(Job *) held;
    pthread_mutex_t lock; /* guards `running` */
    pthread_cond_t idle;
    size_t running;
};

Jobs *jobs_new(const Engine *engine, JobMode mode)
{
    const Jobs jobs = {engine, mode, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                       .lock = PTHREAD_MUTEX_INITIALIZER, .idle = PTHREAD_COND_INITIALIZER};
    return memory_copy(&jobs, 1, sizeof jobs);
}

void jobs_delete(Jobs *jobs)
{
    jobs_run_held(jobs);
    pthread_mutex_lock(&jobs->lock);
    while (jobs->running > 0) pthread_cond_wait(&jobs->idle, &jobs->lock);
    pthread_mutex_unlock(&jobs->lock);
    close(jobs->wakings);
    free(jobs->held.items);
    free(jobs);
}

void *job_new(Jobs *jobs, size_t size, const JobClass *class)
{
    Job *job = memory_zeroed(1, size);
    job->class = class;
    job->jobs = jobs;
    atomic_init(&job->references, 1);
    return job;
}

static void release(Job *job)
{
    if (!references_drop(&job->references)) return;
    job->class->done(job);
    free(job);
}

void job_drop(Job *job)
{
    if (!job) return;
    job->control.cancelled = true;
    release(job);
}

static void *perform(void *argument)
{
    Job *job = argument;
    Jobs *jobs = job->jobs;
    Task task = engine_task(jobs->engine, &job->control);
    task.error = job->error;
    job->succeeded = task.error.kind == ERROR_NONE && task_continues(&task) && job->class->run(job, &task);
    job->error = task.error;
    job->finished = true;
    jobs_wake(jobs);
    release(job);
    pthread_mutex_lock(&jobs->lock);
    jobs->running--;
    pthread_cond_broadcast(&jobs->idle);
    pthread_mutex_unlock(&jobs->lock);
    return NULL;
}

/* Gives way to the thread that draws. On Linux, a priority is the thread's own, and its helpers inherit it.
 */
static void *perform_nicely(void *job)
{
    enum { NICENESS = 5 };
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
    return perform(job);
}

/* The thread blocks signals, and so do its helpers: signals are the terminal's. A fault that was blocked
 * would kill the program without the handler that restores the terminal. */
static bool start_thread(Job *job)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, JOB_STACK_BYTES);
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    for (size_t i = 0; i < COUNT_OF(faults); i++) sigdelset(&all, faults[i]);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    const bool started = pthread_create(&thread, &attributes, perform_nicely, job) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

void job_start(Job *job)
{
    Jobs *jobs = job->jobs;
    references_add(&job->references);
    pthread_mutex_lock(&jobs->lock);
    jobs->running++;
    pthread_mutex_unlock(&jobs->lock);
    if (jobs->mode == JOBS_HELD) {
        ARRAY_PUSH(&jobs->held, job);
    } else if (jobs->mode == JOBS_INLINE || !start_thread(job)) {
        if (jobs->mode != JOBS_INLINE && job->is_endless)
            error_input(&job->error, NULL, 0,
                        "cannot start a thread: out of memory, or at the limit of processes");
        perform(job);
    }
}

void jobs_wake(const Jobs *jobs)
{
    eventfd_write(jobs->wakings, 1);
}

int jobs_descriptor(const Jobs *jobs)
{
    return jobs->wakings;
}

bool jobs_wait(const Jobs *jobs, int timeout_ms)
{
    if (timeout_ms > 0) poll(&(struct pollfd){jobs->wakings, POLLIN, 0}, 1, timeout_ms);
    eventfd_t count = 0;
    return eventfd_read(jobs->wakings, &count) == 0;
}

void jobs_set_mode(Jobs *jobs, JobMode mode)
{
    jobs->mode = mode;
}

bool jobs_run_in_background(const Jobs *jobs)
{
    return jobs->mode == JOBS_IN_BACKGROUND;
}

void jobs_run_held(Jobs *jobs)
{
    for (size_t i = 0; i < jobs->held.count; i++) perform(jobs->held.items[i]);
    jobs->held.count = 0;
}
