#include "support/support.h"

typedef struct Builder {
    Once *once;
    atomic_int *builds;
    bool fails;
} Builder;

static void *build(Task *task, const void *context)
{
    const Builder *builder = context;
    const int number = ++*builder->builds;
    return builder->fails ? NULL : memory_copy(&number, 1, sizeof number);
}

static bool get_first_build(Task *task, void *context, size_t step, void **product)
{
    const Builder *builder = context;
    const int *number = once_get(builder->once, task, build, builder, free);
    return number && *number == 1;
}

static void many_threads_build_once(void **state)
{
    Fixture *fixture = *state;
    Once once;
    once_init(&once);
    atomic_int builds = 0;
    assert_true(task_run(&fixture->task, &(Pipeline){100, &(Builder){&once, &builds}, get_first_build}));
    assert_int_equal(builds, 1);
    once_done(&once);
}

static void a_failed_or_cancelled_build_is_tried_again(void **state)
{
    Once once;
    once_init(&once);
    atomic_int builds = 0;
    Task cancelled = {.control = &(TaskControl){.cancelled = true}};
    assert_null(once_get(&once, &cancelled, build, &(Builder){&once, &builds}, free));
    assert_int_equal(cancelled.error.kind, ERROR_CANCELLED);
    assert_null(once_get(&once, &(Task){0}, build, &(Builder){&once, &builds, .fails = true}, free));
    const int *number = once_get(&once, &(Task){0}, build, &(Builder){&once, &builds}, free);
    assert_int_equal(*number, 2);
    once_done(&once);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(many_threads_build_once),
        cmocka_unit_test(a_failed_or_cancelled_build_is_tried_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
