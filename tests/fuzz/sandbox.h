/* The scratch folder that a target runs in. While it runs, the program's calls fail for any other path. */
#pragma once

#include <countertop/base/text.h>

/* Makes the folder, under TMPDIR, and points the home, configuration and temporary folders at it. */
void sandbox_create(void);
void sandbox_remove(void);
/* A second fence, for calls that are not wrapped: from now on the kernel lets the process change files only
 * in the sandbox and under the current folder. False where it has no Landlock. */
bool sandbox_lock(void);

/* Makes it the current folder. Leaving empties it. */
void sandbox_enter(void);
void sandbox_leave(void);

/* Makes the folders on the way. A path that cannot be written is passed over. */
void sandbox_write(const char *path, Span content);
