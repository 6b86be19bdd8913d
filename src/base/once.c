#include <countertop/base/once.h>

void once_init(Once *once)
{
    *once = (Once){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void once_done(Once *once)
{
    if (once->value) once->destroy(once->value);
    pthread_mutex_destroy(&once->lock);
}

void *once_get(Once *once, Task *task, OnceBuilder build, const void *context, void (*destroy)(void *))
{
    pthread_mutex_lock(&once->lock);
    if (!once->value && task_continues(task)) {
        once->value = build(task, context);
        once->destroy = destroy;
    }
    void *value = once->value;
    pthread_mutex_unlock(&once->lock);
    return value;
}
