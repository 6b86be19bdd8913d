#include <countertop/base/task.h>

#include <countertop/base/memory.h>

enum { HELPER_STACK_BYTES = 1024 * 1024 };

typedef struct Slot {
    void *product;
    bool ready;
} Slot;

typedef struct Scheduler {
    Task *task;
    const Pipeline *pipeline;
    pthread_mutex_t lock; /* guards everything below */
    pthread_cond_t advanced;
    size_t started;
    size_t consumed;
    bool consuming;
    size_t failed_step; /* SIZE_MAX while none has */
    Slot *slots;        /* a ring of products that wait for their turn */
    size_t slot_count;
} Scheduler;

void workers_init(Workers *workers, size_t threads)
{
    workers->threads = MAX(threads, 1);
    atomic_init(&workers->idle, workers->threads - 1);
}

static size_t borrow_helpers(Workers *workers, size_t wanted)
{
    size_t idle = workers->idle;
    while (!atomic_compare_exchange_weak(&workers->idle, &idle, idle - MIN(idle, wanted))) continue;
    return MIN(idle, wanted);
}

static bool start_helper(pthread_t *thread, void *(*routine)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, HELPER_STACK_BYTES);
    const bool has_started = pthread_create(thread, &attributes, routine, argument) == 0;
    pthread_attr_destroy(&attributes);
    return has_started;
}

typedef struct Loan {
    Workers *workers;
    void (*job)(void *context);
    void *context;
} Loan;

static void *work_on_loan(void *argument)
{
    Loan *loan = argument;
    loan->job(loan->context);
    loan->workers->idle++;
    free(loan);
    return NULL;
}

bool workers_lend(Workers *workers, void (*job)(void *context), void *context, pthread_t *helper)
{
    if (borrow_helpers(workers, 1) == 0) return false;
    Loan *loan = memory_copy(&(Loan){workers, job, context}, 1, sizeof *loan);
    if (start_helper(helper, work_on_loan, loan)) return true;
    workers->idle++;
    free(loan);
    return false;
}

bool task_continues(Task *task)
{
    for (const TaskControl *control = task->control; control; control = control->whole)
        if (control->cancelled) return error_cancelled(&task->error);
    return true;
}

static void fail(Scheduler *scheduler, size_t step, const Task *worker)
{
    if (step < scheduler->failed_step) {
        scheduler->failed_step = step;
        scheduler->task->error = worker->error;
    }
    pthread_cond_broadcast(&scheduler->advanced);
}

/* Consumes the products whose turn has come, unless another thread is at it. Holds the lock between them. */
static void drain(Scheduler *scheduler, Task *worker)
{
    const Pipeline *pipeline = scheduler->pipeline;
    if (scheduler->consuming) return;
    scheduler->consuming = true;
    while (scheduler->consumed < scheduler->failed_step &&
           scheduler->slots[scheduler->consumed % scheduler->slot_count].ready) {
        const size_t step = scheduler->consumed;
        void *product = scheduler->slots[step % scheduler->slot_count].product;
        scheduler->slots[step % scheduler->slot_count].ready = false;
        pthread_mutex_unlock(&scheduler->lock);
        const bool consumed = pipeline->consume(worker, pipeline->context, step, product);
        pipeline->dispose(pipeline->context, product);
        pthread_mutex_lock(&scheduler->lock);
        scheduler->consumed++;
        if (!consumed) fail(scheduler, step, worker);
        /* Waking a producer for every free slot would cost more than a light step does. */
        if (pipeline->has_large_products ||
            scheduler->started - scheduler->consumed <= scheduler->slot_count / 2)
            pthread_cond_broadcast(&scheduler->advanced);
    }
    scheduler->consuming = false;
}

static bool take_step(Scheduler *scheduler, size_t *step)
{
    while (scheduler->failed_step == SIZE_MAX && scheduler->started < scheduler->pipeline->steps) {
        if (!scheduler->pipeline->consume ||
            scheduler->started - scheduler->consumed < scheduler->slot_count) {
            *step = scheduler->started++;
            if (scheduler->task->control && !scheduler->task->nested)
                scheduler->task->control->percent = (unsigned)(*step * 100 / scheduler->pipeline->steps);
            return true;
        }
        pthread_cond_wait(&scheduler->advanced, &scheduler->lock);
    }
    return false;
}

static void *work(void *argument)
{
    Scheduler *scheduler = argument;
    const Pipeline *pipeline = scheduler->pipeline;
    Task worker = {scheduler->task->workers, scheduler->task->control, scheduler->task->streaming,
                   .nested = true};
    pthread_mutex_lock(&scheduler->lock);
    for (size_t step = 0; take_step(scheduler, &step);) {
        pthread_mutex_unlock(&scheduler->lock);
        void *product = NULL;
        const bool produced =
            task_continues(&worker) && pipeline->produce(&worker, pipeline->context, step, &product);
        pthread_mutex_lock(&scheduler->lock);
        if (!produced) {
            fail(scheduler, step, &worker);
        } else if (pipeline->consume) {
            scheduler->slots[step % scheduler->slot_count] = (Slot){product, true};
            drain(scheduler, &worker);
        }
    }
    pthread_mutex_unlock(&scheduler->lock);
    return NULL;
}

/* Works beside as many helpers as the system will start. */
static void work_with_helpers(Scheduler *scheduler, size_t helpers)
{
    pthread_t *threads = memory_new(helpers, sizeof *threads);
    size_t started = 0;
    while (started < helpers && start_helper(&threads[started], work, scheduler)) started++;
    work(scheduler);
    while (started > 0) pthread_join(threads[--started], NULL);
    free(threads);
}

bool task_run(Task *task, const Pipeline *pipeline)
{
    if (pipeline->steps == 0) return true;
    const size_t helpers = task->workers ? borrow_helpers(task->workers, pipeline->steps - 1) : 0;
    Scheduler scheduler = {.task = task,
                           .pipeline = pipeline,
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .advanced = PTHREAD_COND_INITIALIZER,
                           .failed_step = SIZE_MAX,
                           .slot_count = pipeline->has_large_products ? helpers + 2
                                                                      : (helpers + 1) * PRODUCTS_PER_THREAD};
    scheduler.slots = memory_zeroed(scheduler.slot_count, sizeof *scheduler.slots);
    work_with_helpers(&scheduler, helpers);
    if (task->workers) task->workers->idle += helpers;

    for (size_t i = 0; i < scheduler.slot_count; i++)
        if (scheduler.slots[i].ready) pipeline->dispose(pipeline->context, scheduler.slots[i].product);
    free(scheduler.slots);
    pthread_cond_destroy(&scheduler.advanced);
    pthread_mutex_destroy(&scheduler.lock);
    return scheduler.failed_step == SIZE_MAX;
}
