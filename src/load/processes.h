/* A file may hold several processes, each with its own ids and clock. Its format names the column that tells
 * them apart. They are assembled one by one, and then become the ranks of a job. */
#pragma once

#include "file_set.h"

/* Replaces each piece that holds several processes by a piece for each, and sets the pieces' `process`. */
bool processes_split(PieceArray *pieces, StringPool *strings, Task *task);
/* Replaces the profiles from `first` on that stand for different processes by their job. */
bool processes_make_jobs(FileSet *set, size_t first, StringPool *strings, Task *task);
