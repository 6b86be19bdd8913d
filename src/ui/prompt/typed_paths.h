/* Paths as they are typed at a prompt, where ~/ is the home folder. */
#pragma once

#include <countertop/query/selection.h>

/* Interned, without blanks at its ends. */
const char *typed_path_expand(StringPool *strings, const char *typed);
/* What follows the last folder. A folder's own slash at the end is part of its name. */
const char *typed_path_last_name(const char *typed);
/* Appends each path that `typed` is the start of, in natural order. Folders come first, and end in a slash.
 */
void typed_path_complete(StringPool *strings, const char *typed, NameArray *paths);
