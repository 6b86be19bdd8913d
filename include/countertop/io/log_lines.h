/* The lines of a job's log as a program printed them: without colour codes, with plain spaces for no-break
 * ones, and without the rank that srun --label or mpirun --tag-output puts first. Ranks print at the same
 * time, so their lines come after the others, rank by rank. */
#pragma once

#include <countertop/io/format.h>

/* `line` has its line end, unless the file has none there. Gives false to end the walk. */
typedef bool LogVisit(void *context, Span line, uint64_t number);

/* A visit that ends this walk must set the task's error. */
bool log_walk(const Input *input, Task *task, LogVisit *visit, void *context);
/* The same for a part of the log, such as its head. */
void log_walk_text(Span text, LogVisit *visit, void *context);
