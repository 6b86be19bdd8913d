/* What a batch run tells the readers of its query, so that they keep what it will read and skip what it will
 * not. */
#pragma once

#include <countertop/app/options.h>

/* The command line's options for reading, with those hints. */
ReadOptions reading_with_hints(const Options *options);
