/* Paths as they are typed at a prompt, where ~/ is the home folder. */
#pragma once

#include <countertop/query/selection.h>

/* The path with ~ expanded and without surrounding blanks. It is interned. */
const char *typed_path_expand(StringPool *strings, const char *typed);
/* The path's last name, with its final slash if it is a folder. */
const char *typed_path_last_name(const char *typed);
/* Appends each path that starts with `typed`, in natural order. Folders come first, and end in
 * a slash. */
void typed_path_complete(StringPool *strings, const char *typed, NameArray *paths);
