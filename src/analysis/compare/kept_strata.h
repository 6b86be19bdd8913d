/* A profile keeps the strata of its last comparison, since --fail-over, another pane or a new sort order asks
 * for the same again. */
#pragma once

#include "strata.h"

/* As strata_collect, for a listing that has its baseline. */
bool strata_recall_or_collect(Strata *strata, const StrataRequest *request, Task *task);
