/* Drafts are files that are being written. They are removed if a signal or a lack of memory ends the program.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Creates a file that does not exist yet, for writing; -1 with errno set if it cannot. The path must stay
 * valid until draft_forget. */
int draft_create(const char *path, mode_t mode);
/* Creates a file in the folder that has no name, and so is gone even after SIGKILL. -1 where the file system
 * has no such files, as NFS does not. */
int draft_create_unnamed(const char *folder, mode_t mode);
/* Makes such a file the draft at `path`, as if draft_create had made it. */
bool draft_name(int file, const char *path);
/* For after the file is renamed or removed. It takes the same pointer. */
void draft_forget(const char *path);

/* Removes the drafts, and lets no more be made. A signal handler may call it. False if that was done before.
 */
bool drafts_remove(void);
/* Removes the drafts for a thread that is about to end the program. A second such thread waits here for the
 * end. */
void drafts_abandon(void);

/* Whether the signal ends a program that does not catch it. */
bool signal_is_fatal(int number);
