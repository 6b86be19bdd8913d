#include <countertop/base/drafts.h>

#include <countertop/base/memory.h>

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

typedef struct Draft {
    const char *path;
    struct Draft *next;
} Draft;

/* Global, since memory can run out anywhere. Nothing is allocated under the lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Draft *drafts;

int draft_create(const char *path, mode_t mode)
{
    Draft *draft = memory_new(1, sizeof *draft);
    pthread_mutex_lock(&lock);
    *draft = (Draft){path, drafts};
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file >= 0) drafts = draft;
    pthread_mutex_unlock(&lock);
    if (file < 0) free(draft);
    return file;
}

void draft_forget(const char *path)
{
    pthread_mutex_lock(&lock);
    Draft **link = &drafts;
    while (*link && (*link)->path != path) link = &(*link)->next;
    Draft *draft = *link;
    if (draft) *link = draft->next;
    pthread_mutex_unlock(&lock);
    free(draft);
}

void drafts_abandon(void)
{
    pthread_mutex_lock(&lock);
    for (const Draft *draft = drafts; draft; draft = draft->next) unlink(draft->path);
}
