#include "interruptions.h"

#include <countertop/base/drafts.h>

#include <stddef.h>

static void end_by(int number)
{
    drafts_remove();
    signal(number, SIG_DFL);
    raise(number);
}

void interruptions_watch(Interruptions *interruptions)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction before;
        interruptions->is_caught[number] =
            signal_is_fatal(number) && sigaction(number, NULL, &before) == 0 &&
            before.sa_handler == SIG_DFL &&
            sigaction(number, &(struct sigaction){.sa_handler = end_by}, NULL) == 0;
    }
}

void interruptions_done(Interruptions *interruptions)
{
    for (int number = 1; number < NSIG; number++)
        if (interruptions->is_caught[number]) signal(number, SIG_DFL);
    *interruptions = (Interruptions){0};
}
