/* Loading passes over the file that --output names, where a folder holds it. That file may be an input after
 * all, so it is looked at before it is replaced. */
#pragma once

#include <countertop/app/options.h>

/* For when all is written. Fails if the file is in a format that can be read, unless it starts like what will
 * replace it. */
bool output_may_replace(const Output *output, const Options *options, Task *task);
