/* Where the user's own files are, and how those small text files are read and replaced. */
#pragma once

#include <countertop/base/array.h>
#include <countertop/base/strings.h>

/* The path of `name` in the program's folder under XDG_CONFIG_HOME or XDG_STATE_HOME. NULL for a user with no
 * home. */
const char *configuration_path(StringPool *strings, const char *name);
const char *state_path(StringPool *strings, const char *name);

bool user_file_exists(const char *path);
/* Appends the sorted names of a folder's files that end in `extension`, without that ending. `folder` may be
 * NULL. */
void user_files_list(StringPool *strings, const char *folder, const char *extension, NameArray *names);
/* Refuses anything but a regular file of modest size, so it never blocks. The error does not name
 * the file. */
bool user_file_read(const char *path, Text *text, Error *error);
/* Makes the folders above `path` that are missing. Only the user can read them. */
void user_file_make_folders(const char *path);
/* The file appears whole or not at all. */
bool user_file_replace(const char *path, Span content, Error *error);
