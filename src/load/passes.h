/* The passes of a workload: one program, run once for each set of counters. docs/formats.md gives the rules.
 */
#pragma once

#include "piece.h"

/* Makes a profile of the first piece and those that go with it, and leaves the others in `pieces`. NULL after
 * a failure. */
Profile *assemble_passes(PieceArray *pieces, StringPool *strings, Task *task);

/* For pieces that are whole executions: replaces those that are passes of one program with their join. They
 * lie in the folders of passes, or one file holds them as processes that counted different things in turn. */
bool executions_join_passes(PieceArray *executions, StringPool *strings, Task *task);
