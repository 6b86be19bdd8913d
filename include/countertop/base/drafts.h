/* Files that are being written, and must not outlast a program that ends where it stands. */
#pragma once

#include <sys/types.h>

/* Creates a file that does not exist yet, for writing; -1 with errno set if it cannot. The path must stay
 * valid until draft_forget. */
int draft_create(const char *path, mode_t mode);
/* For after the file is renamed or removed. It takes the same pointer. */
void draft_forget(const char *path);
/* For the thread that ends the program. Any later call here, on any thread, waits for that end. */
void drafts_abandon(void);
