/* Some profilers write several files for each pass: a folder of them, or a database for each process. */
#pragma once

#include "files.h"

/* Gives such files their `pass`, and the same label as those that the same process wrote in the other passes.
 * It removes the databases of passes that the workload also has as tables. */
void files_pair_passes(StringPool *strings, FileArray *files);
