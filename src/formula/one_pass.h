/* Lets a metric take all its counters from one pass. Each pass is another execution, so a ratio of counters
 * from two of them is less exact. */
#pragma once

#include <countertop/formula/compile.h>

/* The passes that a table was joined from, in their order. */
NameArray list_passes(const Table *table);

/* Changes nothing if the counters are of one pass already, if no pass has them all, or if one is written
 * NAME@PASS. Rows that such passes lack keep their values. */
void prefer_one_pass(Compiler *compiler, Compiled *compiled);
