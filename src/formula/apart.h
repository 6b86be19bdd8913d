/* Lets apart(x) read several passes that share a row, as columns NAME@PASS. */
#pragma once

#include "syntax.h"

/* Where the table lacks one of the operand's names as it is written, rewrites each name as the sum of its
 * counts in the passes that have all the names. Changes nothing if there is no such pass. */
void apart_pool_passes(StringPool *strings, const Table *table, Syntax *operand);
