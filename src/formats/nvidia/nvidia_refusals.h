/* What to do about a log in which ncu or nsys ran, but printed no results. */
#pragma once

#include <countertop/io/format.h>

/* These are for Format's `explains_refusal`. */
bool ncu_explains_refusal(const Input *input, Error *error);
bool nsys_explains_refusal(const Input *input, Error *error);
