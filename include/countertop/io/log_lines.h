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

/* For readers that go through the lines themselves. The result is the line, or else lies in `plain`. */
Span log_line_make_plain(Text *plain, Span line, bool keeps_no_break_spaces);
/* Takes a label such as " 2: " or "[1,2]<stdout>:" off the line, if it has one. */
bool log_line_take_rank(Span *line, uint64_t *rank);
