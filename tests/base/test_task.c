#include "support/support.h"

#include <sched.h>

enum { STEPS = 300, NEVER = STEPS, TRIALS = 10 };

static const size_t thread_counts[] = {1, 2, 3, 7};

/* A pipeline that records what happens to it. Its threads assert nothing, since cmocka cannot follow them. */
typedef struct Recorder {
    size_t first_failed_produce; /* this step fails, and so does each later one */
    size_t failed_consume;
    size_t cancelling_step;
    TaskControl control;
    atomic_size_t produced;
    atomic_size_t disposed;
    atomic_size_t consumed;
    atomic_size_t furthest_ahead;
    bool out_of_order;
    Error error;
} Recorder;

#define RECORDER            \
    {                       \
        NEVER, NEVER, NEVER \
    }

static bool produce(Task *task, void *context, size_t step, void **product)
{
    Recorder *recorder = context;
    if (step % 7 == 0) sched_yield();
    if (step == recorder->cancelling_step) recorder->control.cancelled = true;
    if (step >= recorder->first_failed_produce) return error_usage(&task->error, "produce %zu", step);
    const size_t ahead = step - recorder->consumed;
    if (ahead > recorder->furthest_ahead) recorder->furthest_ahead = ahead;
    *product = memory_copy(&step, 1, sizeof step);
    recorder->produced++;
    return true;
}

static bool consume(Task *task, void *context, size_t step, void *product)
{
    Recorder *recorder = context;
    if (step == recorder->failed_consume) return error_usage(&task->error, "consume %zu", step);
    recorder->out_of_order |= step != recorder->consumed || step != *(size_t *)product;
    recorder->consumed++;
    return true;
}

static void dispose(void *context, void *product)
{
    ((Recorder *)context)->disposed++;
    free(product);
}

/* Also checks what must hold however the run ends. */
static bool run_recorded(Recorder *recorder, size_t threads)
{
    Workers workers;
    workers_init(&workers, threads);
    Task task = {&workers, &recorder->control};
    const bool done = task_run(&task, &(Pipeline){STEPS, recorder, produce, consume, dispose});
    recorder->error = task.error;
    assert_false(recorder->out_of_order);
    assert_int_equal(recorder->disposed, recorder->produced);
    assert_int_equal(workers.idle, threads - 1);
    return done;
}

static void products_are_consumed_in_order_at_any_thread_count(void **state)
{
    for (size_t i = 0; i < COUNT_OF(thread_counts) * TRIALS; i++) {
        const size_t threads = thread_counts[i / TRIALS];
        Recorder recorder = RECORDER;
        assert_true(run_recorded(&recorder, threads));
        assert_int_equal(recorder.consumed, STEPS);
        assert_int_equal(recorder.control.percent, 99);
        assert_true(recorder.furthest_ahead <= 8 * threads);
    }
}

static void the_earliest_failure_is_reported(void **state)
{
    for (size_t i = 0; i < COUNT_OF(thread_counts) * TRIALS; i++) {
        Recorder recorder = RECORDER;
        recorder.first_failed_produce = 70;
        assert_false(run_recorded(&recorder, thread_counts[i / TRIALS]));
        assert_string_equal(recorder.error.message, "produce 70");
        assert_int_equal(recorder.consumed, 70);
    }
}

static void a_failed_consumer_outranks_a_later_producer(void **state)
{
    for (size_t i = 0; i < COUNT_OF(thread_counts) * TRIALS; i++) {
        Recorder recorder = RECORDER;
        recorder.failed_consume = 70;
        recorder.first_failed_produce = 73;
        assert_false(run_recorded(&recorder, thread_counts[i / TRIALS]));
        assert_string_equal(recorder.error.message, "consume 70");
        assert_int_equal(recorder.consumed, 70);
    }
}

static void cancellation_stops_within_a_few_steps(void **state)
{
    for (size_t i = 0; i < COUNT_OF(thread_counts) * TRIALS; i++) {
        const size_t threads = thread_counts[i / TRIALS];
        Recorder recorder = RECORDER;
        recorder.cancelling_step = 21;
        assert_false(run_recorded(&recorder, threads));
        assert_int_equal(recorder.error.kind, ERROR_CANCELLED);
        assert_in_range(recorder.produced, 1, 22 + 8 * threads);
    }
}

static void a_cancelled_task_starts_nothing(void **state)
{
    Recorder recorder = RECORDER;
    recorder.control.cancelled = true;
    assert_false(run_recorded(&recorder, 3));
    assert_int_equal(recorder.produced, 0);
}

static bool count_step(Task *task, void *context, size_t step, void **product)
{
    ((atomic_uint *)context)[step]++;
    return true;
}

static bool count_ten_steps(Task *task, void *context, size_t step, void **product)
{
    return task_run(task, &(Pipeline){10, (atomic_uint *)context + 10 * step, count_step});
}

static void nested_pipelines_share_the_helpers(void **state)
{
    for (size_t i = 0; i < COUNT_OF(thread_counts); i++) {
        Workers workers;
        workers_init(&workers, thread_counts[i]);
        TaskControl control = {0};
        atomic_uint counts[40] = {0};
        assert_true(task_run(&(Task){&workers, &control}, &(Pipeline){4, counts, count_ten_steps}));
        for (size_t step = 0; step < COUNT_OF(counts); step++) assert_int_equal(counts[step], 1);
        assert_int_equal(workers.idle, thread_counts[i] - 1);
        assert_int_equal(control.percent, 75);
    }
}

static bool meet(Task *task, void *context, size_t step, void **product)
{
    pthread_barrier_wait(context);
    return true;
}

static void steps_really_run_at_once(void **state)
{
    Workers workers;
    workers_init(&workers, 3);
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 3);
    assert_true(task_run(&(Task){&workers}, &(Pipeline){3, &barrier, meet}));
    pthread_barrier_destroy(&barrier);
}

static void a_bare_task_runs_too(void **state)
{
    Task task = {0};
    atomic_uint counts[2] = {0};
    assert_true(task_run(&task, &(Pipeline){0, counts, count_step}));
    assert_true(task_run(&task, &(Pipeline){2, counts, count_step}));
    assert_true(counts[0] == 1 && counts[1] == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_are_consumed_in_order_at_any_thread_count),
        cmocka_unit_test(the_earliest_failure_is_reported),
        cmocka_unit_test(a_failed_consumer_outranks_a_later_producer),
        cmocka_unit_test(cancellation_stops_within_a_few_steps),
        cmocka_unit_test(a_cancelled_task_starts_nothing),
        cmocka_unit_test(nested_pipelines_share_the_helpers),
        cmocka_unit_test(steps_really_run_at_once),
        cmocka_unit_test(a_bare_task_runs_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
