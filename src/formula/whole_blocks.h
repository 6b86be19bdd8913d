/* Evaluates an operation on whole blocks of ordinary numbers, many times faster than value by value. */
#pragma once

#include "operation.h"

#include <countertop/model/block.h>

/* False, with every cell of the output still missing, where the operation or some value needs the general
 * path. The two give the same values. */
bool evaluate_whole_blocks(Operation operation, Block *const *operands, size_t count, Block *output);
