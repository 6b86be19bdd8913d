/* The unit of a formula's result, from those of its operands. */
#pragma once

#include "syntax.h"

#include <countertop/formula/compile.h>

/* UNIT_NONE wherever the unit is not certain, since a wrong unit makes a wrong number. */
Unit unit_of_operation(const Program *program, const Syntax *syntax, const Compiled *operands);
