#include <countertop/base/drafts.h>

#include <countertop/base/memory.h>

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

typedef struct Draft {
    const char *path;
    struct Draft *next;
} Draft;

enum { LIST_FREE, LIST_HELD, LIST_REMOVED };

/* Global, since a signal can come and memory can run out anywhere. A handler cannot take a mutex, so the list
 * has a lock of its own. Its holder takes no signals and allocates nothing. */
static atomic_int state = LIST_FREE;
static Draft *drafts;

/* False once the drafts are removed. */
static bool try_lock(sigset_t *held_before)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, held_before);
    for (int seen = LIST_FREE; !atomic_compare_exchange_strong(&state, &seen, LIST_HELD); seen = LIST_FREE) {
        if (seen == LIST_REMOVED) {
            pthread_sigmask(SIG_SETMASK, held_before, NULL);
            return false;
        }
        poll(NULL, 0, 1);
    }
    return true;
}

static void await_end(void)
{
    for (;;) pause();
}

static void lock(sigset_t *held_before)
{
    if (!try_lock(held_before)) await_end();
}

static void unlock(int next_state, const sigset_t *held_before)
{
    state = next_state;
    pthread_sigmask(SIG_SETMASK, held_before, NULL);
}

/* Links the path to `source`, or without one creates it. Negative if that fails. */
static int add_draft(const char *path, const char *source, mode_t mode)
{
    Draft *draft =
        malloc(sizeof *draft); /* not memory_new, whose failure ends the program through this file */
    if (!draft) return -1;
    sigset_t held;
    lock(&held);
    *draft = (Draft){path, drafts};
    const int result = source ? linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW)
                              : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (result >= 0) drafts = draft;
    unlock(LIST_FREE, &held);
    if (result < 0) free(draft);
    return result;
}

int draft_create(const char *path, mode_t mode)
{
    return add_draft(path, NULL, mode);
}

#define OPEN_FILES "/proc/self/fd"

int draft_create_unnamed(const char *folder, mode_t mode)
{
    return access(OPEN_FILES, X_OK) == 0 ? open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, mode) : -1;
}

bool draft_name(int file, const char *path)
{
    char source[sizeof OPEN_FILES "/2147483647"];
    snprintf(source, sizeof source, OPEN_FILES "/%u", (unsigned)file);
    return add_draft(path, source, 0) == 0;
}

void draft_forget(const char *path)
{
    sigset_t held;
    lock(&held);
    Draft **link = &drafts;
    while (*link && (*link)->path != path) link = &(*link)->next;
    Draft *draft = *link;
    if (draft) *link = draft->next;
    unlock(LIST_FREE, &held);
    free(draft);
}

bool drafts_remove(void)
{
    sigset_t held;
    if (!try_lock(&held)) return false;
    for (const Draft *draft = drafts; draft; draft = draft->next) unlink(draft->path);
    unlock(LIST_REMOVED, &held);
    return true;
}

void drafts_abandon(void)
{
    if (!drafts_remove()) await_end();
}

bool signal_is_fatal(int number)
{
    static const int others[] = {SIGCHLD, SIGCONT, SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (number == others[i]) return false;
    return true;
}
