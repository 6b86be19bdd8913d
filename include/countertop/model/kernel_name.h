/* One spelling for a kernel's name, whichever tool wrote it. */
#pragma once

#include <countertop/base/strings.h>

/* Trims the name, drops the suffix .kd in any of its spellings, and demangles it. A name that the C++ runtime
 * cannot demangle stays as it is. NULL for an empty one. */
const char *kernel_name_intern(StringPool *strings, Span name);
