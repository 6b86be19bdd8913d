/* The files that one execution wrote. They have the same prefix, and their contents must agree.
 * docs/formats.md gives the rules. */
#pragma once

#include "piece.h"

/* Sorts them so that the piece comes first to which an execution's other files are compared. */
void pieces_order(PieceArray *pieces);
/* Makes a profile of the first piece and those that go with it, and leaves the others in `pieces`. NULL after
 * a failure. */
Profile *assemble_execution(PieceArray *pieces, StringPool *strings, Task *task);

/* Sets whether the profile's kernels add up to the calls and the total time of some kernel statistics. */
bool profile_reproduces(const Profile *profile, const Table *summaries, Task *task, bool *agree);
#define STATISTICS_USE "statistics that the other files reproduce"
/* Whether a trace without dispatch ids, such as nsys's CSV, has just the kernels of `whole`: as many, and to
 * the nanosecond as long. */
bool profile_repeats(const Profile *profile, const Profile *whole, Task *task, bool *agree);
