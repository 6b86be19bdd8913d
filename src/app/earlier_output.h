/* Guards the file that --output names. Loading skips that file when it lies in an input folder, since it is
 * usually the output of an earlier command. It may be a real input, so it is checked before it is replaced.
 */
#pragma once

#include <countertop/app/options.h>

/* Call it once the new output is written. Fails if the old file is in a format that can be read, unless its
 * first line is that of the new output. */
bool output_may_replace(const Output *output, const Options *options, Task *task);
