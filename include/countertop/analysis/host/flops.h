/* The arithmetic that an operator's inputs imply, for matrix products and attention. */
#pragma once

#include <countertop/base/value.h>

/* Whether it is one of those operators. */
bool operator_has_flops(const char *name);
/* The operator's name, and its `shapes` and `arguments`, of which either may be NULL. Missing for another
 * operator, or where an input that decides the count was not recorded. */
Value operator_flops(const char *name, const char *shapes, const char *arguments);
/* The name of the catalog's ceiling for matrix arithmetic in the type of the first of the `input_types`; NULL
 * for none. */
const char *operator_peak(const char *input_types);
