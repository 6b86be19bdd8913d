#include "interruptions.h"

#include <countertop/base/drafts.h>
#include <countertop/base/memory.h>

/* Sent to the thread to end it. Unlike most, it does no harm if another process sends it too. */
#define STOP_SIGNAL SIGURG

/* A thread and not a handler, since the drafts are under a lock. */
static void *await_signal(void *argument)
{
    const Interruptions *interruptions = argument;
    int number = 0;
    if (sigwait(&interruptions->awaited, &number) != 0 || number == STOP_SIGNAL) return NULL;
    drafts_abandon();
    pthread_sigmask(SIG_SETMASK, &interruptions->held_before, NULL);
    raise(number);
    return NULL;
}

void interruptions_watch(Interruptions *interruptions)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU};
    pthread_sigmask(SIG_BLOCK, NULL, &interruptions->held_before);
    sigemptyset(&interruptions->awaited);
    sigaddset(&interruptions->awaited, STOP_SIGNAL);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL &&
            !sigismember(&interruptions->held_before, endings[i]))
            sigaddset(&interruptions->awaited, endings[i]);
    }
    pthread_sigmask(SIG_BLOCK, &interruptions->awaited, NULL);
    interruptions->is_watching =
        pthread_create(&interruptions->thread, NULL, await_signal, interruptions) == 0;
    if (!interruptions->is_watching) pthread_sigmask(SIG_SETMASK, &interruptions->held_before, NULL);
}

void interruptions_done(Interruptions *interruptions)
{
    if (!interruptions->is_watching) return;
    pthread_kill(interruptions->thread, STOP_SIGNAL);
    pthread_join(interruptions->thread, NULL);
    pthread_sigmask(SIG_SETMASK, &interruptions->held_before, NULL);
}
