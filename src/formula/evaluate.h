/* What each operation computes. */
#pragma once

#include "node.h"

/* Computes a node that has operands, or is a constant, from the same rows of those. */
bool node_evaluate(const Program *program, const Node *node, Block *const *operands, Block *output,
                   Error *error);
